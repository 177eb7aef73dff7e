package regionbalancer.hbase.client;

import com.google.common.primitives.Doubles;
import com.google.common.primitives.Ints;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HConstants;

/** The limits of one round. They are read anew for each, so that a bad one costs only rounds. */
public final class Settings {
  public static final String TIMEOUT = "region.balancer.timeout";
  public static final String MAX_MOVES = "region.balancer.max.moves";
  public static final String MAX_MOVES_PER_SERVER = "region.balancer.max.moves.per.server";

  /** Counters are up to one report old, so over this many reports a rate is off by a tenth. */
  private static final long REPORTS_PER_SAMPLE = 10;

  /** The cap for each server on a master that starts a round's moves all at once. */
  private static final int UNPACED_MOVES_PER_SERVER = 10;

  public final long timeoutMillis;
  public final int maxMoves;
  public final int maxMovesPerServer;

  /** The time that the master has for a round's moves. */
  public final long roundMillis;

  /** The least time between two samples of a counter that gives a rate. */
  public final long sampleMillis;

  public Settings(Configuration conf) throws RoundException {
    timeoutMillis = timeout(conf);
    maxMoves = count(conf, MAX_MOVES, 300);
    int period = conf.getInt(HConstants.HBASE_BALANCER_PERIOD, 300_000);
    int pacedMillis = conf.getInt(HConstants.HBASE_BALANCER_MAX_BALANCING, period);
    roundMillis = pacedMillis > 0 ? pacedMillis : period;
    // The master spreads the moves over that time, unless they end sooner. One a second is safe.
    int perServer = Math.max(UNPACED_MOVES_PER_SERVER, Math.min(maxMoves, pacedMillis / 1000));
    maxMovesPerServer = count(conf, MAX_MOVES_PER_SERVER, perServer);
    sampleMillis = REPORTS_PER_SAMPLE * conf.getInt("hbase.regionserver.msginterval", 3000);
  }

  public static String text(Configuration conf, String key, String otherwise)
      throws RoundException {
    try {
      return conf.getTrimmed(key, otherwise);
    } catch (IllegalStateException e) {
      throw RoundException.badSetting(
          key, conf.getRaw(key), "a value that does not refer to itself");
    }
  }

  public static double amount(Configuration conf, String key, double otherwise)
      throws RoundException {
    String text = text(conf, key, Double.toString(otherwise));
    Double amount = Doubles.tryParse(text);
    if (amount == null || !(amount >= 0)) {
      throw RoundException.badSetting(key, text, "a number of 0 or more");
    }
    return amount;
  }

  public static int count(Configuration conf, String key, int otherwise) throws RoundException {
    String text = text(conf, key, Integer.toString(otherwise));
    Integer count = Ints.tryParse(text);
    if (count == null || count < 1) {
      throw RoundException.badSetting(key, text, "a whole number above 0");
    }
    return count;
  }

  private static long timeout(Configuration conf) throws RoundException {
    String text = text(conf, TIMEOUT, "30s");
    long millis;
    try {
      millis = conf.getTimeDurationHelper(TIMEOUT, text, TimeUnit.MILLISECONDS);
    } catch (NumberFormatException e) {
      millis = 0;
    }
    if (millis < 1) {
      throw RoundException.badSetting(TIMEOUT, text, "a time above 0, such as 30s");
    }
    return millis;
  }

  /** What the service must know of anyone who reads a master's counters: they lag. */
  public Overrides overrides() {
    return new Overrides().set("history.min_interval", sampleMillis + "ms");
  }
}
