package regionbalancer.hbase.tool;

import java.io.IOException;

/**
 * HBase's balancer and normalizer, which are off while the tool acts. The balancer's switch holds
 * our plug-in too. Their states are saved first, so that any machine can put them back.
 */
final class Switches {
  private static final String NODE = "switches";

  /** True for one that was on. */
  private static final class Saved {
    boolean balancer;
    boolean normalizer;
  }

  private Switches() {}

  static void turnOff(Cluster cluster) throws IOException {
    // What a killed run has saved still holds.
    Saved saved = cluster.store.read(NODE, Saved.class);
    saved = saved == null ? new Saved() : saved;
    saved.balancer |= cluster.admin.isBalancerEnabled();
    saved.normalizer |= cluster.admin.isNormalizerEnabled();
    cluster.store.write(NODE, saved);
    if (saved.balancer) {
      Console.say("The master's balancer is off until this command ends.");
    }
    // It waits for a round that has begun.
    cluster.admin.balancerSwitch(false, true);
    cluster.admin.normalizerSwitch(false);
  }

  static void requireOff(boolean isBalancerOn) throws Failure {
    if (isBalancerOn) {
      throw Failure.stopped(
          "Someone has switched the master's balancer on, and it would undo the moves.");
    }
  }

  /** Returns false if there was nothing to put back. */
  static boolean putBack(Cluster cluster) throws IOException {
    Saved saved = cluster.store.read(NODE, Saved.class);
    if (saved == null) {
      return false;
    }
    if (saved.normalizer) {
      cluster.admin.normalizerSwitch(true);
    }
    if (saved.balancer) {
      cluster.admin.balancerSwitch(true, true);
      Console.say("The master's balancer is on again.");
    }
    cluster.store.delete(NODE);
    return saved.balancer || saved.normalizer;
  }
}
