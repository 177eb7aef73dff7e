package regionbalancer.hbase.blocks;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.RateLimiter;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.util.CommonFSUtils;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.protocol.LocatedBlock;
import org.apache.hadoop.hdfs.server.balancer.NameNodeConnector;
import org.apache.hadoop.ipc.RemoteException;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.util.VersionInfo;
import regionbalancer.hbase.client.RoundException;
import regionbalancer.hbase.client.Settings;

/**
 * Gives a host a replica of each of a region's blocks, in the way of the HDFS balancer: the host
 * fetches the block, and only then does the NameNode drop another replica.
 */
public final class BlockCopier implements AutoCloseable {
  /** The HDFS balancer, or another copier, is running. */
  public static final class BusyException extends IOException {
    private static final long serialVersionUID = 1;

    BusyException(IOException cause) {
      super(cause.getMessage(), cause);
    }
  }

  /** The classes of the HDFS balancer are private, and differ in other versions. */
  private static final Pattern KNOWN_HADOOP = Pattern.compile("3\\.[34]\\..*");

  /** The HDFS balancer's own lock, so that neither starts beside the other. */
  private static final Path LOCK = new Path("/system/balancer.id");

  private static final String MIN_FREE = "region.balancer.copy.min.free.percent";
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration LONGEST_LISTING_DELAY = Duration.ofSeconds(30);

  /** Flushes and compactions write new files meanwhile. */
  private static final int MOST_PASSES = 5;

  private final NameNodeConnector nameNode;
  private final StoreFiles files;
  private final DataNodes nodes;
  private final BlockTransfer transfer;
  private final RateLimiter kilobytes;
  private final Consumer<String> notes;
  private final Set<String> noted = ConcurrentHashMap.newKeySet();
  private final AtomicLong bytesCopied = new AtomicLong();

  private BlockCopier(
      Configuration conf,
      NameNodeConnector nameNode,
      double minFree,
      double mbPerSecond,
      Consumer<String> notes) {
    this.nameNode = nameNode;
    this.notes = notes;
    files = new StoreFiles(conf, nameNode.getDistributedFileSystem());
    nodes = new DataNodes(nameNode::getLiveDatanodeStorageReport, minFree);
    transfer = new BlockTransfer(conf, nameNode);
    kilobytes = RateLimiter.create(1024 * mbPerSecond);
  }

  public static BlockCopier open(Configuration conf, double mbPerSecond, Consumer<String> notes)
      throws IOException, RoundException {
    if (!KNOWN_HADOOP.matcher(VersionInfo.getVersion()).matches()) {
      throw new IOException(
          "It is built for Hadoop 3.3 and 3.4, and this is " + VersionInfo.getVersion() + ".");
    }
    FileSystem root = CommonFSUtils.getRootDirFileSystem(conf);
    if (!(root instanceof DistributedFileSystem)) {
      throw new IOException("hbase.rootdir must be on hdfs://, and is on " + root.getUri() + ".");
    }
    double minFree = Settings.amount(conf, MIN_FREE, 10) / 100;
    NameNodeConnector nameNode;
    try {
      nameNode =
          new NameNodeConnector(
              "HDFS balancer or block copier", root.getUri(), LOCK, null, conf, -1);
    } catch (IOException e) {
      throw explain(e);
    }
    nameNode.getKeyManager().startBlockKeyUpdater();
    return new BlockCopier(conf, nameNode, minFree, mbPerSecond, notes);
  }

  private static IOException explain(IOException failure) {
    String type =
        failure instanceof RemoteException
            ? ((RemoteException) failure).getClassName()
            : failure.getClass().getName();
    if (type.equals(AccessControlException.class.getName())) {
      return new IOException("It needs the HDFS superuser: " + failure.getMessage(), failure);
    }
    boolean isBusy =
        type.endsWith("RecoveryInProgressException")
            || String.valueOf(failure.getMessage()).endsWith(" is running.");
    return isBusy ? new BusyException(failure) : failure;
  }

  /**
   * Returns once the NameNode shows {@code host} on every block that can be copied, or when it is
   * cancelled. The {@code readers} keep their replicas if others can be given up.
   */
  public void copy(
      TableDescriptor table,
      RegionInfo region,
      String host,
      Set<String> readers,
      BooleanSupplier isCancelled)
      throws IOException {
    Set<Long> sent = new HashSet<>();
    Stopwatch sinceLastCopy = Stopwatch.createStarted();
    for (int passes = 0; !isCancelled.getAsBoolean(); ) {
      StoreFiles.Blocks missing = files.missingOn(host, table, region);
      List<LocatedBlock> unsent = new ArrayList<>(missing.blocks);
      unsent.removeIf(block -> sent.contains(block.getBlock().getBlockId()));
      if (missing.blocks.isEmpty()) {
        noteSkipped(region, missing.skippedFiles);
        return;
      } else if (!unsent.isEmpty() && passes++ == MOST_PASSES) {
        throw new IOException("its files keep changing");
      } else if (!unsent.isEmpty()) {
        for (LocatedBlock block : unsent) {
          try {
            send(block, host, readers, isCancelled);
            sent.add(block.getBlock().getBlockId());
          } catch (IOException e) {
            // HDFS has no error of its own for a file that was compacted away.
            if (files.missingOn(host, table, region).contains(block)) {
              throw e;
            }
            break;
          }
        }
        sinceLastCopy.reset().start();
      } else if (sinceLastCopy.elapsed().compareTo(LONGEST_LISTING_DELAY) > 0) {
        throw new IOException("the NameNode does not show the new replicas on " + host);
      } else {
        Uninterruptibles.sleepUninterruptibly(POLL);
      }
    }
  }

  private void noteSkipped(RegionInfo region, int skipped) {
    if (skipped > 0 && noted.add(region.getEncodedName())) {
      notes.accept(
          "Shared and erasure-coded files are not copied. Region "
              + region.getEncodedName()
              + " has "
              + skipped
              + ".");
    }
  }

  private void send(
      LocatedBlock block, String host, Set<String> readers, BooleanSupplier isCancelled)
      throws IOException {
    int size = (int) Math.max(1, block.getBlockSize() / 1024);
    do {
      if (isCancelled.getAsBoolean()) {
        return;
      }
    } while (!acquire(size));
    transfer.run(nodes.reserve(block, host, readers));
    bytesCopied.addAndGet(block.getBlockSize());
  }

  private boolean acquire(int size) {
    if (kilobytes.tryAcquire(size, POLL)) {
      return true;
    }
    Uninterruptibles.sleepUninterruptibly(POLL);
    return false;
  }

  public long bytesCopied() {
    return bytesCopied.get();
  }

  @Override
  public void close() {
    nameNode.close();
  }
}
