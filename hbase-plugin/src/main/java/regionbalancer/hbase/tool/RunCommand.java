package regionbalancer.hbase.tool;

import java.io.IOException;
import java.time.Duration;
import org.apache.hadoop.conf.Configuration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import regionbalancer.hbase.client.RoundException;

@Command(
    name = "run",
    description =
        "Balance round after round, with the service. Without --act it only shows the plans.")
final class RunCommand extends ClusterCommand {
  @Option(names = "--act", description = "Make the moves.")
  private boolean acts;

  @Option(
      names = "--every",
      paramLabel = "TIME",
      defaultValue = "5m",
      description = "From one round to the next. Default: 5m.")
  private Duration period;

  @Option(
      names = "--rounds",
      paramLabel = "N",
      description = "End after so many rounds. Default: never.")
  private long rounds = Long.MAX_VALUE;

  @Option(
      names = "--split",
      description = "With --act, split a region that is too hot for any server.")
  private boolean splits;

  @Option(
      names = "--max-splits-per-day",
      paramLabel = "N",
      defaultValue = "4",
      description = "The most splits in any 24 hours. Default: 4.")
  private int maxSplitsPerDay;

  @Mixin private ActingOptions options;

  private Service service;

  @Override
  void prepare(Configuration conf) throws Failure, RoundException {
    if (rounds < 1 || maxSplitsPerDay < 0) {
      throw Failure.refused("--rounds must be 1 or more, and --max-splits-per-day 0 or more.");
    }
    service = Service.required(conf);
    Duration least = Duration.ofMillis(service.settings.sampleMillis);
    if (period.compareTo(least) < 0) {
      throw Failure.refused(
          "--every must span ten reports of the servers, or rates would be noise: %s or more.",
          Times.describe(least));
    }
    if (acts) {
      options.validate();
    } else {
      options.limits.validate();
    }
  }

  @Override
  void run(Cluster cluster, Interrupt interrupt) throws Failure, IOException, RoundException {
    if (!acts) {
      Console.note("Nothing is moved or split without --act.");
    }
    try (Session session =
            acts
                ? Session.open(cluster, interrupt, "run", options, Lock.afterKill(cluster.conf))
                : null;
        Rounds loop =
            new Rounds(
                cluster,
                service,
                options.limits,
                session,
                acts && splits ? new Splits(cluster, session.budget, maxSplitsPerDay) : null)) {
      for (long number = 1; ; number++) {
        try {
          loop.run(number);
        } catch (Failure | IOException | RoundException e) {
          if (number == rounds || interrupt.isAsked()) {
            throw e;
          }
          Console.note("Round %d stopped: %s", number, Failure.of(e).getMessage());
          endIfDisplaced(session);
        }
        if (number == rounds) {
          return;
        }
        interrupt.sleep(period.minus(loop.sinceObservation()));
      }
    }
  }

  /** The next round may mend anything else, such as a master that was failing over. */
  private static void endIfDisplaced(Session session) throws Failure {
    try {
      if (session != null) {
        session.check();
      }
    } catch (IOException e) {
      Console.note("%s", Failure.describe(e));
    }
  }
}
