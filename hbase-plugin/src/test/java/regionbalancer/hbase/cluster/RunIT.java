package regionbalancer.hbase.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static regionbalancer.hbase.cluster.Tables.FAMILY;
import static regionbalancer.hbase.cluster.Tables.SKEWED;

import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import regionbalancer.hbase.Docs;
import regionbalancer.hbase.Signals;

/** The commands that plan with the service: {@code run}, {@code drain} and {@code restore}. */
@Steps
class RunIT extends ToolSteps {
  /** The test's clients are slow, so that they leave the cores to the cluster. */
  private static final String LOW_FLOORS = "balance: {floors: {read_rate: 10, write_rate: 10}}\n";

  private static final String RUN = "run --every 3s";

  RunIT() {
    super("run");
  }

  @BeforeAll
  void start() throws Exception {
    cluster.site.set("hbase.hfile.compaction.discharger.interval", 1000);
    startCluster();
  }

  @Test
  @Order(1)
  void runOnlyShowsUntilItIsToldToActAndKeepsToTheBudget() throws Exception {
    ServerName full = layout().otherServers().get(0);
    tables.crowd(SKEWED, full);
    Layout before = layout();
    terminal
        .tool(RUN + " --rounds 3 --split" + withService)
        .assertExit(0)
        .contains("Round 3: ", "Would move ", "busiest for ");
    assertThat(layout()).isEqualTo(before);

    terminal
        .tool(RUN + " --rounds 2 --act --max-moves-per-day 3" + withService)
        .assertExit(0)
        .contains("budget of moves is spent");
    assertThat(layout().changesSince(before)).isEqualTo(3);
    terminal.tool(RUN + " --rounds 1 --act" + withService).assertExit(0);
    assertThat(layout().regions().values()).as("%s", layout()).allMatch(held -> held.size() <= 4);
  }

  @Test
  @Order(2)
  void aDrainIsRefusedWhenTheOthersLackRoomOrARuleForbidsIt() throws Exception {
    Layout before = layout();
    ServerName server = before.otherServers().get(0);
    String drain = "drain --interval 0 " + server.getHostname() + withService;
    cluster.service.reload("servers: [{hosts: '*', limits: {regions: 2}}]");
    terminal.tool(drain).assertExit(2).contains("can't take the regions", "would stay");

    cluster.service.reload(
        "conditionals: [{rule: pin, tables: skewed, hosts: [%s, %s]}, {rule: keep-off, tables: skewed, hosts: %2$s}]"
            .formatted(server.getHostname(), before.otherServers().get(1).getHostname()));
    terminal.tool(drain).assertExit(2).contains("can't take the regions");
    cluster.service.reload("");
    assertThat(layout()).isEqualTo(before);
    assertThat(cluster.admin.listDecommissionedRegionServers()).isEmpty();
  }

  @Test
  @Order(3)
  void theDocumentedRestartBringsTheSameRegionsBack() throws Exception {
    Layout before = layout();
    ServerName server = before.metaServer();
    String host = server.getHostname();
    List<String> commands =
        Docs.commands("hbase-tool.md", "Tool drain")
            .replace("rs7.example.com", host)
            .lines()
            .toList();
    terminal.run(commands.get(0) + " --interval 2s" + withService);
    assertThat(cluster.admin.listDecommissionedRegionServers()).containsExactly(server);
    tables.create(TableName.valueOf("meanwhile"), 10, 1);
    assertThat(layout().regions().get(server)).isEmpty();

    ServerName restarted = cluster.restart(server);
    terminal.tool(RUN + " --rounds 1 --act" + withService).assertExit(0);
    assertThat(layout().regions().get(restarted)).isEmpty();

    terminal.run(commands.get(2) + withService);
    assertThat(layout().regions().get(restarted)).isEqualTo(before.regions().get(server));
    terminal.tool("restore " + host + withService).assertExit(2).contains("is drained");
  }

  /** A table of one region that the normalizer may merge at once. */
  private TableName createHot(String name) throws IOException {
    TableName table = TableName.valueOf(name);
    tables.create(TableDescriptorBuilder.newBuilder(table).setNormalizationEnabled(true), 1);
    tables.write(table);
    return table;
  }

  @Test
  @Order(4)
  void risingKeysGetHotKeyAndNoSecondSplit() throws Exception {
    cluster.service.reload(LOW_FLOORS);
    TableName rising = createHot("rising");
    AtomicLong clock = new AtomicLong();
    Workers writer =
        new Workers(cluster)
            .add(
                rising,
                table -> {
                  table.put(
                      Stream.generate(
                              () ->
                                  new Put(
                                          Bytes.toBytes(
                                              "9%012d".formatted(clock.incrementAndGet())))
                                      .addColumn(FAMILY, FAMILY, FAMILY))
                          .limit(25)
                          .toList());
                  Thread.sleep(50);
                });
    try (writer) {
      terminal
          .tool(RUN + " --rounds 7 --act --split" + withService)
          .assertExit(0)
          .containsOnlyOnce("Split region ")
          .contains("Advice (hot_key): ");
      // A new service knows nothing of the first split.
      cluster.service.kill();
      cluster.startService();
      withService = " --service " + cluster.service.address;
      terminal
          .tool(RUN + " --rounds 4 --act --split" + withService)
          .assertExit(0)
          .contains("as the last split showed");
    }
    assertThat(cluster.admin.getRegions(rising)).hasSize(2);
    assertThat(cluster.admin.getDescriptor(rising).getValue("hbase.normalizer.merge.enabled"))
        .isEqualTo("false");
    assertThat(tables.intactRows(rising)).isEqualTo(Tables.ROWS);
    // The service still remembers this table's load, and the next test counts the day's splits.
    cluster.admin.modifyTable(
        TableDescriptorBuilder.newBuilder(cluster.admin.getDescriptor(rising))
            .setSplitEnabled(false)
            .build());
  }

  @Test
  @Order(5)
  void aSplitThatHelpsIsFollowedByMovesAndAnotherUpToTheCap() throws Exception {
    TableName hot = createHot("hot");
    Random random = new Random(1);
    Workers reader =
        new Workers(cluster)
            .add(
                hot,
                table -> {
                  table.get(
                      random
                          .ints(100, 0, Tables.ROWS)
                          .mapToObj(row -> new Get(Tables.key(row)))
                          .toList());
                  Thread.sleep(50);
                });
    // One of the three went to the rising keys.
    try (reader;
        Terminal.Job job =
            terminal.startTool(RUN + " --act --split --max-splits-per-day 3" + withService)) {
      job.awaitOutput("budget of 3 splits a day is spent");
      Signals.send("TERM", job.process().toHandle());
      job.end().assertExit(143);
    }
    assertThat(cluster.admin.getRegions(hot)).hasSize(3);
    assertThat(layout().serversWith(region -> region.getTable().equals(hot))).hasSizeGreaterThan(1);
  }
}
