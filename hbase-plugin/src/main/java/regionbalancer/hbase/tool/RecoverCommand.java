package regionbalancer.hbase.tool;

import java.io.IOException;
import picocli.CommandLine.Command;

@Command(
    name = "recover",
    description = "Put the master's switches back, after the tool was killed.")
final class RecoverCommand extends ClusterCommand {
  @Override
  void run(Cluster cluster, Interrupt interrupt) throws Failure, IOException {
    Lock.take(cluster.store, "recover", Lock.afterKill(cluster.conf), interrupt);
    Console.say(
        Switches.putBack(cluster)
            ? "The switches are as they were."
            : "No switch needs to be put back.");
  }
}
