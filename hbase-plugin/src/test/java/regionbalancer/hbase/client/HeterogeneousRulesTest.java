package regionbalancer.hbase.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.hadoop.hbase.ServerName;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;

class HeterogeneousRulesTest {
  @Test
  void aDotInAHostsNameMatchesOnlyItself() {
    List<ServerName> servers = List.of(ServerName.valueOf("a.b,1,1"));
    assertThat(HeterogeneousRules.forServers("a.* 1", "rules", servers, Assertions::fail))
        .isEqualTo("a\\.b 1");
  }
}
