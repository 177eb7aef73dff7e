package regionbalancer.hbase.tool;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import regionbalancer.hbase.client.RoundException;

/** Runs the waves of one plan. */
final class Execution {
  private final Cluster cluster;
  private final Brakes brakes;
  private final Review review;
  private final Mover mover;
  private final int parallel;
  private final Stopwatch clock = Stopwatch.createStarted();
  private int made;
  private int remaining;

  Execution(Cluster cluster, Brakes brakes, Review review, Mover mover, int parallel) {
    this.cluster = cluster;
    this.brakes = brakes;
    this.review = review;
    this.mover = mover;
    this.parallel = parallel;
  }

  void run(List<Step> steps) throws Failure, IOException, RoundException {
    List<Step> rest = steps;
    try {
      while (!rest.isEmpty()) {
        remaining = rest.size();
        int wave = rest.get(0).move.getWave();
        int end = Iterables.indexOf(rest, step -> step.move.getWave() != wave);
        end = end < 0 ? rest.size() : end;
        int leftOutBefore = review.leftOut();
        Parallel.forEach(parallel, rest.subList(0, end), this::make);
        rest = rest.subList(end, rest.size());
        if (review.leftOut() > leftOutBefore && !rest.isEmpty()) {
          rest = checkAgain(rest);
        }
      }
    } finally {
      Console.say(
          "Made %d of %s in %s.",
          made, Console.count(steps.size(), "move"), Times.describe(clock.elapsed()));
    }
  }

  /** A later wave is safe only once the earlier ones are whole. */
  private List<Step> checkAgain(List<Step> rest) throws Failure, IOException, RoundException {
    if (!review.hasService()) {
      throw Failure.stopped(
          "The later waves may need a move that was left out, and there is no --service to check them.");
    }
    brakes.awaitClear();
    Console.say("The service checks the other %s.", Console.count(rest.size(), "move"));
    return review.steps(Lists.transform(rest, step -> step.move), Observation.of(cluster));
  }

  private void make(Step step) throws Failure {
    try {
      report(step, mover.move(step));
    } catch (Failure | IOException e) {
      throw brakes.pull(Failure.of(e));
    }
  }

  private synchronized void report(Step step, String obstacle) {
    remaining--;
    if (obstacle != null) {
      review.leaveOut(step.move, obstacle);
      return;
    }
    made++;
    Duration left = clock.elapsed().multipliedBy(remaining).dividedBy(made);
    Console.say(
        "[%d/%d] %s: moved %s%s",
        made,
        made + remaining,
        step.region.getTable(),
        Step.describe(step.move),
        remaining == 0 ? "" : "; about " + Times.describe(left) + " left");
  }
}
