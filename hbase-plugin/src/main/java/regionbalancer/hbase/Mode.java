package regionbalancer.hbase;

import java.util.Locale;
import org.apache.hadoop.conf.Configuration;
import regionbalancer.hbase.client.RoundException;
import regionbalancer.hbase.client.Settings;

/** Who balances. */
enum Mode {
  /** The service. */
  ACTIVE,
  /** HBase's balancer. The service is asked too, and its plan is only logged. */
  SHADOW,
  /** HBase's balancer alone. */
  STOCK;

  static final String KEY = "region.balancer.mode";

  static Mode read(Configuration conf) throws RoundException {
    String text = Settings.text(conf, KEY, ACTIVE.toString());
    for (Mode mode : values()) {
      if (mode.name().equalsIgnoreCase(text)) {
        return mode;
      }
    }
    throw RoundException.badSetting(KEY, text, "active, shadow or stock");
  }

  boolean callsService() {
    return this != STOCK;
  }

  boolean stockActs() {
    return this != ACTIVE;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
