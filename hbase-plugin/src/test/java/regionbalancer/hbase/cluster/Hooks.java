package regionbalancer.hbase.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.coprocessor.MasterCoprocessor;
import org.apache.hadoop.hbase.coprocessor.MasterCoprocessorEnvironment;
import org.apache.hadoop.hbase.coprocessor.MasterObserver;
import org.apache.hadoop.hbase.coprocessor.ObserverContext;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessor;
import org.apache.hadoop.hbase.coprocessor.RegionCoprocessorEnvironment;
import org.apache.hadoop.hbase.coprocessor.RegionObserver;
import regionbalancer.hbase.Poll;

/** A coprocessor through which a test acts at an exact moment in the master or in a server. */
public final class Hooks
    implements MasterCoprocessor, MasterObserver, RegionCoprocessor, RegionObserver {
  interface Hook {
    void on(RegionInfo region) throws IOException;
  }

  /** Holds whoever comes to it, from the one with this number on, until it is closed. */
  static final class Gate implements Hook, AutoCloseable {
    private final CountDownLatch opened = new CountDownLatch(1);
    private final AtomicInteger arrivals = new AtomicInteger();
    private final int first;

    Gate(int first) {
      this.first = first;
    }

    @Override
    public void on(RegionInfo region) throws IOException {
      try {
        if (arrivals.incrementAndGet() >= first) {
          opened.await();
        }
      } catch (InterruptedException e) {
        throw new InterruptedIOException();
      }
    }

    void awaitArrival(Terminal.Job job) throws IOException {
      Poll.await("it is held").until(() -> arrivals.get() >= first || !job.process().isAlive());
      assertThat(arrivals.get()).as(job.output()).isGreaterThanOrEqualTo(first);
    }

    void open() {
      opened.countDown();
    }

    @Override
    public void close() {
      open();
    }
  }

  private static final Hook NONE = region -> {};

  static volatile Hook beforeMove = NONE;
  static volatile Hook afterMove = NONE;
  static volatile Hook beforeClose = NONE;
  static volatile Hook beforeGet = NONE;

  /** HBase creates it by reflection. */
  public Hooks() {}

  static void install(Site site) throws IOException {
    site.set("hbase.coprocessor.master.classes", Hooks.class.getName())
        .set("hbase.coprocessor.user.region.classes", Hooks.class.getName());
  }

  static void reset() {
    beforeMove = NONE;
    afterMove = NONE;
    beforeClose = NONE;
    beforeGet = NONE;
  }

  /** Holds the move with this number, from 1, and all later ones. */
  static Gate holdMove(int number) {
    Gate gate = new Gate(number);
    beforeMove = gate;
    return gate;
  }

  @Override
  public Optional<MasterObserver> getMasterObserver() {
    return Optional.of(this);
  }

  @Override
  public Optional<RegionObserver> getRegionObserver() {
    return Optional.of(this);
  }

  @Override
  public void preMove(
      ObserverContext<MasterCoprocessorEnvironment> context,
      RegionInfo region,
      ServerName from,
      ServerName to)
      throws IOException {
    beforeMove.on(region);
  }

  @Override
  public void postMove(
      ObserverContext<MasterCoprocessorEnvironment> context,
      RegionInfo region,
      ServerName from,
      ServerName to)
      throws IOException {
    afterMove.on(region);
  }

  @Override
  public void preClose(ObserverContext<RegionCoprocessorEnvironment> context, boolean isAbort)
      throws IOException {
    beforeClose.on(context.getEnvironment().getRegionInfo());
  }

  @Override
  public void preGetOp(
      ObserverContext<RegionCoprocessorEnvironment> context, Get get, List<Cell> result)
      throws IOException {
    beforeGet.on(context.getEnvironment().getRegionInfo());
  }
}
