package regionbalancer.hbase.client;

import com.google.common.base.CharMatcher;
import com.google.common.primitives.Ints;
import java.util.Collection;
import java.util.Iterator;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.apache.hadoop.hbase.ServerName;

/**
 * The rules file of {@code HeterogeneousRegionCountCostFunction} has Java's regular expressions,
 * which the service can't all run. So it gets the hosts that each one matches.
 */
final class HeterogeneousRules {
  private static final CharMatcher PADDING = CharMatcher.whitespace().or(CharMatcher.is('\uFEFF'));

  private HeterogeneousRules() {}

  /** Each rule keeps its line, for the service's messages. One that matches no host is blank. */
  static String forServers(
      String rules, String file, Collection<ServerName> servers, Consumer<String> warn) {
    Set<String> unmatched = new TreeSet<>();
    servers.forEach(server -> unmatched.add(server.getHostnameLowerCase()));
    String[] lines = rules.split("\r\n|\r|\n", -1);
    for (int i = 0; i < lines.length; i++) {
      lines[i] = PADDING.trimFrom(lines[i]);
      String[] words = lines[i].split("\\s+");
      Integer limit = words.length == 2 ? Ints.tryParse(words[1]) : null;
      if (limit == null || limit < 0 || lines[i].startsWith("#")) {
        continue;
      }
      try {
        String hosts = take(Pattern.compile(words[0], Pattern.CASE_INSENSITIVE), unmatched);
        lines[i] = hosts.isEmpty() ? "" : hosts + " " + limit;
      } catch (PatternSyntaxException e) {
        String skipped = "Line %d of %s is skipped, here and in HBase: %s in %s";
        warn.accept(String.format(skipped, i + 1, file, e.getDescription(), words[0]));
        lines[i] = "";
      }
    }
    return String.join("\n", lines);
  }

  /** Removes the hosts that match, and returns an expression for just those. */
  private static String take(Pattern pattern, Set<String> hosts) {
    StringJoiner matched = new StringJoiner("|");
    for (Iterator<String> next = hosts.iterator(); next.hasNext(); ) {
      String host = next.next();
      if (pattern.matcher(host).matches()) {
        matched.add(host.replaceAll("[.\\[\\]]", "\\\\$0"));
        next.remove();
      }
    }
    return matched.toString();
  }
}
