package regionbalancer.hbase;

import static org.assertj.core.api.Assertions.assertThat;
import static regionbalancer.hbase.FakeMaster.rs;
import static regionbalancer.hbase.MockService.move;

import java.io.IOException;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.master.RegionState.State;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import regionbalancer.hbase.client.Settings;
import regionbalancer.v1.Advice;
import regionbalancer.v1.Plan;
import regionbalancer.v1.PlanResponse;
import regionbalancer.v1.RegionMove;

/** What reaches the master of a right, a wrong or a stale plan. */
class PlanCheckTest extends PluginFixture {
  private RegionInfo sound;
  private RegionInfo region;
  private RegionInfo sibling;

  @BeforeEach
  void openRegions() {
    sound = master.open("t", 4);
    region = master.open("hbase:acl", 0);
    sibling = master.open(replica(region, 1), 1);
  }

  @Test
  void aRightPlanPassesInOrder() throws IOException {
    service.plans(move(region, 0, 2), move(sound, 4, 5));
    assertThat(balance()).containsExactly(plan(region, 0, 2), plan(sound, 4, 5));
    assertThat(log.problems()).isEmpty();
    assertThat(Jmx.status().getLastMoves()).isEqualTo(2);
    assertThat(Jmx.status().getLastDecision())
        .startsWith("Round: 2 moves; for 3 regions on 6 servers");
  }

  @Test
  void adviceReachesTheLogOnOneLine() throws IOException {
    service.answers(
        Plan.newBuilder().addAdvice(Advice.newBuilder().setKind("split").setText("Split\nit.")));
    balance();
    assertThat(log.all()).contains("Advice (split): Split it.");
  }

  private void assertRefused(RegionMove wrong, String why) throws IOException {
    service.plans(move(sound, 4, 5), wrong);
    assertSkipped(why);
  }

  @Test
  void oneMoveThatDoesNotFitTheRequestSpoilsThePlan() throws IOException {
    assertRefused(move(master.region("t"), 0, 2), "names a region that was not sent");
    assertRefused(move(region, 3, 2), "starts on the wrong server");
    assertRefused(move(region, 0, 2).toBuilder().clearFrom().build(), "starts on the wrong server");
    assertRefused(move(region, 0, 0), "ends on no other live server");
    assertRefused(move(region, 0, 99), "ends on no other live server");
    assertRefused(move(region, 0, 2).toBuilder().setTo("no\nserver").build(), "ends on no other");
    assertRefused(move(region, 0, 2).toBuilder().setWave(1).build(), "is not in the first wave");
    assertRefused(move(sound, 4, 3), "is the second for that region");
  }

  @Test
  void twoReplicasOfARegionNeverMoveAtOnce() throws IOException {
    service.plans(move(region, 0, 2), move(sibling, 1, 3));
    assertSkipped("is the second for that region or its replicas");
  }

  @Test
  void decommissionedServersAndFrozenRegionsAreLeftAlone() throws IOException {
    master.decommissioned.add(rs(1));
    assertRefused(move(region, 0, 1), "ends on no other live server");
    assertRefused(move(sibling, 1, 2), "takes a region that must stay");
    master.oldVersion.add(rs(3));
    assertRefused(move(region, 0, 2), "takes a region that must stay");
  }

  @Test
  void theCapsHoldWhateverTheServiceSays() throws IOException {
    set(Settings.MAX_MOVES_PER_SERVER, 1);
    assertRefused(move(region, 0, 5), "is over region.balancer.max.moves.per.server");
    assertRefused(move(master.open("t", 4), 4, 3), "is over region.balancer.max.moves.per.server");
    service.plans(move(sound, 4, 5), move(region, 0, 4));
    assertThat(balance()).hasSize(2);
    set(Settings.MAX_MOVES, 1);
    assertSkipped("2 moves, over region.balancer.max.moves");
  }

  @Test
  void aWrongPlanDedicatesNothing() throws IOException {
    service.answers(dedicating("hbase:acl", 0, 99));
    assertSkipped("dedicates the unknown server rs99");
    service.answers(dedicating("hbase:acl", 0).addMoves(move(region, 3, 2)));
    assertSkipped("starts on the wrong server");
    assertThat(Jmx.status().getDedicatedServers()).isEmpty();
  }

  @Test
  void anAnswerWithoutAPlanIsNoSuccess() throws IOException {
    service.answer =
        (request, out) -> {
          out.onNext(PlanResponse.getDefaultInstance());
          out.onCompleted();
        };
    assertSkipped("it is missing");
  }

  private void assertOvertakenBy(Runnable event) throws IOException {
    Plan plan = Plan.newBuilder().addMoves(move(region, 0, 2)).addMoves(move(sound, 4, 5)).build();
    service.answer =
        (request, out) -> {
          event.run();
          MockService.reply(plan, out);
        };
    assertThat(balance()).containsExactly(plan(sound, 4, 5));
    assertThat(Jmx.status().getStaleMoves()).isEqualTo(1);
    assertThat(Jmx.status().getFailures()).isZero();
  }

  @Test
  void aMoveIsDroppedIfItsRegionHasMoved() throws IOException {
    assertOvertakenBy(() -> master.open(region, 3));
  }

  @Test
  void aMoveIsDroppedIfItsRegionHasSplit() throws IOException {
    assertOvertakenBy(() -> master.states.updateRegionState(region, State.SPLIT));
  }

  @Test
  void aMoveIsDroppedIfItsTableIsGone() throws IOException {
    assertOvertakenBy(() -> master.states.deleteRegion(region));
  }

  @Test
  void aMoveIsDroppedIfASiblingHasMoved() throws IOException {
    assertOvertakenBy(() -> master.open(sibling, 2));
  }

  @Test
  void aMoveIsDroppedIfASiblingIsInTransition() throws IOException {
    assertOvertakenBy(() -> master.inTransition.add(sibling));
  }

  @Test
  void aMoveIsDroppedIfAnUnlistedSecondaryStartsToOpen() throws IOException {
    assertOvertakenBy(() -> master.states.updateRegionState(replica(region, 2), State.OPENING));
  }

  @Test
  void aMoveIsDroppedIfItsDestinationHasDied() throws IOException {
    assertOvertakenBy(() -> master.online.remove(rs(2)));
  }

  @Test
  void aMoveIsDroppedIfItsDestinationIsDecommissioned() throws IOException {
    assertOvertakenBy(() -> master.decommissioned.add(rs(2)));
  }

  @Test
  void aMoveIsDroppedIfItTakesASystemTableToAnOldVersion() throws IOException {
    assertOvertakenBy(() -> master.oldVersion.add(rs(2)));
  }
}
