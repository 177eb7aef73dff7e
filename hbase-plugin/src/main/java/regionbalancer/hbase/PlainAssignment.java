package regionbalancer.hbase;

import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.master.RegionPlan;
import org.apache.hadoop.hbase.master.balancer.BaseLoadBalancer;
import org.apache.hadoop.hbase.master.balancer.MetricsBalancer;
import regionbalancer.hbase.client.LocalityCache;
import regionbalancer.hbase.client.Racks;

/**
 * HBase's assignment methods, without its locality finder. Nothing keeps that warm in the active
 * mode, so an assignment would wait while it listed the files of every region.
 */
final class PlainAssignment extends BaseLoadBalancer {
  private volatile Racks racks;

  PlainAssignment(MetricsBalancer metrics) {
    super(metrics);
  }

  @Override
  protected void loadConf(Configuration conf) {
    Configuration plain = new Configuration(conf);
    plain.setBoolean(LocalityCache.USE_LOCALITY, false);
    super.loadConf(plain);
    racks = new Racks(conf);
    rackManager = racks;
  }

  Racks racks() {
    return racks;
  }

  @Override
  protected List<RegionPlan> balanceTable(TableName table, Map<ServerName, List<RegionInfo>> load) {
    throw new UnsupportedOperationException("This balancer only assigns.");
  }
}
