package regionbalancer.hbase.tool;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.io.Closeable;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.ClusterMetrics;
import org.apache.hadoop.hbase.HDFSBlocksDistribution;
import org.apache.hadoop.hbase.ServerMetrics;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.RegionReplicaUtil;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.master.RegionState;
import org.apache.hadoop.hbase.net.Address;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.apache.hadoop.hbase.zookeeper.ZKWatcher;

/** The connections to one cluster, and the small questions that are asked of it. */
final class Cluster implements Closeable {
  final Configuration conf;
  final Connection connection;
  final Admin admin;
  final String id;
  final Store store;

  Cluster(Configuration conf) throws IOException {
    this.conf = conf;
    connection = ConnectionFactory.createConnection(conf);
    admin = connection.getAdmin();
    id = admin.getClusterMetrics(EnumSet.of(ClusterMetrics.Option.CLUSTER_ID)).getClusterId();
    store = new Store(new ZKWatcher(conf, "region-balancer-tool", null));
  }

  Set<ServerName> runningServers() throws IOException {
    return new TreeSet<>(admin.getRegionServers());
  }

  List<RegionInfo> inTransition() throws IOException {
    return inTransition(
        admin.getClusterMetrics(EnumSet.of(ClusterMetrics.Option.REGIONS_IN_TRANSITION)));
  }

  static List<RegionInfo> inTransition(ClusterMetrics metrics) {
    return Lists.transform(metrics.getRegionStatesInTransition(), RegionState::getRegion);
  }

  /** As the server itself says now, by encoded name. */
  Map<String, RegionInfo> openOn(ServerName server) throws IOException {
    try {
      return Maps.uniqueIndex(admin.getRegions(server), RegionInfo::getEncodedName);
    } catch (IOException e) {
      throw new IOException("The server " + server + " does not answer: " + Failure.describe(e), e);
    }
  }

  /** False once it has split or merged. */
  boolean exists(RegionInfo region) throws IOException {
    String name = primary(region).getEncodedName();
    return Iterables.any(
        admin.getRegions(region.getTable()), listed -> listed.getEncodedName().equals(name));
  }

  static RegionInfo primary(RegionInfo region) {
    return RegionReplicaUtil.getRegionInfoForDefaultReplica(region);
  }

  /** Null unless one has reported to the master, which assigns nothing before that, and answers. */
  ServerName readyServerAt(Address address) throws IOException {
    for (ServerMetrics report :
        admin
            .getClusterMetrics(EnumSet.of(ClusterMetrics.Option.LIVE_SERVERS))
            .getLiveServerMetrics()
            .values()) {
      ServerName server = report.getServerName();
      if (server.getAddress().toString().equalsIgnoreCase(address.toString())
          && report.getLastReportTimestamp() > 0
          && answers(server)) {
        return server;
      }
    }
    return null;
  }

  private boolean answers(ServerName server) {
    try {
      admin.getRegions(server);
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  /** Asks the NameNode where a region's blocks are. */
  HDFSBlocksDistribution blocks(TableDescriptor table, RegionInfo region) throws IOException {
    return HRegion.computeHDFSBlocksDistribution(conf, table, region);
  }

  @Override
  public void close() throws IOException {
    store.close();
    connection.close();
  }
}
