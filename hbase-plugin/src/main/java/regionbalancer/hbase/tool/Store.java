package regionbalancer.hbase.tool;

import com.google.gson.JsonParseException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Set;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.zookeeper.ZKUtil;
import org.apache.hadoop.hbase.zookeeper.ZKWatcher;
import org.apache.zookeeper.KeeperException;
import regionbalancer.hbase.client.ToolNodes;

/**
 * What copies of the tool on all machines share: small JSON documents in the cluster's ZooKeeper.
 */
final class Store implements AutoCloseable {
  /** ZooKeeper drops the connection of a client that sends 1 MB. */
  private static final int LARGEST_NODE = 900 << 10;

  private interface Call<T> {
    T run() throws KeeperException, InterruptedException;
  }

  private final ZKWatcher zooKeeper;

  Store(ZKWatcher zooKeeper) {
    this.zooKeeper = zooKeeper;
  }

  /** Null if there is none. */
  <T> T read(String node, Class<T> type) throws IOException {
    byte[] data = call(() -> ZKUtil.getData(zooKeeper, path(node)));
    try {
      return data == null ? null : Json.GSON.fromJson(Json.versioned(Bytes.toString(data)), type);
    } catch (JsonParseException e) {
      throw new IOException(
          "The ZooKeeper node " + path(node) + " can't be read: " + Json.describe(e), e);
    }
  }

  void write(String node, Object value) throws IOException {
    byte[] data = encode(node, value);
    call(
        () -> {
          ZKUtil.createSetData(zooKeeper, path(node), data);
          return null;
        });
  }

  /** Creates a node that ends with this process, unless it exists. */
  void createEphemeral(String node, Object value) throws IOException {
    byte[] data = encode(node, value);
    call(
        () -> {
          ZKUtil.createWithParents(zooKeeper, ZKUtil.getParent(path(node)));
          return ZKUtil.createEphemeralNodeAndWatch(zooKeeper, path(node), data);
        });
  }

  void delete(String node) throws IOException {
    call(
        () -> {
          ZKUtil.deleteNodeFailSilent(zooKeeper, path(node));
          return null;
        });
  }

  Set<ServerName> drained() throws IOException {
    return call(() -> ToolNodes.drained(zooKeeper));
  }

  private byte[] encode(String node, Object value) throws IOException {
    byte[] data = Bytes.toBytes(Json.withVersion(value).toString());
    if (data.length > LARGEST_NODE) {
      throw new IOException("The ZooKeeper node " + path(node) + " would be over 900 KB.");
    }
    return data;
  }

  private String path(String node) {
    return ToolNodes.path(zooKeeper, node);
  }

  private <T> T call(Call<T> call) throws IOException {
    try {
      return callInSession(call);
    } catch (KeeperException.NoAuthException e) {
      throw new IOException("ZooKeeper refuses " + e.getPath() + ". Log in as HBase's user.", e);
    } catch (KeeperException e) {
      throw new IOException("ZooKeeper failed: " + e.getMessage(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }

  /** A new session lacks the lock of the old one, which its holder then sees. */
  private synchronized <T> T callInSession(Call<T> call)
      throws IOException, KeeperException, InterruptedException {
    try {
      return call.run();
    } catch (KeeperException.SessionExpiredException e) {
      zooKeeper.reconnectAfterExpiration();
      return call.run();
    }
  }

  @Override
  public void close() {
    zooKeeper.close();
  }
}
