package regionbalancer.hbase.tool;

import java.io.IOException;
import java.util.Locale;
import regionbalancer.hbase.blocks.BlockCopier;
import regionbalancer.hbase.client.RoundException;

/** Why a command can't go on, in sentences for the operator. */
final class Failure extends Exception {
  private static final long serialVersionUID = 1;

  /** No region has been moved. */
  final boolean isRefusal;

  private Failure(boolean isRefusal, String format, Object... values) {
    super(String.format(Locale.ROOT, format, values));
    this.isRefusal = isRefusal;
  }

  static Failure refused(String format, Object... values) {
    return new Failure(true, format, values);
  }

  static Failure stopped(String format, Object... values) {
    return new Failure(false, format, values);
  }

  static Failure of(Throwable cause) {
    return cause instanceof Failure ? (Failure) cause : stopped("%s", describe(cause));
  }

  /** One line: HBase puts the server's whole stack into a message. */
  static String describe(Throwable cause) {
    String message = cause.getMessage();
    boolean namesItsClass = message != null && message.startsWith(cause.getClass().getName());
    boolean isSentence =
        cause instanceof RoundException
            || cause instanceof BlockCopier.BusyException
            || cause.getClass() == IOException.class;
    return (namesItsClass || (isSentence && message != null) ? message : cause.toString())
        .split("\\R", 2)[0];
  }
}
