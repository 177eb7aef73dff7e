package regionbalancer.hbase.tool;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.hadoop.conf.Configuration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import regionbalancer.hbase.client.Placement;
import regionbalancer.hbase.client.RoundException;
import regionbalancer.v1.PlanRequest;

@Command(name = "snapshot", description = "Write a snapshot for balancer-sim. It changes nothing.")
final class SnapshotCommand extends ClusterCommand {
  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "A JSON file. Default: standard output.")
  private Path output;

  @Option(
      names = "--interval",
      paramLabel = "TIME",
      defaultValue = "1m",
      description = "How long to measure rates. 0 writes counters only. Default: 1m.")
  private Duration interval;

  @Override
  void prepare(Configuration conf) throws Failure {
    Measurement.validate(interval, conf);
    if (output != null) {
      SnapshotFile.requireWritable(output);
    }
  }

  @Override
  void run(Cluster cluster, Interrupt interrupt) throws Failure, IOException, RoundException {
    Measurement measured = new Measurement(cluster, interval, region -> true, interrupt);
    Placement placement = measured.seen.placement;
    placement.regions.addAll(measured.seen.closed);
    SnapshotFile.write(
        measured.seen.parts(cluster.conf, PlanRequest.newBuilder(), measured.locality), output);
    Console.note(
        "The snapshot has %s on %s.",
        Console.count(placement.regions.size(), "region"),
        Console.count(placement.servers.size(), "server"));
  }
}
