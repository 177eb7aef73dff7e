package regionbalancer.hbase.blocks;

import static org.apache.hadoop.fs.StorageType.DISK;
import static org.apache.hadoop.fs.StorageType.SSD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.protocol.ExtendedBlock;
import org.apache.hadoop.hdfs.protocol.LocatedBlock;
import org.apache.hadoop.hdfs.server.protocol.DatanodeStorage;
import org.apache.hadoop.hdfs.server.protocol.DatanodeStorageReport;
import org.apache.hadoop.hdfs.server.protocol.StorageReport;
import org.junit.jupiter.api.Test;

/** A host's first letter is its rack. A block has 100 bytes, and a disk 1,000. */
class DataNodesTest {
  private static DatanodeInfo node(String host) {
    return new DatanodeInfo.DatanodeInfoBuilder()
        .setHostName(host)
        .setIpAddr(host)
        .setDatanodeUuid(host)
        .setNetworkLocation("/" + host.charAt(0))
        .build();
  }

  /** It is on a1, b1 and b2, with this type of storage on a1. */
  private static LocatedBlock block(StorageType first) {
    return new LocatedBlock(
        new ExtendedBlock("pool", 1, 100, 1),
        Stream.of("a1", "b1", "b2").map(DataNodesTest::node).toArray(DatanodeInfo[]::new),
        new String[] {"1", "2", "3"},
        new StorageType[] {first, DISK, DISK});
  }

  private static DataNodes only(String host, StorageType type, long free) {
    DatanodeStorage disk = new DatanodeStorage("4", DatanodeStorage.State.NORMAL, type);
    StorageReport[] disks = {new StorageReport(disk, false, 1000, 1000 - free, free, 0, 0)};
    return new DataNodes(
        () -> new DatanodeStorageReport[] {new DatanodeStorageReport(node(host), disks)}, 0.1);
  }

  private static String givenUp(
      String host, StorageType type, LocatedBlock block, String... readers) throws IOException {
    return only(host, type, 1000).reserve(block, host, Set.of(readers)).old.getHostName();
  }

  @Test
  void aReaderKeepsItsReplicaUnlessARackWouldBeLost() throws IOException {
    assertThat(givenUp("c1", DISK, block(DISK), "b1", "b2")).isEqualTo("a1");
    assertThat(givenUp("b3", DISK, block(DISK), "b2")).isEqualTo("b1");
    assertThat(givenUp("b3", DISK, block(DISK), "b1", "b2")).startsWith("b");
  }

  @Test
  void aReplicaGivesWayOnlyToOneOnTheSameTypeOfStorage() throws IOException {
    assertThat(givenUp("c1", SSD, block(SSD))).isEqualTo("a1");
    assertThat(givenUp("c1", DISK, block(SSD), "b1", "b2")).startsWith("b");
    assertThatThrownBy(() -> givenUp("c1", SSD, block(DISK))).hasMessageContaining("has no room");
  }

  @Test
  void copiesCountAgainstTheFreeSpaceAtOnce() throws IOException {
    DataNodes nodes = only("c1", DISK, 250);
    nodes.reserve(block(DISK), "c1", Set.of());
    assertThatThrownBy(() -> nodes.reserve(block(DISK), "c1", Set.of()))
        .hasMessageContaining("has no room");
    assertThatThrownBy(() -> nodes.reserve(block(DISK), "d1", Set.of()))
        .hasMessageContaining("no DataNode is in service on d1");
  }
}
