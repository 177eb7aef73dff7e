package regionbalancer.hbase.tool;

import java.io.IOException;
import java.util.Arrays;
import java.util.EnumSet;
import org.apache.hadoop.hbase.ClusterMetrics;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.VersionInfo;

/**
 * Keeps HBase's normalizer, which merges small neighbours whatever their traffic, from undoing a
 * split.
 */
final class Normalizer {
  private static final String MERGES = "hbase.normalizer.merge.enabled";
  private static final String FOR_ALL_TABLES = "hbase.table.normalization.enabled";

  private Normalizer() {}

  /**
   * Returns false if it may still merge: before HBase 2.6, a table's change reopens all its
   * regions.
   */
  static boolean stopMerges(Cluster cluster, TableName name) throws IOException {
    TableDescriptor table = cluster.admin.getDescriptor(name);
    boolean isNormalized =
        isOn(
            table.getValue(TableDescriptorBuilder.NORMALIZATION_ENABLED),
            cluster.conf.getBoolean(FOR_ALL_TABLES, false));
    if (!isNormalized
        || !table.isMergeEnabled()
        || !isOn(table.getValue(MERGES), cluster.conf.getBoolean(MERGES, true))) {
      return true;
    }
    String master =
        cluster
            .admin
            .getClusterMetrics(EnumSet.of(ClusterMetrics.Option.HBASE_VERSION))
            .getHBaseVersion();
    for (String version : Arrays.asList(master, VersionInfo.getVersion())) {
      if (VersionInfo.compareVersion(version, "2.5.999") < 0) {
        return false;
      }
    }
    cluster.admin.modifyTable(
        TableDescriptorBuilder.newBuilder(table).setValue(MERGES, "false").build(), false);
    Console.say(
        "The table %s now has %s=false, so that the normalizer keeps the daughters apart.",
        name, MERGES);
    return true;
  }

  /** What does the same in the shell. */
  static String command(TableName table) {
    return "alter '" + table + "', METADATA => {'" + MERGES + "' => 'false'}";
  }

  private static boolean isOn(String ofTable, boolean ofSite) {
    return ofTable == null ? ofSite : Boolean.parseBoolean(ofTable);
  }
}
