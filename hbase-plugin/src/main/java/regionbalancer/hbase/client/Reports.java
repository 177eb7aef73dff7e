package regionbalancer.hbase.client;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.apache.hadoop.hbase.RegionMetrics;
import org.apache.hadoop.hbase.ServerMetrics;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.util.EnvironmentEdgeManager;

/** What the servers last reported, as of one moment. */
public final class Reports {
  final long takenAtMillis = EnvironmentEdgeManager.currentTime();
  final Map<ServerName, ServerMetrics> byServer;

  /** What rates are measured from. Null if the service works them out. */
  final Reports earlier;

  /** Copies those of {@code servers}, as a master's map goes on changing. */
  public Reports(Map<ServerName, ServerMetrics> latest, Set<ServerName> servers) {
    this(latest, servers, null);
  }

  public Reports(Map<ServerName, ServerMetrics> latest, Set<ServerName> servers, Reports earlier) {
    byServer = new HashMap<>(latest);
    byServer.keySet().retainAll(servers);
    this.earlier = earlier;
  }

  /** Null if the region opened after its server's last report. */
  public RegionMetrics load(RegionInfo region, ServerName server) {
    ServerMetrics report = byServer.get(server);
    return report == null ? null : report.getRegionMetrics().get(region.getRegionName());
  }

  /** A scan counts only the rows that it returns, but reads those that its filter drops too. */
  static long reads(RegionMetrics load) {
    return load.getReadRequestCount() + load.getFilteredReadRequestCount();
  }

  /** A counter's rise a second since {@link #earlier}. NaN if the region has reopened meanwhile. */
  double rate(RegionInfo region, ServerName server, ToLongFunction<RegionMetrics> counter) {
    RegionMetrics before = earlier.load(region, server);
    if (before == null) {
      return Double.NaN;
    }
    long rise = counter.applyAsLong(load(region, server)) - counter.applyAsLong(before);
    long millis =
        byServer.get(server).getReportTimestamp()
            - earlier.byServer.get(server).getReportTimestamp();
    return rise < 0 || millis <= 0 ? Double.NaN : 1000.0 * rise / millis;
  }
}
