package regionbalancer.hbase.tool;

import com.google.common.collect.Iterables;
import com.google.common.util.concurrent.RateLimiter;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.ObjDoubleConsumer;
import java.util.function.Predicate;
import org.apache.hadoop.hbase.HDFSBlocksDistribution;
import org.apache.hadoop.hbase.RegionMetrics;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.TableDescriptor;
import regionbalancer.hbase.client.LocalityCache;
import regionbalancer.hbase.client.Placement;
import regionbalancer.hbase.client.RoundException;
import regionbalancer.hbase.client.SnapshotParts;

/** Every host's share of some regions' blocks, asked of the NameNode now. */
final class Listing implements SnapshotParts.Locality {
  private static final int THREADS = 8;

  private final Map<String, Map<String, Float>> shares = new ConcurrentHashMap<>();
  private final AtomicReference<String> failure = new AtomicReference<>();

  /**
   * Adds those of these regions that it lacks. One that can't be listed has its server's own
   * figure.
   */
  void add(
      Cluster cluster, Observation seen, Predicate<Placement.Region> wanted, Interrupt interrupt)
      throws Failure, RoundException {
    if (!LocalityCache.isWanted(cluster.conf)) {
      return;
    }
    Map<String, RegionInfo> primaries = new LinkedHashMap<>();
    for (Placement.Region region : Iterables.concat(seen.placement.regions, seen.closed)) {
      if (wanted.test(region) && !shares.containsKey(region.primary.getEncodedName())) {
        primaries.put(region.primary.getEncodedName(), region.primary);
      }
    }
    int perSecond = LocalityCache.regionsPerSecond(cluster.conf);
    if (primaries.size() > 10 * perSecond) {
      Duration time = Duration.ofSeconds(primaries.size() / perSecond);
      Console.note(
          "Listing the blocks of %d regions takes %s at the pace of %s.",
          primaries.size(), Times.describe(time), LocalityCache.PACE);
    }
    RateLimiter pace = RateLimiter.create(perSecond);
    Parallel.forEach(
        THREADS,
        primaries.values(),
        region -> {
          interrupt.check();
          pace.acquire();
          list(cluster, seen.tables.get(region.getTable()), region);
        });
  }

  private void list(Cluster cluster, TableDescriptor table, RegionInfo region) {
    try {
      HDFSBlocksDistribution blocks = cluster.blocks(table, region);
      Map<String, Float> byHost = new LinkedHashMap<>();
      for (String host : blocks.getTopHosts()) {
        byHost.put(host.toLowerCase(Locale.ROOT).intern(), blocks.getBlockLocalityIndex(host));
      }
      shares.put(region.getEncodedName(), byHost);
    } catch (IOException e) {
      if (failure.compareAndSet(null, Failure.describe(e))) {
        Console.note(
            "Some regions have only their own server's locality, as HDFS did not list them: %s",
            failure);
      }
    }
  }

  @Override
  public void write(Placement.Region region, RegionMetrics load, ObjDoubleConsumer<String> out) {
    Map<String, Float> byHost = shares.get(region.primary.getEncodedName());
    if (byHost != null) {
      byHost.forEach(out::accept);
    } else if (load != null && load.getDataLocality() > 0) {
      out.accept(region.server.getHostnameLowerCase(), load.getDataLocality());
    }
  }
}
