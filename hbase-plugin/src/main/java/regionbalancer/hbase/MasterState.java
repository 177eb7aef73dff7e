package regionbalancer.hbase;

import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.hbase.HDFSBlocksDistribution;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.RegionReplicaUtil;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.master.MasterServices;
import org.apache.hadoop.hbase.master.RegionState.State;
import org.apache.hadoop.hbase.master.assignment.AssignmentManager;
import org.apache.hadoop.hbase.master.assignment.RegionStateNode;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.apache.zookeeper.KeeperException;
import regionbalancer.hbase.client.Placement;
import regionbalancer.hbase.client.RoundException;
import regionbalancer.hbase.client.ToolNodes;

/** Reads from inside a master what a snapshot is built of. */
final class MasterState {
  private static final Set<State> AT_REST =
      EnumSet.of(State.OPEN, State.CLOSED, State.OFFLINE, State.SPLIT, State.MERGED);

  private MasterState() {}

  /** The placement of the tables that the master has handed to its balancer. */
  static Placement placement(
      MasterServices master, Map<TableName, Map<ServerName, List<RegionInfo>>> tables)
      throws RoundException {
    AssignmentManager assignments = master.getAssignmentManager();
    Map<ServerName, List<RegionInfo>> byServer = new HashMap<>();
    for (Map<ServerName, List<RegionInfo>> table : tables.values()) {
      table.forEach(
          (server, held) -> byServer.computeIfAbsent(server, s -> new ArrayList<>()).addAll(held));
    }
    Placement placement = new Placement();
    placement.live.addAll(master.getServerManager().createDestinationServersList());
    placement.live.retainAll(byServer.keySet());
    placement.live.remove(master.getServerName());
    try {
      ToolNodes.remove(ToolNodes.drained(master.getZooKeeper()), placement.live);
    } catch (KeeperException e) {
      throw new RoundException("ZooKeeper does not say which servers are drained: " + e);
    }

    // The master hides decommissioned servers, but the replicas on them still count.
    for (ServerName server : master.getServerManager().getDrainingServersList()) {
      byServer.computeIfAbsent(server, s -> hidden(assignments, server, tables.keySet()));
    }
    byServer.forEach(
        (server, held) -> {
          if (placement.live.contains(server) || !held.isEmpty()) {
            placement.servers.add(server);
          }
        });

    // While one replica is in transition, nobody knows where its siblings may go. While servers
    // differ in version, HBase itself keeps system tables on the newest.
    Set<String> inTransition = primariesInTransition(assignments);
    boolean upgrading = !assignments.getExcludedServersForSystemTable().isEmpty();
    // Server by server, so that each one's report is read while it is in the CPU's cache.
    for (ServerName server : placement.servers) {
      for (RegionInfo region : byServer.get(server)) {
        RegionInfo primary = RegionReplicaUtil.getRegionInfoForDefaultReplica(region);
        boolean frozen =
            inTransition.contains(primary.getEncodedName())
                || (upgrading && region.getTable().isSystemTable());
        placement.regions.add(new Placement.Region(region, primary, server, frozen));
      }
    }
    return placement;
  }

  private static List<RegionInfo> hidden(
      AssignmentManager assignments, ServerName server, Set<TableName> tables) {
    List<RegionInfo> regions = new ArrayList<>(assignments.getRegionsOnServer(server));
    regions.removeIf(region -> !tables.contains(region.getTable()) || region.isSplit());
    return regions;
  }

  /**
   * The primary's name for each region that has a replica in transition. From HBase 2.5.14 and
   * 2.6.5 on, the master's own list of those leaves out secondaries.
   */
  static Set<String> primariesInTransition(AssignmentManager assignments) {
    List<RegionStateNode> moving = new ArrayList<>(assignments.getRegionsInTransition());
    for (RegionStateNode node : assignments.getRegionStates().getRegionStateNodes()) {
      if (node.getProcedure() != null || !AT_REST.contains(node.getState())) {
        moving.add(node);
      }
    }
    Set<String> names = new HashSet<>();
    for (RegionStateNode node : moving) {
      names.add(
          RegionReplicaUtil.getRegionInfoForDefaultReplica(node.getRegionInfo()).getEncodedName());
    }
    return names;
  }

  /** Asks the NameNode where a region's blocks are. */
  static HDFSBlocksDistribution blocks(MasterServices master, RegionInfo region)
      throws IOException {
    TableDescriptor table = master.getTableDescriptors().get(region.getTable());
    return table == null
        ? new HDFSBlocksDistribution()
        : HRegion.computeHDFSBlocksDistribution(master.getConfiguration(), table, region);
  }
}
