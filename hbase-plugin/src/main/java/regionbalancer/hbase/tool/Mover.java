package regionbalancer.hbase.tool;

import java.io.IOException;
import java.util.Collection;
import org.apache.hadoop.hbase.RegionMetrics;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.Size;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.RegionReplicaUtil;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.util.Bytes;
import regionbalancer.hbase.blocks.BlockCopier;

/** Makes one move, and sees where the region lands. */
final class Mover {
  private final Cluster cluster;
  private final Brakes brakes;
  private final DailyBudget budget;
  private final Journal journal;
  private final BlockCopier copier;
  private final boolean isChecked;

  /** {@code copier} may be null. {@code isChecked} tells whether the service has seen the moves. */
  Mover(
      Cluster cluster,
      Brakes brakes,
      DailyBudget budget,
      Journal journal,
      BlockCopier copier,
      boolean isChecked) {
    this.cluster = cluster;
    this.brakes = brakes;
    this.budget = budget;
    this.journal = journal;
    this.copier = copier;
    this.isChecked = isChecked;
  }

  /** Returns null once the region is open on its new server, or else why the move is skipped. */
  String move(Step step) throws Failure, IOException {
    String obstacle = awaitTurn(step);
    if (obstacle != null) {
      return obstacle;
    }
    budget.spendMove(megabytes(step));
    boolean isCopied = false;
    // A secondary replica reads its primary's files.
    if (copier != null && RegionReplicaUtil.isDefaultReplica(step.region)) {
      isCopied = copy(step, "It moves without them");
      obstacle = awaitTurn(step);
      if (obstacle != null) {
        return obstacle;
      }
    }
    journal.record(Journal.Event.STARTED, step.move.getRegion());
    obstacle = land(step);
    journal.record(
        obstacle == null ? Journal.Event.MOVED : Journal.Event.SKIPPED, step.move.getRegion());
    if (isCopied && obstacle == null) {
      // The old server flushed the memstore when it closed the region.
      copy(step, "Its newest file stays remote");
    }
    return obstacle;
  }

  /** Asks the two servers themselves: the master learns of a death only after a while. */
  private String awaitTurn(Step step) throws Failure, IOException {
    brakes.awaitClear();
    if (cluster.admin.listDecommissionedRegionServers().contains(step.to)) {
      throw Failure.stopped("The server %s has been decommissioned.", step.to);
    }
    Collection<RegionInfo> onTarget = cluster.openOn(step.to).values();
    if (step.from != null && !isOn(step.from, step)) {
      return "it is no longer on " + step.from;
    }
    for (RegionInfo other : onTarget) {
      if (!isChecked && RegionReplicaUtil.isReplicasForSameRegion(other, step.region)) {
        return step.to + " has a replica of it, and there is no --service to check that";
      }
    }
    return null;
  }

  private double megabytes(Step step) throws IOException {
    if (step.from != null) {
      for (RegionMetrics load : cluster.admin.getRegionMetrics(step.from, step.region.getTable())) {
        if (Bytes.equals(load.getRegionName(), step.region.getRegionName())) {
          return load.getStoreFileSize().get(Size.Unit.MEGABYTE);
        }
      }
    }
    return 0;
  }

  private boolean copy(Step step, String otherwise) {
    String name = step.move.getRegion();
    try {
      TableDescriptor table = cluster.admin.getDescriptor(step.region.getTable());
      copier.copy(
          table, step.region, step.to.getHostnameLowerCase(), step.readers, brakes::arePulled);
      return true;
    } catch (IOException | RuntimeException | LinkageError e) {
      Console.note(
          "The blocks of region %s are not all copied. %s: %s",
          name, otherwise, Failure.describe(e));
      return false;
    }
  }

  private String land(Step step) throws Failure, IOException {
    IOException refusal = null;
    brakes.beforeMoveOf(step.region);
    try {
      if (step.from == null) {
        cluster.admin.assign(step.region.getRegionName());
      }
      cluster.admin.move(step.region.getEncodedNameAsBytes(), step.to);
    } catch (IOException e) {
      // After a timeout or a failover the move may go on, so only the outcome counts.
      refusal = e;
    }
    brakes.afterMoveOf(step.region);
    if (isOn(step.to, step)) {
      return null;
    }
    if (refusal != null
        && (step.from == null || isOn(step.from, step) || !cluster.exists(step.region))) {
      return "the master refused it: " + Failure.describe(refusal);
    }
    throw Failure.stopped(
        "Region %s has landed elsewhere than on %s.", step.move.getRegion(), step.to);
  }

  private boolean isOn(ServerName server, Step step) throws IOException {
    return cluster.openOn(server).containsKey(step.move.getRegion());
  }
}
