package regionbalancer.hbase;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.master.MasterServices;
import org.apache.hadoop.hbase.master.RegionPlan;
import org.apache.hadoop.hbase.master.RegionState;
import org.apache.hadoop.hbase.master.assignment.AssignmentManager;
import regionbalancer.hbase.client.Placement;
import regionbalancer.hbase.client.RoundException;
import regionbalancer.hbase.client.Settings;
import regionbalancer.hbase.client.Text;
import regionbalancer.v1.Dedicated;
import regionbalancer.v1.Plan;
import regionbalancer.v1.RegionMove;

/**
 * Holds a plan against the master's state. One move that never fitted the request discredits the
 * whole plan. A move that events have overtaken is dropped alone, as any part of a wave is safe.
 */
final class PlanCheck {
  /** The tables that each dedicated server is kept for. */
  final Map<ServerName, Set<String>> dedicated = new HashMap<>();

  private final Placement placement;
  private final Map<String, ServerName> servers;
  private final Map<String, Placement.Region> moving = new HashMap<>();
  private final Map<RegionMove, ServerName> destinations = Maps.newLinkedHashMap();

  /** Refuses a plan that does not fit the request. */
  PlanCheck(Plan plan, Placement placement, Settings settings) throws RoundException {
    this.placement = placement;
    servers = Maps.uniqueIndex(placement.servers, ServerName::getServerName);
    if (plan.getMovesCount() > settings.maxMoves) {
      throw wrong("it has " + plan.getMovesCount() + " moves, over " + Settings.MAX_MOVES);
    }
    plan.getMovesList().forEach(move -> moving.put(move.getRegion(), null));
    placement.regions.forEach(region -> moving.replace(region.info.getEncodedName(), region));
    checkMoves(plan.getMovesList(), settings.maxMovesPerServer);
    for (Dedicated pool : plan.getDedicatedList()) {
      for (String name : pool.getServersList()) {
        if (!servers.containsKey(name)) {
          throw wrong("it dedicates the unknown server " + name);
        }
        dedicated
            .computeIfAbsent(servers.get(name), server -> new HashSet<>())
            .addAll(pool.getTablesList());
      }
    }
  }

  private void checkMoves(List<RegionMove> moves, int perServer) throws RoundException {
    Set<String> primaries = new HashSet<>();
    Multiset<ServerName> out = HashMultiset.create();
    Multiset<ServerName> in = HashMultiset.create();
    for (RegionMove move : moves) {
      Placement.Region region = moving.get(move.getRegion());
      ServerName to = servers.get(move.getTo());
      String fault = null;
      if (region == null) {
        fault = "names a region that was not sent";
      } else if (!region.server.getServerName().equals(move.getFrom())) {
        fault = "starts on the wrong server";
      } else if (!placement.live.contains(to) || region.server.equals(to)) {
        fault = "ends on no other live server";
      } else if (region.frozen || !placement.live.contains(region.server)) {
        fault = "takes a region that must stay";
      } else if (move.getWave() != 0) {
        fault = "is not in the first wave";
      } else if (!primaries.add(region.primary.getEncodedName())) {
        fault = "is the second for that region or its replicas";
      } else if (out.add(region.server, 1) >= perServer || in.add(to, 1) >= perServer) {
        fault = "is over " + Settings.MAX_MOVES_PER_SERVER;
      }
      if (fault != null) {
        throw wrong("the move of " + describe(move) + " " + fault);
      }
      destinations.put(move, to);
    }
  }

  /** The moves whose region, siblings and destination are still as they were sent. */
  Map<RegionMove, RegionPlan> stillValid(MasterServices master) {
    AssignmentManager assignments = master.getAssignmentManager();
    Set<ServerName> live = new HashSet<>(master.getServerManager().createDestinationServersList());
    Set<ServerName> tooOld = new HashSet<>(assignments.getExcludedServersForSystemTable());
    Set<String> disturbed = disturbedPrimaries(assignments);
    Map<RegionMove, RegionPlan> valid = Maps.newLinkedHashMap();
    destinations.forEach(
        (move, to) -> {
          Placement.Region region = moving.get(move.getRegion());
          if (live.contains(to)
              && live.contains(region.server)
              && !disturbed.contains(region.primary.getEncodedName())
              && !(region.info.getTable().isSystemTable() && tooOld.contains(to))) {
            valid.put(move, new RegionPlan(region.info, region.server, to));
          }
        });
    return valid;
  }

  private Set<String> disturbedPrimaries(AssignmentManager assignments) {
    Set<String> planned = new HashSet<>();
    moving.values().forEach(region -> planned.add(region.primary.getEncodedName()));
    Set<String> disturbed = MasterState.primariesInTransition(assignments);
    for (Placement.Region region : placement.regions) {
      String primary = region.primary.getEncodedName();
      if (planned.contains(primary)) {
        RegionState now = assignments.getRegionStates().getRegionState(region.info);
        if (now == null || !now.isOpened() || !region.server.equals(now.getServerName())) {
          disturbed.add(primary);
        }
      }
    }
    return disturbed;
  }

  static String describe(RegionMove move) {
    return Text.oneLine(move.getRegion() + " from " + move.getFrom() + " to " + move.getTo());
  }

  static RoundException wrong(String fault) {
    return new RoundException("The service's plan is wrong: " + fault + ".");
  }
}
