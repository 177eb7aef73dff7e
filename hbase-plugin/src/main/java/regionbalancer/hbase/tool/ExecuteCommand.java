package regionbalancer.hbase.tool;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import regionbalancer.hbase.client.RoundException;
import regionbalancer.v1.RegionMove;

@Command(name = "execute", description = "Run a plan of balancer-sim, wave by wave.")
final class ExecuteCommand extends ClusterCommand {
  @Parameters(paramLabel = "PLAN", description = "A JSON or YAML plan.")
  private Path file;

  @Mixin private ActingOptions options;

  private List<RegionMove> moves;
  private Service service;

  @Override
  void prepare(Configuration conf) throws Failure, RoundException {
    moves = PlanFile.read(file);
    service = Service.ifSet(conf);
    options.validate();
  }

  @Override
  void run(Cluster cluster, Interrupt interrupt) throws Failure, IOException, RoundException {
    if (moves.isEmpty()) {
      Console.say("The plan has no moves.");
      return;
    }
    try (Session session = Session.open(cluster, interrupt, "execute", options, Duration.ZERO)) {
      Observation seen = session.observeAtRest();
      requireFit(seen);
      Review review = new Review(cluster.id, service, Review.IfUnsafe.STOP);
      List<Step> steps = review.steps(moves, seen);
      if (!steps.isEmpty()) {
        session.execute(steps, review, session.newJournal(moves));
      } else if (review.leftOut() == 0) {
        Console.say("Every region of the plan is on its new server already.");
      }
      review.requireNoneLeftOut();
    }
  }

  /** A server's name has its start time, so no other cluster has the same. */
  private void requireFit(Observation seen) throws Failure {
    boolean knowsAServer = false;
    for (RegionMove move : moves) {
      knowsAServer |= seen.server(move.getFrom()) != null || seen.server(move.getTo()) != null;
    }
    if (!knowsAServer) {
      throw Failure.refused(
          "%s is for another cluster, or from before a restart: none of its servers, such as %s, runs here.",
          file, moves.get(0).getTo());
    }
    for (RegionMove move : moves) {
      String obstacle = Step.isMade(move, seen) ? null : Step.obstacleAtTarget(move, seen);
      if (obstacle != null) {
        throw Failure.refused(
            "Region %s can't move: %s. Take a new snapshot, and plan again.",
            move.getRegion(), obstacle);
      }
    }
  }
}
