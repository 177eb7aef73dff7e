package regionbalancer.hbase.tool;

import com.google.common.base.Throwables;
import com.google.gson.FieldNamingPolicy;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParseException;
import com.google.gson.JsonParser;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.MapEntry;
import com.google.protobuf.Message;
import com.google.protobuf.Timestamp;
import com.google.protobuf.Value;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** The JSON of the tool's files and nodes. */
final class Json {
  static final Gson GSON =
      new GsonBuilder()
          .setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES)
          .create();

  /** Of journals and of ZooKeeper nodes. */
  private static final int VERSION = 1;

  private Json() {}

  static JsonObject withVersion(Object value) {
    JsonObject document = new JsonObject();
    document.addProperty("version", VERSION);
    document.asMap().putAll(GSON.toJsonTree(value).getAsJsonObject().asMap());
    return document;
  }

  /** Refuses a document of another version. */
  static JsonObject versioned(String text) {
    JsonElement document = JsonParser.parseString(text);
    JsonElement version =
        document.isJsonObject() ? document.getAsJsonObject().get("version") : null;
    if (version == null) {
      throw new JsonParseException("it has no version");
    }
    if (!version.toString().equals(Integer.toString(VERSION))) {
      throw new JsonParseException(
          "it has version " + version + ", and this tool reads version " + VERSION);
    }
    return document.getAsJsonObject();
  }

  /** Without Gson's hints for programmers. */
  static String describe(JsonParseException fault) {
    return String.valueOf(Throwables.getRootCause(fault).getMessage())
        .split("\\R", 2)[0]
        .replaceFirst("^Use JsonReader.* to accept ", "");
  }

  /** A message as our files have it. Protobuf's own JSON would put counters in quotes. */
  static JsonObject of(Message message) {
    JsonObject object = new JsonObject();
    for (Map.Entry<FieldDescriptor, Object> field : message.getAllFields().entrySet()) {
      object.add(
          field.getKey().getName(),
          field.getKey().isMapField()
              ? ofMap((List<?>) field.getValue())
              : ofValue(field.getValue()));
    }
    return object;
  }

  private static JsonObject ofMap(List<?> entries) {
    JsonObject map = new JsonObject();
    for (Object item : entries) {
      MapEntry<?, ?> entry = (MapEntry<?, ?>) item;
      map.add(entry.getKey().toString(), ofValue(entry.getValue()));
    }
    return map;
  }

  private static JsonElement ofValue(Object value) {
    if (value instanceof Value) {
      Value load = (Value) value;
      return GSON.toJsonTree(load.hasNumberValue() ? load.getNumberValue() : null);
    }
    if (value instanceof Timestamp) {
      Timestamp time = (Timestamp) value;
      return GSON.toJsonTree(Instant.ofEpochSecond(time.getSeconds(), time.getNanos()).toString());
    }
    return GSON.toJsonTree(value);
  }
}
