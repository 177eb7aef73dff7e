package regionbalancer.hbase;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;

/** Java itself can send only TERM and KILL. */
public final class Signals {
  private Signals() {}

  public static void send(String name, ProcessHandle process)
      throws IOException, InterruptedException {
    Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start();
    assertThat(kill.waitFor()).isZero();
  }
}
