package regionbalancer.hbase.tool;

import com.google.common.base.Stopwatch;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.Map;
import org.apache.hadoop.hbase.HDFSBlocksDistribution;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.TableDescriptor;
import regionbalancer.hbase.client.LocalityCache;
import regionbalancer.hbase.client.Overrides;
import regionbalancer.hbase.client.RoundException;
import regionbalancer.v1.Plan;
import regionbalancer.v1.PlanResponse;

/** The rounds of {@code run}: each observes, asks for a plan, and shows it or acts on it. */
final class Rounds implements AutoCloseable {
  private final Cluster cluster;
  private final Service service;
  private final Limits limits;
  private final Session session;
  private final Splits splits;
  private final LocalityCache locality;
  private final Stopwatch clock = Stopwatch.createStarted();
  private volatile Map<TableName, TableDescriptor> tables = Collections.emptyMap();

  /** Without a session it only shows. {@code splits} may be null too. */
  Rounds(Cluster cluster, Service service, Limits limits, Session session, Splits splits) {
    this.cluster = cluster;
    this.service = service;
    this.limits = limits;
    this.session = session;
    this.splits = splits;
    locality = new LocalityCache(this::blocks);
    locality.configure(cluster.conf, true);
  }

  private HDFSBlocksDistribution blocks(RegionInfo region) throws IOException {
    TableDescriptor table = tables.get(region.getTable());
    return table == null ? new HDFSBlocksDistribution() : cluster.blocks(table, region);
  }

  void run(long number) throws Failure, IOException, RoundException {
    Observation seen;
    try {
      seen = session == null ? Observation.of(cluster) : session.observeAtRest();
    } finally {
      clock.reset().start();
    }
    tables = seen.tables;
    PlanResponse response = plan(seen);
    Plan plan = response.getPlan();
    Console.say(
        "%s Round %d: %s",
        Instant.now().truncatedTo(ChronoUnit.SECONDS), number, response.getSummary());
    Console.say("Why: %s", plan.getWhy());
    plan.getAdviceList()
        .forEach(advice -> Console.say("Advice (%s): %s", advice.getKind(), advice.getText()));
    if (session == null) {
      plan.getMovesList().forEach(move -> Console.say("Would move %s", Step.describe(move)));
      return;
    }
    // The plan is for the regions before the split, so its moves are dropped.
    if (splits != null && splits.follow(plan.getAdviceList(), seen)) {
      return;
    }
    try {
      Review review = new Review(cluster.id, service, Review.IfUnsafe.STOP);
      session.execute(review.stepsOfFreshPlan(plan.getMovesList(), seen), review);
    } finally {
      if (limits.copiesBlocks()) {
        plan.getMovesList().forEach(move -> locality.forget(move.getRegion()));
      }
    }
  }

  /** Rounds are timed from here, as the service ignores a sample that comes a little too soon. */
  Duration sinceObservation() {
    return clock.elapsed();
  }

  private PlanResponse plan(Observation seen) throws IOException, RoundException {
    DailyBudget budget = new DailyBudget(cluster.store, limits);
    long movesLeft = budget.movesLeft();
    if (movesLeft == 0) {
      Console.say("The day's budget of moves is spent.");
    }
    Overrides config =
        service
            .settings
            .overrides()
            .set("copy_blocks", limits.copiesBlocks())
            .set("budget.max_moves", Math.min(service.settings.maxMoves, movesLeft));
    PlanResponse response =
        service.plan(cluster.id, seen, locality, config, Collections.emptySet());
    // Sent only when it binds, as it would replace a lower cap in the service's config.
    double megabytesLeft = budget.megabytesLeft();
    if (seen.megabytes(response.getPlan().getMovesList()) > megabytesLeft) {
      config.set("budget.max_moved_mb", megabytesLeft);
      response = service.plan(cluster.id, seen, locality, config, Collections.emptySet());
    }
    return response;
  }

  @Override
  public void close() {
    locality.stop();
  }
}
