package regionbalancer.hbase;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.Struct;
import com.google.protobuf.Value;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.RegionReplicaUtil;
import org.apache.hadoop.hbase.master.LoadBalancer;
import org.apache.hadoop.hbase.master.RegionPlan;
import org.apache.hadoop.hbase.util.EnvironmentEdgeManager;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import regionbalancer.hbase.client.Endpoint;
import regionbalancer.hbase.client.Settings;
import regionbalancer.v1.Dedicated;
import regionbalancer.v1.Plan;
import regionbalancer.v1.Region;
import regionbalancer.v1.Server;

/** The plug-in between a master of six servers and a mock service. */
abstract class PluginFixture {
  FakeMaster master;
  MockService service;
  LoadBalancer balancer;
  LogLines log;

  @BeforeEach
  void start() throws IOException {
    log = new LogLines();
    service = new MockService();
    master = new FakeMaster(6);
    master.conf.set(Endpoint.ADDRESS, service.address());
    master.conf.set(Settings.TIMEOUT, "2m");
    balancer = master.start();
  }

  @AfterEach
  void stop() throws InterruptedException {
    balancer.stop("the test is over");
    service.stop();
    log.close();
    EnvironmentEdgeManager.reset();
  }

  List<RegionPlan> balance() throws IOException {
    return balancer.balanceCluster(master.tables());
  }

  /** As {@code update_config} does. */
  void set(String key, Object value) {
    master.conf.set(key, value.toString());
    balancer.onConfigurationChange(master.conf);
  }

  /** A round moves nothing, logs one line that has {@code why}, and shows it in JMX. */
  void assertSkipped(String why) throws IOException {
    int logged = log.all().size();
    long failures = Jmx.status().getFailuresSinceSuccess();
    assertThat(balance()).isEmpty();
    assertThat(log.all().subList(logged, log.all().size()))
        .singleElement()
        .asString()
        .startsWith("Round skipped.")
        .contains(why)
        .doesNotContain("\n");
    assertThat(Jmx.status().getFailuresSinceSuccess()).isEqualTo(failures + 1);
    assertThat(Jmx.status().getLastFailure()).contains(why);
  }

  Region sent(RegionInfo region) {
    return service.lastRequest().getSnapshot().getRegionsList().stream()
        .filter(sent -> sent.getName().equals(region.getEncodedName()))
        .findAny()
        .orElseThrow();
  }

  /** A setting in the last request. */
  Value config(String section, String key) {
    Struct config = service.lastRequest().getConfig();
    return config.getFieldsOrThrow(section).getStructValue().getFieldsOrThrow(key);
  }

  /** The state of each host in the last request. */
  Map<String, String> sentStates() {
    return service.lastRequest().getSnapshot().getServersList().stream()
        .collect(Collectors.toMap(server -> server.getName().split(",")[0], Server::getState));
  }

  static RegionPlan plan(RegionInfo region, int from, int to) {
    return new RegionPlan(region, FakeMaster.rs(from), FakeMaster.rs(to));
  }

  static RegionInfo replica(RegionInfo primary, int id) {
    return RegionReplicaUtil.getRegionInfoForReplica(primary, id);
  }

  static Plan.Builder dedicating(String table, int... servers) {
    Dedicated.Builder pool = Dedicated.newBuilder().addTables(table);
    for (int server : servers) {
      pool.addServers(FakeMaster.rs(server).getServerName());
    }
    return Plan.newBuilder().addDedicated(pool);
  }
}
