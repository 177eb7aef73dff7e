package regionbalancer.hbase;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Waiting, with a deadline that only a fault reaches. */
public final class Poll {
  private Poll() {}

  public static ConditionFactory await(String what) {
    return Awaitility.await(what)
        .atMost(Duration.ofMinutes(5))
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(200))
        .pollInSameThread()
        .dontCatchUncaughtExceptions();
  }

  public static <T> T until(String what, Callable<T> value, Predicate<T> done) {
    return await(what).until(value, done);
  }
}
