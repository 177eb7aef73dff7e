package regionbalancer.hbase.client;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.zookeeper.ZKUtil;
import org.apache.hadoop.hbase.zookeeper.ZKWatcher;
import org.apache.hadoop.hbase.zookeeper.ZNodePaths;
import org.apache.zookeeper.KeeperException;

/** Where the tool keeps its state in ZooKeeper, and the part of it that the plug-in obeys too. */
public final class ToolNodes {
  private static final String ROOT = "region-balancer-tool";
  private static final String DRAINED = "drained";

  private ToolNodes() {}

  public static String path(ZKWatcher zooKeeper, String node) {
    return ZNodePaths.joinZNode(zooKeeper.getZNodePaths().baseZNode, ROOT + "/" + node);
  }

  /** HBase drops its own mark when a server stops. This one is by address, so it stays. */
  public static String drainMark(ServerName server) {
    return DRAINED + "/" + address(server);
  }

  /** The servers that are drained and not yet restored, each without its start code. */
  public static Set<ServerName> drained(ZKWatcher zooKeeper) throws KeeperException {
    List<String> marks = ZKUtil.listChildrenNoWatch(zooKeeper, path(zooKeeper, DRAINED));
    Set<ServerName> servers = new TreeSet<>();
    if (marks != null) {
      marks.forEach(mark -> servers.add(ServerName.valueOf(mark + "," + ServerName.NON_STARTCODE)));
    }
    return servers;
  }

  /** Takes the servers at the addresses of the {@code drained} ones out of {@code live}. */
  public static void remove(Set<ServerName> drained, Set<ServerName> live) {
    Set<String> addresses = new HashSet<>();
    drained.forEach(server -> addresses.add(address(server)));
    live.removeIf(server -> addresses.contains(address(server)));
  }

  private static String address(ServerName server) {
    return server.getHostnameLowerCase() + "," + server.getPort();
  }
}
