package regionbalancer.hbase;

import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import regionbalancer.hbase.client.LocalityCache;

/** The record of rounds, in all and for each rsgroup, and its place in JMX. */
final class Status extends RoundRecord implements StatusMXBean {
  static final String NAME = "Hadoop:service=HBase,name=RegionBalancer";

  private static final Logger LOG = LoggerFactory.getLogger(Status.class);

  private final DedicatedServers dedicated;
  private final LocalityCache locality;
  private final Map<String, RoundRecord> groups = new HashMap<>();
  private volatile Mode mode;

  Status(DedicatedServers dedicated, LocalityCache locality) {
    this.dedicated = dedicated;
    this.locality = locality;
  }

  /**
   * Takes over the names: a master never stops its balancer, and a JVM can hold several masters.
   */
  void publish() {
    replace(NAME + ",*", null);
    replace(NAME, this);
  }

  /** Removes the beans that match {@code name}, and gives the name to {@code bean} if any. */
  private static void replace(String name, RoundRecord bean) {
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    try {
      for (ObjectName old : server.queryNames(new ObjectName(name), null)) {
        server.unregisterMBean(old);
      }
      if (bean != null) {
        server.registerMBean(bean, new ObjectName(name));
      }
    } catch (JMException e) {
      LOG.warn("JMX will not show {}", name, e);
    }
  }

  void setMode(Mode mode) {
    this.mode = mode;
  }

  synchronized void succeeded(String group, String decision, int moves, int stale) {
    succeeded(decision, moves, stale);
    if (!group.equals(RsGroups.NONE)) {
      of(group).succeeded(decision, moves, stale);
    }
  }

  synchronized void failed(String group, String why) {
    failed(why);
    if (!group.equals(RsGroups.NONE)) {
      of(group).failed(why);
    }
  }

  private RoundRecord of(String group) {
    if (!groups.containsKey(group)) {
      groups.put(group, new RoundRecord());
      replace(nameOf(group), groups.get(group));
    }
    return groups.get(group);
  }

  /** Forgets the other groups, whose last failures would be an alert for ever. */
  synchronized void retain(Set<String> current) {
    for (String group : groups.keySet()) {
      if (!current.contains(group)) {
        replace(nameOf(group), null);
      }
    }
    groups.keySet().retainAll(current);
  }

  /** HBase allows only letters, digits and underscores in a group's name. */
  private static String nameOf(String group) {
    return NAME + ",sub=" + group;
  }

  @Override
  public synchronized long getFailuresSinceSuccess() {
    long most = groups.isEmpty() ? super.getFailuresSinceSuccess() : 0;
    for (RoundRecord group : groups.values()) {
      most = Math.max(most, group.getFailuresSinceSuccess());
    }
    return most;
  }

  @Override
  public String getMode() {
    return mode.toString();
  }

  @Override
  public String[] getDedicatedServers() {
    return dedicated.names().toArray(new String[0]);
  }

  @Override
  public long getLocalityKnown() {
    return locality.known();
  }

  @Override
  public int getLocalityWaiting() {
    return locality.waiting();
  }
}
