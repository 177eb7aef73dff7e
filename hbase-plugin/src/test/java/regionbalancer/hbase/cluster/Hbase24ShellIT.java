package regionbalancer.hbase.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static regionbalancer.hbase.cluster.Tables.SKEWED;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Files;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.master.balancer.LoadBalancerFactory;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import regionbalancer.hbase.LogLines;

/** The command and the real shell, on a cluster with neither the plug-in nor rsgroups. */
@Steps
class Hbase24ShellIT {
  private final MiniCluster cluster = new MiniCluster("shell", Collections.nCopies(4, "127.0.0.1"));
  private final Tables tables = new Tables(cluster);
  private Terminal terminal;

  @BeforeAll
  void start() throws Exception {
    cluster.site.enable("isolateMetaTable");
    cluster.start();
    terminal = new Terminal(cluster);
    tables.create(SKEWED, 9, 1);
    tables.write(SKEWED);
    tables.crowd(SKEWED, Layout.of(cluster).metaServer());
  }

  @AfterAll
  void stop() throws Exception {
    cluster.stop();
  }

  @Test
  @Order(1)
  void thisMasterRefusesTheJarInOneLine() {
    Configuration conf = new Configuration(cluster.master().getConfiguration());
    conf.set("hbase.master.loadbalancer.class", MiniCluster.PLUGIN);
    LogLines log = new LogLines();
    String line = "supports HBase 2.5 and 2.6, and this master is 2.4.17";
    assertThatThrownBy(() -> LoadBalancerFactory.getLoadBalancer(conf))
        .rootCause()
        .hasMessageContaining(line);
    assertThat(log.all()).singleElement().asString().contains(line);
    log.close();
  }

  @Test
  @Order(2)
  void theDocumentedCaptureAndScriptIsolateMeta() throws Exception {
    MoveScript.followTheDocs(cluster, terminal);
    Layout layout = Layout.of(cluster);
    assertThat(layout.regions().get(layout.metaServer())).as("%s", layout).hasSize(1);

    JsonNode snapshot = new ObjectMapper().readTree(terminal.file("cluster.json").toFile());
    Map<String, JsonNode> imported = Snapshots.byName(snapshot, "regions");
    for (RegionInfo region : cluster.admin.getRegions(SKEWED)) {
      JsonNode keys = imported.get(region.getEncodedName());
      assertThat(keys.get("start_key").asText())
          .isEqualTo(Bytes.toStringBinary(region.getStartKey()));
      assertThat(keys.get("end_key").asText()).isEqualTo(Bytes.toStringBinary(region.getEndKey()));
    }
  }

  @Test
  @Order(3)
  void theRealReportGivesRacksToo() throws Exception {
    String snapshot =
        terminal.run(
            """
            hdfs dfsadmin -report > report.txt
            balancer-sim import capture.txt --interval 5m --topology report.txt
            """);
    assertThat(snapshot).contains("\"rack\": \"/rack1\"");
  }

  /** Plans to empty a server that has the whole table, in several waves. */
  private List<MoveScript.Move> planToDrain(ServerName server) throws Exception {
    cluster.awaitReports();
    String status = ShellText.statusDetailed(cluster.admin.getClusterMetrics());
    Files.writeString(terminal.file("status.txt"), status);
    terminal.run(
        """
        balancer-sim import status.txt -o now.json
        balancer-sim plan now.json --drain %s --scope drain --wave-per-server 4 \\
            --format hbase-shell -o moves.rb
        """
            .formatted(server));
    return MoveScript.read(terminal).moves();
  }

  private void assertScriptStops(String why) throws Exception {
    Terminal.Result result = terminal.tryRun("hbase shell -n < moves.rb");
    assertThat(result.status()).as(result.output()).isEqualTo(1);
    assertThat(result.output().lines())
        .filteredOn(line -> line.startsWith("Stopped:"))
        .singleElement()
        .asString()
        .contains(why, "Capture and plan again");
  }

  @Test
  @Order(4)
  void afterASplitTheScriptEndsItsWaveAndSaysHowToGoOn() throws Exception {
    ServerName full = Layout.of(cluster).otherServers().get(0);
    tables.crowd(SKEWED, full);
    List<MoveScript.Move> moves = planToDrain(full);
    assertThat(moves).anyMatch(move -> move.wave() > 0);
    MoveScript.Move split = moves.get(1);
    tables.split(tables.find(SKEWED, split.region()).orElseThrow());

    assertScriptStops("1 of this wave's moves could not be made");
    Layout layout = Layout.of(cluster);
    for (MoveScript.Move move : moves) {
      assertThat(move.isMade(layout))
          .as("%s%n%s", move, layout)
          .isEqualTo(move != split && move.wave() <= split.wave());
    }

    planToDrain(full);
    terminal.run("hbase shell -n < moves.rb");
    assertThat(Layout.of(cluster).regions().get(full)).isEmpty();
    assertThat(tables.intactRows(SKEWED)).isEqualTo(Tables.ROWS);
  }

  @Test
  @Order(5)
  void aMoveToAServerThatHasRestartedIsNotMade() throws Exception {
    Layout start = Layout.of(cluster);
    ServerName full = start.serversWith(region -> region.getTable().equals(SKEWED)).get(0);
    cluster.restart(planToDrain(full).get(0).to());
    Layout before = Layout.of(cluster);
    assertScriptStops("has restarted");
    assertThat(Layout.of(cluster)).isEqualTo(before);
  }

  @Test
  @Order(6)
  void theToolTakesASnapshotAndExecutesItsPlan() throws Exception {
    tables.crowd(SKEWED, Layout.of(cluster).metaServer());
    cluster.admin.balancerSwitch(true, true);
    try (Traffic traffic = new Traffic(cluster, SKEWED)) {
      terminal.run(ToolSteps.readmeCommands());
      traffic.assertNoRowLost();
    }
    assertThat(Layout.of(cluster).regions().values()).allMatch(held -> held.size() <= 4);
    assertThat(cluster.admin.isBalancerEnabled()).isTrue();
    JsonNode snapshot = new ObjectMapper().readTree(terminal.file("cluster.json").toFile());
    assertThat(snapshot.get("regions")).anyMatch(region -> region.get("read_rate").asDouble() > 0);
    assertThat(snapshot.get("regions"))
        .anyMatch(region -> region.path("locality").has("127.0.0.1"));

    terminal
        .tool("execute plan.json --copy-blocks")
        .assertExit(2)
        .contains("built for Hadoop 3.3 and 3.4, and this is 2.10.0");
  }

  @Test
  @Order(7)
  void aRegionOnNoServerIsAssignedAndThenMoved() throws Exception {
    RegionInfo region = cluster.admin.getRegions(SKEWED).get(0);
    cluster.admin.unassign(region.getRegionName());
    Files.writeString(
        terminal.file("offline.yaml"),
        "{servers: [{name: '%s'}], regions: [{name: '%s', table: skewed}]}"
            .formatted(Layout.of(cluster).metaServer(), region.getEncodedName()));
    terminal.run("balancer-sim plan offline.yaml --format hbase-shell -o moves.rb");
    terminal.run("hbase shell -n < moves.rb");
    assertThat(MoveScript.read(terminal).moves().get(0).isMade(Layout.of(cluster))).isTrue();
  }
}
