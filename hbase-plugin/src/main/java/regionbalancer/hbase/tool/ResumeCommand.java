package regionbalancer.hbase.tool;

import java.io.IOException;
import picocli.CommandLine.Command;
import regionbalancer.hbase.client.RoundException;

@Command(
    name = "resume",
    description = "Make the rest of a journal's moves, once the service has checked them.")
final class ResumeCommand extends JournalCommand {
  ResumeCommand() {
    super("resume");
  }

  @Override
  void act(Journal journal, Session session, String clusterId, Service service)
      throws Failure, IOException, RoundException {
    Review review = new Review(clusterId, service, Review.IfUnsafe.STOP);
    session.execute(review.steps(journal.unfinished(), session.observeAtRest()), review, journal);
    review.requireNoneLeftOut();
  }
}
