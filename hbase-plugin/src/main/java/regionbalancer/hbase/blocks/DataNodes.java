package regionbalancer.hbase.blocks;

import com.google.common.base.Stopwatch;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.protocol.LocatedBlock;
import org.apache.hadoop.hdfs.server.protocol.DatanodeStorageReport;
import org.apache.hadoop.hdfs.server.protocol.StorageReport;

/** The DataNodes and their free space. It chooses which replica a new one replaces. */
final class DataNodes {
  interface Reporter {
    DatanodeStorageReport[] liveNodes() throws IOException;
  }

  /** The report of a large cluster is costly for its NameNode. */
  private static final Duration REPORT_AGE = Duration.ofSeconds(30);

  private static final class Node {
    final DatanodeInfo info;

    /** The bytes that may still be written. */
    final Map<StorageType, Long> room = new EnumMap<>(StorageType.class);

    Node(DatanodeInfo info) {
      this.info = info;
    }
  }

  private final Reporter reporter;
  private final double minFree;
  private final Map<String, List<Node>> byHost = new HashMap<>();
  private final Stopwatch age = Stopwatch.createUnstarted();

  /** {@code minFree} is the share of each type of storage that must stay free. */
  DataNodes(Reporter reporter, double minFree) {
    this.reporter = reporter;
    this.minFree = minFree;
  }

  static String host(DatanodeInfo node) {
    return node.getHostName().toLowerCase(Locale.ROOT);
  }

  /**
   * Sets room aside on {@code host}. The {@code readers} lose a replica only if no other can go.
   */
  synchronized Replacement reserve(LocatedBlock block, String host, Set<String> readers)
      throws IOException {
    refresh();
    if (!byHost.containsKey(host)) {
      throw new IOException("no DataNode is in service on " + host);
    }
    if (block.isCorrupt() || block.getLocations().length == 0) {
      throw new IOException("the block " + block.getBlock() + " is corrupt or missing");
    }
    for (boolean mayHurtReaders : new boolean[] {false, true}) {
      for (Node node : byHost.get(host)) {
        // From the end: the NameNode lists the nodes that are stale or out of service last.
        for (int replica = block.getLocations().length - 1; replica >= 0; replica--) {
          Replacement choice = new Replacement(block, replica, node.info);
          if (choice.old.isInService()
              && (mayHurtReaders || !readers.contains(host(choice.old)))
              && choice.keepsRacks()
              && node.room.getOrDefault(choice.storage, 0L) >= block.getBlockSize()) {
            node.room.merge(choice.storage, -block.getBlockSize(), Long::sum);
            return choice;
          }
        }
      }
    }
    throw new IOException(
        host + " has no room on the type of storage that the block " + block.getBlock() + " needs");
  }

  private void refresh() throws IOException {
    if (age.isRunning() && age.elapsed().compareTo(REPORT_AGE) < 0) {
      return;
    }
    DatanodeStorageReport[] reports = reporter.liveNodes();
    byHost.clear();
    for (DatanodeStorageReport report : reports) {
      Node node = new Node(report.getDatanodeInfo());
      for (StorageReport disk : report.getStorageReports()) {
        if (!disk.isFailed()) {
          long room = Math.max(0, disk.getRemaining() - (long) (minFree * disk.getCapacity()));
          node.room.merge(disk.getStorage().getStorageType(), room, Long::sum);
        }
      }
      if (node.info.isInService()) {
        byHost.computeIfAbsent(host(node.info), name -> new ArrayList<>()).add(node);
      }
    }
    age.reset().start();
  }
}
