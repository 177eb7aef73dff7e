package regionbalancer.hbase.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Table;
import regionbalancer.hbase.Poll;

/** Clients that repeat a request on threads of their own, until they are closed. */
final class Workers implements AutoCloseable {
  interface Request {
    void send(Table table) throws IOException, InterruptedException;
  }

  interface Client {
    void send(Connection connection) throws IOException, InterruptedException;
  }

  private final List<Thread> threads = new ArrayList<>();
  private final List<Throwable> failures = new CopyOnWriteArrayList<>();
  private final Connection connection;
  private volatile boolean isClosed;

  Workers(MiniCluster cluster) throws IOException {
    Configuration conf = new Configuration(cluster.connection.getConfiguration());
    conf.setInt(HConstants.HBASE_CLIENT_RETRIES_NUMBER, 100);
    conf.setInt(HConstants.HBASE_CLIENT_PAUSE, 20);
    connection = ConnectionFactory.createConnection(conf);
  }

  Workers add(TableName name, Request request) {
    return add(
        shared -> {
          try (Table table = shared.getTable(name)) {
            request.send(table);
          }
        });
  }

  Workers add(Client client) {
    Thread thread = new Thread(() -> repeat(client), "client " + threads.size());
    thread.setDaemon(true);
    threads.add(thread);
    thread.start();
    return this;
  }

  private void repeat(Client client) {
    try {
      while (!isClosed) {
        client.send(connection);
      }
    } catch (IOException | InterruptedException | RuntimeException | AssertionError e) {
      failures.add(e);
    }
  }

  /** Fails if any request did. */
  @Override
  public void close() throws IOException {
    isClosed = true;
    Poll.await("the clients end").until(() -> threads.stream().noneMatch(Thread::isAlive));
    connection.close();
    assertThat(failures).isEmpty();
  }
}
