package regionbalancer.hbase.tool;

import java.util.Set;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.client.RegionInfo;
import regionbalancer.hbase.client.Placement;
import regionbalancer.v1.RegionMove;

/** A move of a plan, matched with the cluster. */
final class Step {
  final RegionMove move;
  final RegionInfo region;

  /** Null if the region is on no server. */
  final ServerName from;

  final ServerName to;

  /** The hosts that read the region's files before the move. */
  final Set<String> readers;

  Step(RegionMove move, Observation seen) {
    Placement.Region placed = seen.region(move.getRegion());
    this.move = move;
    region = placed.info;
    from = placed.server;
    to = seen.server(move.getTo());
    readers = seen.hostsOf(placed);
  }

  /** Its region is on its new server already. */
  static boolean isMade(RegionMove move, Observation seen) {
    Placement.Region region = seen.region(move.getRegion());
    return region != null
        && region.server != null
        && region.server.getServerName().equals(move.getTo());
  }

  /** Why the move can't be made now, or null if it can. */
  static String obstacle(RegionMove move, Observation seen) {
    Placement.Region region = seen.region(move.getRegion());
    if (region == null) {
      return "it has split or merged, or its table is disabled or gone";
    }
    if (!move.getFrom().equals(region.server == null ? "" : region.server.getServerName())) {
      return "it is now on " + (region.server == null ? "no server" : region.server);
    }
    if (region.frozen) {
      return "a replica of it is on no server, or it is a system region and the servers differ in version";
    }
    return obstacleAtTarget(move, seen);
  }

  /** HBase would take such a move, and open the region on any server or on none. */
  static String obstacleAtTarget(RegionMove move, Observation seen) {
    ServerName to = seen.server(move.getTo());
    Placement.Region region = seen.region(move.getRegion());
    if (to == null) {
      return move.getTo() + " has stopped or restarted";
    }
    if (!seen.placement.live.contains(to)) {
      return to + " is decommissioned or drained";
    }
    if (region != null && !seen.isInGroupOf(region.info.getTable(), to)) {
      return to + " is not in the rsgroup of " + region.info.getTable();
    }
    return null;
  }

  static String describe(RegionMove move) {
    return move.getRegion()
        + " from "
        + (move.hasFrom() ? move.getFrom() : "no server")
        + " to "
        + move.getTo()
        + (move.getReason().isEmpty() ? "" : " for " + move.getReason());
  }
}
