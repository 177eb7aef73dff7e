package regionbalancer.hbase;

import com.google.common.collect.EvictingQueue;
import com.google.common.collect.Queues;
import com.google.common.collect.Sets;
import com.google.protobuf.Struct;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.master.MasterServices;
import org.apache.hadoop.hbase.master.RegionPlan;
import org.apache.hadoop.hbase.master.balancer.MetricsBalancer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import regionbalancer.hbase.client.CacheRatios;
import regionbalancer.hbase.client.Endpoint;
import regionbalancer.hbase.client.LocalityCache;
import regionbalancer.hbase.client.MasterSettings;
import regionbalancer.hbase.client.Placement;
import regionbalancer.hbase.client.Racks;
import regionbalancer.hbase.client.Reports;
import regionbalancer.hbase.client.RoundException;
import regionbalancer.hbase.client.Settings;
import regionbalancer.hbase.client.SnapshotParts;
import regionbalancer.hbase.client.Text;
import regionbalancer.v1.PlanRequest;
import regionbalancer.v1.PlanResponse;
import regionbalancer.v1.RegionMove;
import regionbalancer.v1.Unmet;

/** Runs a round: sends the snapshot, checks the answer, and says what came of it. */
final class Planner {
  private static final Logger LOG = LoggerFactory.getLogger(RegionBalancer.class);

  private final MasterServices master;
  private final boolean isCacheAware;
  private final DedicatedServers dedicated;
  private final LocalityCache locality;
  private final Status status;
  private final MetricsBalancer counters;
  private final RsGroups groups;
  private final Queue<String> warned = Queues.synchronizedQueue(EvictingQueue.create(1000));
  private final MasterSettings masterSettings = new MasterSettings();
  private final TimeoutGuard service = new TimeoutGuard();
  private volatile Racks racks;

  /** {@code isCacheAware} tells whether the stock balancer would pause after a cold move. */
  Planner(
      MasterServices master,
      boolean isCacheAware,
      DedicatedServers dedicated,
      LocalityCache locality,
      Status status,
      MetricsBalancer counters) {
    this.master = master;
    this.isCacheAware = isCacheAware;
    this.dedicated = dedicated;
    this.locality = locality;
    this.status = status;
    this.counters = counters;
    groups = new RsGroups(master);
  }

  /** After a change of settings, the operator wants a fresh try and every warning again. */
  void reset(Racks racks) {
    this.racks = racks;
    warned.clear();
    masterSettings.reset();
    service.reset();
  }

  /** Never throws: under rsgroups, that would drop the other groups' plans too. */
  synchronized List<RegionPlan> plan(
      Map<TableName, Map<ServerName, List<RegionInfo>>> tables, Mode mode) {
    Round round = new Round(mode, DryRun.isAsked());
    try {
      round.group = groups.of(tables.keySet());
      if (!round.group.equals(RsGroups.NONE)) {
        status.retain(Sets.union(groups.withTables(), Collections.singleton(round.group)));
      }
      Placement placement = MasterState.placement(master, tables);
      if (!placement.regions.isEmpty() && !placement.live.isEmpty()) {
        run(round, placement);
        report(round, placement);
        return new ArrayList<>(round.moves.values());
      }
    } catch (RoundException e) {
      LOG.warn("Round skipped. {}", round.label(e.getMessage()));
      reportFailure(round, e.getMessage());
    } catch (RuntimeException | LinkageError e) {
      LOG.error("Round skipped. {}", round.label("The plug-in failed."), e);
      reportFailure(round, Text.oneLine(e.toString()));
    }
    return new ArrayList<>();
  }

  private void run(Round round, Placement placement) throws RoundException {
    Configuration conf = master.getConfiguration();
    Settings settings = new Settings(conf);
    Reports reports = new Reports(master.getServerManager().getOnlineServers(), placement.servers);
    CacheRatios cached = new CacheRatios(reports);
    ColdMoves cold = new ColdMoves(conf, isCacheAware, settings, cached);
    PlanRequest.Builder head =
        PlanRequest.newBuilder()
            .setClusterId(master.getMasterFileSystem().getClusterId().toString())
            .setGroup(round.group)
            .setConfig(config(settings, cold.limit(placement, settings.maxMoves)));
    TimeoutGuard.Request request =
        () -> {
          head.setHbase(
              masterSettings.read(conf, placement.servers, settings.timeoutMillis, this::warnOnce));
          return new SnapshotParts(placement, reports, cached, locality).after(head, racks);
        };
    PlanResponse response = service.call(new Endpoint(conf), settings, request);
    response.getWarningsList().forEach(this::warnOnce);
    if (!response.hasPlan()) {
      throw PlanCheck.wrong("it is missing");
    }
    round.plan = response.getPlan();
    round.planSummary = response.getSummary();
    PlanCheck check = new PlanCheck(round.plan, placement, settings);
    if (round.isReal) {
      dedicated.replace(placement.servers, check.dedicated);
    }
    Map<RegionMove, RegionPlan> valid = check.stillValid(master);
    round.stale = round.plan.getMovesCount() - valid.size();
    round.moves = cold.pace(valid);
  }

  /** A master ignores the order of moves, so they must be one wave. */
  private static Struct config(Settings settings, int mostMoves) {
    return settings
        .overrides()
        .set("waves.single", true)
        .set("waves.per_server", settings.maxMovesPerServer)
        .set("budget.max_moves", mostMoves)
        .set("budget.max_moves_per_server", settings.maxMovesPerServer)
        .build();
  }

  private void report(Round round, Placement placement) {
    String summary = round.summary(placement);
    LOG.info("{}", summary);
    round.moves.keySet().forEach(move -> LOG.info("{}", round.describe(move)));
    round.plan.getAdviceList().forEach(advice -> LOG.info("{}", round.describe(advice)));
    for (Unmet unmet : round.plan.getUnmetList()) {
      if (unmet.getStoodDown()) {
        warnOnce(round.label(unmet.getRule() + " can't be met: " + unmet.getWhy()));
      }
    }
    if (round.isActive) {
      counters.balanceCluster(round.millis());
      if (round.moves.isEmpty()) {
        Decisions.stayed(master.getConfiguration(), summary);
      } else {
        Decisions.moved(master.getConfiguration(), round.plan, round.moves.values());
      }
    }
    status.succeeded(round.group, summary, round.moves.size(), round.stale);
  }

  private void reportFailure(Round round, String why) {
    status.failed(round.group, round.label(why));
    if (round.isActive) {
      Decisions.stayed(master.getConfiguration(), round.label("Round skipped. " + why));
    }
  }

  private void warnOnce(String warning) {
    String line = Text.oneLine(warning);
    if (!warned.contains(line)) {
      warned.add(line);
      LOG.warn("{}", line);
    }
  }
}
