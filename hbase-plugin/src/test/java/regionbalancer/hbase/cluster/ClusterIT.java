package regionbalancer.hbase.cluster;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static regionbalancer.hbase.cluster.Tables.REPLICATED;
import static regionbalancer.hbase.cluster.Tables.SKEWED;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToIntFunction;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.ServerType;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import regionbalancer.hbase.Identity;
import regionbalancer.hbase.Jmx;
import regionbalancer.hbase.LogLines;
import regionbalancer.hbase.Poll;

/** The life of one real cluster under the packaged jar and the real service, step by step. */
@Steps
class ClusterIT {
  private static final TableName FRESH = TableName.valueOf("fresh");

  private final MiniCluster cluster = MiniCluster.ofSix("plugin");
  private final Tables tables = new Tables(cluster);
  private final Rounds rounds = new Rounds(cluster);
  private final LogLines log = new LogLines();

  @BeforeAll
  @Timeout(1800)
  void start() throws Exception {
    cluster.site.set("hbase.master.balancer.decision.buffer.enabled", true);
    cluster.site.set("hbase.master.balancer.rejection.buffer.enabled", true);
    cluster.startWithPlugin();
    tables.createBadly();
  }

  @AfterAll
  @Timeout(600)
  void stop() throws Exception {
    cluster.stop();
    assertThat(ProcessHandle.current().descendants())
        .noneMatch(child -> child.info().command().orElse("").contains("balancer"));
  }

  @Test
  @Order(1)
  void theMasterRunsTheJarBesideItsOwnProtobuf() throws Exception {
    assertThat(origin(cluster.master().getLoadBalancer().getClass()))
        .endsWith("/region-balancer-hbase.jar");
    assertThat(origin(Class.forName("com.google.protobuf.Message"))).endsWith("-2.5.0.jar");
    assertThatThrownBy(() -> Class.forName("io.grpc.Status"))
        .isInstanceOf(ClassNotFoundException.class);
  }

  private static String origin(Class<?> type) {
    return type.getProtectionDomain().getCodeSource().getLocation().getPath();
  }

  @Test
  @Order(2)
  void aDryRunPlansAndChangesNothing() throws IOException {
    Layout before = Layout.of(cluster);
    assertThat(before.on(before.metaServer(), SKEWED)).hasSize(24);
    rounds.dry();
    assertThat(Jmx.status().getLastMoves()).as("%s", log.all()).isPositive();
    assertThat(Jmx.status().getLastDecision()).startsWith("Dry run");
    assertThat(Jmx.status().getDedicatedServers()).isEmpty();
    assertThat(Layout.of(cluster)).isEqualTo(before);
  }

  @Test
  @Order(3)
  void aFewCallsMeetEveryRuleAndEvenTheCounts() throws IOException {
    System.out.println("Moves of each call: " + rounds.untilIdle());
    assertSettled();
    assertEveryRowReadable();
  }

  @Test
  @Order(4)
  void hbasesOwnMetricsAndDecisionsFollowOurRounds() throws IOException {
    assertThat(Jmx.hbaseMetric("BalancerCluster_num_ops")).isEqualTo(Jmx.status().getSuccesses());
    Poll.await("costs are measured").until(() -> Jmx.hbaseMetric("hbase:ensemble_Overall") > 0);
    Poll.await("rounds are recorded")
        .untilAsserted(
            () -> {
              assertThat(recorded("BALANCER_DECISION")).contains("table: skewed , region: ");
              assertThat(recorded("BALANCER_REJECTION")).contains("Round: no moves");
            });
  }

  private String recorded(String kind) throws IOException {
    return cluster.admin.getLogEntries(Set.of(), kind, ServerType.MASTER, 100, Map.of()).toString();
  }

  @Test
  @Order(5)
  void theClustersOwnStatusImportsAsWhatThePluginSent() throws Exception {
    Poll.await("blocks are listed").until(() -> Jmx.status().getLocalityWaiting() == 0);
    // Chores read the system tables now and then, so the two must catch the same moment.
    Poll.await("both see the same")
        .untilAsserted(
            () -> {
              JsonNode sent = rounds.sent();
              Snapshots.assertSameCluster(Snapshots.importStatus(cluster), sent);
            });
    JsonNode region =
        Snapshots.byName(rounds.sent(), "regions")
            .get(cluster.admin.getRegions(SKEWED).get(0).getEncodedName());
    assertThat(region.get("storefile_mb").asDouble()).isPositive();
    assertThat(region.get("read_count").asLong()).isPositive();
    assertThat(region.get("locality").fieldNames())
        .toIterable()
        .containsExactlyInAnyOrder("127.0.0.1", "127.0.0.3", "127.0.0.5");
  }

  @Test
  @Order(6)
  void readTrafficOnOneServerGetsSpread() throws IOException {
    Layout before = Layout.of(cluster);
    List<RegionInfo> hot = before.on(before.otherServers().get(0), SKEWED);
    assertThat(hot).hasSizeGreaterThanOrEqualTo(5);
    Layout after = before;
    for (int calls = 0; mostOnOneServer(after, hot) > (hot.size() + 1) / 2; calls++) {
      assertThat(calls).as("calls under reads%n%s", after).isLessThan(Rounds.A_FEW);
      tables.read(hot, 2000);
      rounds.answered();
      after = Layout.of(cluster);
    }
    assertRulesHold(after);
  }

  private static long mostOnOneServer(Layout layout, List<RegionInfo> regions) {
    return layout.regions().values().stream()
        .mapToLong(held -> held.stream().filter(regions::contains).count())
        .max()
        .orElseThrow();
  }

  @Test
  @Order(7)
  void rowsThatAFilterDropsCountAsReads() throws IOException {
    long before = sentReads();
    tables.scanForNothing(SKEWED);
    assertThat(sentReads() - before).isBetween((long) Tables.ROWS, 2L * Tables.ROWS);
  }

  private long sentReads() {
    long reads = 0;
    for (JsonNode region : rounds.sent().get("regions")) {
      if (region.get("table").asText().equals(SKEWED.getNameAsString())) {
        reads += region.path("read_count").asLong();
      }
    }
    return reads;
  }

  @Test
  @Order(8)
  void aNewTableKeepsOffTheDedicatedServers() throws IOException {
    tables.create(FRESH, 8, 1);
    Layout layout = Layout.of(cluster);
    assertThat(layout.serversWith(region -> region.getTable().equals(FRESH))).hasSize(4);
    assertRulesHold(layout);
  }

  @Test
  @Order(9)
  void anExplicitMoveWinsAndUpdateConfigSwitchesTheMode() throws IOException {
    RegionInfo region = cluster.admin.getRegions(SKEWED).get(0);
    ServerName metaServer = Layout.of(cluster).metaServer();
    cluster.admin.move(region.getEncodedNameAsBytes(), metaServer);
    assertThat(Layout.of(cluster).on(metaServer, SKEWED)).containsExactly(region);

    cluster.updateConfig("hbase.master.balancer.stochastic.maxSteps", 5000);
    cluster.updateConfig("region.balancer.mode", "shadow");
    assertThat(rounds.answered()).isPositive();
    assertThat(log.all())
        .anyMatch(line -> line.startsWith("Shadow round: " + region.getEncodedName()));
    // HBase knows nothing of isolation, and fills the two nearly empty servers.
    Layout byHbase = Layout.of(cluster);
    assertThat(byHbase.regions().values()).as("%s", byHbase).allMatch(held -> held.size() > 2);

    long successes = Jmx.status().getSuccesses();
    cluster.updateConfig("region.balancer.mode", "stock");
    rounds.run();
    assertThat(Jmx.status().getSuccesses()).isEqualTo(successes);

    cluster.updateConfig("region.balancer.mode", "active");
    rounds.untilIdle();
    assertSettled();
  }

  @Test
  @Order(10)
  void aLabelByHostPatternAndAnExpressionMoveRegions() throws Exception {
    List<ServerName> ssd = Layout.of(cluster).otherServers().subList(0, 2);
    String labels =
        "servers: [{hosts: ['*%s', '127.0.?%s'], labels: {disk: ssd}}]\n"
            .formatted(lastOctet(ssd.get(0)), lastOctet(ssd.get(1)));
    cluster.service.reload(
        labels + "conditionals: [{rule: pin, tables: fresh, labels: {disk: ssd}}]");
    rounds.until(
        layout -> ssd.containsAll(layout.serversWith(region -> region.getTable().equals(FRESH))));

    cluster.service.reload(
        labels
            + """
            conditionals:
              - rule: forbid
                name: spare-the-ssds
                when: "region.table == 'fresh' && server.labels.disk == 'ssd'"
            """);
    assertRulesHold(
        rounds.until(
            layout -> ssd.stream().allMatch(server -> layout.on(server, FRESH).isEmpty())));
    assertThat(log.all()).anyMatch(line -> line.endsWith(" for spare-the-ssds"));
    assertThat(log.all())
        .anyMatch(
            line ->
                line.matches(
                    "Round: \\d+ moves.*; busiest for .*; locality .*; tables moved: .*fresh.*"))
        .noneMatch(line -> line.contains("; cost ") || line.contains(", cost "));
  }

  private static String lastOctet(ServerName server) {
    return server.getHostname().substring("127.0.0".length());
  }

  @Test
  @Order(11)
  void aSighupDrainsAServerAndAnotherEndsThat() throws Exception {
    ServerName server = Layout.of(cluster).otherServers().get(0);
    cluster.service.reload(
        "servers: [{hosts: %s, state: draining}]".formatted(server.getHostname()));
    assertRulesHold(rounds.until(layout -> layout.regions().get(server).isEmpty()));
    assertEveryRowReadable();

    cluster.service.reloadWhole("history: {window: 0s, cool_down: 0s, grace: 0s}");
    rounds.untilIdle();
    assertSettled();
  }

  @Test
  @Order(12)
  void thePluginLeavesAServerThatTheToolHasDrainedEmptyAcrossARestart() throws Exception {
    Terminal terminal = new Terminal(cluster);
    Layout before = Layout.of(cluster);
    ServerName server = before.otherServers().get(0);
    terminal.tool("drain --interval 0 " + server.getHostname()).assertExit(0);
    ServerName restarted = cluster.restart(server);
    rounds.answered();
    assertThat(Layout.of(cluster).regions().get(restarted)).isEmpty();

    terminal.tool("restore " + server.getHostname()).assertExit(0);
    assertThat(Layout.of(cluster).regions().get(restarted)).isEqualTo(before.regions().get(server));
    cluster.service.reload("");
    rounds.untilIdle();
  }

  @Test
  @Order(13)
  void metasServerThatCrashedAndCameBackEmptyCostsOneMove() throws IOException {
    ServerName crashed = Layout.of(cluster).metaServer();
    cluster.crash(crashed);
    ServerName back = cluster.startAgain(crashed);
    List<Integer> moves = rounds.untilIdle();
    assertThat(moves.stream().mapToInt(Integer::intValue).sum()).as("%s", log.all()).isEqualTo(1);
    assertThat(Layout.of(cluster).metaServer()).isEqualTo(back);
    assertRulesHold(Layout.of(cluster));
  }

  @Test
  @Order(14)
  void twoStraysOnMetasServerCostTwoMoves() throws IOException {
    Layout before = Layout.of(cluster);
    for (ServerName server : before.otherServers().subList(0, 2)) {
      tables.move(before.on(server, SKEWED).subList(0, 1), before.metaServer());
    }
    List<Integer> moves = rounds.untilIdle();
    assertThat(moves.stream().mapToInt(Integer::intValue).sum()).as("%s", log.all()).isEqualTo(2);
    assertThat(Layout.of(cluster).metaServer()).isEqualTo(before.metaServer());
    assertRulesHold(Layout.of(cluster));
  }

  @Test
  @Order(15)
  void aServerThatCrashedAndCameBackEmptyIsFilledWithNoGracePeriod() throws IOException {
    ServerName crashed = Layout.of(cluster).otherServers().get(0);
    cluster.crash(crashed);
    rounds.answered();
    ServerName back = cluster.startAgain(crashed);
    assertThat(Layout.of(cluster).regions().get(back)).isEmpty();

    assertRulesHold(rounds.until(layout -> layout.regions().get(back).size() >= 8));
  }

  @Test
  @Order(16)
  void isolationReturnsAfterMetasServerIsKilled() throws IOException {
    cluster.crash(Layout.of(cluster).metaServer());
    System.out.println("Moves of each call after the crash: " + rounds.untilIdle());
    assertThat(Layout.of(cluster).regions()).hasSize(5);
    assertSettled();
    assertEveryRowReadable();
  }

  @Test
  @Order(17)
  void withTheServiceKilledTheMasterCarriesOn() throws Exception {
    long lastSuccess = Jmx.status().getLastSuccessTime();
    cluster.service.kill();
    int logged = log.all().size();
    assertThat(rounds.run()).isZero();
    assertThat(log.all().subList(logged, log.all().size()))
        .singleElement()
        .asString()
        .contains("can't be reached");
    assertThat(Jmx.status().getFailuresSinceSuccess()).isEqualTo(1);
    assertThat(Jmx.status().getLastSuccessTime()).isEqualTo(lastSuccess);

    TableName late = TableName.valueOf("late");
    tables.create(late, 6, 1);
    Layout layout = Layout.of(cluster);
    assertThat(layout.serversWith(region -> region.getTable().equals(late))).hasSize(3);
    assertRulesHold(layout);
    assertEveryRowReadable();
  }

  @Test
  @Order(18)
  void aServiceWithMutualTlsAndATokenTakesOver() throws Exception {
    Identity server = Identity.create(cluster.folder, "service");
    Identity client = Identity.create(cluster.folder, "master");
    Path token =
        Files.writeString(
            cluster.folder.resolve("token"), "a-token-for-this-test-only-0123456789\n");
    cluster.service.kill();
    cluster.startService(
        "--tls-cert=" + server.cert(),
        "--tls-key=" + server.key(),
        "--tls-client-ca=" + client.cert(),
        "--token-file=" + token);
    cluster.updateConfig("region.balancer.address", "https://" + cluster.service.address);
    cluster.updateConfig("region.balancer.tls.ca", server.cert());
    cluster.updateConfig("region.balancer.tls.cert", client.cert());
    cluster.updateConfig("region.balancer.tls.key", client.key());
    rounds.run();
    assertThat(Jmx.status().getLastFailure()).contains("wants another token");
    cluster.updateConfig("region.balancer.token.file", token);
    rounds.answered();
  }

  private void assertSettled() throws IOException {
    Layout layout = Layout.of(cluster);
    assertRulesHold(layout);
    assertThat(spread(layout, server -> layout.regions().get(server).size()))
        .as("counts%n%s", layout)
        .isLessThanOrEqualTo(2);
  }

  /** The most minus the least, over the servers for user tables. */
  private static int spread(Layout layout, ToIntFunction<ServerName> count) {
    IntSummaryStatistics counts =
        layout.otherServers().stream().mapToInt(count).summaryStatistics();
    return counts.getMax() - counts.getMin();
  }

  private static void assertRulesHold(Layout layout) {
    assertThat(layout.regions().get(layout.metaServer()))
        .as("meta's server%n%s", layout)
        .hasSize(1);
    assertThat(layout.systemServers())
        .as("servers with system tables%n%s", layout)
        .hasSize(2)
        .doesNotContainAnyElementsOf(
            layout.serversWith(region -> !region.getTable().isSystemTable()));
    var racksByKey =
        layout.regions().keySet().stream()
            .flatMap(
                server ->
                    layout.on(server, REPLICATED).stream()
                        .map(
                            region ->
                                Map.entry(Bytes.toStringBinary(region.getStartKey()), server)))
            .collect(
                groupingBy(
                    Map.Entry::getKey,
                    mapping(on -> MiniCluster.rack(on.getValue().getHostname()), toSet())));
    assertThat(racksByKey.values())
        .as("racks of each region%n%s", layout)
        .hasSize(4)
        .allMatch(racks -> racks.size() == 2);
  }

  private void assertEveryRowReadable() throws IOException {
    assertThat(tables.intactRows(SKEWED)).isEqualTo(Tables.ROWS);
    assertThat(tables.intactRows(REPLICATED)).isEqualTo(Tables.ROWS);
  }
}
