package regionbalancer.hbase.tool;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.ServerName;
import regionbalancer.hbase.client.Endpoint;
import regionbalancer.hbase.client.MasterSettings;
import regionbalancer.hbase.client.Overrides;
import regionbalancer.hbase.client.RoundException;
import regionbalancer.hbase.client.ServiceCall;
import regionbalancer.hbase.client.Settings;
import regionbalancer.hbase.client.SnapshotParts;
import regionbalancer.v1.CheckRequest;
import regionbalancer.v1.CheckResponse;
import regionbalancer.v1.PlanRequest;
import regionbalancer.v1.PlanResponse;
import regionbalancer.v1.RegionMove;

/**
 * The service, which makes every decision. It gets the site's balancer settings, as from the
 * plug-in.
 */
final class Service {
  final Settings settings;
  private final Configuration conf;
  private final Endpoint endpoint;
  private final MasterSettings masterSettings = new MasterSettings();
  private final Set<String> warned = ConcurrentHashMap.newKeySet();

  private Service(Configuration conf) throws RoundException {
    this.conf = conf;
    settings = new Settings(conf);
    endpoint = new Endpoint(conf);
  }

  /** Null if no address is set. */
  static Service ifSet(Configuration conf) throws RoundException {
    return Settings.text(conf, Endpoint.ADDRESS, "").isEmpty() ? null : new Service(conf);
  }

  static Service required(Configuration conf) throws Failure, RoundException {
    Service service = ifSet(conf);
    if (service == null) {
      throw Failure.refused(
          "This command needs balancer-service. Give --service HOST:PORT, or set %s.",
          Endpoint.ADDRESS);
    }
    return service;
  }

  /**
   * For what the operator has asked for by name. The caps and waiting times of rounds don't hold,
   * but the rules do.
   */
  Overrides onRequest() {
    return settings
        .overrides()
        .reset("budget")
        .reset("waves.single")
        .set("history.cool_down", "0s")
        .set("history.grace", "0s");
  }

  PlanResponse plan(
      String clusterId,
      Observation seen,
      SnapshotParts.Locality locality,
      Overrides config,
      Set<ServerName> draining)
      throws RoundException {
    PlanRequest.Builder head = head(clusterId, seen, config, draining);
    PlanResponse response = ServiceCall.plan(endpoint, settings, seen.parts(conf, head, locality));
    response.getWarningsList().forEach(this::warnOnce);
    return response;
  }

  CheckResponse check(String clusterId, Observation seen, List<RegionMove> moves)
      throws RoundException {
    // The regions of a cordoned server stay, unless it is being emptied.
    Set<ServerName> draining = new HashSet<>();
    for (RegionMove move : moves) {
      ServerName from = seen.server(move.getFrom());
      if (from != null && !seen.placement.live.contains(from)) {
        draining.add(from);
      }
    }
    PlanRequest.Builder whole = PlanRequest.newBuilder();
    seen.parts(conf, head(clusterId, seen, onRequest(), draining), new Listing())
        .forEachRemaining(whole::mergeFrom);
    CheckRequest.Builder request =
        CheckRequest.newBuilder()
            .setSnapshot(whole.getSnapshot())
            .setClusterId(clusterId)
            .setConfig(whole.getConfig())
            .setHbase(whole.getHbase())
            .setWhatIf(whole.getWhatIf())
            .addAllMoves(moves);
    CheckResponse response = ServiceCall.check(endpoint, settings, request.build());
    response.getWarningsList().forEach(this::warnOnce);
    return response;
  }

  private PlanRequest.Builder head(
      String clusterId, Observation seen, Overrides config, Set<ServerName> draining)
      throws RoundException {
    PlanRequest.Builder head =
        PlanRequest.newBuilder()
            .setClusterId(clusterId)
            .setConfig(config.build())
            .setHbase(
                masterSettings.read(
                    conf, seen.placement.servers, settings.timeoutMillis, this::warnOnce));
    draining.forEach(server -> head.getWhatIfBuilder().addDrain(server.getServerName()));
    return head;
  }

  private void warnOnce(String warning) {
    if (warned.add(warning)) {
      Console.note("%s", warning);
    }
  }
}
