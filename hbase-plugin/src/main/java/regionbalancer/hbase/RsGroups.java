package regionbalancer.hbase;

import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.master.MasterServices;
import org.apache.hadoop.hbase.rsgroup.RSGroupInfo;
import org.apache.hadoop.hbase.rsgroup.RSGroupInfoManager;
import regionbalancer.hbase.client.RoundException;

/** The master's rsgroups. Their balancer calls ours once for each, but does not say for which. */
final class RsGroups {
  /** The group's name on a master without rsgroups. */
  static final String NONE = "";

  static final String BALANCER = "org.apache.hadoop.hbase.rsgroup.RSGroupBasedLoadBalancer";

  private final MasterServices master;

  RsGroups(MasterServices master) {
    this.master = master;
  }

  /** The group of one call's tables. */
  String of(Set<TableName> tables) throws RoundException {
    if (tables.isEmpty() || !Classes.isA(master.getLoadBalancer(), BALANCER)) {
      return NONE;
    }
    try {
      String group = manager().getRSGroupOfTable(tables.iterator().next());
      return group == null ? RSGroupInfo.DEFAULT_GROUP : group;
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  /** The groups that get rounds. */
  Set<String> withTables() throws RoundException {
    Set<String> names = new HashSet<>();
    try {
      for (RSGroupInfo group : manager().listRSGroups()) {
        if (!group.getTables().isEmpty()) {
          names.add(group.getName());
        }
      }
    } catch (IOException e) {
      throw unreadable(e);
    }
    return names;
  }

  /** The only public way is an RPC to this master, which may have no handler free for it. */
  private RSGroupInfoManager manager() throws RoundException {
    try {
      return (RSGroupInfoManager)
          FieldUtils.readField(master.getLoadBalancer(), "rsGroupInfoManager", true);
    } catch (IllegalAccessException | IllegalArgumentException e) {
      throw unreadable(e);
    }
  }

  private static RoundException unreadable(Exception cause) {
    return new RoundException("The master's rsgroups can't be read: " + cause);
  }
}
