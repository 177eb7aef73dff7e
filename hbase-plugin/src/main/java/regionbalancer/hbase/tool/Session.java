package regionbalancer.hbase.tool;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Lists;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import regionbalancer.hbase.blocks.BlockCopier;
import regionbalancer.hbase.client.RoundException;
import regionbalancer.v1.RegionMove;

/**
 * The time in which this process alone moves regions: it has the lock, and the switches are off.
 */
final class Session implements Closeable {
  final DailyBudget budget;
  private final Cluster cluster;
  private final Interrupt interrupt;
  private final String command;
  private final ActingOptions options;
  private final Lock lock;
  private BlockCopier copier;
  private Brakes brakes;

  private Session(
      Cluster cluster, Interrupt interrupt, String command, ActingOptions options, Lock lock) {
    this.cluster = cluster;
    this.interrupt = interrupt;
    this.command = command;
    this.options = options;
    this.lock = lock;
    budget = new DailyBudget(cluster.store, options.limits);
  }

  /** {@code lockWait} is for the lock of a process that may have been killed. */
  static Session open(
      Cluster cluster,
      Interrupt interrupt,
      String command,
      ActingOptions options,
      Duration lockWait)
      throws Failure, IOException, RoundException {
    interrupt.deferExit();
    Lock lock = Lock.take(cluster.store, command, lockWait, interrupt);
    Session session = new Session(cluster, interrupt, command, options, lock);
    try {
      session.startCopier(lockWait);
      Switches.turnOff(cluster);
      return session;
    } catch (Failure | IOException | RoundException | RuntimeException e) {
      try {
        session.close();
      } catch (IOException also) {
        e.addSuppressed(also);
      }
      throw e;
    }
  }

  private void startCopier(Duration lockWait) throws Failure, RoundException {
    Stopwatch waited = Stopwatch.createStarted();
    while (options.limits.copiesBlocks() && copier == null) {
      try {
        copier =
            BlockCopier.open(
                cluster.conf, options.limits.copyMbPerSecond(), note -> Console.note("%s", note));
      } catch (IOException e) {
        // HDFS keeps the lease of a killed copier for a minute.
        if (!(e instanceof BlockCopier.BusyException)
            || waited.elapsed().compareTo(lockWait) >= 0) {
          throw Failure.refused("--copy-blocks can't start. %s", Failure.describe(e));
        }
        interrupt.sleep(Duration.ofSeconds(2));
      }
    }
  }

  /** Throws if this process may no longer act at all. */
  void check() throws Failure, IOException {
    lock.check();
    Switches.requireOff(cluster.admin.isBalancerEnabled());
  }

  /** Starts a plan: waits until the cluster is at rest. From now on, a server's death stops it. */
  void awaitRest() throws Failure, IOException {
    brakes = new Brakes(cluster, lock, interrupt, options.patience);
    brakes.awaitClear();
  }

  Observation observeAtRest() throws Failure, IOException {
    awaitRest();
    return Observation.of(cluster);
  }

  /** Makes the moves under a new journal. */
  void execute(List<Step> steps, Review review) throws Failure, IOException, RoundException {
    if (!steps.isEmpty()) {
      List<RegionMove> moves = new ArrayList<>(Lists.transform(steps, step -> step.move));
      execute(steps, review, newJournal(moves));
    }
  }

  Journal newJournal(List<RegionMove> moves) throws IOException {
    Journal journal = Journal.create(options.journals, cluster.id, command, options.limits, moves);
    Console.say("The journal is %s", journal.file);
    return journal;
  }

  void execute(List<Step> steps, Review review, Journal journal)
      throws Failure, IOException, RoundException {
    Mover mover = new Mover(cluster, brakes, budget, journal, copier, review.hasService());
    long copiedBefore = copier == null ? 0 : copier.bytesCopied();
    try {
      new Execution(cluster, brakes, review, mover, options.limits.parallel()).run(steps);
    } finally {
      if (copier != null) {
        Console.say("Copied %.1f MB of blocks.", (copier.bytesCopied() - copiedBefore) / 1048576.0);
      }
    }
  }

  /** The lock ends with the cluster's connection. */
  @Override
  public void close() throws IOException {
    if (copier != null) {
      copier.close();
    }
    try {
      // Without the lock, they may be off for another copy by now.
      lock.regain();
      Switches.putBack(cluster);
    } catch (Failure | IOException e) {
      throw new IOException(
          "The master's switches are not put back: run `recover`. " + Failure.of(e).getMessage(),
          e);
    }
  }
}
