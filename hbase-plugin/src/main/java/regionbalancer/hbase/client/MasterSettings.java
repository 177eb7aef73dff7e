package regionbalancer.hbase.client;

import com.google.common.io.ByteStreams;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.time.LocalTime;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.ServerName;
import regionbalancer.v1.HbaseSettings;

/** Collects the master's balancer settings for the service, which alone interprets them. */
public final class MasterSettings {
  public static final String RULES_FILE = "hbase.master.balancer.heterogeneousRegionCountRulesFile";

  /** Only these leave the master: its other settings can hold passwords. */
  private static final String BALANCER_KEYS =
      "^hbase\\.((master\\.balancer|master\\.loadbalance|balancer|offpeak)\\."
          + "|regions\\.(slop|overallSlop)$)"
          + "|^region\\.balancer\\.conditionals$";

  private static final int LARGEST_RULES_FILE = 1 << 20;

  /** The last read of the rules file that outlasted its round. */
  private volatile Future<String> stalled;

  /** The settings may name another file now. */
  public void reset() {
    stalled = null;
  }

  public HbaseSettings read(
      Configuration conf, Set<ServerName> servers, long timeoutMillis, Consumer<String> warn)
      throws RoundException {
    HbaseSettings.Builder settings =
        HbaseSettings.newBuilder()
            .putAllProperties(conf.getValByRegex(BALANCER_KEYS))
            .setLocalHour(LocalTime.now().getHour());
    String file = conf.getTrimmed(RULES_FILE, "");
    if (!file.isEmpty()) {
      try {
        Callable<String> rules =
            () -> HeterogeneousRules.forServers(text(new Path(file), conf), file, servers, warn);
        settings.setHeterogeneousRules(within(timeoutMillis, rules));
      } catch (ExecutionException e) {
        warn.accept("The file in " + RULES_FILE + " can't be read: " + e.getCause());
      }
    }
    return settings.build();
  }

  /**
   * HDFS can block for many minutes, and the master holds its balancer lock meanwhile. While one
   * read hangs no other starts, so neither threads nor the waits of rsgroups add up.
   */
  private String within(long timeoutMillis, Callable<String> rules)
      throws ExecutionException, RoundException {
    Future<String> earlier = stalled;
    if (earlier != null && !earlier.isDone()) {
      throw new RoundException("An earlier read of the file in " + RULES_FILE + " still hangs.");
    }
    FutureTask<String> read = new FutureTask<>(rules);
    Thread reader = new Thread(read, "region-balancer-rules");
    reader.setDaemon(true);
    reader.start();
    try {
      return read.get(timeoutMillis, TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      stalled = read;
      String late = "The file in %s was not read within %d ms (%s).";
      throw new RoundException(String.format(late, RULES_FILE, timeoutMillis, Settings.TIMEOUT));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new RoundException("The master interrupted the round.");
    }
  }

  private static String text(Path path, Configuration conf) throws IOException {
    try (InputStream in = path.getFileSystem(conf).open(path)) {
      byte[] bytes = ByteStreams.toByteArray(ByteStreams.limit(in, LARGEST_RULES_FILE + 1));
      if (bytes.length > LARGEST_RULES_FILE) {
        throw new IOException(path + " is over 1 MB");
      }
      return new String(bytes, StandardCharsets.UTF_8);
    }
  }
}
