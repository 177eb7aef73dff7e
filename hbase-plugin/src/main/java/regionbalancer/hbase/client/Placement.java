package regionbalancer.hbase.client;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.client.RegionInfo;

/** Where the regions of one call are, and which of them may move where, as a round starts. */
public final class Placement {
  /** One replica of a region, on its server. That is null if it is on none. */
  public static final class Region {
    public final RegionInfo info;
    public final RegionInfo primary;
    public final ServerName server;
    public final boolean frozen;

    public Region(RegionInfo info, RegionInfo primary, ServerName server, boolean frozen) {
      this.info = info;
      this.primary = primary;
      this.server = server;
      this.frozen = frozen;
    }
  }

  public final List<Region> regions = new ArrayList<>();
  public final SortedSet<ServerName> servers = new TreeSet<>();

  /** The servers that may receive regions. The others are cordoned. */
  public final Set<ServerName> live = new HashSet<>();

  /** The rsgroups of servers and tables, where one call is for several groups. */
  public final Map<ServerName, String> serverGroups = new HashMap<>();

  public final Map<String, String> tableGroups = new HashMap<>();
}
