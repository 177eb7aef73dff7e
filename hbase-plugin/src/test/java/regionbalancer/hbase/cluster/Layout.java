package regionbalancer.hbase.cluster;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.RegionInfo;

/** The regions of each running server, as the servers themselves list them. */
record Layout(Map<ServerName, List<RegionInfo>> regions) {
  static Layout of(MiniCluster cluster) throws IOException {
    Map<ServerName, List<RegionInfo>> regions = new TreeMap<>();
    for (ServerName server : cluster.admin.getRegionServers()) {
      regions.put(
          server, cluster.admin.getRegions(server).stream().sorted(RegionInfo.COMPARATOR).toList());
    }
    return new Layout(regions);
  }

  List<ServerName> serversWith(Predicate<RegionInfo> wanted) {
    return regions.keySet().stream()
        .filter(server -> regions.get(server).stream().anyMatch(wanted))
        .toList();
  }

  ServerName serverOf(RegionInfo region) {
    return serversWith(held -> held.getEncodedName().equals(region.getEncodedName())).get(0);
  }

  ServerName at(String host) {
    return regions.keySet().stream()
        .filter(server -> server.getHostname().equals(host))
        .findAny()
        .orElseThrow();
  }

  ServerName metaServer() {
    return serversWith(RegionInfo::isMetaRegion).get(0);
  }

  List<ServerName> systemServers() {
    return serversWith(region -> region.getTable().isSystemTable());
  }

  List<ServerName> otherServers() {
    return regions.keySet().stream().filter(Predicate.not(systemServers()::contains)).toList();
  }

  List<RegionInfo> on(ServerName server, TableName table) {
    return regions.get(server).stream().filter(region -> region.getTable().equals(table)).toList();
  }

  /** How many regions are new, or on another server. */
  long changesSince(Layout earlier) {
    long changes = 0;
    for (ServerName server : regions.keySet()) {
      for (RegionInfo region : regions.get(server)) {
        changes += earlier.regions.get(server).contains(region) ? 0 : 1;
      }
    }
    return changes;
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    regions.forEach(
        (server, held) ->
            text.append(
                "  %s %s %3d %s%n"
                    .formatted(
                        server.getHostname(),
                        MiniCluster.rack(server.getHostname()),
                        held.size(),
                        held.stream()
                            .collect(groupingBy(RegionInfo::getTable, TreeMap::new, counting())))));
    return text.toString();
  }
}
