package regionbalancer.hbase;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.ClusterMetrics;
import org.apache.hadoop.hbase.HBaseIOException;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.master.LoadBalancer;
import org.apache.hadoop.hbase.master.MasterServices;
import org.apache.hadoop.hbase.master.RegionPlan;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import regionbalancer.hbase.client.LocalityCache;
import regionbalancer.hbase.client.RoundException;

/**
 * The class for {@code hbase.master.loadbalancer.class}. By its {@link Mode}, it hands each of the
 * master's calls to balancer-service or to HBase's own balancer.
 */
public final class RegionBalancer implements LoadBalancer {
  private static final Logger LOG = LoggerFactory.getLogger(RegionBalancer.class);

  private MasterServices master;
  private LoadBalancer stock;
  private boolean isCacheAware;
  private HbaseMetrics metrics;
  private Assigner assigner;
  private LocalityCache locality;
  private Status status;
  private Planner planner;
  private volatile Mode mode = Mode.ACTIVE;
  private volatile boolean stopped;

  /** The master creates it by reflection. */
  public RegionBalancer() {
    MasterVersion.require(getClass());
  }

  @Override
  public void setMasterServices(MasterServices master) {
    this.master = master;
  }

  @Override
  public void initialize() throws HBaseIOException {
    stock = StockBalancer.start(master);
    isCacheAware = Classes.isA(stock, StockBalancer.CACHE_AWARE);
    metrics = new HbaseMetrics(master, stock);
    DedicatedServers dedicated = new DedicatedServers(master);
    dedicated.load();
    assigner = new Assigner(master, dedicated, metrics.counters);
    locality = new LocalityCache(region -> MasterState.blocks(master, region));
    status = new Status(dedicated, locality);
    planner = new Planner(master, isCacheAware, dedicated, locality, status, metrics.counters);
    // What stays if the setting is misspelled: a typo must not hand over the cluster.
    mode = Mode.STOCK;
    configure(master.getConfiguration());
    status.publish();
  }

  @Override
  public void onConfigurationChange(Configuration conf) {
    configure(conf);
    stock.onConfigurationChange(conf);
  }

  private void configure(Configuration conf) {
    try {
      mode = Mode.read(conf);
    } catch (RoundException e) {
      LOG.error("The mode stays {}: {}", mode, e.getMessage());
    }
    LOG.info("{} is {}", Mode.KEY, mode);
    status.setMode(mode);
    assigner.configure(conf);
    locality.configure(conf, mode.callsService());
    metrics.reconfigure();
    planner.reset(assigner.racks());
  }

  @Override
  public void postMasterStartupInitialize() {
    locality.warm(master.getAssignmentManager().getAssignedRegions());
    if (mode.stockActs()) {
      stock.postMasterStartupInitialize();
    }
  }

  /**
   * Plans for all the given tables at once, also under {@code hbase.master.loadbalance.bytable}: a
   * plan spreads each table anyway, while isolation and the caps need the whole. Under rsgroups,
   * the master calls this once for each group.
   */
  @Override
  public List<RegionPlan> balanceCluster(Map<TableName, Map<ServerName, List<RegionInfo>>> tables)
      throws IOException {
    Mode started = mode;
    List<RegionPlan> ours = started.callsService() ? planner.plan(tables, started) : null;
    if (started.stockActs()) {
      return stock.balanceCluster(tables);
    }
    metrics.measure(tables);
    Mode now = latestMode();
    if (now.stockActs()) {
      LOG.info("The plan is dropped, because the mode changed to {} during the round", now);
      return new ArrayList<>();
    }
    return ours;
  }

  /**
   * Under rsgroups, {@code update_config} reloads the file at once, but tells us after the round.
   */
  private Mode latestMode() {
    try {
      return Mode.read(master.getConfiguration());
    } catch (RoundException e) {
      return mode;
    }
  }

  /** Called after every move. A round reads the servers' latest reports itself. */
  @Override
  public void updateClusterMetrics(ClusterMetrics latest) {
    metrics.update(latest);
    if (mode.stockActs()) {
      stock.updateClusterMetrics(latest);
    }
  }

  /** Called in place of a round while balancing is switched off. */
  @Override
  public void updateBalancerLoadInfo(Map<TableName, Map<ServerName, List<RegionInfo>>> tables) {
    if (mode.stockActs()) {
      stock.updateBalancerLoadInfo(tables);
    } else {
      metrics.measure(tables);
    }
  }

  /** Called after every move. The cache-aware balancer knows the caches only while it acts. */
  @Override
  public void throttle(RegionPlan plan) throws Exception {
    if (plan instanceof ColdMoves.Paused) {
      Thread.sleep(((ColdMoves.Paused) plan).millis);
    } else if (mode.stockActs() || !isCacheAware) {
      stock.throttle(plan);
    }
  }

  @Override
  public Map<ServerName, List<RegionInfo>> roundRobinAssignment(
      List<RegionInfo> regions, List<ServerName> servers) throws HBaseIOException {
    return mode.stockActs()
        ? stock.roundRobinAssignment(regions, servers)
        : assigner.roundRobin(regions, servers);
  }

  @Override
  public Map<ServerName, List<RegionInfo>> retainAssignment(
      Map<RegionInfo, ServerName> regions, List<ServerName> servers) throws HBaseIOException {
    return mode.stockActs()
        ? stock.retainAssignment(regions, servers)
        : assigner.retain(regions, servers);
  }

  @Override
  public ServerName randomAssignment(RegionInfo region, List<ServerName> servers)
      throws HBaseIOException {
    return mode.stockActs()
        ? stock.randomAssignment(region, servers)
        : assigner.random(region, servers);
  }

  @Override
  public void regionOnline(RegionInfo region, ServerName server) {
    stock.regionOnline(region, server);
  }

  @Override
  public void regionOffline(RegionInfo region) {
    stock.regionOffline(region);
  }

  @Override
  public void updateBalancerStatus(boolean on) {
    stock.updateBalancerStatus(on);
  }

  @Override
  public void stop(String why) {
    stopped = true;
    locality.stop();
    metrics.stop();
    stock.stop(why);
  }

  @Override
  public boolean isStopped() {
    return stopped;
  }
}
