package regionbalancer.hbase;

import static org.assertj.core.api.Assertions.assertThat;
import static regionbalancer.hbase.MockService.move;

import io.grpc.InsecureServerCredentials;
import io.grpc.Status;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.util.EnvironmentEdgeManager;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.mockito.Mockito;
import regionbalancer.hbase.client.Endpoint;
import regionbalancer.hbase.client.MasterSettings;
import regionbalancer.hbase.client.Settings;
import regionbalancer.v1.Plan;
import regionbalancer.v1.PlanResponse;
import regionbalancer.v1.Unmet;

/** A service that is down, slow or failing, and bad settings, each cost a round and no more. */
class FailureTest extends PluginFixture {
  private RegionInfo region;

  @BeforeEach
  void openRegion() {
    region = master.open("t", 0);
  }

  @Test
  void jmxCountsFailuresUntilTheServiceIsBack() throws Exception {
    assertThat(Jmx.status().getLastSuccessTime()).isZero();
    EnvironmentEdgeManager.injectEdge(() -> 1000);
    balance();
    int port = service.port();
    service.stop();
    EnvironmentEdgeManager.injectEdge(() -> 2000);
    assertSkipped("The service at 127.0.0.1:" + port + " can't be reached");
    assertSkipped("Connection refused");
    assertThat(Jmx.status().getLastSuccessTime()).isEqualTo(1000);

    service = new MockService(port, InsecureServerCredentials.create());
    service.plans(move(region, 0, 1));
    assertThat(balance()).containsExactly(plan(region, 0, 1));
    assertThat(Jmx.status().getLastSuccessTime()).isEqualTo(2000);
    assertThat(Jmx.status().getFailuresSinceSuccess()).isZero();
    assertThat(Jmx.status().getFailures()).isEqualTo(2);
    assertThat(Jmx.status().getSuccesses()).isEqualTo(2);
  }

  /** As HDFS is while its NameNode stalls. */
  static final class StalledFileSystem extends RawLocalFileSystem {
    static final Semaphore ANSWERS = new Semaphore(0);

    @Override
    public FSDataInputStream open(Path path, int bufferSize) throws IOException {
      ANSWERS.acquireUninterruptibly();
      throw new IOException("it is gone");
    }
  }

  @Test
  @Timeout(60)
  void aStalledReadOfTheRulesFileCostsOneTimeout() throws Exception {
    set("fs.stalled.impl", StalledFileSystem.class.getName());
    set(MasterSettings.RULES_FILE, "stalled:/rules");
    set(Settings.TIMEOUT, "200ms");
    assertSkipped("was not read within 200 ms");
    master.conf.set(Settings.TIMEOUT, "2m");
    assertSkipped("still hangs");

    StalledFileSystem.ANSWERS.release(2);
    while (service.requests.isEmpty()) {
      Thread.sleep(10);
      balance();
    }
    assertThat(log.problems()).anyMatch(line -> line.contains("it is gone"));
  }

  @Test
  void aServiceThatNeverAnswersTimesOut() throws IOException {
    service.hangs();
    set(Settings.TIMEOUT, "200ms");
    assertSkipped("gave no plan within 200 ms");
  }

  @Test
  void aServiceThatNeverReadsTimesOut() throws IOException {
    try (ServerSocket deaf = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      set(Endpoint.ADDRESS, "127.0.0.1:" + deaf.getLocalPort());
      set(Settings.TIMEOUT, 200);
      assertSkipped("gave no plan within 200 ms");
    }
  }

  @Test
  void twoTimeoutsInARowStartAShortPause() throws IOException {
    AtomicLong now = new AtomicLong(1000);
    EnvironmentEdgeManager.injectEdge(now::get);
    service.hangs();
    set(Settings.TIMEOUT, "50ms");
    assertSkipped("gave no plan");
    assertSkipped("gave no plan");
    assertSkipped("has just timed out twice");
    now.addAndGet(TimeoutGuard.PAUSE_MILLIS);
    assertSkipped("gave no plan");
    assertSkipped("gave no plan");
  }

  @Test
  void theServicesOwnMessageIsLoggedOnOneLine() throws IOException {
    service.answer =
        (request, out) ->
            out.onError(
                Status.INVALID_ARGUMENT
                    .withDescription("no rule \"x\".\r\nDid you mean {}?")
                    .asException());
    assertSkipped("failed with INVALID_ARGUMENT: no rule \"x\". Did you mean {}?");
  }

  @Test
  void aPlanThatIsCutOffIsNotUsed() throws IOException {
    service.answer =
        (request, out) -> {
          out.onNext(
              PlanResponse.newBuilder()
                  .setPlan(Plan.newBuilder().addMoves(move(region, 0, 1)))
                  .build());
          out.onError(Status.INTERNAL.asException());
        };
    assertSkipped("failed with INTERNAL");
  }

  @Test
  void aHugeAnswerIsNotKept() throws IOException {
    PlanResponse part = PlanResponse.newBuilder().addWarnings("x".repeat(8 << 20)).build();
    service.answer =
        (request, out) -> {
          for (int i = 0; i < 9; i++) {
            out.onNext(part);
          }
        };
    assertSkipped("answer is over 64 MB");
  }

  @Test
  void warningsAreLoggedOnceUntilTheSettingsChange() throws IOException {
    Unmet unmet =
        Unmet.newBuilder().setRule("isolate-meta").setStoodDown(true).setWhy("one server").build();
    service.answer =
        (request, out) -> {
          out.onNext(PlanResponse.newBuilder().addWarnings("slop is ignored").build());
          MockService.reply(Plan.newBuilder().addUnmet(unmet).build(), out);
        };
    balance();
    balance();
    assertThat(log.problems())
        .containsExactly("slop is ignored", "isolate-meta can't be met: one server");
    set("any", "change");
    balance();
    assertThat(log.problems()).hasSize(4);
  }

  @Test
  void racksThatCannotBeResolvedAreNotTakenForOneRack() throws IOException {
    set(FakeMaster.Racks.BROKEN, true);
    assertSkipped("racks can't be resolved");
    assertThat(service.requests).isEmpty();
  }

  @Test
  void aFaultInTheRoundDoesNotReachTheMaster() throws IOException {
    Mockito.when(master.services.getMasterFileSystem()).thenThrow(new NoSuchMethodError("gone"));
    assertThat(balance()).isEmpty();
    assertThat(Jmx.status().getLastFailure()).contains("NoSuchMethodError");
  }

  @ParameterizedTest
  @CsvSource({
    "region.balancer.address, ''",
    "region.balancer.address, 127.0.0.1",
    "region.balancer.address, 127.0.0.1:99999",
    "region.balancer.address, grpc://127.0.0.1:1",
    "region.balancer.timeout, soon",
    "region.balancer.timeout, 0s",
    "region.balancer.max.moves, '1,000'",
    "region.balancer.max.moves.per.server, 0",
  })
  void aBadSettingIsNamedAndTheMasterStillStarts(String key, String value) throws IOException {
    master.conf.set(key, value);
    balancer = master.start();
    assertSkipped(key + " is \"" + value + "\". Set it to");
  }
}
