package regionbalancer.hbase;

import static org.apache.hadoop.hbase.Size.Unit.MEGABYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static regionbalancer.hbase.FakeMaster.load;
import static regionbalancer.hbase.FakeMaster.rs;
import static regionbalancer.hbase.MockService.move;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.RegionMetrics;
import org.apache.hadoop.hbase.ServerMetricsBuilder;
import org.apache.hadoop.hbase.Size;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.master.RegionPlan;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import regionbalancer.v1.RegionMove;

/**
 * Twenty regions of 100 MB go from rs0 to rs1, which has cached 90 MB of the last and 70 of one.
 */
class ColdMovesTest extends PluginFixture {
  private final List<RegionInfo> regions = new ArrayList<>();

  @BeforeEach
  void planTwentyMoves() {
    List<RegionMetrics> loads = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      regions.add(master.open("t", 0));
      loads.add(load(regions.get(i)).setRegionSizeMB(new Size(100, MEGABYTE)).build());
    }
    master.report(rs(0), loads.toArray(RegionMetrics[]::new));
    Map<String, Integer> cached =
        Map.of(regions.get(19).getEncodedName(), 90, regions.get(18).getEncodedName(), 70);
    master.online.put(
        rs(1), ServerMetricsBuilder.newBuilder(rs(1)).setRegionCachedInfo(cached).build());
    service.plans(regions.stream().map(region -> move(region, 0, 1)).toArray(RegionMove[]::new));
  }

  private void assertPacedAsHbaseDoes() throws IOException {
    List<RegionPlan> plans = balance();
    assertThat(config("budget", "max_moves").getNumberValue()).isEqualTo(6);
    assertThat(plans)
        .map(plan -> regions.indexOf(plan.getRegionInfo()))
        .containsExactly(19, 0, 1, 2, 3, 4);
    assertThat(plans)
        .map(plan -> plan instanceof ColdMoves.Paused paused ? paused.millis : 0L)
        .containsExactly(0L, 60_000L, 60_000L, 60_000L, 60_000L, 60_000L);
    assertThat(Jmx.status().getLastDecision())
        .contains("20 moves; 14 to cold caches left for later");
  }

  @Test
  void aRoundHasFiveColdMovesUnderTheCacheAwareBalancer() throws IOException {
    master.conf.set(StockBalancer.KEY, StockBalancer.CACHE_AWARE);
    balancer = master.start();
    assertPacedAsHbaseDoes();
  }

  @Test
  void soItHasOnAnObjectStoreWithAPersistentCache() throws IOException {
    set(ColdMoves.PERSISTENT_CACHE, "/cache/index");
    set(HConstants.HBASE_DIR, "s3a://bucket/hbase");
    assertPacedAsHbaseDoes();

    set(ColdMoves.PAUSE, 0);
    assertThat(balance()).hasSize(20);
  }

  @Test
  @Timeout(50)
  void onHdfsNothingWaits() throws Exception {
    set(ColdMoves.PERSISTENT_CACHE, "/cache/index");
    set(HConstants.HBASE_DIR, "hdfs:///hbase");
    List<RegionPlan> plans = balance();
    assertThat(plans).hasSize(20);
    balancer.throttle(plans.get(0));
  }

  /** A lower bound on time, which a slow machine can only help. */
  @Test
  void theMasterWaitsAfterAColdMove() throws Exception {
    set(ColdMoves.PAUSE, 150);
    set(ColdMoves.WARM_RATIO, "0.6f");
    List<RegionPlan> plans = balance();
    assertThat(plans.subList(0, 2))
        .containsExactly(plan(regions.get(18), 0, 1), plan(regions.get(19), 0, 1));
    long started = System.nanoTime();
    balancer.throttle(plans.get(2));
    assertThat(Duration.ofNanos(System.nanoTime() - started)).isGreaterThan(Duration.ofMillis(140));
  }
}
