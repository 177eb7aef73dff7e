package regionbalancer.hbase.client;

import com.google.protobuf.NullValue;
import com.google.protobuf.Struct;
import com.google.protobuf.Value;

/** One call's changes to the service's config. A key is a path, such as {@code budget.steps}. */
public final class Overrides {
  private Struct config = Struct.getDefaultInstance();

  public Overrides set(String key, String value) {
    return set(key, Value.newBuilder().setStringValue(value));
  }

  public Overrides set(String key, double value) {
    return set(key, Value.newBuilder().setNumberValue(value));
  }

  public Overrides set(String key, boolean value) {
    return set(key, Value.newBuilder().setBoolValue(value));
  }

  /** The default holds, whatever the service's config says. */
  public Overrides reset(String key) {
    return set(key, Value.newBuilder().setNullValue(NullValue.NULL_VALUE));
  }

  private Overrides set(String key, Value.Builder value) {
    config = with(config, key, value.build());
    return this;
  }

  private static Struct with(Struct map, String path, Value value) {
    String[] keys = path.split("\\.", 2);
    Value entry = value;
    if (keys.length > 1) {
      Struct inner = map.getFieldsOrDefault(keys[0], Value.getDefaultInstance()).getStructValue();
      entry = Value.newBuilder().setStructValue(with(inner, keys[1], value)).build();
    }
    return map.toBuilder().putFields(keys[0], entry).build();
  }

  public Struct build() {
    return config;
  }
}
