package regionbalancer.hbase.client;

import com.google.common.base.Throwables;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.master.RackManager;
import org.apache.hadoop.net.DNSToSwitchMapping;
import org.apache.hadoop.net.NetworkTopology;
import org.apache.hadoop.net.ScriptBasedMapping;
import org.apache.hadoop.net.TableMapping;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * The servers' racks: by HBase's own setting if there is one, or else as HDFS has them. HBase's
 * {@link RackManager} knows only the first, and otherwise assumes a topology script.
 */
public final class Racks extends RackManager {
  public static final String HBASE_MAPPING = "hbase.util.ip.to.rack.determiner";
  public static final String HDFS_MAPPING = "net.topology.node.switch.mapping.impl";
  public static final String TABLE_FILE = "net.topology.table.file.name";
  private static final String SCRIPT = "net.topology.script.file.name";

  private final Configuration conf;
  private RackManager hbase;
  private DNSToSwitchMapping hdfs;

  public Racks(Configuration conf) {
    this.conf = conf;
  }

  /** Never guesses: planned as one rack, a cluster could end up with all replicas in one. */
  public List<String> of(List<ServerName> servers) throws RoundException {
    List<String> racks;
    try {
      racks = resolve(servers);
    } catch (RuntimeException | LinkageError e) {
      throw unresolved(Throwables.getRootCause(e).toString());
    }
    if (racks == null || racks.size() != servers.size() || racks.contains(null)) {
      throw unresolved("Check " + SCRIPT + ".");
    }
    return racks;
  }

  private synchronized List<String> resolve(List<ServerName> servers) throws RoundException {
    if (!conf.getTrimmed(HBASE_MAPPING, "").isEmpty()) {
      hbase = hbase == null ? new RackManager(conf) : hbase;
      return hbase.getRack(servers);
    }
    if (hdfs == null) {
      hdfs =
          ReflectionUtils.newInstance(
              conf.getClass(HDFS_MAPPING, ScriptBasedMapping.class, DNSToSwitchMapping.class),
              conf);
    }
    List<String> hosts = new ArrayList<>();
    servers.forEach(server -> hosts.add(server.getHostname()));
    List<String> racks = hdfs.resolve(hosts);
    // That is all that a table says of a file that is missing, or of a host that was added since.
    if (hdfs instanceof TableMapping && racks.contains(NetworkTopology.DEFAULT_RACK)) {
      if (!Files.isReadable(Paths.get(conf.get(TABLE_FILE, " ")))) {
        throw unresolved("The file in " + TABLE_FILE + " can't be read.");
      }
      hdfs.reloadCachedMappings();
      return hdfs.resolve(hosts);
    }
    return racks;
  }

  private static RoundException unresolved(String why) {
    return new RoundException("The servers' racks can't be resolved. " + why);
  }

  /** For assignment, which must go on without racks. */
  @Override
  public List<String> getRack(List<ServerName> servers) {
    try {
      return of(servers);
    } catch (RoundException e) {
      return Collections.nCopies(servers.size(), UNKNOWN_RACK);
    }
  }

  @Override
  public String getRack(ServerName server) {
    return server == null ? UNKNOWN_RACK : getRack(Collections.singletonList(server)).get(0);
  }
}
