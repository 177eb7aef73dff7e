package regionbalancer.hbase;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** What the manual prints, so that tests run that very text. */
public final class Docs {
  private Docs() {}

  private static String read(String page) throws IOException {
    return Files.readString(
        Path.of(System.getProperty("workspace"), "docs").resolve(page).normalize());
  }

  /** The one block of shell commands on the page that has this text. */
  public static String commands(String page, String text) throws IOException {
    List<String> blocks =
        Pattern.compile("(?s)```sh\n(.*?)```")
            .matcher(read(page))
            .results()
            .map(block -> block.group(1))
            .filter(block -> block.contains(text))
            .toList();
    assertThat(blocks).as("blocks with %s in %s", text, page).hasSize(1);
    return blocks.get(0);
  }

  /** Every key in the table of the plug-in's settings. */
  public static List<String> settings() throws IOException {
    String table = read("hbase-plugin.md").split("\\| `region.balancer.` \\|")[1].split("\n\n")[0];
    List<String> keys = new ArrayList<>();
    for (String row : table.lines().skip(2).toList()) {
      for (String key : row.split("\\|")[1].split(",")) {
        keys.add("region.balancer." + key.replace("`", "").trim());
      }
    }
    assertThat(keys).contains("region.balancer.mode", "region.balancer.stock.class");
    return keys;
  }
}
