package regionbalancer.hbase.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static regionbalancer.hbase.cluster.Tables.SKEWED;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import regionbalancer.hbase.Docs;

/**
 * A cluster with HBase's own balancer and no plug-in, for the tool as a process of its own. A
 * reader and a writer run through all steps, and each step must leave the switches on.
 */
abstract class ToolSteps {
  static final int REGIONS = 12;

  private static final Pattern JOURNAL = Pattern.compile("The journal is (\\S+)");

  final MiniCluster cluster;
  final Tables tables;
  Terminal terminal;

  /** The option that names the service. The site's file does not. */
  String withService;

  private Traffic traffic;

  ToolSteps(String name) {
    cluster = MiniCluster.ofSix(name);
    tables = new Tables(cluster);
  }

  void startCluster() throws Exception {
    Hooks.install(cluster.site);
    cluster.start();
    cluster.startService();
    cluster.site.unset("region.balancer.address");
    withService = " --service " + cluster.service.address;
    terminal = new Terminal(cluster);
    // In one JVM a server's new files are not local, so only a test may start a compaction.
    tables.create(
        TableDescriptorBuilder.newBuilder(SKEWED)
            .setValue("hbase.hstore.compaction.min", "50")
            .setValue("hbase.hstore.compaction.max", "100")
            .setValue("hbase.hstore.blockingStoreFiles", "100"),
        REGIONS);
    tables.write(SKEWED);
    cluster.admin.normalizerSwitch(true);
    traffic = new Traffic(cluster, SKEWED);
  }

  @AfterEach
  void theSwitchesAreOn() throws IOException {
    Hooks.reset();
    boolean[] wereOn = {
      cluster.admin.balancerSwitch(true, true), cluster.admin.normalizerSwitch(true)
    };
    assertThat(wereOn).as("the balancer and the normalizer").containsOnly(true);
  }

  @AfterAll
  void stop() throws Exception {
    try {
      traffic.assertNoRowLost();
    } finally {
      cluster.stop();
    }
  }

  /** As printed, but for a shorter measurement. */
  static String readmeCommands() throws IOException {
    return Docs.commands("../README.md", "Tool snapshot")
        .replace("Tool snapshot", "Tool snapshot --interval 3s");
  }

  Layout layout() throws IOException {
    cluster.settle();
    return Layout.of(cluster);
  }

  /** Writes plan.json, which takes these regions to that server in waves of this size. */
  void writePlan(List<RegionInfo> regions, ServerName to, int perWave) throws IOException {
    Layout layout = layout();
    List<Map<String, Object>> moves = new ArrayList<>();
    for (RegionInfo region : regions) {
      moves.add(
          Map.of(
              "region",
              region.getEncodedName(),
              "from",
              layout.serverOf(region).getServerName(),
              "to",
              to.getServerName(),
              "wave",
              moves.size() / perWave,
              "reason",
              "region_count"));
    }
    new ObjectMapper().writeValue(terminal.file("plan.json").toFile(), Map.of("moves", moves));
  }

  static String journalOf(String output) {
    Matcher line = JOURNAL.matcher(output);
    assertThat(line.find()).as(output).isTrue();
    return line.group(1);
  }
}
