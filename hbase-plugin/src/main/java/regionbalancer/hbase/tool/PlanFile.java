package regionbalancer.hbase.tool;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.gson.JsonElement;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.snakeyaml.engine.v2.api.ConstructNode;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.Tag;
import regionbalancer.v1.RegionMove;

/** The moves of a plan, in a file of {@code balancer-sim plan} or in a journal. */
final class PlanFile {
  private static final long LARGEST_FILE = 256 << 20;
  private static final Set<String> KEYS = ImmutableSet.of("region", "from", "to", "wave", "reason");

  private PlanFile() {}

  static List<RegionMove> read(Path file) throws Failure {
    String text = text(file);
    try {
      boolean isYaml = file.toString().toLowerCase(Locale.ROOT).matches(".*\\.ya?ml");
      return moves(isYaml ? yaml(text) : JsonParser.parseString(text));
    } catch (JsonParseException e) {
      throw notAPlan(file, Json.describe(e));
    } catch (YamlEngineException e) {
      throw notAPlan(file, e.getMessage().trim());
    }
  }

  /** Numbers stay text, as a region's name can look like one. */
  private static JsonElement yaml(String text) {
    ConstructNode asText =
        node -> node instanceof ScalarNode ? ((ScalarNode) node).getValue() : null;
    LoadSettings settings =
        LoadSettings.builder()
            .setCodePointLimit(Integer.MAX_VALUE)
            .setTagConstructors(ImmutableMap.of(Tag.INT, asText, Tag.FLOAT, asText))
            .build();
    return Json.GSON.toJsonTree(new Load(settings).loadFromString(text));
  }

  private static Failure notAPlan(Path file, String why) {
    return Failure.refused(
        "%s is no plan: %s. Write one with `balancer-sim plan --output plan.json`.", file, why);
  }

  static String text(Path file) throws Failure {
    try {
      if (Files.size(file) > LARGEST_FILE) {
        throw Failure.refused("%s is over %d MB.", file, LARGEST_FILE >> 20);
      }
      return StandardCharsets.UTF_8
          .newDecoder()
          .decode(ByteBuffer.wrap(Files.readAllBytes(file)))
          .toString();
    } catch (NoSuchFileException e) {
      throw Failure.refused("There is no file %s.", file);
    } catch (CharacterCodingException e) {
      throw Failure.refused("%s is not UTF-8 text. Save it as that.", file);
    } catch (IOException e) {
      throw Failure.refused("%s can't be read: %s", file, Failure.describe(e));
    }
  }

  static List<RegionMove> moves(JsonElement document) {
    JsonElement list = document.isJsonObject() ? document.getAsJsonObject().get("moves") : null;
    if (list == null || !list.isJsonArray()) {
      throw new JsonParseException("it has no list of `moves`");
    }
    List<RegionMove> moves = new ArrayList<>();
    Set<String> regions = new HashSet<>();
    boolean hasWaves = false;
    for (JsonElement entry : list.getAsJsonArray()) {
      String place = "moves[" + moves.size() + "]";
      RegionMove move = move(entry, place);
      if (!regions.add(move.getRegion())) {
        throw new JsonParseException(place + " is the second move of region " + move.getRegion());
      }
      if (!moves.isEmpty() && move.getWave() < Iterables.getLast(moves).getWave()) {
        throw new JsonParseException(place + " is in an earlier wave than the move before it");
      }
      hasWaves |= move.getWave() > 0 || !move.getReason().isEmpty();
      moves.add(move);
    }
    // Nobody has said that the moves of a bare list are safe together.
    for (int i = 0; !hasWaves && i < moves.size(); i++) {
      moves.set(i, moves.get(i).toBuilder().setWave(i).build());
    }
    return moves;
  }

  private static RegionMove move(JsonElement entry, String place) {
    if (!entry.isJsonObject()) {
      throw new JsonParseException(place + " is not a map");
    }
    Map<String, String> fields = new HashMap<>();
    for (Map.Entry<String, JsonElement> field : entry.getAsJsonObject().entrySet()) {
      if (!KEYS.contains(field.getKey())) {
        throw new JsonParseException(place + " has the unknown key `" + field.getKey() + "`");
      }
      if (field.getValue().isJsonPrimitive()) {
        fields.put(field.getKey(), field.getValue().getAsString());
      } else if (!field.getValue().isJsonNull()) {
        throw new JsonParseException(place + "." + field.getKey() + " is a list or a map");
      }
    }
    if (!fields.containsKey("region") || !fields.containsKey("to")) {
      throw new JsonParseException(place + " needs a `region` and a `to`");
    }
    String wave = fields.getOrDefault("wave", "0");
    if (!wave.matches("\\d{1,9}")) {
      throw new JsonParseException(place + ".wave is not a whole number from 0 on");
    }
    RegionMove.Builder move =
        RegionMove.newBuilder()
            .setRegion(fields.get("region"))
            .setTo(fields.get("to"))
            .setWave(Integer.parseInt(wave))
            .setReason(fields.getOrDefault("reason", ""));
    return (fields.containsKey("from") ? move.setFrom(fields.get("from")) : move).build();
  }
}
