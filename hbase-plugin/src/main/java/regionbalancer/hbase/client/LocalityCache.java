package regionbalancer.hbase.client;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.util.concurrent.RateLimiter;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.ObjDoubleConsumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.HDFSBlocksDistribution;
import org.apache.hadoop.hbase.RegionMetrics;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.RegionReplicaUtil;
import org.apache.hadoop.hbase.util.EnvironmentEdgeManager;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The hosts that store each region's blocks. Finding them costs the NameNode a listing for each
 * column family, so one paced thread does it, and a round takes whatever is known by then.
 */
public final class LocalityCache implements SnapshotParts.Locality {
  public static final String PACE = "region.balancer.locality.regions.per.second";
  public static final String USE_LOCALITY = "hbase.master.balancer.uselocality";
  public static final long MAX_AGE_MILLIS = TimeUnit.HOURS.toMillis(2);

  /** A large region has a block or two on hundreds of hosts, and only the top ones matter. */
  static final int HOSTS_PER_REGION = 5;

  private static final Logger LOG = LoggerFactory.getLogger(LocalityCache.class);
  private static final int DEFAULT_PACE = 100;

  /** The change in a server's own figure that shows that the files have changed. */
  private static final double DRIFT = 0.1;

  /** Lists a region's blocks. */
  public interface Source {
    HDFSBlocksDistribution blocks(RegionInfo region) throws IOException;
  }

  private static final class Entry {
    final long listedAt = EnvironmentEdgeManager.currentTime();
    final String[] hosts;
    final float[] shares;

    /** What the primary's server reported at the listing, or first after it. */
    volatile float reported;

    Entry(HDFSBlocksDistribution blocks, float reported) {
      this.reported = reported;
      List<String> top = blocks.getTopHosts();
      hosts = new String[Math.min(top.size(), HOSTS_PER_REGION)];
      shares = new float[hosts.length];
      for (int i = 0; i < hosts.length; i++) {
        hosts[i] = top.get(i).toLowerCase(Locale.ROOT).intern();
        shares[i] = blocks.getBlockLocalityIndex(top.get(i));
      }
    }

    boolean hasDrifted(float now) {
      if (Float.isNaN(reported)) {
        reported = now;
      }
      return Math.abs(now - reported) > DRIFT;
    }

    /** The largest share that the listing leaves for a host that is not among its top ones. */
    float mostIfUnlisted(String host) {
      boolean isOpen = hosts.length == HOSTS_PER_REGION && !Arrays.asList(hosts).contains(host);
      return isOpen ? shares[HOSTS_PER_REGION - 1] : 0;
    }
  }

  private final Source source;
  private final Cache<String, Entry> entries =
      CacheBuilder.newBuilder().expireAfterWrite(1, TimeUnit.DAYS).build();
  private final Set<String> queued = ConcurrentHashMap.newKeySet();
  private final RateLimiter pace = RateLimiter.create(DEFAULT_PACE);
  private final RateLimiter complaints = RateLimiter.create(1.0 / TimeUnit.MINUTES.toSeconds(10));
  private final ThreadPoolExecutor lister =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          TimeUnit.MINUTES,
          new LinkedBlockingQueue<>(),
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("region-locality").build(),
          new ThreadPoolExecutor.DiscardPolicy());
  private volatile boolean enabled;

  public LocalityCache(Source source) {
    this.source = source;
  }

  public void configure(Configuration conf, boolean needed) {
    enabled = needed && isWanted(conf);
    try {
      pace.setRate(regionsPerSecond(conf));
    } catch (RoundException e) {
      LOG.error("The pace stays as it was: {}", e.getMessage());
    }
  }

  public static boolean isWanted(Configuration conf) {
    return conf.getBoolean(USE_LOCALITY, true) && isOnHdfs(conf);
  }

  public static int regionsPerSecond(Configuration conf) throws RoundException {
    return Settings.count(conf, PACE, DEFAULT_PACE);
  }

  /** An object store has no block hosts, and charges for each listing. */
  public static boolean isOnHdfs(Configuration conf) {
    String scheme = new Path(conf.get(HConstants.HBASE_DIR)).toUri().getScheme();
    scheme = scheme == null ? FileSystem.getDefaultUri(conf).getScheme() : scheme;
    return "hdfs".equalsIgnoreCase(scheme) || "viewfs".equalsIgnoreCase(scheme);
  }

  /** Starts on these regions, so that the first rounds know more. */
  public void warm(List<RegionInfo> regions) {
    for (RegionInfo region : regions) {
      if (RegionReplicaUtil.isDefaultReplica(region)) {
        queue(region, Float.NaN);
      }
    }
  }

  /**
   * Gives each host that is known to store some of the region, without waiting. A secondary replica
   * reads its primary's files. {@code load} is its server's report, if any.
   */
  @Override
  public void write(Placement.Region region, RegionMetrics load, ObjDoubleConsumer<String> out) {
    if (!enabled) {
      return;
    }
    float own = load == null ? Float.NaN : load.getDataLocality();
    float ofPrimary = region.info == region.primary ? own : Float.NaN;
    Entry entry = entries.getIfPresent(region.primary.getEncodedName());
    boolean filesChanged = entry == null || entry.hasDrifted(ofPrimary);
    if (filesChanged || EnvironmentEdgeManager.currentTime() - entry.listedAt > MAX_AGE_MILLIS) {
      queue(region.primary, ofPrimary);
    }
    for (int i = 0; entry != null && i < entry.hosts.length; i++) {
      out.accept(entry.hosts[i], entry.shares[i]);
    }
    // A server works its figure out when it opens a file, and never sees HDFS move the blocks. So
    // the listing wins, unless the files have changed since. A 0 is no news: a server also reports
    // it if its name differs from its DataNode's.
    String host = region.server.getHostnameLowerCase();
    float share = filesChanged ? own : Math.min(own, entry.mostIfUnlisted(host));
    if (share > 0) {
      out.accept(host, share);
    }
  }

  /** Its blocks have been moved, so it is listed again. */
  public void forget(String region) {
    entries.invalidate(region);
  }

  private void queue(RegionInfo primary, float reported) {
    if (enabled && queued.add(primary.getEncodedName())) {
      lister.execute(() -> refresh(primary, reported));
    }
  }

  private void refresh(RegionInfo primary, float reported) {
    try {
      if (enabled) {
        pace.acquire();
        entries.put(primary.getEncodedName(), new Entry(source.blocks(primary), reported));
      }
    } catch (IOException | RuntimeException e) {
      if (complaints.tryAcquire()) {
        LOG.warn("Region {} is planned without block hosts: {}", primary.getEncodedName(), "" + e);
      }
    } finally {
      queued.remove(primary.getEncodedName());
    }
  }

  public long known() {
    return entries.size();
  }

  public int waiting() {
    return queued.size();
  }

  public void stop() {
    enabled = false;
    lister.shutdownNow();
  }
}
