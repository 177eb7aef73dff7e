package regionbalancer.hbase.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.zookeeper.ZKUtil;
import org.apache.hbase.thirdparty.com.google.common.util.concurrent.Uninterruptibles;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * {@code mvn verify -Pbenchmark}: what clients get under HBase's balancer and under ours. Five
 * handlers and a fixed delay limit each server, so that the machine's cores don't.
 */
@Steps
class ClientBenchmark {
  /** The shares of the gets. The rest goes to all other tables alike. */
  private record Workload(String name, double toHotTable, double toHotRegion) {}

  private static final TableName HOT_TABLE = TableName.valueOf("hot_table");
  private static final TableName HOT_REGION = TableName.valueOf("hot_region");
  private static final int COLD_TABLES = 8;
  private static final int REGIONS_PER_TABLE = 12;
  private static final int CLIENTS = 90;
  private static final Duration GET_TIME = Duration.ofMillis(20);
  private static final Duration MEASURED = Duration.ofSeconds(15);

  /** It stands for five minutes, so the other times are a sixtieth of their defaults too. */
  private static final Duration PERIOD = Duration.ofSeconds(5);

  private static final String HISTORY = "history: {window: 2m, cool_down: 10s, grace: 10s}";
  private static final int ROUNDS = 16;

  /** Once tuned, HBase's balancer searches in every round, for up to 30 seconds. */
  private static final int TUNED_ROUNDS = 3;

  private static final String STOCHASTIC = "hbase.master.balancer.stochastic.";

  private final MiniCluster cluster = MiniCluster.ofSix("benchmark");
  private final Tables tables = new Tables(cluster);
  private final List<TableName> cold = new ArrayList<>();
  private final Queue<Long> nanos = new ConcurrentLinkedQueue<>();
  private Terminal terminal;

  @BeforeAll
  void start() throws Exception {
    Hooks.install(cluster.site);
    cluster
        .site
        .set("hbase.balancer.statusPeriod", 1000)
        .set("hbase.hfile.compaction.discharger.interval", 2000)
        .set("hbase.ipc.server.max.callqueue.length", 10 * CLIENTS);
    cluster.start();
    terminal = new Terminal(cluster);
    for (int i = 0; i < COLD_TABLES; i++) {
      cold.add(TableName.valueOf("cold" + i));
      create(cold.get(i), REGIONS_PER_TABLE);
    }
    create(HOT_TABLE, REGIONS_PER_TABLE);
    Hooks.beforeGet = region -> Uninterruptibles.sleepUninterruptibly(GET_TIME);
    System.out.println("| Workload | Balancer | Gets a second | 99th percentile | Changes |");
  }

  @AfterAll
  void stop() throws Exception {
    cluster.stop();
  }

  @Test
  @Timeout(3600)
  @Order(1)
  void both() throws Exception {
    compare(new Workload("both", 0.45, 0.45));
  }

  @Test
  @Timeout(3600)
  @Order(2)
  void aHotTable() throws Exception {
    compare(new Workload("hot table", 0.9, 0));
  }

  @Test
  @Timeout(3600)
  @Order(3)
  void aHotRegion() throws Exception {
    compare(new Workload("hot region", 0, 0.9));
  }

  private void create(TableName name, int regions) throws IOException {
    tables.create(name, regions, 1);
    tables.write(name);
  }

  private void compare(Workload workload) throws Exception {
    create(HOT_REGION, 1);
    placeHotTableOnTwoServers();
    Layout start = Layout.of(cluster);
    try (Workers clients = new Workers(cluster)) {
      for (int seed = 0; seed < CLIENTS; seed++) {
        Random random = new Random(seed);
        clients.add(connection -> get(connection.getTable(choose(workload, random)), random));
      }
      runHbasesBalancer(ROUNDS, 5, 0.025);
      measure(workload, "HBase", start);
      runHbasesBalancer(TUNED_ROUNDS, 500, 0.001);
      measure(workload, "HBase, tuned", start);
      restore(start);
      runOurs();
      measure(workload, "ours", start);
    }
    cluster.admin.disableTable(HOT_REGION);
    cluster.admin.deleteTable(HOT_REGION);
  }

  /** The other tables fill up the servers, so that the counts are even. */
  private void placeHotTableOnTwoServers() throws IOException {
    List<ServerName> servers = List.copyOf(Layout.of(cluster).regions().keySet());
    int next = 0;
    for (RegionInfo region : cluster.admin.getRegions(HOT_TABLE)) {
      tables.startMove(region, servers.get(next++ % 2));
    }
    int[] room = {12, 12, 18, 18, 18, 18};
    for (TableName table : cold) {
      for (RegionInfo region : cluster.admin.getRegions(table)) {
        do {
          next = (next + 1) % room.length;
        } while (room[next] == 0);
        room[next]--;
        tables.startMove(region, servers.get(next));
      }
    }
    tables.crowd(HOT_REGION, servers.get(servers.size() - 1));
  }

  private void restore(Layout layout) throws IOException {
    for (Map.Entry<ServerName, List<RegionInfo>> held : layout.regions().entrySet()) {
      for (RegionInfo region : held.getValue()) {
        tables.startMove(region, held.getKey());
      }
    }
    cluster.settle();
  }

  private TableName choose(Workload workload, Random random) {
    double draw = random.nextDouble();
    if (draw < workload.toHotTable()) {
      return HOT_TABLE;
    }
    return draw < workload.toHotTable() + workload.toHotRegion()
        ? HOT_REGION
        : cold.get(random.nextInt(cold.size()));
  }

  private void get(Table table, Random random) throws IOException {
    int row = random.nextInt(Tables.ROWS);
    long began = System.nanoTime();
    try (table) {
      assertThat(table.get(new Get(Tables.key(row))).value()).isEqualTo(Tables.value(row));
    }
    nanos.add(System.nanoTime() - began);
  }

  private void runHbasesBalancer(int rounds, int readCost, double leastCost) throws Exception {
    cluster.site.set(STOCHASTIC + "readRequestCost", readCost);
    cluster.updateConfig(STOCHASTIC + "minCostNeedBalance", leastCost);
    for (int round = 0; round < rounds; round++) {
      long next = System.nanoTime() + PERIOD.toNanos();
      cluster.admin.balance();
      cluster.settle();
      TimeUnit.NANOSECONDS.sleep(next - System.nanoTime());
    }
    cluster.site.unset(STOCHASTIC + "readRequestCost").unset(STOCHASTIC + "minCostNeedBalance");
  }

  private void runOurs() throws Exception {
    ZKUtil.deleteNodeRecursively(cluster.master().getZooKeeper(), "/hbase/region-balancer-tool");
    cluster.startService();
    cluster.service.reloadWhole(HISTORY);
    terminal
        .tool("run --act --split --every %ds --rounds %d".formatted(PERIOD.toSeconds(), ROUNDS))
        .assertExit(0);
    cluster.service.kill();
  }

  private void measure(Workload workload, String balancer, Layout start) throws Exception {
    // The clients first find the regions that have moved.
    TimeUnit.SECONDS.sleep(PERIOD.toSeconds());
    nanos.clear();
    long began = System.nanoTime();
    TimeUnit.SECONDS.sleep(MEASURED.toSeconds());
    List<Long> times = new ArrayList<>(nanos);
    double seconds = (System.nanoTime() - began) / 1e9;
    times.sort(null);

    System.out.printf(
        "| %s | %s | %.0f | %.0f ms | %d regions moved or new, %d splits |%n",
        workload.name(),
        balancer,
        times.size() / seconds,
        times.get(times.size() * 99 / 100) / 1e6,
        Layout.of(cluster).changesSince(start),
        cluster.admin.getRegions(HOT_REGION).size() - 1);
  }
}
