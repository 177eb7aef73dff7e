package regionbalancer.hbase.tool;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.net.Address;
import org.apache.hadoop.hbase.rsgroup.RSGroupAdminClient;
import org.apache.hadoop.hbase.rsgroup.RSGroupInfo;
import regionbalancer.hbase.client.Placement;

/** Reads the rsgroups. On HBase 2 they are a module of their own, which a site may lack. */
final class Groups {
  static final TableName TABLE = TableName.valueOf("hbase:rsgroup");

  private static final String ENDPOINT = "RSGroupAdminEndpoint";

  private Groups() {}

  static void read(Cluster cluster, Placement placement) throws IOException {
    // The table stays when groups are switched off.
    for (String coprocessor : cluster.admin.getMasterCoprocessorNames()) {
      if (coprocessor.contains(ENDPOINT)) {
        list(cluster, placement);
        return;
      }
    }
  }

  private static void list(Cluster cluster, Placement placement) throws IOException {
    Map<Address, String> groups = new HashMap<>();
    try {
      for (RSGroupInfo group : new RSGroupAdminClient(cluster.connection).listRSGroups()) {
        if (!group.getName().equals(RSGroupInfo.DEFAULT_GROUP)) {
          group.getServers().forEach(server -> groups.put(server, group.getName()));
          for (TableName table : group.getTables()) {
            placement.tableGroups.put(table.getNameAsString(), group.getName());
          }
        }
      }
    } catch (NoClassDefFoundError e) {
      throw new IOException("The master has rsgroups. Add hbase-rsgroup to HBASE_CLASSPATH.", e);
    }
    for (ServerName server : placement.servers) {
      if (groups.containsKey(server.getAddress())) {
        placement.serverGroups.put(server, groups.get(server.getAddress()));
      }
    }
  }
}
