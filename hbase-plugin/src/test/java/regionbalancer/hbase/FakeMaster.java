package regionbalancer.hbase;

import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;
import static org.mockito.Mockito.withSettings;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.ClusterId;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.RegionMetrics;
import org.apache.hadoop.hbase.RegionMetricsBuilder;
import org.apache.hadoop.hbase.ServerMetrics;
import org.apache.hadoop.hbase.ServerMetricsBuilder;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableDescriptors;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.RegionInfoBuilder;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.master.LoadBalancer;
import org.apache.hadoop.hbase.master.MasterFileSystem;
import org.apache.hadoop.hbase.master.MasterServices;
import org.apache.hadoop.hbase.master.RegionState.State;
import org.apache.hadoop.hbase.master.ServerManager;
import org.apache.hadoop.hbase.master.TableStateManager;
import org.apache.hadoop.hbase.master.assignment.AssignmentManager;
import org.apache.hadoop.hbase.master.assignment.RegionStateNode;
import org.apache.hadoop.hbase.master.assignment.RegionStates;
import org.apache.hadoop.hbase.master.balancer.LoadBalancerFactory;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.zookeeper.ZKWatcher;
import org.apache.hadoop.net.AbstractDNSToSwitchMapping;
import regionbalancer.hbase.client.LocalityCache;

/** What a balancer sees of a master, over HBase's real region states. */
final class FakeMaster {
  /** Puts host rsN in rack /rackM, where M is N modulo 3. */
  public static final class Racks extends AbstractDNSToSwitchMapping {
    static final String BROKEN = "test.racks.broken";

    public Racks(Configuration conf) {
      super(conf);
    }

    @Override
    public List<String> resolve(List<String> hosts) {
      return getConf().getBoolean(BROKEN, false)
          ? null
          : hosts.stream().map(host -> "/rack" + Integer.parseInt(host.substring(2)) % 3).toList();
    }

    @Override
    public void reloadCachedMappings() {}

    @Override
    public void reloadCachedMappings(List<String> hosts) {}
  }

  final Configuration conf = HBaseConfiguration.create();
  final MasterServices services = stub(MasterServices.class);
  final RegionStates states = new RegionStates();
  final Map<ServerName, ServerMetrics> online = new LinkedHashMap<>();
  final List<ServerName> decommissioned = new ArrayList<>();
  final List<ServerName> oldVersion = new ArrayList<>();
  final List<RegionInfo> inTransition = new ArrayList<>();
  private final Map<String, TableDescriptor> tables = new HashMap<>();
  private int regionsMade;
  private volatile LoadBalancer balancer;

  FakeMaster(int servers) throws IOException {
    conf.set(HConstants.HBASE_DIR, "file:///nowhere");
    conf.set(HConstants.HBASE_MASTER_LOADBALANCER_CLASS, RegionBalancer.class.getName());
    conf.set("hbase.util.ip.to.rack.determiner", Racks.class.getName());
    conf.setBoolean(LocalityCache.USE_LOCALITY, false);
    for (int i = 0; i < servers; i++) {
      report(rs(i));
      states.createServer(rs(i));
    }

    ServerManager manager = stub(ServerManager.class);
    when(manager.getOnlineServers()).thenReturn(online);
    when(manager.getDrainingServersList()).thenReturn(decommissioned);
    when(manager.createDestinationServersList()).thenAnswer(call -> destinations());

    AssignmentManager assignments = stub(AssignmentManager.class);
    when(assignments.getRegionStates()).thenReturn(states);
    when(assignments.getExcludedServersForSystemTable()).thenReturn(oldVersion);
    when(assignments.getRegionsInTransition())
        .thenAnswer(call -> inTransition.stream().map(states::getRegionStateNode).toList());
    when(assignments.getRegionsOnServer(any()))
        .thenAnswer(
            call ->
                states
                    .getSnapShotOfAssignment(null)
                    .getOrDefault(call.<ServerName>getArgument(0), List.of()));
    when(assignments.getSnapShotOfAssignment(any()))
        .thenAnswer(call -> states.getSnapShotOfAssignment(call.getArgument(0)));

    TableDescriptors descriptors = stub(TableDescriptors.class);
    when(descriptors.getAll()).thenReturn(tables);
    when(descriptors.get(any()))
        .thenAnswer(
            call -> tables.get(call.<TableName>getArgument(0).getNameWithNamespaceInclAsString()));

    MasterFileSystem files = stub(MasterFileSystem.class);
    when(files.getClusterId()).thenReturn(new ClusterId("the-cluster"));

    ZKWatcher zooKeeper = TestZooKeeper.emptied();
    when(services.getZooKeeper()).thenReturn(zooKeeper);
    when(services.getLoadBalancer()).thenAnswer(call -> balancer);
    when(services.getConfiguration()).thenReturn(conf);
    when(services.getServerName()).thenReturn(ServerName.valueOf("master", 16000, 1));
    when(services.getServerManager()).thenReturn(manager);
    when(services.getAssignmentManager()).thenReturn(assignments);
    when(services.getTableDescriptors()).thenReturn(descriptors);
    when(services.getMasterFileSystem()).thenReturn(files);
  }

  private static <T> T stub(Class<T> type) {
    return mock(type, withSettings().stubOnly());
  }

  static ServerName rs(int number) {
    return ServerName.valueOf("rs" + number, 16020, 1700000000000L);
  }

  /** Loads the plug-in as a master does. */
  LoadBalancer start() throws IOException {
    return start(LoadBalancerFactory.getLoadBalancer(conf));
  }

  LoadBalancer start(LoadBalancer created) throws IOException {
    balancer = created;
    balancer.setMasterServices(services);
    balancer.initialize();
    return balancer;
  }

  List<ServerName> destinations() {
    return new ArrayList<>(
        online.keySet().stream().filter(Predicate.not(decommissioned::contains)).toList());
  }

  /** A region that is on no server yet. */
  RegionInfo region(String table) {
    return RegionInfoBuilder.newBuilder(TableName.valueOf(table))
        .setStartKey(Bytes.toBytes(regionsMade))
        .setEndKey(Bytes.toBytes(++regionsMade))
        .build();
  }

  RegionInfo open(String table, int server) {
    return open(region(table), server);
  }

  RegionInfo open(RegionInfo region, int server) {
    return open(region, rs(server));
  }

  RegionInfo open(RegionInfo region, ServerName server) {
    RegionStateNode node = states.getOrCreateRegionStateNode(region);
    node.setState(State.OPEN);
    node.setRegionLocation(server);
    return region;
  }

  void replicate(TableName table, int replicas) {
    tables.put(
        table.getNameWithNamespaceInclAsString(),
        TableDescriptorBuilder.newBuilder(table).setRegionReplication(replicas).build());
  }

  static RegionMetricsBuilder load(RegionInfo region) {
    return RegionMetricsBuilder.newBuilder(region.getRegionName());
  }

  void report(ServerName server, RegionMetrics... loads) {
    online.put(
        server,
        ServerMetricsBuilder.newBuilder(server)
            .setRegionMetrics(List.of(loads))
            .setRegionCachedInfo(Map.of())
            .build());
  }

  /** The argument of {@code balanceCluster}, which leaves out decommissioned servers. */
  Map<TableName, Map<ServerName, List<RegionInfo>>> tables() {
    var byTable = states.getAssignmentsForBalancer(ALL_ENABLED, List.copyOf(online.keySet()));
    byTable.values().forEach(table -> table.keySet().removeAll(decommissioned));
    return byTable;
  }

  private static final TableStateManager ALL_ENABLED = stub(TableStateManager.class);
}
