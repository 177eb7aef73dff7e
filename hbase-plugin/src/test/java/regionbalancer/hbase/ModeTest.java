package regionbalancer.hbase;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;
import static regionbalancer.hbase.FakeMaster.rs;
import static regionbalancer.hbase.MockService.move;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.ipc.RpcServer;
import org.apache.hadoop.hbase.ipc.ServerCall;
import org.apache.hadoop.hbase.master.RegionPlan;
import org.apache.hadoop.hbase.master.balancer.StochasticLoadBalancer;
import org.apache.hadoop.hbase.shaded.protobuf.generated.MasterProtos.BalanceRequest;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import regionbalancer.hbase.client.Endpoint;
import regionbalancer.v1.Plan;

/** Who acts in each mode, and in a dry run. Ours moves one region; HBase's moves several. */
class ModeTest extends PluginFixture {
  private final List<RegionInfo> regions = new ArrayList<>();

  @BeforeEach
  void crowdOneServer() {
    for (int i = 0; i < 12; i++) {
      regions.add(master.open("t", 0));
    }
    set("hbase.master.balancer.stochastic.maxSteps", 2000);
    service.answers(dedicating("hbase:meta", 5).addMoves(move(regions.get(0), 0, 1)));
  }

  private void assertOursActs() throws IOException {
    assertThat(balance()).containsExactly(plan(regions.get(0), 0, 1));
  }

  private void assertStockActs() throws IOException {
    assertThat(balance()).hasSizeGreaterThan(1);
    assertThat(balancer.roundRobinAssignment(regions, master.destinations())).containsKey(rs(5));
  }

  @Test
  void modesSwitchWithoutARestart() throws IOException {
    assertThat(Jmx.status().getMode()).isEqualTo("active");
    assertOursActs();
    set(Mode.KEY, " Stock\n");
    assertStockActs();
    assertThat(service.requests).hasSize(1);
    assertThat(Jmx.status().getMode()).isEqualTo("stock");
    set(Mode.KEY, "active");
    assertOursActs();
  }

  @Test
  void shadowLogsOurPlanAndLetsHbaseAct() throws IOException {
    set(Mode.KEY, "shadow");
    assertStockActs();
    String name = regions.get(0).getEncodedName();
    assertThat(log.all())
        .contains("Shadow round: %s from %s to %s for region_count".formatted(name, rs(0), rs(1)));
    assertThat(Jmx.status().getLastMoves()).isEqualTo(1);
    assertThat(Jmx.status().getDedicatedServers()).isEmpty();
  }

  @Test
  void shadowGoesOnWithoutTheService() throws Exception {
    set(Mode.KEY, "shadow");
    service.stop();
    master.conf.set(Endpoint.ADDRESS, "");
    assertStockActs();
    assertThat(Jmx.status().getFailuresSinceSuccess()).isEqualTo(1);
  }

  @Test
  void aRollBackDuringARoundDropsItsPlan() throws IOException {
    service.answer =
        (request, out) -> {
          set(Mode.KEY, "stock");
          MockService.reply(Plan.newBuilder().addMoves(move(regions.get(0), 0, 1)).build(), out);
        };
    assertThat(balance()).isEmpty();
    assertThat(Jmx.status().getLastMoves()).isEqualTo(1);
  }

  @Test
  void aMisspelledModeChangesNothingAndStartsAsStock() throws IOException {
    set(Mode.KEY, "shadwo");
    assertOursActs();
    balancer = master.start();
    assertStockActs();
    assertThat(log.problems())
        .containsExactly(
            "The mode stays active: region.balancer.mode is \"shadwo\". Set it to active, shadow or"
                + " stock.",
            "The mode stays stock: region.balancer.mode is \"shadwo\". Set it to active, shadow or"
                + " stock.");
  }

  public static final class Idle extends StochasticLoadBalancer {
    static int throttled;

    @Override
    protected List<RegionPlan> balanceTable(TableName t, Map<ServerName, List<RegionInfo>> load) {
      return List.of();
    }

    @Override
    public void throttle(RegionPlan plan) {
      throttled++;
    }
  }

  @Test
  void theStockBalancerCanBeChosenAndThrottlesOurMovesToo() throws Exception {
    master.conf.set(Mode.KEY, "stock");
    master.conf.set(StockBalancer.KEY, Idle.class.getName());
    balancer = master.start();
    assertThat(balance()).isEmpty();
    set(Mode.KEY, "active");
    balancer.throttle(balance().get(0));
    assertThat(Idle.throttled).isEqualTo(1);
  }

  @Test
  void aDryRunLogsItsMovesAndLeavesAssignmentAsItWas() throws IOException {
    ServerCall<?> call = mock(ServerCall.class);
    when(call.getParam()).thenReturn(BalanceRequest.newBuilder().setDryRun(true).build());
    RpcServer.setCurrentCall(call);
    List<RegionPlan> dry;
    try {
      dry = balance();
    } finally {
      RpcServer.unsetCurrentCall();
    }
    assertThat(log.all()).filteredOn(line -> line.startsWith("Dry run: ")).hasSize(2);
    assertThat(Jmx.status().getDedicatedServers()).isEmpty();
    assertThat(balance()).isEqualTo(dry);
    assertThat(Jmx.status().getDedicatedServers()).containsExactly(rs(5).getServerName());
  }
}
