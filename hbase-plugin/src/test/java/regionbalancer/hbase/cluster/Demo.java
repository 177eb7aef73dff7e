package regionbalancer.hbase.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import regionbalancer.hbase.LogLines;

/**
 * {@code mvn verify -Pdemo}: the test cluster for a person to watch. Failsafe gives the classpath.
 */
class Demo {
  @Test
  void run() throws Exception {
    MiniCluster cluster = MiniCluster.ofSix("demo");
    try {
      System.out.println(
          "Starting HDFS, ZooKeeper, HBase and balancer-service in " + cluster.folder);
      cluster.startWithPlugin();
      Tables tables = new Tables(cluster);
      tables.createBadly();
      System.out.print("Before:\n" + Layout.of(cluster));

      new LogLines(
          line -> {
            if (line.contains(" regions on ") || line.startsWith("Round skipped")) {
              System.out.println(line);
            }
          });
      Rounds rounds = new Rounds(cluster);
      rounds.untilIdle();
      System.out.print("After:\n" + Layout.of(cluster));
      assertThat(tables.intactRows(Tables.SKEWED)).isEqualTo(Tables.ROWS);

      Path status = cluster.folder.resolve("status.txt");
      Files.writeString(status, ShellText.statusDetailed(cluster.admin.getClusterMetrics()));
      System.out.println("For balancer-sim: " + status + " and " + cluster.service.records);
      stayUp(cluster, rounds);
    } finally {
      cluster.stop();
    }
  }

  private static void stayUp(MiniCluster cluster, Rounds rounds) throws InterruptedException {
    int minutes = Integer.getInteger("minutes", 0);
    if (minutes > 0) {
      System.out.printf(
          "ZooKeeper is at 127.0.0.1:%d. Ctrl-C stops all.%n", cluster.zooKeeperPort());
    }
    for (int round = 0; round < 2 * minutes; round++) {
      TimeUnit.SECONDS.sleep(30);
      rounds.run();
    }
  }
}
