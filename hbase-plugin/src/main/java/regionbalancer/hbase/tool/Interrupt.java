package regionbalancer.hbase.tool;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;

/** Ctrl-C or SIGTERM. The JVM ends only once this is closed. */
final class Interrupt implements AutoCloseable {
  private final CountDownLatch asked = new CountDownLatch(1);
  private final CountDownLatch closed = new CountDownLatch(1);
  private volatile boolean isActing;

  Interrupt() {
    Runtime.getRuntime().addShutdownHook(new Thread(this::onSignal, "interrupt"));
  }

  private void onSignal() {
    asked.countDown();
    if (isActing && closed.getCount() > 0) {
      Console.note("Ending after the moves in flight.");
      Uninterruptibles.awaitUninterruptibly(closed);
    }
  }

  /**
   * Until this is called there is nothing to finish or put back, and a signal ends the JVM at once.
   */
  void deferExit() throws Failure {
    isActing = true;
    check();
  }

  boolean isAsked() {
    return asked.getCount() == 0;
  }

  void check() throws Failure {
    sleep(Duration.ZERO);
  }

  void sleep(Duration time) throws Failure {
    if (Uninterruptibles.awaitUninterruptibly(asked, time)) {
      throw Failure.stopped("The tool was interrupted.");
    }
  }

  @Override
  public void close() {
    closed.countDown();
  }
}
