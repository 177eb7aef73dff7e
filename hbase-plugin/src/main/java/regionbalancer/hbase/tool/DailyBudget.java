package regionbalancer.hbase.tool;

import java.io.IOException;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.hbase.util.EnvironmentEdgeManager;

/** What all runs of the tool have spent in the last 24 hours, against this run's limits. */
final class DailyBudget {
  private static final String NODE = "spent";
  private static final long HOUR_MILLIS = TimeUnit.HOURS.toMillis(1);

  private static final class Amounts {
    long moves;
    double megabytes;
    long splits;
  }

  private static final class Spent {
    /** By the hours since 1970. */
    TreeMap<Long, Amounts> hours = new TreeMap<>();
  }

  private final Store store;
  private final Limits limits;

  DailyBudget(Store store, Limits limits) {
    this.store = store;
    this.limits = limits;
  }

  long movesLeft() throws IOException {
    return limits.maxMovesPerDay == null
        ? Long.MAX_VALUE
        : Math.max(0, limits.maxMovesPerDay - total().moves);
  }

  double megabytesLeft() throws IOException {
    return limits.maxMbPerDay == null
        ? Double.POSITIVE_INFINITY
        : Math.max(0, limits.maxMbPerDay - total().megabytes);
  }

  long splitsMade() throws IOException {
    return total().splits;
  }

  /** Comes before the move, so that one that is cut off by a kill counts too. */
  synchronized void spendMove(double megabytes) throws Failure, IOException {
    if (movesLeft() == 0) {
      throw Failure.stopped(
          "The budget of %s a day is spent.", Console.count(limits.maxMovesPerDay, "move"));
    }
    double left = megabytesLeft();
    if (megabytes > left) {
      throw Failure.stopped(
          "The next region has %.0f MB, and %.0f of the budget of %d MB a day are left.",
          megabytes, left, limits.maxMbPerDay);
    }
    add(1, megabytes, 0);
  }

  synchronized void spendSplit() throws IOException {
    add(0, 0, 1);
  }

  private void add(long moves, double megabytes, long splits) throws IOException {
    Spent spent = read();
    Amounts now = spent.hours.computeIfAbsent(hour(), hour -> new Amounts());
    now.moves += moves;
    now.megabytes += megabytes;
    now.splits += splits;
    store.write(NODE, spent);
  }

  private Amounts total() throws IOException {
    Amounts total = new Amounts();
    for (Amounts hour : read().hours.values()) {
      total.moves += hour.moves;
      total.megabytes += hour.megabytes;
      total.splits += hour.splits;
    }
    return total;
  }

  /** An hour counts until all of it is a day old. */
  private Spent read() throws IOException {
    Spent spent = store.read(NODE, Spent.class);
    spent = spent == null ? new Spent() : spent;
    spent.hours.headMap(hour() - 24).clear();
    return spent;
  }

  private static long hour() {
    return EnvironmentEdgeManager.currentTime() / HOUR_MILLIS;
  }
}
