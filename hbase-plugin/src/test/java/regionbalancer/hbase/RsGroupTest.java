package regionbalancer.hbase;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;
import static regionbalancer.hbase.FakeMaster.rs;
import static regionbalancer.hbase.MockService.move;

import io.grpc.Status;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import javax.management.InstanceNotFoundException;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.RegionInfoBuilder;
import org.apache.hadoop.hbase.master.LoadBalancer;
import org.apache.hadoop.hbase.rsgroup.RSGroupBasedLoadBalancer;
import org.apache.hadoop.hbase.rsgroup.RSGroupInfo;
import org.apache.hadoop.hbase.rsgroup.RSGroupInfoManager;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import regionbalancer.v1.Plan;
import regionbalancer.v1.PlanRequest;
import regionbalancer.v1.Region;
import regionbalancer.v1.RegionMove;

/** Inside the real RSGroupBasedLoadBalancer. The group "app" has rs3 to rs5, and one is empty. */
class RsGroupTest extends PluginFixture {
  private static final List<ServerName> SYSTEM_SERVERS = List.of(rs(0), rs(1), rs(2));

  private final List<RSGroupInfo> groups = new ArrayList<>();
  private RegionInfo acl;
  private RegionInfo orders;

  @BeforeEach
  void openRegions() throws IOException {
    groups.add(group("default", SYSTEM_SERVERS, "hbase:meta", "hbase:acl"));
    groups.add(group("spare", List.of()));
    groups.add(group("app", List.of(rs(3), rs(4), rs(5)), "app:orders"));
    RSGroupBasedLoadBalancer grouping = new RSGroupBasedLoadBalancer();
    grouping.setRsGroupInfoManager(manager());
    master.conf.set("hbase.rsgroup.grouploadbalancer.class", RegionBalancer.class.getName());
    balancer = master.start(grouping);

    master.open(RegionInfoBuilder.FIRST_META_REGIONINFO, 0);
    acl = master.open("hbase:acl", 0);
    orders = master.open("app:orders", 3);
    answerByGroup(
        dedicating("hbase:meta", 0).addMoves(move(acl, 0, 1)),
        Plan.newBuilder().addMoves(move(orders, 3, 4)));
  }

  private static RSGroupInfo group(String name, List<ServerName> servers, String... tables) {
    RSGroupInfo group = new RSGroupInfo(name);
    servers.forEach(server -> group.addServer(server.getAddress()));
    List.of(tables).forEach(table -> group.addTable(TableName.valueOf(table)));
    return group;
  }

  private RSGroupInfoManager manager() throws IOException {
    RSGroupInfoManager manager = mock(RSGroupInfoManager.class);
    when(manager.isOnline()).thenReturn(true);
    when(manager.listRSGroups()).thenReturn(groups);
    for (RSGroupInfo group : groups) {
      when(manager.getRSGroup(group.getName())).thenReturn(group);
      for (TableName table : group.getTables()) {
        when(manager.getRSGroupOfTable(table)).thenReturn(group.getName());
      }
    }
    return manager;
  }

  /** A null plan is a failure. */
  private void answerByGroup(Plan.Builder system, Plan.Builder app) {
    service.answer =
        (request, out) -> {
          Plan.Builder plan = tables(request).contains("app:orders") ? app : system;
          if (plan == null) {
            out.onError(Status.INTERNAL.asException());
          } else {
            MockService.reply(plan.build(), out);
          }
        };
  }

  private static List<String> tables(PlanRequest request) {
    return request.getSnapshot().getRegionsList().stream().map(Region::getTable).sorted().toList();
  }

  @Test
  void eachGroupIsPlannedAloneUnderItsName() throws IOException {
    assertThat(balance()).containsExactly(plan(acl, 0, 1), plan(orders, 3, 4));
    assertThat(service.requests)
        .map(RsGroupTest::tables)
        .containsExactly(List.of("hbase:acl", "hbase:meta"), List.of("app:orders"));
    assertThat(sentStates()).containsOnlyKeys("rs3", "rs4", "rs5");
    assertThat(service.requests).map(PlanRequest::getClusterId).containsOnly("the-cluster");
    assertThat(service.requests).map(PlanRequest::getGroup).containsExactly("default", "app");
    assertThat(log.all()).filteredOn(line -> line.endsWith("(rsgroup app)")).hasSize(1);
    assertThat(Jmx.group("app").getLastDecision()).contains("for 1 regions on 3 servers");
    assertThat(Jmx.group("default").getLastDecision()).contains("for 2 regions on 3 servers");
  }

  @Test
  void oneGroupsPlanLeavesAnothersDedicatedServer() throws IOException {
    balance();
    assertThat(Jmx.status().getDedicatedServers()).containsExactly(rs(0).getServerName());
    assertThat(
            balancer.roundRobinAssignment(
                List.of(acl, master.region("hbase:quota")), SYSTEM_SERVERS))
        .containsOnlyKeys(rs(1), rs(2));
  }

  @Test
  void oneGroupsFailureLeavesAnothersPlan() throws IOException {
    answerByGroup(null, Plan.newBuilder().addMoves(move(orders, 3, 4)));
    assertThat(balance()).containsExactly(plan(orders, 3, 4));
    balance();
    assertThat(Jmx.status().getFailures()).isEqualTo(2);
    assertThat(Jmx.status().getFailuresSinceSuccess()).isEqualTo(2);
    assertThat(Jmx.status().getLastFailure()).endsWith("(rsgroup default)");
    assertThat(Jmx.group("default").getFailuresSinceSuccess()).isEqualTo(2);
    assertThat(Jmx.group("app").getFailures()).isZero();
  }

  @Test
  void aGroupThatIsGoneIsNoLongerAFailure() throws IOException {
    answerByGroup(Plan.newBuilder(), null);
    balance();
    master.states.deleteRegion(orders);
    groups.remove(2);
    balance();
    assertThat(Jmx.status().getFailuresSinceSuccess()).isZero();
    assertThatThrownBy(() -> Jmx.group("app").getFailures())
        .hasCauseInstanceOf(InstanceNotFoundException.class);
  }

  @Test
  void aRollBackThatWaitsForTheRoundStillDropsThePlansToCome() throws IOException {
    service.answer =
        (request, out) -> {
          master.conf.set(Mode.KEY, "stock");
          boolean isApp = request.getGroup().equals("app");
          RegionMove move = isApp ? move(orders, 3, 4) : move(acl, 0, 1);
          MockService.reply(Plan.newBuilder().addMoves(move).build(), out);
        };
    assertThat(balance()).isEmpty();
    assertThat(Jmx.status().getSuccesses()).isEqualTo(2);
  }

  @Test
  void aMoveOutOfItsGroupIsRefused() throws IOException {
    answerByGroup(Plan.newBuilder(), Plan.newBuilder().addMoves(move(orders, 3, 1)));
    assertThat(balance()).isEmpty();
    assertThat(Jmx.status().getLastFailure()).contains("ends on no other live server");
  }

  @Test
  void aDecommissionedServerIsSentOnlyWithItsOwnGroup() throws IOException {
    master.open(replica(orders, 1), 5);
    master.decommissioned.add(rs(5));
    balance();
    assertThat(service.requests.get(0).getSnapshot().getServersCount()).isEqualTo(3);
    assertThat(sentStates()).containsEntry("rs5", "cordoned");
  }

  @Test
  void aGroupWithNoServerLeftKeepsItsRegionsWaiting() throws IOException {
    balance();
    List<ServerName> bogus = List.of(LoadBalancer.BOGUS_SERVER_NAME);
    assertThat(balancer.roundRobinAssignment(List.of(orders), SYSTEM_SERVERS))
        .containsOnlyKeys(bogus);
  }
}
