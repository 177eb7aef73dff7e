package regionbalancer.hbase.tool;

import com.google.common.base.Stopwatch;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Predicate;
import org.apache.hadoop.conf.Configuration;
import regionbalancer.hbase.client.Placement;
import regionbalancer.hbase.client.RoundException;

/** An observation with rates and locality, for a command that has no history to draw on. */
final class Measurement {
  final Listing locality = new Listing();
  final Observation seen;

  /** Lists the blocks of the {@code wanted} regions while the counters run. */
  Measurement(
      Cluster cluster, Duration interval, Predicate<Placement.Region> wanted, Interrupt interrupt)
      throws Failure, IOException, RoundException {
    Observation first = Observation.of(cluster);
    Stopwatch clock = Stopwatch.createStarted();
    if (!interval.isZero()) {
      Console.note("Measuring rates for %s.", Times.describe(interval));
    }
    locality.add(cluster, first, wanted, interrupt);
    if (interval.isZero()) {
      seen = first;
      return;
    }
    interrupt.sleep(interval.minus(clock.elapsed()));
    seen = first.next(cluster);
    locality.add(cluster, seen, wanted, interrupt);
  }

  static void validate(Duration interval, Configuration conf) throws Failure {
    Duration least = Duration.ofMillis(2L * conf.getInt("hbase.regionserver.msginterval", 3000));
    if (!interval.isZero() && interval.compareTo(least) < 0) {
      throw Failure.refused(
          "--interval must span two reports of the servers: %s or more.", Times.describe(least));
    }
  }
}
