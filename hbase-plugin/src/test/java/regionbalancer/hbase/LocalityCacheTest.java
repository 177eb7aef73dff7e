package regionbalancer.hbase;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.HDFSBlocksDistribution;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.RegionInfoBuilder;
import org.apache.hadoop.hbase.util.EnvironmentEdgeManager;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import regionbalancer.hbase.client.LocalityCache;
import regionbalancer.hbase.client.Placement;

/** The cache, over a source of blocks that touches no file system. */
class LocalityCacheTest {
  private static final RegionInfo REGION =
      RegionInfoBuilder.newBuilder(TableName.valueOf("t")).build();

  private final Configuration conf = new Configuration(false);
  private final AtomicInteger listings = new AtomicInteger();
  private LocalityCache cache;

  private void start(String root, LocalityCache.Source source) {
    cache =
        new LocalityCache(
            region -> {
              listings.incrementAndGet();
              return source.blocks(region);
            });
    conf.set(HConstants.HBASE_DIR, root);
    cache.configure(conf, true);
  }

  @AfterEach
  void stop() {
    cache.stop();
    EnvironmentEdgeManager.reset();
  }

  private static HDFSBlocksDistribution blocks(RegionInfo region) {
    HDFSBlocksDistribution blocks = new HDFSBlocksDistribution();
    blocks.addHostsAndBlockWeight(new String[] {"RS1", "rs2"}, 75);
    blocks.addHostsAndBlockWeight(new String[] {"RS1", "rs0"}, 25);
    return blocks;
  }

  /** What a round sends for a region on rs0, whose server reports this locality. */
  private Map<String, Double> round(RegionInfo region, float reported) {
    Map<String, Double> shares = new HashMap<>();
    cache.write(
        new Placement.Region(region, REGION, FakeMaster.rs(0), false),
        FakeMaster.load(region).setDataLocality(reported).build(),
        shares::put);
    return shares;
  }

  private int listingsOnceIdle() {
    await().atMost(Duration.ofMinutes(1)).until(() -> cache.waiting() == 0);
    return listings.get();
  }

  @Test
  void aRoundTakesWhatIsKnownAndNeverWaits() {
    Semaphore nameNode = new Semaphore(0);
    start(
        "hdfs:///hbase",
        region -> {
          nameNode.acquireUninterruptibly();
          return blocks(region);
        });
    assertThat(round(REGION, 0.5f)).isEqualTo(Map.of("rs0", 0.5));
    assertThat(round(REGION, 0)).isEmpty();
    nameNode.release();
    assertThat(listingsOnceIdle()).isEqualTo(1);
    assertThat(round(REGION, 0.5f)).isEqualTo(Map.of("rs0", 0.25, "rs1", 1.0, "rs2", 0.75));
    assertThat(round(PluginFixture.replica(REGION, 1), 0))
        .isEqualTo(Map.of("rs0", 0.25, "rs1", 1.0, "rs2", 0.75));
    assertThat(listingsOnceIdle()).isEqualTo(1);
  }

  @Test
  void listsAgainWhenTheServersFigureChangesOrTheEntryIsOld() {
    start("hdfs:///hbase", LocalityCacheTest::blocks);
    cache.warm(List.of(REGION, PluginFixture.replica(REGION, 1)));
    assertThat(listingsOnceIdle()).isEqualTo(1);
    round(REGION, 0.25f);
    round(REGION, 0.3f);
    assertThat(listingsOnceIdle()).isEqualTo(1);
    round(REGION, 1);
    assertThat(listingsOnceIdle()).isEqualTo(2);
    EnvironmentEdgeManager.injectEdge(
        () -> System.currentTimeMillis() + LocalityCache.MAX_AGE_MILLIS + 1);
    round(REGION, 1);
    assertThat(listingsOnceIdle()).isEqualTo(3);
  }

  @Test
  void theListingWinsOverTheServersFigureUntilThatChanges() {
    start("hdfs:///hbase", LocalityCacheTest::blocks);
    assertThat(round(REGION, 1)).containsEntry("rs0", 1.0);
    listingsOnceIdle();
    assertThat(round(REGION, 1)).containsEntry("rs0", 0.25);
    assertThat(round(REGION, 0.75f)).containsEntry("rs0", 0.75);
    listingsOnceIdle();
    assertThat(round(REGION, 0.75f)).containsEntry("rs0", 0.25);
  }

  @Test
  void keepsOnlyTheTopHosts() {
    HDFSBlocksDistribution scattered = new HDFSBlocksDistribution();
    for (int host = 1; host <= 100; host++) {
      scattered.addHostsAndBlockWeight(new String[] {"rs" + host}, host);
    }
    start("hdfs:///hbase", region -> scattered);
    round(REGION, 1);
    listingsOnceIdle();
    Map<String, Double> shares = round(REGION, 1);
    assertThat(shares).containsOnlyKeys("rs0", "rs96", "rs97", "rs98", "rs99", "rs100");
    assertThat(shares.get("rs0")).isEqualTo(shares.get("rs96"));
  }

  /** A lower bound on time, which a slow machine can only help. */
  @Test
  void listingsArePaced() {
    conf.setInt(LocalityCache.PACE, 10);
    start("hdfs:///hbase", LocalityCacheTest::blocks);
    AtomicInteger id = new AtomicInteger();
    long started = System.nanoTime();
    cache.warm(
        Stream.generate(
                () ->
                    RegionInfoBuilder.newBuilder(REGION).setRegionId(id.incrementAndGet()).build())
            .limit(18)
            .toList());
    assertThat(listingsOnceIdle()).isEqualTo(18);
    // A second's worth may go at once.
    assertThat(Duration.ofNanos(System.nanoTime() - started)).isGreaterThan(Duration.ofMillis(600));
  }

  @Test
  void aFailedListingIsTriedAgainByTheNextRound() {
    start(
        "hdfs:///hbase",
        region -> {
          if (listings.get() == 1) {
            throw new IOException("the NameNode is busy");
          }
          return blocks(region);
        });
    round(REGION, 0);
    listingsOnceIdle();
    assertThat(round(REGION, 0)).isEmpty();
    listingsOnceIdle();
    assertThat(round(REGION, 0)).containsKey("rs1");
  }

  @ParameterizedTest
  @CsvSource({
    "s3a://bucket/hbase, hdfs:///, true, 0",
    "/hbase, gs://bucket, true, 0",
    "hdfs:///hbase, hdfs:///, false, 0",
    "/hbase, hdfs:///, true, 1",
    "viewfs:///hbase, file:///, true, 1",
  })
  void onlyHdfsHasLocality(String root, String defaultFs, boolean useLocality, int expected) {
    conf.set("fs.defaultFS", defaultFs);
    conf.setBoolean(LocalityCache.USE_LOCALITY, useLocality);
    start(root, LocalityCacheTest::blocks);
    assertThat(round(REGION, 0.5f).containsKey("rs0")).isEqualTo(expected == 1);
    assertThat(listingsOnceIdle()).isEqualTo(expected);
  }
}
