package regionbalancer.hbase.tool;

import com.google.common.collect.Lists;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.annotations.SerializedName;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import regionbalancer.v1.RegionMove;

/**
 * A plan and how far it got, as lines of JSON. The first has the plan. Each later one is an event
 * of one move, and is on the disk before the tool goes on.
 */
final class Journal {
  private static final DateTimeFormatter NAME =
      DateTimeFormatter.ofPattern("yyyyMMdd'T'HHmmss.SSS'Z'").withZone(ZoneOffset.UTC);

  enum Event {
    @SerializedName("started")
    STARTED,
    @SerializedName("moved")
    MOVED,
    @SerializedName("skipped")
    SKIPPED
  }

  private static final class Head {
    String clusterId;
    String command;
    Limits limits;
  }

  private static final class Line {
    String at;
    Event event;
    String region;
  }

  final Path file;
  final List<RegionMove> moves;
  private final Head head;
  private final Map<String, Event> latest = new HashMap<>();

  /** The bytes of the whole lines. A kill can leave a part of one more. */
  private long length;

  private Journal(Path file, Head head, List<RegionMove> moves) {
    this.file = file;
    this.head = head;
    this.moves = moves;
  }

  static Journal create(
      Path folder, String clusterId, String command, Limits limits, List<RegionMove> moves)
      throws IOException {
    Head head = new Head();
    head.clusterId = clusterId;
    head.command = command;
    head.limits = limits;
    JsonObject first = Json.withVersion(head);
    first.add("moves", Json.GSON.toJsonTree(Lists.transform(moves, Json::of)));
    Path file = folder.resolve(NAME.format(Instant.now()) + "-" + command + ".jsonl");
    Journal journal = new Journal(Files.createFile(file).toAbsolutePath(), head, moves);
    journal.append(first.toString());
    return journal;
  }

  static Journal read(Path file) throws Failure {
    String text = PlanFile.text(file);
    String whole = text.substring(0, text.lastIndexOf('\n') + 1);
    String[] lines = whole.split("\n");
    int number = 0;
    try {
      JsonObject first = Json.versioned(lines[0]);
      Head head = Json.GSON.fromJson(first, Head.class);
      if (head.clusterId == null || head.command == null || head.limits == null) {
        throw new JsonParseException("it needs a cluster_id, a command and limits");
      }
      Journal journal = new Journal(file, head, PlanFile.moves(first));
      journal.length = whole.getBytes(StandardCharsets.UTF_8).length;
      for (number = 1; number < lines.length; number++) {
        journal.replay(Json.GSON.fromJson(lines[number], Line.class));
      }
      return journal;
    } catch (JsonParseException e) {
      throw Failure.refused(
          "%s is no journal of this tool. Line %d: %s.", file, number + 1, Json.describe(e));
    }
  }

  /** {@code line} is null if it is blank. */
  private void replay(Line line) {
    if (line == null) {
      return;
    }
    if (line.event == null || line.region == null) {
      throw new JsonParseException("it needs a region, and an event of started, moved or skipped");
    }
    latest.put(line.region, line.event);
  }

  String clusterId() {
    return head.clusterId;
  }

  String command() {
    return head.command;
  }

  Limits limits() {
    return head.limits;
  }

  /** The moves that are not known to be made. */
  synchronized List<RegionMove> unfinished() {
    List<RegionMove> rest = new ArrayList<>(moves);
    rest.removeIf(move -> latest.get(move.getRegion()) == Event.MOVED);
    return rest;
  }

  /** The moves that were made, or that were in flight at a kill. */
  synchronized List<RegionMove> begun() {
    List<RegionMove> begun = new ArrayList<>(moves);
    begun.removeIf(move -> latest.getOrDefault(move.getRegion(), Event.SKIPPED) == Event.SKIPPED);
    return begun;
  }

  synchronized void record(Event event, String region) throws IOException {
    Line line = new Line();
    line.at = Instant.now().toString();
    line.event = event;
    line.region = region;
    append(Json.GSON.toJson(line));
    latest.put(region, event);
  }

  private void append(String line) throws IOException {
    ByteBuffer bytes = StandardCharsets.UTF_8.encode(line + "\n");
    try (FileChannel out = FileChannel.open(file, StandardOpenOption.WRITE)) {
      out.truncate(length).position(length);
      while (bytes.hasRemaining()) {
        out.write(bytes);
      }
      out.force(false);
      length = out.position();
    }
  }
}
