package regionbalancer.hbase.tool;

import java.util.Locale;
import regionbalancer.hbase.client.Text;

/**
 * Lines for the operator. A name or a key in one can't break it, or reach the terminal as a
 * command.
 */
final class Console {
  private Console() {}

  /** What the tool does, on standard output. */
  static void say(String format, Object... values) {
    System.out.println(line(format, values));
  }

  /** Warnings and remarks, on standard error. */
  static void note(String format, Object... values) {
    System.err.println(line(format, values));
  }

  static String count(long number, String thing) {
    return number + " " + thing + (number == 1 ? "" : "s");
  }

  private static String line(String format, Object... values) {
    return Text.oneLine(String.format(Locale.ROOT, format, values));
  }
}
