package regionbalancer.hbase.client;

import com.google.common.base.Ascii;
import java.util.regex.Pattern;

/** Makes text from outside fit for a log. */
public final class Text {
  private static final int LONGEST = 2000;
  private static final Pattern BREAKS = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]+");

  private Text() {}

  public static String oneLine(String text) {
    return BREAKS.matcher(Ascii.truncate(text, LONGEST, "...")).replaceAll(" ");
  }
}
