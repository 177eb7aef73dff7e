package regionbalancer.hbase.blocks;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.protocol.LocatedBlock;

/** One replica of a block that is to give way to a new one, on the same type of storage. */
final class Replacement {
  final LocatedBlock block;
  final DatanodeInfo old;
  final DatanodeInfo target;
  final StorageType storage;

  Replacement(LocatedBlock block, int replica, DatanodeInfo target) {
    this.block = block;
    this.target = target;
    old = block.getLocations()[replica];
    storage = block.getStorageTypes()[replica];
  }

  /** Whether the block is on as many racks afterwards. */
  boolean keepsRacks() {
    Set<String> before = new HashSet<>();
    Set<String> after = Sets.newHashSet(target.getNetworkLocation());
    for (DatanodeInfo node : block.getLocations()) {
      before.add(node.getNetworkLocation());
      if (!node.equals(old)) {
        after.add(node.getNetworkLocation());
      }
    }
    return after.size() >= before.size();
  }

  /** The nodes that the target can fetch it from, those in its own rack first. */
  List<DatanodeInfo> sources() {
    List<DatanodeInfo> sources = Lists.<DatanodeInfo>newArrayList(block.getLocations());
    sources.sort(
        Comparator.comparing(
            node -> !node.getNetworkLocation().equals(target.getNetworkLocation())));
    return sources;
  }
}
