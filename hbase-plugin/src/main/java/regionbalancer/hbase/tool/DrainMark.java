package regionbalancer.hbase.tool;

import java.io.IOException;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.hadoop.hbase.ServerName;
import regionbalancer.hbase.client.ToolNodes;

/**
 * That a server is drained, and the regions that it had. It is in ZooKeeper until {@code restore}.
 */
final class DrainMark {
  final Set<String> regions = new LinkedHashSet<>();

  /** Null if the server is not drained. */
  static DrainMark of(Cluster cluster, ServerName server) throws IOException {
    return cluster.store.read(ToolNodes.drainMark(server), DrainMark.class);
  }

  /** Adds to the regions of an earlier drain that was not restored. */
  static void set(Cluster cluster, ServerName server, Collection<String> regions)
      throws IOException {
    DrainMark mark = of(cluster, server);
    mark = mark == null ? new DrainMark() : mark;
    mark.regions.addAll(regions);
    cluster.store.write(ToolNodes.drainMark(server), mark);
    cluster.admin.decommissionRegionServers(Collections.singletonList(server), false);
  }

  static void remove(Cluster cluster, ServerName server) throws IOException {
    cluster.store.delete(ToolNodes.drainMark(server));
  }
}
