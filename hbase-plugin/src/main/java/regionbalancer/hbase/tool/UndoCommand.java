package regionbalancer.hbase.tool;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.ServerName;
import picocli.CommandLine.Command;
import regionbalancer.hbase.client.RoundException;
import regionbalancer.v1.RegionMove;

@Command(
    name = "undo",
    description = "Move a journal's regions back, where the service finds that safe.")
final class UndoCommand extends JournalCommand {
  UndoCommand() {
    super("undo");
  }

  @Override
  void act(Journal journal, Session session, String clusterId, Service service)
      throws Failure, IOException, RoundException {
    Observation seen = session.observeAtRest();
    Review review = new Review(clusterId, service, Review.IfUnsafe.LEAVE_OUT);
    List<RegionMove> begun = journal.begun();
    List<RegionMove> back = new ArrayList<>();
    for (RegionMove move : Lists.reverse(begun)) {
      if (move.hasFrom()) {
        // The reason stays: a move for a rule is judged as one, in either direction.
        back.add(
            move.toBuilder()
                .setFrom(successor(move.getTo(), seen))
                .setTo(successor(move.getFrom(), seen))
                .setWave(Iterables.getLast(begun).getWave() - move.getWave())
                .build());
      }
    }
    List<Step> steps = review.steps(back, seen);
    if (steps.isEmpty() && review.leftOut() == 0) {
      Console.say("There is nothing to undo.");
    }
    session.execute(steps, review);
    review.requireNoneLeftOut();
  }

  /** The name that the server has now, if it has restarted. */
  private static String successor(String name, Observation seen) {
    String address = name.substring(0, name.lastIndexOf(',') + 1);
    for (ServerName server : seen.placement.servers) {
      if (!address.isEmpty() && server.getServerName().startsWith(address)) {
        return server.getServerName();
      }
    }
    return name;
  }
}
