package regionbalancer.hbase.client;

/** Why a round can't go on, in a sentence for the operator. */
public final class RoundException extends Exception {
  private static final long serialVersionUID = 1;

  private static final String TIMEOUT = "timeout";

  private final String kind;

  public RoundException(String why) {
    this(why, null);
  }

  /** {@code kind} is the service's word for the fault, or null. */
  RoundException(String why, String kind) {
    super(Text.oneLine(why));
    this.kind = kind;
  }

  public static RoundException badSetting(String key, String value, String expected) {
    return new RoundException(key + " is \"" + value + "\". Set it to " + expected + ".");
  }

  static RoundException timeout(String why) {
    return new RoundException(why, TIMEOUT);
  }

  public boolean isTimeout() {
    return TIMEOUT.equals(kind);
  }

  /** The cluster has changed since the moves were planned. */
  public boolean isStalePlan() {
    return "stale_plan".equals(kind);
  }

  /** A region needs a server, and none is live. */
  public boolean lacksLiveServer() {
    return "no_live_server".equals(kind);
  }
}
