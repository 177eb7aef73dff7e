package regionbalancer.hbase;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.master.RackManager;
import org.apache.hadoop.net.TableMapping;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import regionbalancer.hbase.client.Racks;

/** Racks as HDFS's own settings give them. */
class RacksTest {
  private static final List<ServerName> SERVERS =
      List.of(ServerName.valueOf("127.0.0.1,16020,1"), ServerName.valueOf("127.0.0.2,16020,1"));

  private final Configuration conf = new Configuration();
  private Path table;

  @BeforeEach
  void useATable(@TempDir Path folder) {
    table = folder.resolve("racks");
    conf.set(Racks.HDFS_MAPPING, TableMapping.class.getName());
    conf.set(Racks.TABLE_FILE, table.toString());
  }

  @Test
  void aTableIsReadAndReadAgainForANewHost() throws Exception {
    Racks racks = new Racks(conf);
    Files.writeString(table, "127.0.0.1 /a\n");
    assertThat(racks.of(SERVERS)).containsExactly("/a", "/default-rack");
    Files.writeString(table, "127.0.0.1 /a\n127.0.0.2 /b\n");
    assertThat(racks.of(SERVERS)).containsExactly("/a", "/b");
    assertThat(racks.getRack(SERVERS.get(1))).isEqualTo("/b");
  }

  @Test
  void aMissingTableOrClassStopsRoundsButNotAssignment() {
    assertThatThrownBy(() -> new Racks(conf).of(SERVERS)).hasMessageContaining(Racks.TABLE_FILE);
    conf.set(Racks.HDFS_MAPPING, "no.Such");
    assertThatThrownBy(() -> new Racks(conf).of(SERVERS)).hasMessageContaining("no.Such");
    assertThat(new Racks(conf).getRack(SERVERS.get(0))).isEqualTo(RackManager.UNKNOWN_RACK);
  }

  @Test
  void hbasesOwnSettingWins() throws Exception {
    conf.set(Racks.HBASE_MAPPING, FakeMaster.Racks.class.getName());
    assertThat(new Racks(conf).of(List.of(FakeMaster.rs(4)))).containsExactly("/rack1");
  }
}
