package regionbalancer.hbase.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.hadoop.hbase.client.BalanceRequest;
import org.apache.hadoop.hbase.client.BalanceResponse;
import regionbalancer.hbase.Jmx;
import regionbalancer.hbase.Poll;

/** Calls {@code balance()} as an operator does. */
final class Rounds {
  /** The most calls that count as a few. */
  static final int A_FEW = 10;

  /** A little over the least time between two samples that the plug-in lets count. */
  private static final long SAMPLE_MILLIS = 11 * MiniCluster.REPORT_MILLIS;

  private final MiniCluster cluster;
  private long lastCall;

  Rounds(MiniCluster cluster) {
    this.cluster = cluster;
  }

  /** The moves of one call, which are done when it returns. */
  int run() {
    return call(false).getMovesExecuted();
  }

  /** HBase's client reports the moves executed as the moves calculated, so this returns nothing. */
  void dry() {
    call(true);
  }

  /** The snapshot that the plug-in sends in a dry run. */
  JsonNode sent() {
    Instant before = Instant.now();
    dry();
    return cluster.service.snapshotAfter(before);
  }

  /** First waits until the counters are a new sample. */
  private BalanceResponse call(boolean dryRun) {
    cluster.settle();
    cluster.awaitReportsAfter(Math.max(System.currentTimeMillis(), lastCall + SAMPLE_MILLIS));
    BalanceRequest request = BalanceRequest.newBuilder().setDryRun(dryRun).build();
    BalanceResponse response =
        Poll.until(
            "the balancer runs",
            () -> cluster.admin.balance(request),
            BalanceResponse::isBalancerRan);
    lastCall = System.currentTimeMillis();
    cluster.settle();
    return response;
  }

  /** The moves of one call, which the service must have answered. */
  int answered() {
    int moves = run();
    assertThat(Jmx.status().getFailuresSinceSuccess()).as(Jmx.status().getLastFailure()).isZero();
    return moves;
  }

  /** The moves of each call, up to two in a row that have rates and move nothing. */
  List<Integer> untilIdle() {
    List<Integer> moves = new ArrayList<>();
    for (int idle = 0; idle < 2; ) {
      assertThat(moves)
          .as("the moves of each call, with more to come")
          .hasSizeLessThanOrEqualTo(A_FEW);
      int moved = answered();
      moves.add(moved);
      boolean waits = Jmx.status().getLastDecision().contains("needs_rates");
      idle = moved > 0 || waits ? 0 : idle + 1;
    }
    return moves;
  }

  /** Calls until the layout is as wanted, and returns it. */
  Layout until(Predicate<Layout> wanted) throws IOException {
    Layout layout = Layout.of(cluster);
    for (int calls = 0; !wanted.test(layout); calls++) {
      assertThat(calls).as("calls, with this layout%n%s", layout).isLessThan(A_FEW);
      answered();
      layout = Layout.of(cluster);
    }
    return layout;
  }
}
