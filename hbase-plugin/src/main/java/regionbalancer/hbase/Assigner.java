package regionbalancer.hbase;

import com.google.common.collect.Multimaps;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseIOException;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.master.MasterServices;
import org.apache.hadoop.hbase.master.balancer.MetricsBalancer;
import org.apache.hadoop.hbase.net.Address;
import regionbalancer.hbase.client.Racks;

/**
 * Assigns regions as HBase does, but among the servers that the last plan's isolation allows. It
 * never calls the service, and takes no lock that a round holds.
 */
final class Assigner {
  private final MasterServices master;
  private final PlainAssignment hbase;
  private final DedicatedServers dedicated;

  Assigner(MasterServices master, DedicatedServers dedicated, MetricsBalancer metrics) {
    this.master = master;
    this.dedicated = dedicated;
    hbase = new PlainAssignment(metrics);
    hbase.setMasterServices(master);
  }

  void configure(Configuration conf) {
    hbase.onConfigurationChange(conf);
  }

  Racks racks() {
    return hbase.racks();
  }

  /** An explicit move offers one server, which is then the only candidate. */
  ServerName random(RegionInfo region, List<ServerName> offered) throws HBaseIOException {
    return hbase.randomAssignment(region, candidates(region.getTable(), offered));
  }

  Map<ServerName, List<RegionInfo>> roundRobin(List<RegionInfo> regions, List<ServerName> offered)
      throws HBaseIOException {
    Map<ServerName, List<RegionInfo>> result = new HashMap<>();
    for (Map.Entry<List<ServerName>, List<RegionInfo>> batch : batches(regions, offered)) {
      merge(hbase.roundRobinAssignment(batch.getValue(), batch.getKey()), result);
    }
    return result;
  }

  /**
   * Every move ends here, with its destination as the server to retain. So a region that asks for a
   * running server gets it, dedicated or not.
   */
  Map<ServerName, List<RegionInfo>> retain(
      Map<RegionInfo, ServerName> wanted, List<ServerName> offered) throws HBaseIOException {
    if (dedicated.tables().isEmpty() || offered == null) {
      return hbase.retainAssignment(wanted, offered);
    }
    Set<ServerName> running = new HashSet<>(offered);
    Map<ServerName, List<RegionInfo>> result = new HashMap<>();
    List<RegionInfo> homeless = new ArrayList<>();
    wanted.forEach(
        (region, server) -> (running.contains(server) ? on(server, result) : homeless).add(region));
    for (Map.Entry<List<ServerName>, List<RegionInfo>> batch : batches(homeless, offered)) {
      Map<RegionInfo, ServerName> last = new HashMap<>();
      batch.getValue().forEach(region -> last.put(region, wanted.get(region)));
      merge(hbase.retainAssignment(last, batch.getKey()), result);
    }
    return result;
  }

  /** Tables with the same candidates share a batch, so that many small ones still spread. */
  private Collection<Map.Entry<List<ServerName>, List<RegionInfo>>> batches(
      List<RegionInfo> regions, List<ServerName> offered) {
    Map<List<ServerName>, List<RegionInfo>> batches = new HashMap<>();
    Multimaps.index(regions, RegionInfo::getTable)
        .asMap()
        .forEach((table, ofTable) -> on(candidates(table, offered), batches).addAll(ofTable));
    return batches.entrySet();
  }

  /** The first of these that can keep the table's replicas apart: its own, allowed, or all. */
  private List<ServerName> candidates(TableName table, List<ServerName> offered) {
    Map<Address, Set<String>> kept = dedicated.tables();
    if (kept.isEmpty() || offered == null || offered.size() < 2) {
      return offered;
    }
    String name = table.getNameAsString();
    Predicate<ServerName> own =
        server -> kept.getOrDefault(server.getAddress(), Collections.emptySet()).contains(name);
    Predicate<ServerName> allowed = own.or(server -> !kept.containsKey(server.getAddress()));
    int replicas = replicas(table);
    List<ServerName> narrowed = offered.stream().filter(own).collect(Collectors.toList());
    if (!suffices(narrowed, offered, replicas)) {
      narrowed = offered.stream().filter(allowed).collect(Collectors.toList());
    }
    return suffices(narrowed, offered, replicas) ? narrowed : offered;
  }

  private boolean suffices(List<ServerName> some, List<ServerName> all, int replicas) {
    if (some.isEmpty() || replicas == 1) {
      return !some.isEmpty();
    }
    return countHosts(some) >= Math.min(replicas, countHosts(all))
        && countRacks(some) >= Math.min(replicas, countRacks(all));
  }

  private static long countHosts(List<ServerName> servers) {
    return servers.stream().map(ServerName::getHostnameLowerCase).distinct().count();
  }

  private int countRacks(List<ServerName> servers) {
    return new HashSet<>(racks().getRack(servers)).size();
  }

  private int replicas(TableName name) {
    try {
      TableDescriptor table = master.getTableDescriptors().get(name);
      return table == null ? 1 : table.getRegionReplication();
    } catch (IOException e) {
      // The region must open all the same, and the next round mends what this gets wrong.
      return 1;
    }
  }

  private static void merge(
      Map<ServerName, List<RegionInfo>> from, Map<ServerName, List<RegionInfo>> into) {
    from.forEach((server, regions) -> on(server, into).addAll(regions));
  }

  private static <K> List<RegionInfo> on(K key, Map<K, List<RegionInfo>> lists) {
    return lists.computeIfAbsent(key, absent -> new ArrayList<>());
  }
}
