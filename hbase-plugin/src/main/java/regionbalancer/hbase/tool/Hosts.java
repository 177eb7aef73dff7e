package regionbalancer.hbase.tool;

import com.google.common.base.Splitter;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import org.apache.hadoop.hbase.ServerName;

/** Finds the servers that an operator names. */
final class Hosts {
  static final String HELP = "A host, for all its servers; or HOST:PORT, or a server's full name.";

  private Hosts() {}

  /** A full name also matches the server that has taken its address since. */
  static Set<ServerName> match(String name, Set<ServerName> servers) {
    List<String> parts = Splitter.onPattern("[:,]").trimResults().splitToList(name);
    Set<ServerName> found = new TreeSet<>();
    for (ServerName server : servers) {
      if (server.getHostname().equalsIgnoreCase(parts.get(0))
          && (parts.size() == 1 || parts.get(1).equals(Integer.toString(server.getPort())))) {
        found.add(server);
      }
    }
    return found;
  }

  static Set<ServerName> running(List<String> names, Set<ServerName> servers) throws Failure {
    Set<ServerName> found = new TreeSet<>();
    for (String name : names) {
      Set<ServerName> matches = match(name, servers);
      if (matches.isEmpty()) {
        throw Failure.refused(
            "No region server runs at %s. Use HBase's name for it, such as %s.",
            name, example(name, servers));
      }
      found.addAll(matches);
    }
    return found;
  }

  private static String example(String name, Set<ServerName> servers) {
    String start = name.toLowerCase(Locale.ROOT).split("[.:,]", 2)[0] + ".";
    for (ServerName server : servers) {
      if (server.getHostnameLowerCase().startsWith(start)) {
        return server.getAddress().toString();
      }
    }
    return servers.isEmpty()
        ? "rs1.example.com"
        : servers.iterator().next().getAddress().toString();
  }
}
