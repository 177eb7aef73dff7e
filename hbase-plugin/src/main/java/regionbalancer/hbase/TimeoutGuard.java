package regionbalancer.hbase;

import java.util.Iterator;
import org.apache.hadoop.hbase.util.EnvironmentEdgeManager;
import regionbalancer.hbase.client.Endpoint;
import regionbalancer.hbase.client.RoundException;
import regionbalancer.hbase.client.ServiceCall;
import regionbalancer.hbase.client.Settings;
import regionbalancer.v1.PlanRequest;
import regionbalancer.v1.PlanResponse;

/**
 * The master holds its balancer lock through every rsgroup, so a service that hangs must not cost a
 * timeout for each. One timeout may be the group's own fault; two in a row start a pause.
 */
final class TimeoutGuard {
  /** Long enough for the master to get through its remaining rsgroups. */
  static final long PAUSE_MILLIS = 5000;

  /** Builds the parts of a request. */
  interface Request {
    Iterator<PlanRequest> parts() throws RoundException;
  }

  private boolean lastTimedOut;
  private volatile long pausedUntil;

  void reset() {
    pausedUntil = 0;
  }

  PlanResponse call(Endpoint endpoint, Settings settings, Request request) throws RoundException {
    if (EnvironmentEdgeManager.currentTime() < pausedUntil) {
      throw new RoundException("The service at " + endpoint + " has just timed out twice.");
    }
    boolean timedOutBefore = lastTimedOut;
    lastTimedOut = false;
    try {
      return ServiceCall.plan(endpoint, settings, request.parts());
    } catch (RoundException e) {
      if (e.isTimeout() && timedOutBefore) {
        pausedUntil = EnvironmentEdgeManager.currentTime() + PAUSE_MILLIS;
      }
      lastTimedOut = e.isTimeout() && !timedOutBefore;
      throw e;
    }
  }
}
