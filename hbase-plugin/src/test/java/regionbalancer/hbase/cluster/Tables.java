package regionbalancer.hbase.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.hadoop.hbase.CompareOperator;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.filter.BinaryComparator;
import org.apache.hadoop.hbase.filter.Filter;
import org.apache.hadoop.hbase.filter.RowFilter;
import org.apache.hadoop.hbase.master.RegionPlan;
import org.apache.hadoop.hbase.util.Bytes;
import regionbalancer.hbase.Poll;

/** The cluster's data, and a placement of it that breaks every rule. */
final class Tables {
  static final TableName SKEWED = TableName.valueOf("skewed");
  static final TableName REPLICATED = TableName.valueOf("replicated");
  static final int ROWS = 1200;

  static final byte[] FAMILY = Bytes.toBytes("f");

  private final MiniCluster cluster;

  Tables(MiniCluster cluster) {
    this.cluster = cluster;
  }

  /** One table lies on meta's server, and all replicas of the other in one rack. */
  void createBadly() throws IOException {
    Poll.await("hbase:quota exists")
        .until(() -> cluster.admin.tableExists(TableName.valueOf("hbase:quota")));
    create(SKEWED, 24, 1);
    create(REPLICATED, 4, 2);
    write(SKEWED);
    write(REPLICATED);
    Layout layout = Layout.of(cluster);
    List<ServerName> servers = List.copyOf(layout.regions().keySet());
    crowd(SKEWED, layout.metaServer());
    for (RegionInfo region : cluster.admin.getRegions(REPLICATED)) {
      startMove(region, servers.get(region.getReplicaId()));
    }
    cluster.settle();
  }

  /** Puts the whole table on one server. */
  void crowd(TableName table, ServerName server) throws IOException {
    move(cluster.admin.getRegions(table), server);
  }

  void move(List<RegionInfo> regions, ServerName to) throws IOException {
    for (RegionInfo region : regions) {
      startMove(region, to);
    }
    cluster.settle();
  }

  Optional<RegionInfo> find(TableName table, String encodedName) throws IOException {
    return cluster.admin.getRegions(table).stream()
        .filter(region -> region.getEncodedName().equals(encodedName))
        .findAny();
  }

  /** Splits it just after its first row. */
  void split(RegionInfo region) throws Exception {
    byte[] first = region.getStartKey().length == 0 ? key(0) : region.getStartKey();
    cluster.admin.split(region.getTable(), Bytes.add(first, new byte[] {1}));
    Poll.await("it splits").until(() -> find(region.getTable(), region.getEncodedName()).isEmpty());
    cluster.settle();
  }

  /** Scans the table with a filter that drops every row. */
  void scanForNothing(TableName name) throws IOException {
    Filter none = new RowFilter(CompareOperator.EQUAL, new BinaryComparator(FAMILY));
    try (Table table = cluster.connection.getTable(name);
        ResultScanner rows = table.getScanner(new Scan().setFilter(none))) {
      assertThat(rows.next()).isNull();
    }
  }

  void startMove(RegionInfo region, ServerName to) throws IOException {
    var assignments = cluster.master().getAssignmentManager();
    ServerName from = assignments.getRegionStates().getRegionServerOfRegion(region);
    if (!from.equals(to)) {
      assignments.moveAsync(new RegionPlan(region, from, to));
    }
  }

  void create(TableName table, int regions, int replicas) throws IOException {
    create(TableDescriptorBuilder.newBuilder(table).setRegionReplication(replicas), regions);
  }

  void create(TableDescriptorBuilder table, int regions) throws IOException {
    // HBase splits a region between its blocks, so they are small.
    table.setColumnFamily(
        ColumnFamilyDescriptorBuilder.newBuilder(FAMILY).setBlocksize(1024).build());
    cluster.admin.createTable(
        table.build(),
        IntStream.range(1, regions).mapToObj(i -> key(i * ROWS / regions)).toArray(byte[][]::new));
    cluster.settle();
  }

  void write(TableName name) throws IOException {
    try (Table table = cluster.connection.getTable(name)) {
      table.put(
          IntStream.range(0, ROWS)
              .mapToObj(row -> new Put(key(row)).addColumn(FAMILY, FAMILY, value(row)))
              .toList());
    }
    cluster.admin.flush(name);
  }

  /** How many rows read back as they were written. */
  long intactRows(TableName name) throws IOException {
    try (Table table = cluster.connection.getTable(name)) {
      Result[] rows =
          table.get(IntStream.range(0, ROWS).mapToObj(row -> new Get(key(row))).toList());
      return IntStream.range(0, ROWS)
          .filter(row -> Arrays.equals(rows[row].value(), value(row)))
          .count();
    }
  }

  /** Reads each of these regions of the skewed table equally often. */
  void read(List<RegionInfo> regions, int times) throws IOException {
    List<Get> gets = new ArrayList<>();
    for (RegionInfo region : regions) {
      byte[] row = region.getStartKey().length == 0 ? key(0) : region.getStartKey();
      IntStream.range(0, times).forEach(i -> gets.add(new Get(row)));
    }
    try (Table table = cluster.connection.getTable(SKEWED)) {
      table.get(gets);
    }
  }

  /** With what makes a region's name hard to parse. */
  static byte[] key(int row) {
    return Bytes.toBytes("%04d,\"\0\\".formatted(row));
  }

  static byte[] value(int row) {
    return Bytes.toBytes(("row " + row).repeat(20));
  }
}
