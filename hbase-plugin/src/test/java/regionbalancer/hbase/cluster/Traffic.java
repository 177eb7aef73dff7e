package regionbalancer.hbase.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static regionbalancer.hbase.cluster.Tables.FAMILY;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;

/** A reader and a writer all over a table that {@link Tables#write} has filled. */
final class Traffic implements AutoCloseable {
  private static final int PAUSE_MILLIS = 25;

  private final MiniCluster cluster;
  private final TableName name;
  private final Workers workers;

  /** The writer's rows that HBase has acknowledged. */
  private final AtomicInteger written = new AtomicInteger();

  private final AtomicInteger read = new AtomicInteger();

  Traffic(MiniCluster cluster, TableName name) throws IOException {
    this.cluster = cluster;
    this.name = name;
    workers = new Workers(cluster).add(name, this::write).add(name, this::read);
  }

  /** Steps through the table in strides, so that every region has the same traffic. */
  private static byte[] row(int number) {
    return Bytes.add(Tables.key(number % Tables.ROWS * 491 % Tables.ROWS), Bytes.toBytes(number));
  }

  private void write(Table table) throws IOException, InterruptedException {
    int number = written.get();
    table.put(new Put(row(number)).addColumn(FAMILY, FAMILY, Bytes.toBytes(number)));
    written.incrementAndGet();
    Thread.sleep(PAUSE_MILLIS);
  }

  private void read(Table table) throws IOException, InterruptedException {
    int old = read.incrementAndGet() % Tables.ROWS * 491 % Tables.ROWS;
    assertThat(table.get(new Get(Tables.key(old))).value()).isEqualTo(Tables.value(old));
    int newest = written.get() - 1;
    if (newest >= 0) {
      assertThat(table.get(new Get(row(newest))).value()).isEqualTo(Bytes.toBytes(newest));
    }
    Thread.sleep(PAUSE_MILLIS);
  }

  /** Stops the traffic, and reads back every row. */
  void assertNoRowLost() throws IOException {
    close();
    assertThat(List.of(written.get(), read.get())).allMatch(count -> count > 0);
    try (Table table = cluster.connection.getTable(name)) {
      var rows =
          table.get(
              IntStream.range(0, written.get()).mapToObj(number -> new Get(row(number))).toList());
      for (int number = 0; number < rows.length; number++) {
        assertThat(rows[number].value()).as("row %d", number).isEqualTo(Bytes.toBytes(number));
      }
    }
    assertThat(new Tables(cluster).intactRows(name)).isEqualTo(Tables.ROWS);
  }

  @Override
  public void close() throws IOException {
    workers.close();
  }
}
