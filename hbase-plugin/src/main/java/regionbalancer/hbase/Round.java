package regionbalancer.hbase;

import com.google.common.base.Stopwatch;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.hbase.master.RegionPlan;
import regionbalancer.hbase.client.Placement;
import regionbalancer.hbase.client.Text;
import regionbalancer.v1.Advice;
import regionbalancer.v1.Plan;
import regionbalancer.v1.RegionMove;

/** One call of the balancer: what it is for, what came of it, and how the log says so. */
final class Round {
  private final Stopwatch clock = Stopwatch.createStarted();
  private final String kind;

  /** Its plan is the master's, if only in a dry run. */
  final boolean isActive;

  /** Its moves will be made. */
  final boolean isReal;

  String group = RsGroups.NONE;
  Plan plan = Plan.getDefaultInstance();
  String planSummary = "";
  Map<RegionMove, RegionPlan> moves = Collections.emptyMap();

  /** The plan's moves that events have overtaken. */
  int stale;

  Round(Mode mode, boolean isDryRun) {
    isActive = mode == Mode.ACTIVE;
    isReal = isActive && !isDryRun;
    kind = !isActive ? "Shadow round" : isDryRun ? "Dry run" : "Round";
  }

  long millis() {
    return clock.elapsed(TimeUnit.MILLISECONDS);
  }

  /** A message of this round, with its group. */
  String label(String message) {
    return group.equals(RsGroups.NONE) ? message : message + " (rsgroup " + group + ")";
  }

  /** The service's line, which names the group, with what only the master knows. */
  String summary(Placement placement) {
    int postponed = plan.getMovesCount() - stale - moves.size();
    return Text.oneLine(
        String.format(
            Locale.ROOT,
            "%s: %s%s%s; for %d regions on %d servers, in %d ms; %s: %s",
            kind,
            planSummary,
            stale == 0 ? "" : "; " + stale + " dropped as stale",
            postponed == 0 ? "" : "; " + postponed + " to cold caches left for later",
            placement.regions.size(),
            placement.servers.size(),
            millis(),
            plan.getStopped(),
            plan.getWhy()));
  }

  String describe(Advice advice) {
    return label(Text.oneLine("Advice (" + advice.getKind() + "): " + advice.getText()));
  }

  String describe(RegionMove move) {
    return label(kind + ": " + PlanCheck.describe(move) + " for " + Text.oneLine(move.getReason()));
  }
}
