package regionbalancer.hbase.tool;

import com.google.common.collect.HashMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.SetMultimap;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.ServerName;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import regionbalancer.hbase.client.Overrides;
import regionbalancer.hbase.client.Placement;
import regionbalancer.hbase.client.RoundException;
import regionbalancer.v1.Plan;
import regionbalancer.v1.RegionMove;
import regionbalancer.v1.Unmet;

@Command(
    name = "drain",
    description =
        "Empty servers by load and by the rules, and keep regions off them until `restore`.")
final class DrainCommand extends ClusterCommand {
  /** Regions can arrive, or split, while a plan is made or run. */
  private static final int MOST_PLANS = 3;

  @Parameters(paramLabel = "HOST", arity = "1..*", description = Hosts.HELP)
  private List<String> hosts;

  @Option(
      names = "--interval",
      paramLabel = "TIME",
      defaultValue = "30s",
      description =
          "How long to measure rates. 0 takes those of the service's history. Default: 30s.")
  private Duration interval;

  @Option(
      names = "--break-rules",
      description = "Drain even if the other servers can take the regions only against a rule.")
  private boolean breaksRules;

  @Mixin private ActingOptions options;

  private Service service;

  @Override
  void prepare(Configuration conf) throws Failure, RoundException {
    Measurement.validate(interval, conf);
    service = Service.required(conf);
    options.validate();
  }

  @Override
  void run(Cluster cluster, Interrupt interrupt) throws Failure, IOException, RoundException {
    Set<ServerName> servers = Hosts.running(hosts, cluster.runningServers());
    try (Session session = Session.open(cluster, interrupt, "drain", options, Duration.ZERO)) {
      for (int plans = 0; plans == 0 || !areEmpty(cluster, servers); plans++) {
        if (plans == MOST_PLANS) {
          throw Failure.stopped(
              "After %d plans the servers still have regions. Run `drain` again.", plans);
        }
        try {
          drain(cluster, session, servers, interrupt);
        } catch (Failure e) {
          throw plans > 0 ? Failure.stopped("%s", e.getMessage()) : e;
        }
      }
      servers.forEach(
          server -> Console.say("%s is empty, and stays marked until `restore`.", server));
    }
  }

  private void drain(Cluster cluster, Session session, Set<ServerName> servers, Interrupt interrupt)
      throws Failure, IOException, RoundException {
    session.awaitRest();
    Measurement measured =
        new Measurement(
            cluster,
            interval,
            region -> region.server != null && servers.contains(region.server),
            interrupt);
    Observation seen = measured.seen;
    Plan plan = plan(cluster, measured, servers);
    SetMultimap<ServerName, String> held = HashMultimap.create();
    for (Placement.Region region : seen.placement.regions) {
      if (servers.contains(region.server)) {
        held.put(region.server, region.info.getEncodedName());
      }
    }
    requireRoom(plan, held.values(), seen);
    if (plan.getMovesCount() > session.budget.movesLeft()
        || seen.megabytes(plan.getMovesList()) > session.budget.megabytesLeft()) {
      throw Failure.refused(
          "The drain takes %s of %.0f MB, and the day's budget has less left.",
          Console.count(plan.getMovesCount(), "move"), seen.megabytes(plan.getMovesList()));
    }
    for (ServerName server : servers) {
      DrainMark.set(cluster, server, held.get(server));
    }
    Review review = new Review(cluster.id, service, Review.IfUnsafe.STOP);
    session.execute(review.stepsOfFreshPlan(plan.getMovesList(), seen), review);
  }

  private Plan plan(Cluster cluster, Measurement measured, Set<ServerName> servers)
      throws Failure, RoundException {
    Overrides config =
        service.onRequest().set("scope", "drain").set("copy_blocks", options.limits.copiesBlocks());
    try {
      return service.plan(cluster.id, measured.seen, measured.locality, config, servers).getPlan();
    } catch (RoundException e) {
      if (e.lacksLiveServer()) {
        throw noRoom("no other server is live");
      }
      throw e;
    }
  }

  private void requireRoom(Plan plan, Collection<String> held, Observation seen) throws Failure {
    Set<String> staying = new HashSet<>(held);
    for (RegionMove move : plan.getMovesList()) {
      staying.remove(move.getRegion());
      String obstacle = Step.obstacle(move, seen);
      if (obstacle != null) {
        throw noRoom(obstacle);
      }
    }
    Map<String, String> why = new HashMap<>();
    plan.getUnmetList().forEach(unmet -> why.put(unmet.getRule(), unmet.getWhy()));
    if (!staying.isEmpty()) {
      throw noRoom(
          Console.count(staying.size(), "region")
              + " would stay: "
              + why.getOrDefault("drain", plan.getWhy()));
    }
    for (Unmet unmet : plan.getUnmetList()) {
      if (unmet.getCount() > plan.getBefore().getViolationsOrDefault(unmet.getRule(), 0)) {
        String broken =
            "it breaks the rule "
                + unmet.getRule()
                + ": "
                + Iterables.getFirst(unmet.getExamplesList(), unmet.getWhy());
        if (!breaksRules) {
          throw noRoom(broken + ". --break-rules allows that");
        }
        Console.note("The drain goes on, though %s.", broken);
      }
    }
  }

  private static Failure noRoom(String why) {
    return Failure.refused("The other servers can't take the regions: %s.", why);
  }

  private static boolean areEmpty(Cluster cluster, Set<ServerName> servers) throws IOException {
    for (ServerName server : servers) {
      if (!cluster.openOn(server).isEmpty()) {
        return false;
      }
    }
    return true;
  }
}
