package regionbalancer.hbase.tool;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import java.util.Collection;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;

/** Works through a list on a few threads. */
final class Parallel {
  interface Task<T> {
    void run(T item) throws Failure;
  }

  private Parallel() {}

  /**
   * Starts the items in order. After a failure it starts no more, and waits for the running ones.
   */
  static <T> void forEach(int threads, Collection<T> items, Task<T> task) throws Failure {
    AtomicReference<Throwable> first = new AtomicReference<>();
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    for (T item : items) {
      pool.execute(
          () -> {
            try {
              if (first.get() == null) {
                task.run(item);
              }
            } catch (Failure | RuntimeException | Error e) {
              first.compareAndSet(null, e);
            }
          });
    }
    pool.shutdown();
    Uninterruptibles.awaitTerminationUninterruptibly(pool);
    if (first.get() != null) {
      Throwables.throwIfUnchecked(first.get());
      throw (Failure) first.get();
    }
  }
}
