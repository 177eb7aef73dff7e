package regionbalancer.hbase.tool;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hadoop.hbase.ClusterMetrics;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.client.RegionInfo;

/** What must hold before each move of one plan. */
final class Brakes {
  private static final Duration POLL = Duration.ofMillis(250);
  private static final Duration WORTH_A_LINE = Duration.ofSeconds(3);

  private final Cluster cluster;
  private final Lock lock;
  private final Interrupt interrupt;
  private final Duration patience;
  private final Set<ServerName> servers;
  private final Set<String> ownMoves = ConcurrentHashMap.newKeySet();
  private final AtomicReference<Failure> pulled = new AtomicReference<>();

  /** The servers that run now must go on running. */
  Brakes(Cluster cluster, Lock lock, Interrupt interrupt, Duration patience) throws IOException {
    this.cluster = cluster;
    this.lock = lock;
    this.interrupt = interrupt;
    this.patience = patience;
    servers = cluster.runningServers();
  }

  /** Stops all threads before their next move or block. Returns the first cause. */
  Failure pull(Failure cause) {
    pulled.compareAndSet(null, cause);
    return pulled.get();
  }

  boolean arePulled() {
    return pulled.get() != null || interrupt.isAsked();
  }

  /** Waits until no region is in transition, but for the tool's own moves. */
  void awaitClear() throws Failure, IOException {
    Stopwatch waited = Stopwatch.createStarted();
    boolean hasSaid = false;
    for (List<RegionInfo> moving = check(); !moving.isEmpty(); moving = check()) {
      String stuck =
          Console.count(moving.size(), "region")
              + " in transition, such as "
              + moving.get(0).getEncodedName();
      if (waited.elapsed().compareTo(patience) >= 0) {
        throw Failure.stopped(
            "After %s the cluster still has %s.", Times.describe(patience), stuck);
      }
      if (!hasSaid && waited.elapsed().compareTo(WORTH_A_LINE) >= 0) {
        Console.note("Waiting up to %s for %s.", Times.describe(patience), stuck);
        hasSaid = true;
      }
      interrupt.sleep(POLL);
    }
  }

  /** Returns the regions that others have in transition. */
  private List<RegionInfo> check() throws Failure, IOException {
    if (pulled.get() != null) {
      throw pulled.get();
    }
    interrupt.check();
    lock.check();
    ClusterMetrics now =
        cluster.admin.getClusterMetrics(
            EnumSet.of(
                ClusterMetrics.Option.SERVERS_NAME,
                ClusterMetrics.Option.REGIONS_IN_TRANSITION,
                ClusterMetrics.Option.BALANCER_ON));
    Set<ServerName> dead = Sets.difference(servers, new HashSet<>(now.getServersName()));
    if (!dead.isEmpty()) {
      throw Failure.stopped("The server %s has died.", dead.iterator().next());
    }
    Switches.requireOff(now.getBalancerOn());
    List<RegionInfo> moving = new ArrayList<>(Cluster.inTransition(now));
    moving.removeIf(region -> ownMoves.contains(region.getEncodedName()));
    return moving;
  }

  void beforeMoveOf(RegionInfo region) {
    ownMoves.add(region.getEncodedName());
  }

  /** Waits for the end of a move in flight, also after Ctrl-C. */
  void afterMoveOf(RegionInfo region) throws Failure, IOException {
    String name = region.getEncodedName();
    Stopwatch waited = Stopwatch.createStarted();
    while (Iterables.any(cluster.inTransition(), moving -> moving.getEncodedName().equals(name))) {
      if (waited.elapsed().compareTo(patience) >= 0) {
        throw Failure.stopped(
            "After %s region %s is still in transition.", Times.describe(patience), name);
      }
      Uninterruptibles.sleepUninterruptibly(POLL);
    }
    ownMoves.remove(name);
  }
}
