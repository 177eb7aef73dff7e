package regionbalancer.hbase.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import regionbalancer.hbase.RealService;

/** Snapshot files: the one that {@code import} makes, against the one that the service records. */
final class Snapshots {
  private Snapshots() {}

  static JsonNode importStatus(MiniCluster cluster) throws IOException, InterruptedException {
    Path status =
        Files.writeString(
            cluster.folder.resolve("status.txt"),
            ShellText.statusDetailed(cluster.admin.getClusterMetrics()));
    Path topology =
        Files.writeString(
            cluster.folder.resolve("topology.txt"), ShellText.topology(cluster.hosts));
    Path errors = cluster.folder.resolve("import.log");
    Process process =
        new ProcessBuilder(
                RealService.binary("balancer-sim"),
                "import",
                status.toString(),
                "--topology",
                topology.toString(),
                "--format",
                "json")
            .redirectError(errors.toFile())
            .start();
    byte[] json = process.getInputStream().readAllBytes();
    if (process.waitFor() != 0) {
      throw new IOException(Files.readString(errors));
    }
    return new ObjectMapper().readTree(json);
  }

  static void assertSameCluster(JsonNode imported, JsonNode sent) {
    assertSameFields(imported, sent, "servers", "rack", "state");
    assertSameFields(
        imported,
        sent,
        "regions",
        "table",
        "server",
        "replica_of",
        "start_key",
        "end_key",
        "storefile_mb",
        "memstore_mb",
        "write_count");
    // The shell prints locality for the current host only, and no region's filtered rows.
    Map<String, JsonNode> regions = byName(sent, "regions");
    for (JsonNode region : imported.get("regions")) {
      if (!region.get("table").asText().startsWith("hbase:")) {
        assertThat(region.get("read_count"))
            .isEqualTo(regions.get(region.get("name").asText()).get("read_count"));
      }
      String host = region.get("server").asText().split(",")[0];
      double share =
          regions.get(region.get("name").asText()).path("locality").path(host).asDouble();
      assertThat(region.path("locality").path(host).asDouble())
          .as("%s", region)
          .isCloseTo(share, within(1e-6));
    }
  }

  private static void assertSameFields(
      JsonNode imported, JsonNode sent, String list, String... fields) {
    Map<String, JsonNode> expected = byName(sent, list);
    assertThat(byName(imported, list)).containsOnlyKeys(expected.keySet());
    for (JsonNode item : imported.get(list)) {
      for (String field : fields) {
        assertThat(item.get(field))
            .as("%s of %s", field, item)
            .isEqualTo(expected.get(item.get("name").asText()).get(field));
      }
    }
  }

  static Map<String, JsonNode> byName(JsonNode snapshot, String list) {
    Map<String, JsonNode> items = new TreeMap<>();
    snapshot.get(list).forEach(item -> items.put(item.get("name").asText(), item));
    return items;
  }
}
