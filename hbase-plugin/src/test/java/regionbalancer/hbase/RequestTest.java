package regionbalancer.hbase;

import static org.apache.hadoop.hbase.Size.Unit.MEGABYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static regionbalancer.hbase.FakeMaster.load;
import static regionbalancer.hbase.FakeMaster.rs;

import com.google.protobuf.Value;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.ServerMetricsBuilder;
import org.apache.hadoop.hbase.Size;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.RegionInfoBuilder;
import org.apache.hadoop.hbase.master.RegionState.State;
import org.apache.hadoop.hbase.master.assignment.TransitRegionStateProcedure;
import org.apache.hadoop.hbase.util.EnvironmentEdgeManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import regionbalancer.hbase.client.Endpoint;
import regionbalancer.hbase.client.MasterSettings;
import regionbalancer.hbase.client.Settings;
import regionbalancer.hbase.client.SnapshotParts;
import regionbalancer.v1.Region;
import regionbalancer.v1.Server;
import regionbalancer.v1.Snapshot;
import regionbalancer.v1.StreamPlanRequest;

/** What the service is told. */
class RequestTest extends PluginFixture {
  @Test
  void hasServersRacksLoadsAndTheirTime() throws IOException {
    RegionInfo region = master.open("app:orders", 4);
    master.report(
        rs(4),
        load(region)
            .setStoreFileSize(new Size(4096, MEGABYTE))
            .setMemStoreSize(new Size(12, MEGABYTE))
            .setReadRequestCount(9_000_000_000L)
            .setFilteredReadRequestCount(500)
            .setWriteRequestCount(7)
            .build());
    EnvironmentEdgeManager.injectEdge(() -> 1_800_000_000_250L);
    balance();

    Snapshot snapshot = service.lastRequest().getSnapshot();
    assertThat(service.lastRequest().getClusterId()).isEqualTo("the-cluster");
    assertThat(snapshot.getTakenAt().getSeconds()).isEqualTo(1_800_000_000L);
    assertThat(snapshot.getTakenAt().getNanos()).isEqualTo(250_000_000);
    assertThat(snapshot.getServersList())
        .hasSize(6)
        .contains(
            Server.newBuilder()
                .setName("rs4,16020,1700000000000")
                .setRack("/rack1")
                .setState("live")
                .build());
    assertThat(snapshot.getRegionsList())
        .containsExactly(
            Region.newBuilder()
                .setName(region.getEncodedName())
                .setTable("app:orders")
                .setServer("rs4,16020,1700000000000")
                .setStorefileMb(Value.newBuilder().setNumberValue(4096))
                .setMemstoreMb(Value.newBuilder().setNumberValue(12))
                .setStartKey("\\x00\\x00\\x00\\x00")
                .setEndKey("\\x00\\x00\\x00\\x01")
                .setReadCount(9_000_000_500L)
                .setWriteCount(7)
                .build());
  }

  @Test
  void aRegionThatItsServerHasNotReportedHasUnknownLoads() throws IOException {
    RegionInfo moved = master.open("t", 1);
    master.report(rs(0), load(moved).setReadRequestCount(500).build());
    balance();
    assertThat(sent(moved).hasReadCount()).isFalse();
    assertThat(List.of(sent(moved).getStorefileMb(), sent(moved).getReadRate()))
        .allMatch(Value::hasNullValue);
  }

  @Test
  void secondariesNameTheirPrimary() throws IOException {
    RegionInfo primary = master.open("t", 0);
    RegionInfo secondary = master.open(replica(primary, 2), 1);
    RegionInfo meta = master.open(RegionInfoBuilder.FIRST_META_REGIONINFO, 2);
    RegionInfo metaSecondary = master.open(replica(meta, 1), 3);
    balance();
    assertThat(sent(primary).hasReplicaOf()).isFalse();
    assertThat(sent(secondary).getReplicaOf()).isEqualTo(primary.getEncodedName());
    assertThat(sent(meta).hasStartKey() && sent(meta).hasEndKey()).isTrue();
    assertThat(sent(metaSecondary).getReplicaOf()).isEqualTo("1588230740");
  }

  @Test
  void replicasOnADecommissionedServerStillCount() throws IOException {
    RegionInfo hidden = master.open(replica(master.open("t", 0), 1), 1);
    master.decommissioned.addAll(List.of(rs(1), rs(2)));
    balance();
    assertThat(sent(hidden).getServer()).isEqualTo(rs(1).getServerName());
    assertThat(sentStates()).containsEntry("rs1", "cordoned").doesNotContainKey("rs2").hasSize(5);
  }

  @Test
  void aServerThatIsGoneKeepsItsRegionsForTheMasterToRecover() throws IOException {
    master.open("t", 1);
    master.online.keySet().removeAll(List.of(rs(1), rs(2)));
    balance();
    assertThat(sentStates()).containsEntry("rs1", "cordoned").doesNotContainKey("rs2");
  }

  @Test
  void siblingsOfARegionInTransitionAreFrozen() throws IOException {
    RegionInfo primary = master.open("t", 0);
    RegionInfo other = master.open("t", 0);
    master.inTransition.add(master.open(replica(primary, 1), 1));
    balance();
    assertThat(sent(primary).getFrozen()).isTrue();
    assertThat(sent(other).getFrozen()).isFalse();
  }

  @ParameterizedTest
  @EnumSource(names = {"CLOSING", "OPENING", "ABNORMALLY_CLOSED", "FAILED_OPEN"})
  void soTheyAreIfTheMasterDoesNotListTheSecondary(State state) throws IOException {
    RegionInfo primary = master.open("t", 0);
    RegionInfo other = master.open("t", 0);
    master.states.updateRegionState(master.open(replica(primary, 1), 1), state);
    balance();
    assertThat(sent(primary).getFrozen()).isTrue();
    assertThat(sent(other).getFrozen()).isFalse();
  }

  @Test
  void soTheyAreBetweenItsCloseAndItsOpen() throws IOException {
    RegionInfo primary = master.open("t", 0);
    RegionInfo secondary = master.open(replica(primary, 1), 1);
    master.states.updateRegionState(secondary, State.CLOSED);
    balance();
    assertThat(sent(primary).getFrozen()).isFalse();
    master.states.getRegionStateNode(secondary).setProcedure(new TransitRegionStateProcedure());
    balance();
    assertThat(sent(primary).getFrozen()).isTrue();
  }

  @Test
  void systemTablesAreFrozenDuringAnUpgrade() throws IOException {
    RegionInfo system = master.open("hbase:namespace", 0);
    RegionInfo user = master.open("t", 0);
    master.oldVersion.add(rs(3));
    balance();
    assertThat(sent(system).getFrozen()).isTrue();
    assertThat(sent(user).getFrozen()).isFalse();
  }

  @Test
  void warmCachesCountOnEarlierServersToo() throws IOException {
    RegionInfo region = master.open("t", 0);
    var size = load(region).setRegionSizeMB(new Size(200, MEGABYTE)).build();
    String name = region.getEncodedName();
    master.online.put(
        rs(0),
        ServerMetricsBuilder.newBuilder(rs(0))
            .setRegionMetrics(List.of(size))
            .setRegionCachedInfo(Map.of(name, 50))
            .build());
    master.online.put(
        rs(1),
        ServerMetricsBuilder.newBuilder(rs(1)).setRegionCachedInfo(Map.of(name, 150)).build());
    balance();
    assertThat(sent(region).getCachedMap()).isEqualTo(Map.of("rs0", 0.25, "rs1", 0.75));
  }

  @Test
  void asksForOneCappedWave() throws IOException {
    master.open("t", 0);
    balance();
    assertThat(config("waves", "single").getBoolValue()).isTrue();
    assertThat(config("budget", "max_moves").getNumberValue()).isEqualTo(300);
    assertThat(config("budget", "max_moves_per_server").getNumberValue()).isEqualTo(300);
    assertThat(config("history", "min_interval").getStringValue()).isEqualTo("30000ms");

    set(Settings.MAX_MOVES, " 50\n");
    set(Settings.MAX_MOVES_PER_SERVER, 25);
    balance();
    assertThat(config("budget", "max_moves").getNumberValue()).isEqualTo(50);
    assertThat(config("budget", "max_moves_per_server").getNumberValue()).isEqualTo(25);
    assertThat(config("waves", "per_server").getNumberValue()).isEqualTo(25);
  }

  @Test
  void aServerGetsAtMostAMoveForEachSecondThatTheMasterSpreadsThemOver() throws IOException {
    master.open("t", 0);
    for (int[] millisAndMoves : new int[][] {{60_000, 60}, {900_000, 300}, {0, 10}}) {
      set(HConstants.HBASE_BALANCER_MAX_BALANCING, millisAndMoves[0]);
      balance();
      assertThat(config("budget", "max_moves_per_server").getNumberValue())
          .isEqualTo(millisAndMoves[1]);
    }
  }

  @Test
  void forwardsBalancerSettingsAndNoOthers() throws IOException {
    String isolateMeta = "hbase.master.balancer.stochastic.conditionals.isolateMetaTable";
    master.open("t", 0);
    set("hbase.rpc.tls.keystore.password", "secret");
    set("site.night", "22");
    set("hbase.offpeak.start.hour", "${site.night}");
    set(isolateMeta, "true");
    set("region.balancer.conditionals", "mine");
    balance();
    assertThat(service.lastRequest().getHbase().getPropertiesMap())
        .containsEntry(isolateMeta, "true")
        .containsEntry("hbase.offpeak.start.hour", "22")
        .containsEntry("region.balancer.conditionals", "mine")
        .doesNotContainKey(Endpoint.ADDRESS)
        .containsKey("hbase.regions.slop")
        .doesNotContainValue("secret")
        .doesNotContainKey(HConstants.HBASE_DIR);
    assertThat(service.lastRequest().getHbase().hasLocalHour()).isTrue();

    set(isolateMeta, "false");
    balance();
    assertThat(service.lastRequest().getHbase().getPropertiesMap())
        .containsEntry(isolateMeta, "false");
  }

  @Test
  void sendsTheRulesFileOrSaysWhyNot(@TempDir Path folder) throws IOException {
    master.open("t", 0);
    Path rules = folder.resolve("rules");
    set(MasterSettings.RULES_FILE, "file:" + rules);
    balance();
    assertThat(service.lastRequest().getHbase().hasHeterogeneousRules()).isFalse();
    assertThat(log.problems()).singleElement().asString().contains(rules.toString());

    Files.writeString(rules, "rs[0-2] 400\n");
    balance();
    assertThat(service.lastRequest().getHbase().getHeterogeneousRules())
        .isEqualTo("rs0|rs1|rs2 400\n");
  }

  @Test
  void eachRuleIsSentAsTheHostsThatJavaMatches(@TempDir Path folder) throws IOException {
    master.open("t", 0);
    Path rules =
        Files.writeString(
            folder.resolve("rules"),
            "\uFEFF# sizes 1\r\n*.old 100\r\n\\QRS1\\E\t400\r\ngone 0\r\n(?!rs[45]).* 50\r\nrs5");
    set(MasterSettings.RULES_FILE, "file:" + rules);
    balance();
    assertThat(service.lastRequest().getHbase().getHeterogeneousRules())
        .isEqualTo("# sizes 1\n\nrs1 400\n\nrs0|rs2|rs3 50\nrs5");
    assertThat(log.problems()).singleElement().asString().contains("Line 2 of file:" + rules);
  }

  @Test
  void byTableModeStillSendsTheWholeClusterOnce() throws IOException {
    set(HConstants.HBASE_MASTER_LOADBALANCE_BYTABLE, true);
    List.of("a", "b", "hbase:namespace").forEach(table -> master.open(table, 0));
    balance();
    assertThat(service.requests).hasSize(1);
    assertThat(service.lastRequest().getSnapshot().getRegionsList())
        .extracting(Region::getTable)
        .containsExactlyInAnyOrder("a", "b", "hbase:namespace");
  }

  @Test
  void streamsALargeClusterInParts() throws IOException {
    int regions = 2 * SnapshotParts.REGIONS_PER_PART + 1;
    for (int i = 0; i < regions; i++) {
      master.open("t", i % 6);
    }
    balance();
    assertThat(service.parts)
        .extracting(StreamPlanRequest::getLast)
        .containsExactly(false, false, false, true);
    assertThat(
            service.lastRequest().getSnapshot().getRegionsList().stream()
                .map(Region::getName)
                .distinct())
        .hasSize(regions);
  }

  @Test
  void nothingToBalanceMakesNoCall() throws IOException {
    assertThat(balance()).isEmpty();
    assertThat(service.requests).isEmpty();
    assertThat(Jmx.status().getFailures()).isZero();
  }
}
