package regionbalancer.hbase.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static regionbalancer.hbase.cluster.Tables.REPLICATED;
import static regionbalancer.hbase.cluster.Tables.SKEWED;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hbase.DoNotRetryIOException;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.RegionReplicaUtil;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.zookeeper.ZKUtil;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import regionbalancer.hbase.Poll;
import regionbalancer.hbase.Signals;

/**
 * {@code snapshot} and {@code execute} with their brakes, then {@code resume}, {@code undo} and
 * {@code recover}.
 */
@Steps
class ExecuteIT extends ToolSteps {
  /** So that the lock of a killed tool ends soon. */
  private static final String SHORT_SESSION = " -Dzookeeper.session.timeout=10000";

  private ServerName source;
  private ServerName target;
  private List<RegionInfo> six;

  ExecuteIT() {
    super("execute");
  }

  @BeforeAll
  void start() throws Exception {
    startCluster();
    tables.create(REPLICATED, 3, 2);
    source = layout().otherServers().get(0);
    target = layout().otherServers().get(1);
    six = cluster.admin.getRegions(SKEWED).subList(0, 6);
  }

  private void planSixMoves(int perWave) throws IOException {
    tables.move(six, source);
    writePlan(six, target, perWave);
  }

  /** A server that has no part in the six moves. */
  private ServerName bystander() throws IOException {
    return layout().otherServers().stream()
        .filter(server -> !server.equals(source) && !server.equals(target))
        .findFirst()
        .orElseThrow();
  }

  private List<RegionInfo> arrived() throws IOException {
    return layout().on(target, SKEWED).stream().filter(six::contains).toList();
  }

  @Test
  @Order(1)
  void aSnapshotIsCompleteAndChangesNothing() throws Exception {
    RegionInfo closed =
        cluster.admin.getRegions(REPLICATED).stream()
            .filter(RegionReplicaUtil::isDefaultReplica)
            .findFirst()
            .orElseThrow();
    cluster.admin.unassign(closed.getRegionName());
    cluster.admin.decommissionRegionServers(List.of(target), false);
    Layout before = layout();
    terminal.tool("snapshot --interval 3s --output full.json").assertExit(0);
    assertThat(layout()).isEqualTo(before);
    cluster.admin.recommissionRegionServer(target, List.of());

    JsonNode snapshot = new ObjectMapper().readTree(terminal.file("full.json").toFile());
    Map<String, JsonNode> servers = Snapshots.byName(snapshot, "servers");
    Map<String, JsonNode> regions = Snapshots.byName(snapshot, "regions");
    assertThat(regions).hasSize(REGIONS + 6 + 2);
    before
        .regions()
        .forEach(
            (server, held) -> {
              JsonNode listed = servers.get(server.getServerName());
              assertThat(listed.get("rack").asText())
                  .isEqualTo(MiniCluster.rack(server.getHostname()));
              assertThat(listed.get("state").asText())
                  .isEqualTo(server.equals(target) ? "cordoned" : "live");
              assertThat(held)
                  .allMatch(
                      region ->
                          regions
                              .get(region.getEncodedName())
                              .get("server")
                              .asText()
                              .equals(server.getServerName()));
            });
    for (RegionInfo region : cluster.admin.getRegions(SKEWED)) {
      JsonNode listed = regions.get(region.getEncodedName());
      assertThat(listed.get("start_key").asText())
          .isEqualTo(Bytes.toStringBinary(region.getStartKey()));
      assertThat(listed.get("end_key").asText())
          .isEqualTo(Bytes.toStringBinary(region.getEndKey()));
      assertThat(listed.get("locality").fieldNames())
          .toIterable()
          .containsExactlyInAnyOrder("127.0.0.1", "127.0.0.3", "127.0.0.5");
    }
    // The writer pauses 25 ms after each row, and a busy server reports late.
    assertThat(
            regions.values().stream()
                .filter(region -> region.get("table").asText().equals("skewed"))
                .mapToDouble(region -> region.get("write_rate").asDouble())
                .sum())
        .isBetween(0.5, 80.0);
    assertThat(regions.get(closed.getEncodedName()).has("server")).isFalse();
    JsonNode secondary =
        regions.get(RegionReplicaUtil.getRegionInfoForReplica(closed, 1).getEncodedName());
    assertThat(secondary.get("replica_of").asText()).isEqualTo(closed.getEncodedName());
    assertThat(secondary.get("frozen").asBoolean()).isTrue();
  }

  @Test
  @Order(2)
  void theReadmesCommandsRunThatVeryPlan() throws Exception {
    tables.crowd(SKEWED, source);
    assertThat(terminal.run(readmeCommands()))
        .contains("[1/", " left", "from no server", "balancer is on again");
    Layout layout = layout();
    JsonNode moves = new ObjectMapper().readTree(terminal.file("plan.json").toFile()).get("moves");
    assertThat(moves).hasSizeGreaterThan(REGIONS / 2);
    for (JsonNode move : moves) {
      assertThat(layout.regions().get(ServerName.valueOf(move.get("to").asText())))
          .anyMatch(region -> region.getEncodedName().equals(move.get("region").asText()));
    }
  }

  @Test
  @Order(3)
  void aPlanForAnotherClusterOrATargetThatIsNotLiveIsRefused() throws Exception {
    planSixMoves(2);
    String plan = Files.readString(terminal.file("plan.json"));
    Files.writeString(terminal.file("other.json"), plan.replace("127.0.0.", "rs"));
    terminal.tool("execute other.json").assertExit(2).contains("is for another cluster");

    cluster.admin.decommissionRegionServers(List.of(target), false);
    terminal.tool("execute plan.json").assertExit(2).contains(target + " is decommissioned");
    cluster.admin.recommissionRegionServer(target, List.of());
    assertThat(arrived()).isEmpty();
  }

  @Test
  @Order(4)
  void afterASkippedMoveOnlyTheServiceLetsLaterWavesRun() throws Exception {
    planSixMoves(2);
    Hooks.beforeMove =
        region -> {
          if (region.equals(six.get(0))) {
            throw new DoNotRetryIOException("not this one");
          }
        };
    terminal.tool("execute plan.json").assertExit(1).contains("not this one", "no --service");
    assertThat(arrived()).containsExactly(six.get(1));

    terminal
        .tool("execute plan.json" + withService)
        .assertExit(1)
        .contains("The service checks the other 4 moves", "1 move could not be made");
    assertThat(arrived()).isEqualTo(six.subList(1, 6));
  }

  @Test
  @Order(5)
  void aLaterWaveThatNeededTheSkippedMoveIsNotRun() throws Exception {
    // The secondary may go to the primary's server only once the primary has left it.
    RegionInfo primary = cluster.admin.getRegions(REPLICATED).get(0);
    RegionInfo secondary = RegionReplicaUtil.getRegionInfoForReplica(primary, 1);
    Layout start = layout();
    tables.move(List.of(primary), start.at("127.0.0.1"));
    tables.move(List.of(secondary), start.at("127.0.0.3"));
    Files.writeString(
        terminal.file("plan.yaml"),
        """
        moves:
          - {region: '%s', from: '%s', to: '%s'}
          - {region: '%s', from: '%s', to: '%2$s', wave: 1}
        """
            .formatted(
                primary.getEncodedName(),
                start.at("127.0.0.1"),
                start.at("127.0.0.5"),
                secondary.getEncodedName(),
                start.at("127.0.0.3")));
    Hooks.beforeMove =
        region -> {
          if (region.equals(primary)) {
            throw new DoNotRetryIOException("not this one");
          }
        };
    terminal
        .tool("execute plan.yaml" + withService)
        .assertExit(1)
        .contains("not this one", "more crowded");
    assertThat(layout().serverOf(secondary)).isEqualTo(start.at("127.0.0.3"));
  }

  @Test
  @Order(6)
  void aKilledToolIsRecoveredResumedAndUndone() throws Exception {
    planSixMoves(2);
    Layout before = layout();
    String journal;
    try (Hooks.Gate gate = Hooks.holdMove(3);
        Terminal.Job job = terminal.startTool("execute plan.json --parallel 1" + SHORT_SESSION)) {
      gate.awaitArrival(job);
      terminal
          .tool("execute plan.json")
          .assertExit(2)
          .contains("Another copy", "process " + job.process().pid());
      Signals.send("KILL", job.process().toHandle());
      journal = journalOf(job.end().output());
    }
    // The master ends the move that was in flight, of which the journal has only the start.
    Poll.await("the third region arrives").until(() -> arrived().size() == 3);
    assertThat(cluster.admin.isBalancerEnabled()).isFalse();
    terminal.tool("recover").assertExit(0).contains("as they were");
    assertThat(cluster.admin.isBalancerEnabled()).isTrue();

    terminal.tool("resume " + journal).assertExit(2).contains("needs balancer-service");
    terminal.tool("resume " + journal + withService).assertExit(0).contains("Made 3 of 3 moves");
    assertThat(arrived()).isEqualTo(six);
    terminal.tool("undo " + journal + withService).assertExit(0).contains("Made 6 of 6 moves");
    assertThat(layout()).isEqualTo(before);

    Files.writeString(
        terminal.file("other.jsonl"),
        Files.readString(Path.of(journal)).replace(cluster.master().getClusterId(), "other"));
    terminal
        .tool("undo other.jsonl" + withService)
        .assertExit(2)
        .contains("is for the cluster other");
  }

  @Test
  @Order(7)
  void ctrlCEndsItAfterTheMoveInFlightAndASwitchThatWasOffStaysOff() throws Exception {
    planSixMoves(6);
    cluster.admin.balancerSwitch(false, true);
    try (Hooks.Gate gate = Hooks.holdMove(2);
        Terminal.Job job = terminal.startTool("execute plan.json --parallel 1")) {
      gate.awaitArrival(job);
      Signals.send("INT", job.process().toHandle());
      job.awaitOutput("Ending after the moves in flight");
      gate.open();
      job.end().assertExit(130).contains("Made 2 of 6 moves");
    }
    assertThat(arrived()).hasSize(2);
    assertThat(cluster.admin.balancerSwitch(true, true)).isFalse();
  }

  @Test
  @Order(8)
  void theDaysBudgetCountsEarlierRunsAndHoldsAfterAResume() throws Exception {
    planSixMoves(6);
    ZKUtil.deleteNode(cluster.master().getZooKeeper(), "/hbase/region-balancer-tool/spent");
    Terminal.Result first = terminal.tool("execute plan.json --max-moves-per-day 4");
    first.assertExit(1).contains("budget of 4 moves a day is spent");
    assertThat(arrived()).hasSize(4);
    terminal
        .tool("resume " + journalOf(first.output()) + withService)
        .assertExit(1)
        .contains("budget of 4 moves");
    assertThat(arrived()).hasSize(4);
  }

  @Test
  @Order(9)
  void itWaitsForARegionInTransitionAndYieldsToTheBalancer() throws Exception {
    planSixMoves(6);
    RegionInfo stuck = cluster.admin.getRegions(REPLICATED).get(0);
    ServerName elsewhere = layout().at("127.0.0.6");
    Hooks.Gate closing = new Hooks.Gate(1);
    Hooks.beforeClose = closing;
    tables.startMove(stuck, elsewhere);
    try (closing;
        Hooks.Gate moving = Hooks.holdMove(1);
        Terminal.Job job = terminal.startTool("execute plan.json --parallel 1")) {
      job.awaitOutput("1 region in transition, such as " + stuck.getEncodedName());
      assertThat(job.output()).doesNotContain("The journal is");
      closing.open();
      moving.awaitArrival(job);
      cluster.admin.balancerSwitch(true, true);
      moving.open();
      job.end().assertExit(1).contains("switched the master's balancer on");
    }
    assertThat(arrived()).hasSize(1);
  }

  @Test
  @Order(10)
  void aMoveThatLandsElsewhereStopsIt() throws Exception {
    planSixMoves(6);
    ServerName third = bystander();
    Hooks.afterMove = region -> tables.move(List.of(region), third);
    terminal.tool("execute plan.json --parallel 1").assertExit(1).contains("has landed elsewhere");
    assertThat(layout().on(source, SKEWED)).containsAll(six.subList(1, 6));
  }

  @Test
  @Order(11)
  void aServerThatIsKilledDuringThePlanStopsIt() throws Exception {
    planSixMoves(2);
    ServerName bystander = bystander();
    String journal;
    try (Hooks.Gate gate = Hooks.holdMove(2);
        Terminal.Job job = terminal.startTool("execute plan.json --parallel 1")) {
      gate.awaitArrival(job);
      cluster.crash(bystander);
      gate.open();
      Terminal.Result result = job.end();
      result.assertExit(1).contains("The server " + bystander + " has died");
      journal = journalOf(result.output());
    }
    assertThat(arrived()).hasSize(2);

    try (Hooks.Gate gate = Hooks.holdMove(1);
        Terminal.Job job = terminal.startTool("resume " + journal + withService)) {
      gate.awaitArrival(job);
      cluster.crash(target);
      gate.open();
      job.end().assertExit(1).contains("Stopped: The server " + target, "Made 0 of 4 moves");
    }
    assertThat(layout().on(source, SKEWED)).containsAll(six.subList(3, 6));
  }
}
