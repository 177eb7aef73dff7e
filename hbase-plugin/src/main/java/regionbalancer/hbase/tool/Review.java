package regionbalancer.hbase.tool;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import regionbalancer.hbase.client.RoundException;
import regionbalancer.v1.RegionMove;
import regionbalancer.v1.UnsafeMove;

/**
 * Holds moves against a fresh observation, and has the service judge those that can still be made.
 */
final class Review {
  /** What to do with a move that the service finds unsafe. */
  enum IfUnsafe {
    /** A plan's moves depend on each other. */
    STOP,
    /** Each region that goes back is of use alone. */
    LEAVE_OUT
  }

  private final String clusterId;
  private final Service service;
  private final IfUnsafe ifUnsafe;
  private int leftOut;

  /** {@code service} may be null. */
  Review(String clusterId, Service service, IfUnsafe ifUnsafe) {
    this.clusterId = clusterId;
    this.service = service;
    this.ifUnsafe = ifUnsafe;
  }

  boolean hasService() {
    return service != null;
  }

  /** How many moves have been left out so far. */
  synchronized int leftOut() {
    return leftOut;
  }

  synchronized void leaveOut(RegionMove move, String why) {
    leftOut++;
    Console.note("Region %s is left out: %s.", move.getRegion(), why);
  }

  void requireNoneLeftOut() throws Failure {
    if (leftOut() > 0) {
      throw Failure.stopped(
          "%s could not be made. Take a new snapshot, and plan again.",
          Console.count(leftOut(), "move"));
    }
  }

  /** The moves to make, of a plan that the service has just made for {@code seen}. */
  List<Step> stepsOfFreshPlan(List<RegionMove> moves, Observation seen)
      throws Failure, RoundException {
    boolean isWhole = Iterables.all(moves, move -> Step.obstacle(move, seen) == null);
    return isWhole ? match(moves, seen) : steps(moves, seen);
  }

  /** The moves to make. */
  List<Step> steps(List<RegionMove> moves, Observation seen) throws Failure, RoundException {
    List<RegionMove> possible = new ArrayList<>();
    int lastSafeWave = Integer.MAX_VALUE;
    int unchecked = 0;
    for (RegionMove move : moves) {
      if (Step.isMade(move, seen)) {
        continue;
      }
      String obstacle = Step.obstacle(move, seen);
      if (move.getWave() > lastSafeWave) {
        unchecked++;
      } else if (obstacle != null) {
        leaveOut(move, obstacle);
        lastSafeWave = hasService() ? lastSafeWave : move.getWave();
      } else {
        possible.add(move);
      }
    }
    if (unchecked > 0) {
      leftOut += unchecked;
      Console.note(
          "The waves after wave %d are left out: they may need that move, and there is no --service to check them.",
          lastSafeWave);
    }
    if (hasService()) {
      check(possible, seen);
    }
    return match(possible, seen);
  }

  private static List<Step> match(List<RegionMove> moves, Observation seen) {
    return new ArrayList<>(Lists.transform(moves, move -> new Step(move, seen)));
  }

  /** Leaving a move out can make another unsafe, so it asks until none is. */
  private void check(List<RegionMove> moves, Observation seen) throws Failure, RoundException {
    while (!moves.isEmpty()) {
      List<UnsafeMove> unsafe = unsafe(moves, seen);
      if (unsafe.isEmpty()) {
        return;
      }
      if (ifUnsafe == IfUnsafe.STOP) {
        throw Failure.stopped(
            "The service finds %d of %s unsafe now. The first: %s. Plan again.",
            unsafe.size(), Console.count(moves.size(), "move"), unsafe.get(0).getWhy());
      }
      for (UnsafeMove move : Lists.reverse(unsafe)) {
        leaveOut(moves.remove((int) move.getIndex()), move.getWhy());
      }
    }
  }

  private List<UnsafeMove> unsafe(List<RegionMove> moves, Observation seen)
      throws Failure, RoundException {
    try {
      return service.check(clusterId, seen, moves).getUnsafeMovesList();
    } catch (RoundException e) {
      if (e.isStalePlan()) {
        // They fit the cluster, so it is the config that takes a server out of service.
        throw Failure.stopped(
            "The moves don't fit the `servers` of the service's config. %s", e.getMessage());
      }
      throw e;
    }
  }
}
