package regionbalancer.hbase.tool;

import com.google.common.base.Joiner;
import com.google.common.base.Stopwatch;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.net.Address;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import regionbalancer.hbase.client.Placement;
import regionbalancer.hbase.client.RoundException;
import regionbalancer.v1.RegionMove;

@Command(
    name = "restore",
    description =
        "Bring back the regions that `drain` took off these servers, and remove their marks.")
final class RestoreCommand extends ClusterCommand {
  @Parameters(paramLabel = "HOST", arity = "1..*", description = Hosts.HELP)
  private List<String> hosts;

  @Mixin private ActingOptions options;

  private Service service;

  @Override
  void prepare(Configuration conf) throws Failure, RoundException {
    service = Service.required(conf);
    options.validate();
  }

  @Override
  void run(Cluster cluster, Interrupt interrupt) throws Failure, IOException, RoundException {
    Set<ServerName> marked = new TreeSet<>();
    Set<ServerName> drained = cluster.store.drained();
    for (String host : hosts) {
      Set<ServerName> matches = Hosts.match(host, drained);
      if (matches.isEmpty()) {
        String others = Joiner.on(", ").join(Iterables.transform(drained, ServerName::getAddress));
        throw Failure.refused(
            "No server at %s is drained. The drained ones: %s.",
            host, drained.isEmpty() ? "none" : others);
      }
      marked.addAll(matches);
    }
    // The balancer is off during the wait, or it would fill a server that is back first.
    try (Session session = Session.open(cluster, interrupt, "restore", options, Duration.ZERO)) {
      for (ServerName address : marked) {
        restore(cluster, session, awaitServer(cluster, address.getAddress(), interrupt));
      }
    }
  }

  private ServerName awaitServer(Cluster cluster, Address address, Interrupt interrupt)
      throws Failure, IOException {
    Stopwatch waited = Stopwatch.createStarted();
    for (boolean isFirst = true; ; isFirst = false) {
      ServerName server = cluster.readyServerAt(address);
      if (server != null) {
        return server;
      }
      if (waited.elapsed().compareTo(options.patience) >= 0) {
        throw Failure.stopped(
            "After %s no region server runs at %s. It stays marked.",
            Times.describe(options.patience), address);
      }
      if (isFirst) {
        Console.note(
            "Waiting up to %s for a region server at %s.",
            Times.describe(options.patience), address);
      }
      interrupt.sleep(Duration.ofMillis(500));
    }
  }

  private void restore(Cluster cluster, Session session, ServerName server)
      throws Failure, IOException, RoundException {
    DrainMark mark = DrainMark.of(cluster, server);
    if (mark == null) {
      return;
    }
    Observation seen = session.observeAtRest();
    seen.placement.live.add(server);
    Review review = new Review(cluster.id, service, Review.IfUnsafe.LEAVE_OUT);
    List<Step> steps = review.steps(movesBack(mark.regions, server, seen), seen);
    cluster.admin.recommissionRegionServer(server, Collections.emptyList());
    session.execute(steps, review);
    DrainMark.remove(cluster, server);
    Set<String> back = Sets.intersection(mark.regions, cluster.openOn(server).keySet());
    Console.say(
        "%s has %d of its %s back, and takes regions again.",
        server, back.size(), Console.count(mark.regions.size(), "region"));
  }

  /** All go to one server, so they are one wave. Meta moves alone, before them. */
  private static List<RegionMove> movesBack(
      Set<String> regions, ServerName server, Observation seen) {
    List<RegionMove> moves = new ArrayList<>();
    for (String name : regions) {
      Placement.Region region = seen.region(name);
      RegionMove.Builder move =
          RegionMove.newBuilder()
              .setRegion(name)
              .setTo(server.getServerName())
              .setReason("restore");
      if (region != null && region.server == null) {
        Console.note("Region %s is left out: it has been closed.", name);
        continue;
      }
      if (region != null) {
        move.setFrom(region.server.getServerName()).setWave(region.info.isMetaRegion() ? 0 : 1);
      }
      moves.add(move.build());
    }
    moves.sort(Comparator.comparingInt(RegionMove::getWave));
    return moves;
  }
}
