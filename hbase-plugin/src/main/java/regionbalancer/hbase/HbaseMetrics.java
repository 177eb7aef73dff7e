package regionbalancer.hbase;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.ClusterMetrics;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.master.LoadBalancer;
import org.apache.hadoop.hbase.master.MasterServices;
import org.apache.hadoop.hbase.master.balancer.BaseLoadBalancer;
import org.apache.hadoop.hbase.master.balancer.MetricsBalancer;
import org.apache.hadoop.hbase.master.balancer.MetricsStochasticBalancer;
import org.apache.hadoop.hbase.master.balancer.StochasticLoadBalancer;
import org.apache.hadoop.hbase.util.ReflectionUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import regionbalancer.hbase.client.LocalityCache;

/** Keeps HBase's own balancer metrics up to date while its balancer does not act. */
final class HbaseMetrics {
  private static final Logger LOG = LoggerFactory.getLogger(HbaseMetrics.class);

  /** Hadoop refuses a second source of balancer metrics, so this one has none. */
  static final class Unpublished extends MetricsStochasticBalancer {
    @Override
    protected void initSource() {}

    @Override
    public void balanceCluster(long time) {}

    @Override
    public void incrMiscInvocations() {}

    @Override
    public void balancerStatus(boolean status) {}

    @Override
    public void updateMetricsSize(int size) {}

    @Override
    public void updateStochasticCost(String table, String name, String description, Double cost) {}
  }

  /** The times of rounds, and the count of assignments. */
  final MetricsBalancer counters;

  private final MasterServices master;
  private final LoadBalancer stock;

  /** A cost function may read a file, so no round waits for them. */
  private final ThreadPoolExecutor thread =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          TimeUnit.MINUTES,
          new ArrayBlockingQueue<>(1),
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("region-costs").build(),
          new ThreadPoolExecutor.DiscardOldestPolicy());

  private volatile ClusterMetrics latest;
  private volatile boolean isConfigured;

  /** Only that thread touches these. */
  private LoadBalancer measurer;

  private ClusterMetrics measured;

  HbaseMetrics(MasterServices master, LoadBalancer stock) {
    this.master = master;
    this.stock = stock;
    counters = countersOf(stock);
  }

  private static MetricsBalancer countersOf(LoadBalancer stock) {
    try {
      return stock instanceof BaseLoadBalancer && !(stock instanceof StochasticLoadBalancer)
          ? new MetricsBalancer()
          : new MetricsStochasticBalancer();
    } catch (RuntimeException e) {
      LOG.warn("HBase's balancer metrics will not follow the active mode: {}", "" + e);
      return new Unpublished();
    }
  }

  void reconfigure() {
    isConfigured = false;
  }

  void update(ClusterMetrics metrics) {
    latest = metrics;
  }

  /** Has HBase's cost functions judge these tables, in the background. */
  void measure(Map<TableName, Map<ServerName, List<RegionInfo>>> tables) {
    if (stock instanceof StochasticLoadBalancer && !(counters instanceof Unpublished)) {
      thread.execute(() -> measureNow(tables));
    }
  }

  private void measureNow(Map<TableName, Map<ServerName, List<RegionInfo>>> tables) {
    ClusterMetrics metrics = latest;
    if (metrics == null || tables.isEmpty()) {
      return;
    }
    try {
      configure();
      // Each call is a sample of the counters, and under rsgroups one serves several rounds.
      if (metrics != measured) {
        measured = metrics;
        measurer.updateClusterMetrics(metrics);
      }
      measurer.updateBalancerLoadInfo(tables);
    } catch (RuntimeException | LinkageError e) {
      LOG.warn("HBase's cost metrics were not updated", e);
    }
  }

  /** A second balancer, without locality: the first would list every region's blocks again. */
  private void configure() {
    if (measurer == null) {
      measurer = ReflectionUtils.newInstance(stock.getClass());
      measurer.setMasterServices(master);
    }
    if (!isConfigured) {
      isConfigured = true;
      Configuration conf = new Configuration(master.getConfiguration());
      conf.setBoolean(LocalityCache.USE_LOCALITY, false);
      measurer.onConfigurationChange(conf);
    }
  }

  void stop() {
    thread.shutdownNow();
  }
}
