package regionbalancer.hbase.tool;

import com.google.common.collect.Iterables;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.ClusterMetrics;
import org.apache.hadoop.hbase.HRegionLocation;
import org.apache.hadoop.hbase.RegionMetrics;
import org.apache.hadoop.hbase.ServerMetrics;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.Size;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.TableNotFoundException;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.RegionLocator;
import org.apache.hadoop.hbase.client.RegionReplicaUtil;
import org.apache.hadoop.hbase.client.TableDescriptor;
import regionbalancer.hbase.client.CacheRatios;
import regionbalancer.hbase.client.Placement;
import regionbalancer.hbase.client.Racks;
import regionbalancer.hbase.client.Reports;
import regionbalancer.hbase.client.RoundException;
import regionbalancer.hbase.client.SnapshotParts;
import regionbalancer.hbase.client.ToolNodes;
import regionbalancer.v1.PlanRequest;
import regionbalancer.v1.RegionMove;

/** The cluster at one moment, as its Admin API shows it. */
final class Observation {
  private static final String DEFAULT_GROUP = "default";

  final Placement placement = new Placement();
  final Map<TableName, TableDescriptor> tables = new HashMap<>();
  final Reports reports;

  /**
   * Regions of enabled tables that are closed, and not in transition. They are not in the
   * placement.
   */
  final List<Placement.Region> closed = new ArrayList<>();

  private final Map<String, Placement.Region> regions = new HashMap<>();
  private final Map<String, ServerName> servers = new HashMap<>();

  private Observation(Cluster cluster, Observation earlier) throws IOException {
    List<HRegionLocation> locations = locate(cluster);
    ClusterMetrics metrics =
        cluster.admin.getClusterMetrics(
            EnumSet.of(
                ClusterMetrics.Option.LIVE_SERVERS,
                ClusterMetrics.Option.MASTER,
                ClusterMetrics.Option.REGIONS_IN_TRANSITION));
    Map<ServerName, ServerMetrics> running = metrics.getLiveServerMetrics();
    reports = new Reports(running, running.keySet(), earlier == null ? null : earlier.reports);
    placement.servers.addAll(running.keySet());
    placement.servers.forEach(server -> servers.put(server.getServerName(), server));
    placement.live.addAll(running.keySet());
    placement.live.remove(metrics.getMasterName());
    cluster.admin.listDecommissionedRegionServers().forEach(placement.live::remove);
    ToolNodes.remove(cluster.store.drained(), placement.live);
    if (tables.containsKey(Groups.TABLE)) {
      Groups.read(cluster, placement);
    }
    place(cluster, locations, metrics);
  }

  /** It has counters, and no rates. */
  static Observation of(Cluster cluster) throws IOException {
    return new Observation(cluster, null);
  }

  /** A later one, with the rates of the time between them. */
  Observation next(Cluster cluster) throws IOException {
    return new Observation(cluster, this);
  }

  private List<HRegionLocation> locate(Cluster cluster) throws IOException {
    for (TableDescriptor table : cluster.admin.listTableDescriptors((Pattern) null, true)) {
      tables.put(table.getTableName(), table);
    }
    tables.put(TableName.META_TABLE_NAME, cluster.admin.getDescriptor(TableName.META_TABLE_NAME));
    List<HRegionLocation> locations = new ArrayList<>();
    for (TableName table : new TreeSet<>(tables.keySet())) {
      try (RegionLocator locator = cluster.connection.getRegionLocator(table)) {
        if (cluster.admin.isTableEnabled(table)) {
          locations.addAll(locator.getAllRegionLocations());
        }
      } catch (TableNotFoundException droppedMeanwhile) {
        tables.remove(table);
      }
    }
    locations.removeIf(location -> location == null || location.getRegion().isSplit());
    return locations;
  }

  private void place(Cluster cluster, List<HRegionLocation> locations, ClusterMetrics metrics)
      throws IOException {
    Set<String> unsettled = new HashSet<>();
    Set<String> notOpen = notOpen(cluster, locations);
    for (RegionInfo region :
        Iterables.concat(Cluster.inTransition(metrics), cluster.inTransition())) {
      unsettled.add(Cluster.primary(region).getEncodedName());
    }
    // Nobody knows where the siblings of a replica that is on no server may go.
    Set<String> frozen = new HashSet<>(unsettled);
    for (HRegionLocation location : locations) {
      if (notOpen.contains(location.getRegion().getEncodedName())) {
        frozen.add(Cluster.primary(location.getRegion()).getEncodedName());
      }
    }
    // While servers differ in version, HBase itself keeps system tables on the newest.
    Set<Integer> versions = new HashSet<>();
    metrics
        .getLiveServerMetrics()
        .values()
        .forEach(report -> versions.add(report.getVersionNumber()));
    versions.remove(0);
    for (HRegionLocation location : locations) {
      RegionInfo info = location.getRegion();
      RegionInfo primary = Cluster.primary(info);
      if (!notOpen.contains(info.getEncodedName())) {
        boolean stays =
            frozen.contains(primary.getEncodedName())
                || (versions.size() > 1 && info.getTable().isSystemTable());
        add(
            new Placement.Region(info, primary, location.getServerName(), stays),
            placement.regions);
      } else if (!unsettled.contains(primary.getEncodedName())) {
        add(new Placement.Region(info, primary, null, false), closed);
      }
    }
  }

  /** Meta keeps the last server of a closed region, and a report lacks one that has just opened. */
  private Set<String> notOpen(Cluster cluster, List<HRegionLocation> locations) throws IOException {
    Map<ServerName, Set<String>> asked = new HashMap<>();
    Set<String> names = new HashSet<>();
    for (HRegionLocation location : locations) {
      ServerName server = location.getServerName();
      String name = location.getRegion().getEncodedName();
      if (server == null || !placement.servers.contains(server)) {
        names.add(name);
      } else if (reports.load(location.getRegion(), server) == null) {
        if (!asked.containsKey(server)) {
          asked.put(server, cluster.openOn(server).keySet());
        }
        if (!asked.get(server).contains(name)) {
          names.add(name);
        }
      }
    }
    return names;
  }

  private void add(Placement.Region region, List<Placement.Region> list) {
    regions.put(region.info.getEncodedName(), region);
    list.add(region);
  }

  /** Null if there is none of that name. */
  Placement.Region region(String name) {
    return regions.get(name);
  }

  /** Null if none of that name runs. */
  ServerName server(String name) {
    return servers.get(name);
  }

  /** The hosts of all replicas of this region. */
  Set<String> hostsOf(Placement.Region region) {
    Set<String> hosts = new HashSet<>();
    for (int id = 0; id < tables.get(region.info.getTable()).getRegionReplication(); id++) {
      Placement.Region replica =
          region(RegionReplicaUtil.getRegionInfoForReplica(region.primary, id).getEncodedName());
      if (replica != null && replica.server != null) {
        hosts.add(replica.server.getHostnameLowerCase());
      }
    }
    return hosts;
  }

  /** The store files of the regions that move, as far as their servers have reported them. */
  double megabytes(List<RegionMove> moves) {
    double sum = 0;
    for (RegionMove move : moves) {
      Placement.Region region = region(move.getRegion());
      RegionMetrics load = reports.load(region.info, region.server);
      sum += load == null ? 0 : load.getStoreFileSize().get(Size.Unit.MEGABYTE);
    }
    return sum;
  }

  boolean isInGroupOf(TableName table, ServerName server) {
    return placement
        .tableGroups
        .getOrDefault(table.getNameAsString(), DEFAULT_GROUP)
        .equals(placement.serverGroups.getOrDefault(server, DEFAULT_GROUP));
  }

  /** {@code head}, and then the snapshot in parts. */
  Iterator<PlanRequest> parts(
      Configuration conf, PlanRequest.Builder head, SnapshotParts.Locality locality)
      throws RoundException {
    return new SnapshotParts(placement, reports, new CacheRatios(reports), locality)
        .after(head, new Racks(conf));
  }
}
