package regionbalancer.hbase.tool;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import picocli.CommandLine.Option;
import regionbalancer.hbase.client.Endpoint;
import regionbalancer.hbase.client.RoundException;

/** What all commands share: the site's settings, a connection, and how a failure is told. */
abstract class ClusterCommand implements Callable<Integer> {
  @Option(
      names = "-D",
      paramLabel = "KEY=VALUE",
      description = "Override a setting of hbase-site.xml.")
  private Map<String, String> settings = new LinkedHashMap<>();

  @Option(
      names = "--service",
      paramLabel = "HOST:PORT",
      description = "The balancer-service. Default: region.balancer.address.")
  private String service;

  /** Refuses bad options and files, before anything is connected. */
  void prepare(Configuration conf) throws Failure, RoundException {}

  abstract void run(Cluster cluster, Interrupt interrupt)
      throws Failure, IOException, RoundException;

  @Override
  public final Integer call() {
    // Closed last, so that after Ctrl-C the JVM waits for the clean-up and its messages.
    try (Interrupt interrupt = new Interrupt()) {
      try {
        connectAndRun(interrupt);
        return 0;
      } catch (Failure | IOException | RoundException e) {
        Failure failure = Failure.of(e);
        Console.note("%s: %s", failure.isRefusal ? "Refused" : "Stopped", failure.getMessage());
        for (Throwable also : e.getSuppressed()) {
          Console.note("%s", also.getMessage());
        }
        return failure.isRefusal ? 2 : 1;
      }
    }
  }

  private void connectAndRun(Interrupt interrupt) throws Failure, IOException, RoundException {
    Configuration conf = HBaseConfiguration.create();
    settings.forEach(conf::set);
    if (service != null) {
      conf.set(Endpoint.ADDRESS, service);
    }
    // Hadoop would close HDFS at Ctrl-C, under the moves in flight.
    conf.setBoolean("fs.automatic.close", false);
    try {
      prepare(conf);
    } catch (RoundException e) {
      throw Failure.refused("%s", e.getMessage());
    }
    try (Cluster cluster = new Cluster(conf)) {
      run(cluster, interrupt);
    }
  }
}
