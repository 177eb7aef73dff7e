package regionbalancer.hbase.client;

import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import com.google.protobuf.NullValue;
import com.google.protobuf.Timestamp;
import com.google.protobuf.Value;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.ObjDoubleConsumer;
import org.apache.hadoop.hbase.RegionMetrics;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.Size;
import org.apache.hadoop.hbase.util.Bytes;
import regionbalancer.v1.PlanRequest;
import regionbalancer.v1.Region;
import regionbalancer.v1.Server;
import regionbalancer.v1.Snapshot;

/**
 * Turns a placement and the servers' latest reports into the parts of a streamed request. It needs
 * nothing from inside a master.
 */
public final class SnapshotParts {
  /** About 1 MB. */
  public static final int REGIONS_PER_PART = 3000;

  private static final Value UNKNOWN =
      Value.newBuilder().setNullValue(NullValue.NULL_VALUE).build();

  /** Gives the share of a region's bytes on each host. {@code load} may be null. */
  public interface Locality {
    void write(Placement.Region region, RegionMetrics load, ObjDoubleConsumer<String> out);
  }

  private final Placement placement;
  private final Reports reports;
  private final CacheRatios cacheRatios;
  private final Locality locality;

  public SnapshotParts(
      Placement placement, Reports reports, CacheRatios cacheRatios, Locality locality) {
    this.placement = placement;
    this.reports = reports;
    this.cacheRatios = cacheRatios;
    this.locality = locality;
  }

  /** The head with the servers added, then the regions, each part built when it is asked for. */
  public Iterator<PlanRequest> after(PlanRequest.Builder head, Racks racks) throws RoundException {
    head.getSnapshotBuilder()
        .addAllServers(servers(racks))
        .putAllTableGroups(placement.tableGroups)
        .setTakenAt(
            Timestamp.newBuilder()
                .setSeconds(reports.takenAtMillis / 1000)
                .setNanos((int) (reports.takenAtMillis % 1000) * 1_000_000));
    return Iterators.concat(
        Iterators.singletonIterator(head.build()),
        Lists.partition(placement.regions, REGIONS_PER_PART).stream().map(this::part).iterator());
  }

  private List<Server> servers(Racks mapping) throws RoundException {
    List<ServerName> names = new ArrayList<>(placement.servers);
    List<String> racks = mapping.of(names);
    List<Server> servers = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      ServerName name = names.get(i);
      Server.Builder server =
          Server.newBuilder()
              .setName(name.getServerName())
              .setRack(racks.get(i))
              .setState(placement.live.contains(name) ? "live" : "cordoned");
      if (placement.serverGroups.containsKey(name)) {
        server.setGroup(placement.serverGroups.get(name));
      }
      servers.add(server.build());
    }
    return servers;
  }

  private PlanRequest part(List<Placement.Region> regions) {
    Snapshot.Builder snapshot = Snapshot.newBuilder();
    regions.forEach(region -> snapshot.addRegions(region(region)));
    return PlanRequest.newBuilder().setSnapshot(snapshot).build();
  }

  private Region region(Placement.Region placed) {
    Region.Builder region =
        Region.newBuilder()
            .setName(placed.info.getEncodedName())
            .setTable(placed.info.getTable().getNameAsString())
            .setStartKey(Bytes.toStringBinary(placed.info.getStartKey()))
            .setEndKey(Bytes.toStringBinary(placed.info.getEndKey()))
            .setFrozen(placed.frozen);
    if (placed.server != null) {
      region.setServer(placed.server.getServerName());
    }
    if (placed.info != placed.primary) {
      region.setReplicaOf(placed.primary.getEncodedName());
    }
    RegionMetrics load = reports.load(placed.info, placed.server);
    if (load == null) {
      // It opened after its server's last report. Unknown is nearer the truth than idle and empty.
      region.setStorefileMb(UNKNOWN).setMemstoreMb(UNKNOWN);
      region.setReadRate(UNKNOWN).setWriteRate(UNKNOWN);
    } else {
      region.setStorefileMb(megabytes(load.getStoreFileSize()));
      region.setMemstoreMb(megabytes(load.getMemStoreSize()));
      region.setReadCount(Reports.reads(load)).setWriteCount(load.getWriteRequestCount());
      if (reports.earlier != null) {
        region.setReadRate(number(reports.rate(placed.info, placed.server, Reports::reads)));
        region.setWriteRate(
            number(reports.rate(placed.info, placed.server, RegionMetrics::getWriteRequestCount)));
      }
      cacheRatios.write(
          placed.info,
          placed.server,
          (server, share) -> region.putCached(server.getHostnameLowerCase(), share));
    }
    locality.write(placed, load, region::putLocality);
    return region.build();
  }

  private static Value megabytes(Size size) {
    return number(size.get(Size.Unit.MEGABYTE));
  }

  private static Value number(double value) {
    return Double.isNaN(value) ? UNKNOWN : Value.newBuilder().setNumberValue(value).build();
  }
}
