package regionbalancer.hbase.tool;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import regionbalancer.hbase.client.RoundException;

/** A command that takes up an earlier run, which may have been killed. */
abstract class JournalCommand extends ClusterCommand {
  @Parameters(paramLabel = "JOURNAL", description = "The file that the earlier run named.")
  private Path file;

  @Mixin private ActingOptions options;

  private final String name;
  private Service service;

  JournalCommand(String name) {
    this.name = name;
  }

  abstract void act(Journal journal, Session session, String clusterId, Service service)
      throws Failure, IOException, RoundException;

  @Override
  final void prepare(Configuration conf) throws Failure, RoundException {
    Journal journal = Journal.read(file);
    if (journal.command().equals("drain") || journal.command().equals("restore")) {
      throw Failure.refused(
          "%s is the journal of a `%s`. Run `drain` to go on emptying its servers, or `restore` to fill them.",
          file, journal.command());
    }
    service = Service.required(conf);
    options.limits.validate();
    options.limits = options.limits.over(journal.limits());
    options.validate();
  }

  @Override
  final void run(Cluster cluster, Interrupt interrupt) throws Failure, IOException, RoundException {
    String clusterId = Journal.read(file).clusterId();
    if (!clusterId.equals(cluster.id)) {
      throw Failure.refused(
          "%s is for the cluster %s, and this is %s.", file, clusterId, cluster.id);
    }
    try (Session session =
        Session.open(cluster, interrupt, name, options, Lock.afterKill(cluster.conf))) {
      // Its writer may have gone on until the lock was free.
      act(Journal.read(file), session, clusterId, service);
    }
  }
}
