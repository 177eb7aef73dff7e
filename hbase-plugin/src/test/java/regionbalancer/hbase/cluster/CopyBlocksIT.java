package regionbalancer.hbase.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static regionbalancer.hbase.cluster.Tables.FAMILY;
import static regionbalancer.hbase.cluster.Tables.SKEWED;

import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.CompactionState;
import org.apache.hadoop.hbase.client.Durability;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.zookeeper.ZKUtil;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.protocol.LocatedBlock;
import org.apache.hadoop.hdfs.server.balancer.NameNodeConnector;
import org.apache.hadoop.hdfs.server.datanode.DataNode;
import org.apache.hadoop.metrics2.lib.MutableCounterLong;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import regionbalancer.hbase.Poll;

/** {@code --copy-blocks} on six DataNodes in three racks, with block tokens. */
@Steps
class CopyBlocksIT extends ToolSteps {
  private static final String COPY = "execute plan.json --copy-blocks";
  private static final int MEGABYTE = 1 << 20;

  private List<RegionInfo> regions;

  CopyBlocksIT() {
    super("blocks");
  }

  @BeforeAll
  void start() throws Exception {
    cluster.hasDataNodeOnEachHost = true;
    cluster
        .site
        .set("dfs.block.access.token.enable", true)
        .set("dfs.blocksize", MEGABYTE)
        .set("dfs.heartbeat.interval", 1)
        .set("dfs.namenode.redundancy.interval.seconds", 1)
        .set("dfs.namenode.replication.work.multiplier.per.iteration", 20)
        .set("dfs.namenode.replication.max-streams", 20)
        .set("dfs.namenode.replication.max-streams-hard-limit", 20)
        .set("hbase.regionserver.hlog.blocksize", 64 * MEGABYTE)
        .set("hbase.hfile.compaction.discharger.interval", 1000)
        // The machine's disk may be nearly full.
        .set("region.balancer.copy.min.free.percent", 0);
    startCluster();
    regions = cluster.admin.getRegions(SKEWED);
    Random random = new Random(1);
    try (Table table = cluster.connection.getTable(SKEWED)) {
      for (int row = 0; row < Tables.ROWS; row++) {
        byte[] value = new byte[50_000];
        random.nextBytes(value);
        table.put(
            new Put(Bytes.add(Tables.key(row), FAMILY))
                .addColumn(FAMILY, FAMILY, value)
                .setDurability(Durability.SKIP_WAL));
      }
    }
    cluster.admin.flush(SKEWED);
  }

  private float locality(RegionInfo region, ServerName server) throws IOException {
    TableDescriptor table = cluster.admin.getDescriptor(region.getTable());
    return HRegion.computeHDFSBlocksDistribution(cluster.master().getConfiguration(), table, region)
        .getBlockLocalityIndex(server.getHostname());
  }

  /** Plans to bring the regions that are least local on this server there. */
  private List<RegionInfo> planWorstMoves(ServerName to, int count) throws IOException {
    Map<RegionInfo, Float> localities = new HashMap<>();
    for (RegionInfo region : regions) {
      localities.put(region, locality(region, to));
    }
    localities.keySet().removeAll(layout().regions().get(to));
    List<RegionInfo> worst =
        localities.keySet().stream()
            .sorted(Comparator.comparing(localities::get))
            .limit(count)
            .toList();
    assertThat(localities.get(worst.get(0))).isLessThan(0.9f);
    writePlan(worst, to, count);
    return worst;
  }

  private long bytesWritten() throws IllegalAccessException {
    long sum = 0;
    for (DataNode node : cluster.hdfs().getDataNodes()) {
      sum +=
          ((MutableCounterLong) FieldUtils.readField(node.getMetrics(), "bytesWritten", true))
              .value();
    }
    return sum;
  }

  /** For each block of the table, its replicas and its racks. */
  private Map<Long, List<Long>> replicasAndRacks() throws IOException {
    Map<Long, List<Long>> blocks = new HashMap<>();
    DistributedFileSystem hdfs = cluster.hdfs().getFileSystem();
    for (FileStatus file : hdfs.globStatus(new Path("/hbase/data/default/skewed/*/f/*"))) {
      for (LocatedBlock block :
          hdfs.getClient()
              .getLocatedBlocks(file.getPath().toUri().getPath(), 0, file.getLen())
              .getLocatedBlocks()) {
        long racks =
            Stream.of(block.getLocations())
                .map(DatanodeInfo::getNetworkLocation)
                .distinct()
                .count();
        blocks.put(
            block.getBlock().getBlockId(), List.of((long) block.getLocations().length, racks));
      }
    }
    return blocks;
  }

  @Test
  @Order(1)
  void movedRegionsAreLocalForAThirdOfACompactionsWrites() throws Exception {
    Map<Long, List<Long>> before = replicasAndRacks();
    ServerName to = layout().at("127.0.0.4");
    List<RegionInfo> moved = planWorstMoves(to, 8);
    long start = bytesWritten();
    terminal.tool(COPY).assertExit(0).contains("Copied ").doesNotContain("not all copied");
    long byCopying = bytesWritten() - start;

    Poll.await("the old replicas are gone")
        .until(() -> replicasAndRacks().values().stream().allMatch(block -> block.get(0) == 3));
    Map<Long, List<Long>> after = replicasAndRacks();
    before.forEach(
        (block, was) -> assertThat(after.get(block).get(1)).isGreaterThanOrEqualTo(was.get(1)));
    float least = 1;
    for (RegionInfo region : moved) {
      least = Math.min(least, locality(region, to));
    }
    assertThat(layout().regions().get(to)).containsAll(moved);
    assertThat(least).isGreaterThanOrEqualTo(0.99f);

    start = bytesWritten();
    for (RegionInfo region : moved) {
      long began = System.currentTimeMillis();
      cluster.admin.majorCompactRegion(region.getRegionName());
      Poll.await("it compacts")
          .until(
              () ->
                  cluster.admin.getLastMajorCompactionTimestampForRegion(region.getRegionName())
                          >= began
                      && cluster.admin.getCompactionStateForRegion(region.getRegionName())
                          == CompactionState.NONE);
    }
    long byCompacting = bytesWritten() - start;
    System.out.printf(
        "Least locality %.3f. DataNodes wrote %.1f MB to copy and move, and %.1f MB to compact.%n",
        least, (double) byCopying / MEGABYTE, (double) byCompacting / MEGABYTE);
    assertThat(byCopying).isLessThanOrEqualTo(byCompacting / 3);
  }

  @Test
  @Order(2)
  void itRefusesBesideTheHdfsBalancerAndForAnotherUser() throws Exception {
    planWorstMoves(layout().at("127.0.0.2"), 1);
    Layout before = layout();
    DistributedFileSystem hdfs = cluster.hdfs().getFileSystem();
    NameNodeConnector balancer =
        new NameNodeConnector(
            "Balancer", hdfs.getUri(), new Path("/system/balancer.id"), null, hdfs.getConf(), 1);
    try (balancer) {
      terminal.tool(COPY).assertExit(2).contains("HDFS balancer");
    }
    terminal
        .tryRun("HADOOP_USER_NAME=guest hbase " + Terminal.TOOL + " " + COPY)
        .assertExit(2)
        .contains("needs the HDFS superuser");
    assertThat(layout()).isEqualTo(before);
  }

  @Test
  @Order(3)
  void withoutRoomItSaysSoAndMovesAndABudgetOfBytesHolds() throws Exception {
    ServerName to = layout().at("127.0.0.2");
    List<RegionInfo> two = planWorstMoves(to, 2);
    ZKUtil.deleteNode(cluster.master().getZooKeeper(), "/hbase/region-balancer-tool/spent");
    terminal
        .tool(COPY + " --parallel 1 --max-mb-per-day 6 -Dregion.balancer.copy.min.free.percent=100")
        .assertExit(1)
        .contains("has no room", "Copied 0.0 MB", "budget of 6 MB a day");
    assertThat(layout().regions().get(to)).contains(two.get(0)).doesNotContain(two.get(1));
  }

  @Test
  @Order(4)
  void filesThatACloneSharesStayWhereTheyAre() throws Exception {
    TableName clone = TableName.valueOf("clone");
    cluster.admin.snapshot("copy", SKEWED);
    cluster.admin.cloneSnapshot("copy", clone);
    ServerName to = layout().at("127.0.0.6");
    RegionInfo original = planWorstMoves(to, 1).get(0);
    RegionInfo linked = cluster.admin.getRegions(clone).get(regions.indexOf(original));
    tables.move(List.of(linked), layout().at("127.0.0.1"));
    writePlan(List.of(original, linked), to, 2);
    float before = locality(linked, to);
    terminal
        .tool(COPY)
        .assertExit(0)
        .contains(
            "Region " + original.getEncodedName() + " has ",
            "Region " + linked.getEncodedName() + " has ");
    assertThat(locality(linked, to)).isEqualTo(before);
    cluster.admin.disableTable(clone);
    cluster.admin.deleteTable(clone);
    cluster.hdfs().getFileSystem().delete(new Path("/hbase/archive/data/default/skewed"), true);
  }

  @Test
  @Order(5)
  void aDataNodeThatStopsDuringAPacedCopyCostsOnlyLocality() throws Exception {
    ServerName to = layout().at("127.0.0.3");
    List<RegionInfo> moved = planWorstMoves(to, 4);
    DataNode node = cluster.hdfs().getDataNodes().get(2);
    MutableCounterLong fetched =
        (MutableCounterLong)
            FieldUtils.readField(node.getMetrics(), "replaceBlockOpToOtherHost", true);
    try (Terminal.Job job = terminal.startTool(COPY + " --copy-mb-per-second 0.5")) {
      Poll.await("a block is copied").until(() -> fetched.value() > 0 || !job.process().isAlive());
      assertThat(cluster.hdfs().stopDataNode(2)).isNotNull();
      job.end().assertExit(0).contains("It moves without them", "DataNode on 127.0.0.3");
    }
    assertThat(layout().regions().get(to)).containsAll(moved);
    cluster.hdfs().setDataNodeDead(node.getDatanodeId());
    Poll.await("HDFS has three replicas again")
        .until(() -> replicasAndRacks().values().stream().allMatch(block -> block.get(0) >= 3));
    assertThat(cluster.fsck()).contains("is HEALTHY");
  }
}
