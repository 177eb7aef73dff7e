package regionbalancer.hbase.tool;

import com.google.common.base.Stopwatch;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HConstants;

/**
 * The right to act on a cluster. One process has it, until it ends or loses its ZooKeeper session.
 */
final class Lock {
  private static final String NODE = "lock";

  private static final class Holder {
    String id = UUID.randomUUID().toString();
    String process = ManagementFactory.getRuntimeMXBean().getName();
    String command;
    String since = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();

    @Override
    public String toString() {
      return "`" + command + "`, as process " + process + ", since " + since;
    }
  }

  private final Store store;
  private final Holder self = new Holder();

  private Lock(Store store, String command) {
    this.store = store;
    self.command = command;
  }

  /** Waits at most {@code patience} for another holder to go. */
  static Lock take(Store store, String command, Duration patience, Interrupt interrupt)
      throws Failure, IOException {
    Lock lock = new Lock(store, command);
    Stopwatch waited = Stopwatch.createStarted();
    boolean hasSaid = false;
    while (true) {
      store.createEphemeral(NODE, lock.self);
      Holder holder = store.read(NODE, Holder.class);
      if (holder == null) {
        continue;
      }
      if (holder.id.equals(lock.self.id)) {
        return lock;
      }
      if (waited.elapsed().compareTo(patience) >= 0) {
        throw Failure.refused(
            "Another copy of the tool acts on this cluster: %s. If it was killed, run `recover`.",
            holder);
      }
      if (!hasSaid) {
        Console.note("Waiting up to %s for the lock of %s.", Times.describe(patience), holder);
        hasSaid = true;
      }
      interrupt.sleep(Duration.ofMillis(500));
    }
  }

  /**
   * How long the lock of a killed process can stay. ZooKeeper ends sessions in steps of its tick.
   */
  static Duration afterKill(Configuration conf) {
    int session = conf.getInt(HConstants.ZK_SESSION_TIMEOUT, HConstants.DEFAULT_ZK_SESSION_TIMEOUT);
    return Duration.ofMillis(session).plusSeconds(30);
  }

  /** Takes it again if it was lost, and nobody else has it. */
  void regain() throws Failure, IOException {
    store.createEphemeral(NODE, self);
    check();
  }

  void check() throws Failure, IOException {
    Holder holder = store.read(NODE, Holder.class);
    if (holder == null || !holder.id.equals(self.id)) {
      throw Failure.stopped("The tool has lost its lock in ZooKeeper, so another copy may act.");
    }
  }
}
