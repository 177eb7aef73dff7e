package regionbalancer.hbase;

import static org.apache.hadoop.hbase.Size.Unit.MEGABYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static regionbalancer.hbase.FakeMaster.rs;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.HDFSBlocksDistribution;
import org.apache.hadoop.hbase.RegionMetrics;
import org.apache.hadoop.hbase.Size;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.junit.jupiter.api.Test;
import regionbalancer.hbase.client.Endpoint;
import regionbalancer.hbase.client.LocalityCache;
import regionbalancer.hbase.client.Racks;
import regionbalancer.v1.RegionMove;

/**
 * Times whole rounds against a mock that plans nothing: building, streaming and checking. Run it
 * with {@code mvn test -Dtest=SnapshotBenchmark [-Dservers=N -Dregions=N -Dtables=N]}.
 */
class SnapshotBenchmark {
  private static final int SERVERS = Integer.getInteger("servers", 1000);
  private static final int REGIONS = Integer.getInteger("regions", 200_000);
  private static final int TABLES = Integer.getInteger("tables", 300);

  private final Random random = new Random(1);

  @Test
  void rounds() throws IOException, InterruptedException {
    FakeMaster master = new FakeMaster(SERVERS);
    MockService service = new MockService();
    master.conf.set(Endpoint.ADDRESS, service.address());
    List<RegionInfo> regions = fill(master);
    service.plans(moves(regions));

    DedicatedServers dedicated = new DedicatedServers(master.services);
    LocalityCache locality = warmCache(master, regions);
    Status status = new Status(dedicated, locality);
    Planner planner =
        new Planner(
            master.services, false, dedicated, locality, status, new HbaseMetrics.Unpublished());
    planner.reset(new Racks(master.conf));
    var tables = master.tables();
    for (int round = 1; round <= 5; round++) {
      long wall = System.nanoTime();
      long cpu = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
      planner.plan(tables, Mode.ACTIVE);
      System.out.printf(
          "round %d: %d regions, %d ms, of which %d ms of the master's thread on a core; %d MB%n",
          round,
          service.lastRequest().getSnapshot().getRegionsCount(),
          (System.nanoTime() - wall) / 1_000_000,
          (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - cpu) / 1_000_000,
          service.lastRequest().getSerializedSize() >> 20);
      service.requests.clear();
      service.parts.clear();
    }
    assertThat(status.getSuccesses()).as(status.getLastFailure()).isEqualTo(5);
    service.stop();
  }

  /** Region i is on server i modulo their number. One in ten is a secondary replica. */
  private List<RegionInfo> fill(FakeMaster master) {
    List<RegionInfo> regions = new ArrayList<>();
    for (int i = 0; i < REGIONS; i++) {
      RegionInfo region =
          i % 10 == 9
              ? PluginFixture.replica(regions.get(i - 1), 1)
              : master.region("table" + random.nextInt(TABLES));
      regions.add(master.open(region, i % SERVERS));
    }
    for (int server = 0; server < SERVERS; server++) {
      List<RegionMetrics> loads = new ArrayList<>();
      for (int i = server; i < REGIONS; i += SERVERS) {
        loads.add(
            FakeMaster.load(regions.get(i))
                .setStoreFileSize(new Size(random.nextInt(10_000), MEGABYTE))
                .setReadRequestCount(random.nextInt(1 << 30))
                .setDataLocality(random.nextFloat())
                .build());
      }
      master.report(rs(server), loads.toArray(RegionMetrics[]::new));
    }
    return regions;
  }

  private static RegionMove[] moves(List<RegionInfo> regions) {
    List<RegionMove> moves = new ArrayList<>();
    for (int i = 0; i < Math.min(600, SERVERS); i += 2) {
      moves.add(MockService.move(regions.get(i), i, (i + 1) % SERVERS));
    }
    return moves.toArray(RegionMove[]::new);
  }

  private LocalityCache warmCache(FakeMaster master, List<RegionInfo> regions) {
    LocalityCache locality =
        new LocalityCache(
            region -> {
              HDFSBlocksDistribution blocks = new HDFSBlocksDistribution();
              for (int block = 0; block < 8; block++) {
                blocks.addHostsAndBlockWeight(new String[] {"rs" + random.nextInt(SERVERS)}, 1);
              }
              return blocks;
            });
    master.conf.set(HConstants.HBASE_DIR, "hdfs:///hbase");
    master.conf.setBoolean(LocalityCache.USE_LOCALITY, true);
    master.conf.setInt(LocalityCache.PACE, Integer.MAX_VALUE);
    locality.configure(master.conf, true);
    locality.warm(regions);
    await().atMost(Duration.ofMinutes(10)).until(() -> locality.waiting() == 0);
    return locality;
  }
}
