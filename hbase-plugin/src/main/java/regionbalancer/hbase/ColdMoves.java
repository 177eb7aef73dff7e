package regionbalancer.hbase;

import com.google.common.math.LongMath;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.master.RegionPlan;
import regionbalancer.hbase.client.CacheRatios;
import regionbalancer.hbase.client.LocalityCache;
import regionbalancer.hbase.client.Placement;
import regionbalancer.hbase.client.RoundException;
import regionbalancer.hbase.client.Settings;
import regionbalancer.v1.RegionMove;

/**
 * Keeps moves to a cold cache as slow as {@code CacheAwareLoadBalancer} does. On an object store,
 * such a region is slow until its new server has fetched it.
 */
final class ColdMoves {
  static final String PAUSE = "hbase.master.balancer.move.throttlingMillis";
  static final String WARM_RATIO = "hbase.master.balancer.stochastic.throttling.cacheRatio";
  static final String PERSISTENT_CACHE = "hbase.bucketcache.persistent.path";

  /** A move after which the master must wait. */
  static final class Paused extends RegionPlan {
    final long millis;

    Paused(RegionPlan plan, long millis) {
      super(plan.getRegionInfo(), plan.getSource(), plan.getDestination());
      this.millis = millis;
    }
  }

  private final CacheRatios ratios;
  private final long pauseMillis;
  private final double warmRatio;

  /** How many the master starts before a round's time is up. */
  private final long perRound;

  ColdMoves(Configuration conf, boolean cacheAware, Settings settings, CacheRatios ratios)
      throws RoundException {
    this.ratios = ratios;
    boolean cachesObjectStore =
        !LocalityCache.isOnHdfs(conf) && !Settings.text(conf, PERSISTENT_CACHE, "").isEmpty();
    pauseMillis = (long) Settings.amount(conf, PAUSE, cacheAware || cachesObjectStore ? 60_000 : 0);
    warmRatio = Settings.amount(conf, WARM_RATIO, 0.8);
    perRound =
        pauseMillis == 0
            ? Integer.MAX_VALUE
            : Math.max(1, LongMath.divide(settings.roundMillis, pauseMillis, RoundingMode.UP));
  }

  /** The most moves worth planning, up to {@code cap}, so that the few cold ones are the best. */
  int limit(Placement placement, int cap) {
    long moves = perRound;
    for (int i = 0; i < placement.regions.size() && moves < cap; i++) {
      Placement.Region region = placement.regions.get(i);
      for (ServerName server : ratios.warmOn(region.info, region.server, warmRatio)) {
        if (!server.equals(region.server) && placement.live.contains(server)) {
          moves++;
          break;
        }
      }
    }
    return (int) Math.min(moves, cap);
  }

  /** The warm moves, then as many cold ones as fit a round. Any part of a wave is safe. */
  Map<RegionMove, RegionPlan> pace(Map<RegionMove, RegionPlan> moves) {
    if (pauseMillis == 0) {
      return moves;
    }
    Map<RegionMove, RegionPlan> paced = new LinkedHashMap<>();
    List<RegionMove> cold = new ArrayList<>();
    for (Map.Entry<RegionMove, RegionPlan> move : moves.entrySet()) {
      RegionPlan plan = move.getValue();
      List<ServerName> warm = ratios.warmOn(plan.getRegionInfo(), plan.getSource(), warmRatio);
      if (warm.contains(plan.getDestination())) {
        paced.put(move.getKey(), plan);
      } else if (cold.size() < perRound) {
        cold.add(move.getKey());
      }
    }
    cold.forEach(move -> paced.put(move, new Paused(moves.get(move), pauseMillis)));
    return paced;
  }
}
