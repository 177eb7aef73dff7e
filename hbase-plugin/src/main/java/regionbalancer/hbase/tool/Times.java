package regionbalancer.hbase.tool;

import com.google.common.collect.ImmutableMap;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;

/** Lengths of time, as people type and read them. */
final class Times {
  private static final Pattern TIME = Pattern.compile("(\\d{1,6})\\s*(ms|s|m|min|h)");
  private static final Map<String, ChronoUnit> UNITS =
      ImmutableMap.of(
          "ms",
          ChronoUnit.MILLIS,
          "s",
          ChronoUnit.SECONDS,
          "m",
          ChronoUnit.MINUTES,
          "min",
          ChronoUnit.MINUTES,
          "h",
          ChronoUnit.HOURS);

  private Times() {}

  static Duration parse(String text) {
    if (text.equals("0")) {
      return Duration.ZERO;
    }
    Matcher time = TIME.matcher(text);
    if (!time.matches()) {
      throw new CommandLine.TypeConversionException(
          "'" + text + "' is no time such as 30s, 5m or 1h");
    }
    return Duration.of(Long.parseLong(time.group(1)), UNITS.get(time.group(2)));
  }

  static String describe(Duration time) {
    long seconds = (time.toMillis() + 999) / 1000;
    if (seconds < 120) {
      return seconds + " s";
    }
    long minutes = Math.round(seconds / 60.0);
    return minutes < 120 ? minutes + " min" : minutes / 60 + " h " + minutes % 60 + " min";
  }
}
