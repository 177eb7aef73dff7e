package regionbalancer.hbase;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The real balancer-service, on a free loopback port. */
public final class RealService {
  /** Runs a command until standard input closes, which it also does if this JVM is killed. */
  private static final String LIFELINE = "trap '' INT; \"$@\" & read -r _; kill -9 $!; wait";

  private static final Pattern LISTENING =
      Pattern.compile("\"address\":\"(127\\.0\\.0\\.1:\\d+)\"");

  private static final String QUICK = "history: {window: 0s, cool_down: 0s}\n";

  public final String address;
  public final Path records;
  private final Path folder;
  private final Process process;

  /** Its log is in {@code folder}. */
  public RealService(Path folder, String... flags) throws IOException, InterruptedException {
    Files.createDirectories(folder);
    this.folder = folder;
    records = folder.resolve("records");
    Path log = folder.resolve("service.log");
    List<String> command =
        new ArrayList<>(List.of("sh", "-c", LIFELINE, "sh", binary("balancer-service")));
    command.addAll(List.of("--listen", "127.0.0.1:0"));
    command.addAll(List.of(flags));
    process =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    String said =
        Poll.until(
            "the service starts",
            () -> Files.readString(log),
            text -> LISTENING.matcher(text).find() || text.matches("(?is).*error.*\n"));
    Matcher listening = LISTENING.matcher(said);
    if (!listening.find()) {
      kill();
      throw new IOException("The service did not start: " + said);
    }
    address = listening.group(1);
  }

  /** One that records. Its defaults suit rounds that are minutes apart, and not seconds. */
  public static RealService forQuickRounds(Path folder, String... more)
      throws IOException, InterruptedException {
    Path config = Files.writeString(folder.resolve("config.yaml"), QUICK);
    List<String> flags =
        new ArrayList<>(List.of("--config=" + config, "--record=" + folder.resolve("records")));
    flags.addAll(List.of(more));
    return new RealService(folder, flags.toArray(String[]::new));
  }

  /** Replaces what the config has beside the times for quick rounds. */
  public void reload(String yaml) throws IOException, InterruptedException {
    reloadWhole(QUICK + yaml);
  }

  /** Rewrites the config, and sends SIGHUP. */
  public void reloadWhole(String yaml) throws IOException, InterruptedException {
    Files.writeString(folder.resolve("config.yaml"), yaml);
    long before = reloads();
    Signals.send("HUP", process.children().findAny().orElseThrow());
    Poll.await("the service reloads").until(() -> reloads() > before);
  }

  private long reloads() throws IOException {
    return Files.readString(folder.resolve("service.log"))
        .lines()
        .filter(line -> line.contains("\"reloaded\""))
        .count();
  }

  public static String binary(String name) throws IOException {
    return Path.of(System.getProperty("binaries"), name).toRealPath().toString();
  }

  /** The snapshots that it has recorded. */
  public List<Path> recordedFiles() throws IOException {
    try (Stream<Path> files = Files.walk(records)) {
      return files.filter(file -> file.toString().endsWith(".snapshot.json")).sorted().toList();
    } catch (UncheckedIOException renamedMeanwhile) {
      return recordedFiles();
    }
  }

  /** Waits for the record of a snapshot that was taken after this time. */
  public JsonNode snapshotAfter(Instant time) {
    return Poll.until(
        "the snapshot is recorded",
        this::lastSnapshot,
        last -> last != null && Instant.parse(last.get("taken_at").asText()).isAfter(time));
  }

  private JsonNode lastSnapshot() throws IOException {
    List<Path> files = recordedFiles();
    return files.isEmpty()
        ? null
        : new ObjectMapper().readTree(files.get(files.size() - 1).toFile());
  }

  public void kill() throws IOException, InterruptedException {
    process.getOutputStream().close();
    process.waitFor();
  }
}
