package regionbalancer.hbase.blocks;

import com.google.common.collect.Iterables;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.io.FileLink;
import org.apache.hadoop.hbase.io.HFileLink;
import org.apache.hadoop.hbase.regionserver.StoreFileInfo;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.CommonFSUtils;
import org.apache.hadoop.hbase.util.HFileArchiveUtil;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.protocol.LocatedBlock;
import org.apache.hadoop.hdfs.protocol.LocatedBlocks;

/** Lists the blocks of a region's own store files. */
final class StoreFiles {
  static final class Blocks {
    final List<LocatedBlock> blocks = new ArrayList<>();

    /** Files that other regions read too, or that no single host can hold. */
    int skippedFiles;

    boolean contains(LocatedBlock wanted) {
      return Iterables.any(blocks, block -> block.getBlock().equals(wanted.getBlock()));
    }
  }

  private final Configuration conf;
  private final DistributedFileSystem hdfs;

  StoreFiles(Configuration conf, DistributedFileSystem hdfs) {
    this.conf = conf;
    this.hdfs = hdfs;
  }

  /** The blocks that have no replica on this host. */
  Blocks missingOn(String host, TableDescriptor table, RegionInfo region) throws IOException {
    Path tableDir = CommonFSUtils.getTableDir(CommonFSUtils.getRootDir(conf), region.getTable());
    Blocks missing = new Blocks();
    for (byte[] family : table.getColumnFamilyNames()) {
      // A clone of a snapshot leaves a folder in the archive for each file that it reads.
      Path archive = HFileArchiveUtil.getStoreArchivePath(conf, region, tableDir, family);
      Set<String> archived = new HashSet<>();
      list(archive).forEach(file -> archived.add(file.getPath().getName()));
      for (FileStatus file :
          list(new Path(new Path(tableDir, region.getEncodedName()), Bytes.toString(family)))) {
        Path path = file.getPath();
        if (file.isDirectory()) {
          continue;
        }
        if (StoreFileInfo.isReference(path)
            || HFileLink.isHFileLink(path)
            || archived.contains(FileLink.BACK_REFERENCES_DIRECTORY_PREFIX + path.getName())
            || file.isErasureCoded()) {
          missing.skippedFiles++;
        } else if (StoreFileInfo.isHFile(path)) {
          addMissing(file, host, missing);
        }
      }
    }
    return missing;
  }

  private void addMissing(FileStatus file, String host, Blocks missing) throws IOException {
    LocatedBlocks located;
    try {
      located =
          hdfs.getClient().getLocatedBlocks(file.getPath().toUri().getPath(), 0, file.getLen());
    } catch (FileNotFoundException compactedAway) {
      return;
    }
    // A store that writes its files in place shows them before they are whole.
    if (located.isUnderConstruction()) {
      return;
    }
    for (LocatedBlock block : located.getLocatedBlocks()) {
      if (!Iterables.any(
          Arrays.asList(block.getLocations()), node -> DataNodes.host(node).equals(host))) {
        missing.blocks.add(block);
      }
    }
  }

  private List<FileStatus> list(Path folder) throws IOException {
    try {
      return Arrays.asList(hdfs.listStatus(folder));
    } catch (FileNotFoundException e) {
      return Collections.emptyList();
    }
  }
}
