package regionbalancer.hbase.client;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ObjDoubleConsumer;
import org.apache.hadoop.hbase.RegionMetrics;
import org.apache.hadoop.hbase.ServerMetrics;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.Size;
import org.apache.hadoop.hbase.client.RegionInfo;

/** How much of each region is in a bucket cache, on its own server or on an earlier one. */
public final class CacheRatios {
  /** Servers report this from HBase 2.6 on. */
  private static final boolean REPORTED =
      Arrays.stream(ServerMetrics.class.getMethods())
          .anyMatch(method -> method.getName().equals("getRegionCachedInfo"));

  private final Reports reports;
  private final ListMultimap<String, ServerMetrics> holders = ArrayListMultimap.create(16, 1);

  public CacheRatios(Reports reports) {
    this.reports = reports;
    if (REPORTED) {
      for (ServerMetrics report : reports.byServer.values()) {
        report.getRegionCachedInfo().keySet().forEach(region -> holders.put(region, report));
      }
    }
  }

  /** Gives each server with a share above 0 of the region, which is now {@code on} that server. */
  public void write(RegionInfo region, ServerName on, ObjDoubleConsumer<ServerName> out) {
    RegionMetrics load = holders.isEmpty() ? null : reports.load(region, on);
    if (load == null) {
      return;
    }
    String name = region.getEncodedName();
    double megabytes = load.getRegionSizeMB().get(Size.Unit.MEGABYTE);
    for (ServerMetrics holder : holders.get(name)) {
      int cached = holder.getRegionCachedInfo().get(name);
      if (cached > 0 && megabytes > 0) {
        out.accept(holder.getServerName(), cached / megabytes);
      }
    }
  }

  /** The servers with at least this share of it. */
  public List<ServerName> warmOn(RegionInfo region, ServerName on, double least) {
    List<ServerName> warm = new ArrayList<>();
    write(
        region,
        on,
        (server, share) -> {
          if (share >= least) {
            warm.add(server);
          }
        });
    return warm;
  }
}
