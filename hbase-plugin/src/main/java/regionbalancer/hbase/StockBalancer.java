package regionbalancer.hbase;

import com.google.common.base.Throwables;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseIOException;
import org.apache.hadoop.hbase.favored.FavoredNodesPromoter;
import org.apache.hadoop.hbase.master.LoadBalancer;
import org.apache.hadoop.hbase.master.MasterServices;
import org.apache.hadoop.hbase.master.balancer.MaintenanceLoadBalancer;
import org.apache.hadoop.hbase.master.balancer.StochasticLoadBalancer;
import org.apache.hadoop.hbase.util.ReflectionUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import regionbalancer.hbase.client.RoundException;
import regionbalancer.hbase.client.Settings;
import regionbalancer.hbase.client.Text;

/** Starts the balancer that acts in the shadow and stock modes. */
final class StockBalancer {
  static final String KEY = "region.balancer.stock.class";
  static final String CACHE_AWARE =
      "org.apache.hadoop.hbase.master.balancer.CacheAwareLoadBalancer";

  private static final Logger LOG = LoggerFactory.getLogger(StockBalancer.class);

  private StockBalancer() {}

  /** It fails only if HBase's default balancer would too. */
  static LoadBalancer start(MasterServices master) throws HBaseIOException {
    try {
      return start(ReflectionUtils.newInstance(type(master.getConfiguration())), master);
    } catch (RoundException | HBaseIOException | RuntimeException | LinkageError e) {
      String why = e instanceof RoundException ? e.getMessage() : "" + Throwables.getRootCause(e);
      LOG.error("StochasticLoadBalancer stands in for {}: {}", KEY, Text.oneLine(why));
      return start(standIn(), master);
    }
  }

  private static LoadBalancer start(LoadBalancer balancer, MasterServices master)
      throws HBaseIOException {
    balancer.setMasterServices(master);
    balancer.initialize();
    return balancer;
  }

  private static Class<? extends LoadBalancer> type(Configuration conf) throws RoundException {
    if (Settings.text(conf, KEY, "").isEmpty()) {
      return StochasticLoadBalancer.class;
    }
    Class<? extends LoadBalancer> type = conf.getClass(KEY, null, LoadBalancer.class);
    if (Classes.extend(type, RsGroups.BALANCER)) {
      String inner = "the balancer that ran inside it, which by default is StochasticLoadBalancer";
      throw RoundException.badSetting(KEY, type.getName(), inner);
    }
    // The master sets up favored nodes only if its own balancer is such a promoter. The balancer
    // for maintenance opens no user's table.
    if (type == RegionBalancer.class
        || FavoredNodesPromoter.class.isAssignableFrom(type)
        || MaintenanceLoadBalancer.class.isAssignableFrom(type)) {
      throw new RoundException(type.getName() + " can't run behind this plug-in.");
    }
    return type;
  }

  private static LoadBalancer standIn() {
    try {
      return new StochasticLoadBalancer();
    } catch (RuntimeException e) {
      // The balancer that failed has taken the name of the metrics.
      return new StochasticLoadBalancer(new HbaseMetrics.Unpublished());
    }
  }
}
