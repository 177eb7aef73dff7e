package regionbalancer.hbase;

import static org.apache.hadoop.hbase.Size.Unit.MEGABYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static regionbalancer.hbase.FakeMaster.rs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.hbase.RegionMetrics;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.Size;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.RegionInfoBuilder;
import org.apache.hadoop.hbase.master.LoadBalancer;
import org.apache.hadoop.hbase.master.RegionPlan;
import org.apache.hadoop.hbase.util.EnvironmentEdgeManager;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import regionbalancer.hbase.client.Endpoint;
import regionbalancer.hbase.client.MasterSettings;
import regionbalancer.hbase.client.Settings;

/**
 * Rounds five minutes apart, with default settings. The plug-in and the service are real, and the
 * master and its clock are not.
 */
class RoundsIT {
  private static final int REGIONS_EACH = 200;
  private static final int PERIOD_MINUTES = 5;

  private final long started = System.currentTimeMillis() - TimeUnit.HOURS.toMillis(3);
  private volatile int minute;
  private FakeMaster master;
  private RealService service;
  private LoadBalancer balancer;

  private void start(int servers) throws Exception {
    service = new RealService(Path.of(System.getProperty("build.dir"), "cluster", "rounds"));
    master = new FakeMaster(servers);
    master.conf.set(Endpoint.ADDRESS, service.address);
    // The one setting that is not the default: the machine may be loaded.
    master.conf.set(Settings.TIMEOUT, "5m");
    master.open(RegionInfoBuilder.FIRST_META_REGIONINFO, 0);
    master.open("hbase:namespace", 1);
    for (int i = 0; i < servers * REGIONS_EACH; i++) {
      master.open("t" + i / servers % 20, i % servers);
    }
    EnvironmentEdgeManager.injectEdge(() -> started + TimeUnit.MINUTES.toMillis(minute));
    balancer = master.start();
  }

  @AfterEach
  void stop() throws Exception {
    EnvironmentEdgeManager.reset();
    balancer.stop("the test is over");
    service.kill();
  }

  @Test
  void aRestartedServerIsRefilledAndIsolationIsMetWithinTwentyMinutesEach() throws Exception {
    start(300);
    for (int i = 0; i < 3; i++) {
      round();
    }
    // A round sees the server emptied, so its grace period is part of the wait.
    List<RegionInfo> unloaded = on(rs(7));
    for (int i = 0; i < unloaded.size(); i++) {
      master.open(unloaded.get(i), 8 + i);
    }
    round();
    ServerName restarted = ServerName.valueOf("rs7", 16020, started);
    master.online.remove(rs(7));
    master.states.removeServer(rs(7));
    master.report(restarted);
    master.states.createServer(restarted);
    int refill = minutesUntil(() -> on(restarted).size() >= 0.85 * REGIONS_EACH);
    System.out.printf("%d regions on the new server in %d minutes%n", on(restarted).size(), refill);
    assertThat(refill).isLessThanOrEqualTo(20);

    for (String rule : List.of("isolateMetaTable", "isolateSystemTables")) {
      master.conf.setBoolean("hbase.master.balancer.stochastic.conditionals." + rule, true);
    }
    int isolation = minutesUntil(this::systemRegionsAreAlone);
    System.out.printf("Isolation in %d minutes%n", isolation);
    assertThat(isolation).isLessThanOrEqualTo(20);
  }

  @Test
  void aRulesFileInJavasOwnSyntaxSetsTheShares(@TempDir Path folder) throws Exception {
    start(3);
    Path rules =
        Files.writeString(folder.resolve("rules"), "*.old 1\n(?!rs[01])\\p{Alnum}++ 400\n");
    master.conf.set(MasterSettings.RULES_FILE, "file:" + rules);
    minutesUntil(() -> on(rs(2)).size() >= 270);
    assertThat(on(rs(2))).hasSizeBetween(270, 330);
  }

  private boolean systemRegionsAreAlone() {
    for (List<RegionInfo> held : byServer().values()) {
      if (held.size() > 1 && held.stream().anyMatch(region -> region.getTable().isSystemTable())) {
        return false;
      }
    }
    return true;
  }

  /** At worst: from just after a round, until the master has used all the time of the last one. */
  private int minutesUntil(BooleanSupplier done) throws IOException {
    int from = minute;
    while (!done.getAsBoolean() && minute - from < 30) {
      round();
    }
    return minute - from + PERIOD_MINUTES;
  }

  private void round() throws IOException {
    minute += PERIOD_MINUTES;
    Map<ServerName, List<RegionInfo>> held = byServer();
    for (ServerName server : List.copyOf(master.online.keySet())) {
      List<RegionMetrics> loads = new ArrayList<>();
      for (RegionInfo region : held.getOrDefault(server, List.of())) {
        long readsAMinute = 3000 + Math.floorMod(region.getEncodedName().hashCode(), 6000);
        loads.add(
            FakeMaster.load(region)
                .setStoreFileSize(new Size(5000, MEGABYTE))
                .setReadRequestCount(readsAMinute * minute)
                .build());
      }
      master.report(server, loads.toArray(RegionMetrics[]::new));
    }
    for (RegionPlan plan : balancer.balanceCluster(master.tables())) {
      master.open(plan.getRegionInfo(), plan.getDestination());
    }
    assertThat(Jmx.status().getFailures()).as(Jmx.status().getLastFailure()).isZero();
  }

  private List<RegionInfo> on(ServerName server) {
    return byServer().getOrDefault(server, List.of());
  }

  private Map<ServerName, List<RegionInfo>> byServer() {
    return master.states.getSnapShotOfAssignment(null);
  }
}
