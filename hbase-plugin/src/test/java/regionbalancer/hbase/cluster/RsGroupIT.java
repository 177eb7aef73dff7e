package regionbalancer.hbase.cluster;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static regionbalancer.hbase.cluster.Tables.SKEWED;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.BalanceRequest;
import org.apache.hadoop.hbase.rsgroup.RSGroupAdminClient;
import org.apache.hadoop.hbase.rsgroup.RSGroupAdminEndpoint;
import org.apache.hadoop.hbase.rsgroup.RSGroupBasedLoadBalancer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import regionbalancer.hbase.Docs;
import regionbalancer.hbase.Jmx;
import regionbalancer.hbase.LogLines;
import regionbalancer.hbase.Poll;

/** The plug-in under the real rsgroup module: three servers in "default", and two in "app". */
@Steps
class RsGroupIT {
  private static final TableName ORDERS = TableName.valueOf("orders");
  private static final String STOCK_CLASS = "region.balancer.stock.class";

  private final MiniCluster cluster =
      new MiniCluster("groups", Collections.nCopies(5, "127.0.0.1"));
  private final Tables tables = new Tables(cluster);
  private final Rounds rounds = new Rounds(cluster);
  private final LogLines log = new LogLines();
  private RSGroupAdminClient groups;

  /** Every setting of the plug-in is wrong. */
  @BeforeAll
  void start() throws Exception {
    cluster.site.set("there", "${back}").set("back", "${there}");
    for (String key : Docs.settings()) {
      cluster.site.set(key, "${there}");
    }
    cluster
        .site
        .set(STOCK_CLASS, RSGroupBasedLoadBalancer.class.getName())
        .set("hbase.coprocessor.master.classes", RSGroupAdminEndpoint.class.getName())
        .set("hbase.master.loadbalancer.class", RSGroupBasedLoadBalancer.class.getName())
        .set("hbase.rsgroup.grouploadbalancer.class", MiniCluster.PLUGIN)
        .enable("isolateMetaTable");
    cluster.start();
    groups = new RSGroupAdminClient(cluster.connection);
    awaitGroups();
  }

  private void awaitGroups() {
    Poll.await("groups are online")
        .until(() -> ((RSGroupBasedLoadBalancer) cluster.master().getLoadBalancer()).isOnline());
  }

  @AfterAll
  void stop() throws Exception {
    cluster.stop();
  }

  private List<ServerName> servers(String group) throws IOException {
    var members = groups.getRSGroupInfo(group).getServers();
    return Layout.of(cluster).regions().keySet().stream()
        .filter(server -> members.contains(server.getAddress()))
        .toList();
  }

  /** The two servers of the default group that do not have meta. */
  private List<ServerName> sharedServers() throws IOException {
    ServerName meta = Layout.of(cluster).metaServer();
    return servers("default").stream().filter(server -> !server.equals(meta)).toList();
  }

  @Test
  @Order(1)
  void theMasterStartsAndNamesTheWrongSettings() throws Exception {
    assertThat(log.problems())
        .anyMatch(line -> line.contains(STOCK_CLASS) && line.contains("ran inside it"))
        .anyMatch(line -> line.contains("region.balancer.mode"));
    assertThat(Jmx.status().getMode()).isEqualTo("stock");
    for (String key : Docs.settings()) {
      cluster.site.unset(key);
    }
    cluster.startService();
    cluster.updateConfig("region.balancer.mode", "active");
    assertThat(Jmx.status().getMode()).isEqualTo("active");

    Set<ServerName> app = Set.copyOf(sharedServers().subList(0, 2));
    groups.addRSGroup("app");
    groups.moveServers(app.stream().map(ServerName::getAddress).collect(toSet()), "app");
    tables.create(SKEWED, 10, 1);
    tables.write(SKEWED);
    tables.create(ORDERS, 6, 1);
    groups.moveTables(Set.of(ORDERS), "app");
    tables.crowd(SKEWED, Layout.of(cluster).metaServer());
  }

  @Test
  @Order(2)
  void aDryBalanceOfOneGroupChangesNothing() throws IOException {
    Layout before = Layout.of(cluster);
    BalanceRequest dry = BalanceRequest.newBuilder().setDryRun(true).build();
    Poll.await("it plans").until(() -> groups.balanceRSGroup("default", dry).isBalancerRan());
    assertThat(Jmx.group("default").getLastDecision()).startsWith("Dry run: group default: ");
    assertThat(Jmx.status().getDedicatedServers()).isEmpty();
    assertThat(Layout.of(cluster)).isEqualTo(before);
  }

  @Test
  @Order(3)
  void eachGroupHasItsOwnRoundsAndRecords() throws IOException {
    rounds.untilIdle();
    Layout layout = Layout.of(cluster);
    assertThat(layout.regions().get(layout.metaServer())).as("%s", layout).hasSize(1);
    assertThat(Jmx.status().getDedicatedServers())
        .containsExactly(layout.metaServer().getServerName());
    assertThat(Jmx.group("app").getLastDecision()).contains("for 6 regions on 2 servers");
    assertThat(Jmx.group("default").getLastDecision()).contains("regions on 3 servers");
    Poll.await("both are recorded")
        .untilAsserted(
            () ->
                assertThat(cluster.service.recordedFiles())
                    .anyMatch(file -> file.toString().contains("/group=app/"))
                    .anyMatch(file -> file.toString().contains("/group=default/")));
  }

  @Test
  @Order(4)
  void aRestartInOneGroupLeavesTheOtherBalancing() throws Exception {
    // As region_mover does: the server is emptied first.
    List<ServerName> app = servers("app");
    tables.crowd(ORDERS, app.get(0));
    rounds.answered();
    ServerName restarted = cluster.restart(app.get(1));

    // One region stays, or this server would seem to restart too.
    List<ServerName> shared = sharedServers();
    Layout even = Layout.of(cluster);
    tables.move(even.on(shared.get(1), SKEWED).stream().skip(1).toList(), shared.get(0));
    Layout after = rounds.until(layout -> layout.on(shared.get(1), SKEWED).size() >= 4);
    assertThat(after.regions().get(restarted)).as("left to region_mover%n%s", after).isEmpty();
  }

  @Test
  @Order(5)
  void theDocumentedCaptureAndScriptKeepToTheGroups() throws Exception {
    tables.crowd(SKEWED, Layout.of(cluster).metaServer());
    Terminal terminal = new Terminal(cluster);
    MoveScript.followTheDocs(cluster, terminal);
    assertThat(Files.readString(terminal.file("cluster.json"))).contains("\"orders\": \"app\"");
    Layout layout = Layout.of(cluster);
    assertThat(layout.regions().get(layout.metaServer())).as("%s", layout).hasSize(1);
    assertThat(layout.serversWith(region -> !region.getTable().equals(ORDERS)))
        .isEqualTo(servers("default"));
    assertThat(layout.serversWith(region -> region.getTable().equals(ORDERS)))
        .isSubsetOf(servers("app"));
  }

  @Test
  @Order(6)
  void theToolKeepsToTheGroups() throws Exception {
    Terminal terminal = new Terminal(cluster);
    terminal.tool("snapshot --interval 0 --output groups.json").assertExit(0);
    assertThat(Files.readString(terminal.file("groups.json")))
        .contains("\"orders\":\"app\"", "\"group\":\"app\"");

    List<ServerName> app = servers("app");
    terminal
        .tool("drain --interval 0 %s %s".formatted(app.get(0), app.get(1)))
        .assertExit(2)
        .contains("can't take the regions");
    // This Hadoop is 3.3.
    terminal
        .tool("drain --interval 0 --copy-blocks " + app.get(0))
        .assertExit(0)
        .doesNotContain("not all copied");
    assertThat(Layout.of(cluster).on(app.get(1), ORDERS)).hasSize(6);
    terminal.tool("restore " + app.get(0)).assertExit(0);
  }

  @Test
  @Order(7)
  void afterAFailoverACrashKeepsRegionsOffMetasServer() throws Exception {
    cluster.admin.balancerSwitch(true, true);
    rounds.answered();
    cluster.service.kill();
    cluster.failOver();
    awaitGroups();
    assertThat(Jmx.status().getSuccesses()).isZero();

    ServerName crashed = sharedServers().get(0);
    assertThat(Layout.of(cluster).regions().get(crashed)).hasSizeGreaterThan(1);
    cluster.crash(crashed);
    Layout layout = Layout.of(cluster);
    assertThat(layout.regions().get(layout.metaServer())).as("%s", layout).hasSize(1);
    assertThat(tables.intactRows(SKEWED)).isEqualTo(Tables.ROWS);
  }
}
