package regionbalancer.hbase;

import io.grpc.InsecureServerCredentials;
import io.grpc.Metadata;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerCredentials;
import io.grpc.ServerInterceptor;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.hadoop.hbase.client.RegionInfo;
import regionbalancer.v1.BalancerGrpc;
import regionbalancer.v1.Plan;
import regionbalancer.v1.PlanRequest;
import regionbalancer.v1.PlanResponse;
import regionbalancer.v1.RegionMove;
import regionbalancer.v1.StreamPlanRequest;

/** A service on loopback that keeps what it is sent and answers as it is told. */
final class MockService extends BalancerGrpc.BalancerImplBase implements ServerInterceptor {
  /** gRPC's server complains of each client that hangs up, which these tests mean to do. */
  private static final Logger GRPC_LOG = Logger.getLogger("io.grpc.netty");

  static {
    GRPC_LOG.setLevel(Level.SEVERE);
  }

  /** Each call's parts, merged. */
  final List<PlanRequest> requests = new CopyOnWriteArrayList<>();

  final List<StreamPlanRequest> parts = new CopyOnWriteArrayList<>();
  volatile String authorization;
  volatile BiConsumer<PlanRequest, StreamObserver<PlanResponse>> answer;
  private final Server server;

  MockService() throws IOException {
    this(0, InsecureServerCredentials.create());
  }

  MockService(int port, ServerCredentials credentials) throws IOException {
    plans();
    server =
        NettyServerBuilder.forAddress(new InetSocketAddress("127.0.0.1", port), credentials)
            .addService(this)
            .intercept(this)
            .build()
            .start();
  }

  int port() {
    return server.getPort();
  }

  String address() {
    return "127.0.0.1:" + port();
  }

  static RegionMove move(RegionInfo region, int from, int to) {
    return RegionMove.newBuilder()
        .setRegion(region.getEncodedName())
        .setFrom(FakeMaster.rs(from).getServerName())
        .setTo(FakeMaster.rs(to).getServerName())
        .setReason("region_count")
        .build();
  }

  void plans(RegionMove... moves) {
    answers(Plan.newBuilder().addAllMoves(List.of(moves)));
  }

  void answers(Plan.Builder plan) {
    answer = (request, out) -> reply(plan.build(), out);
  }

  /** Streams as the real service does: the head, then the moves. */
  static void reply(Plan plan, StreamObserver<PlanResponse> out) {
    String summary = plan.getMovesCount() + " moves";
    out.onNext(
        PlanResponse.newBuilder()
            .setPlan(plan.toBuilder().clearMoves())
            .setSummary(summary)
            .build());
    for (RegionMove move : plan.getMovesList()) {
      out.onNext(PlanResponse.newBuilder().setPlan(Plan.newBuilder().addMoves(move)).build());
    }
    out.onCompleted();
  }

  void hangs() {
    answer = (request, out) -> {};
  }

  PlanRequest lastRequest() {
    return requests.get(requests.size() - 1);
  }

  void stop() throws InterruptedException {
    server.shutdownNow().awaitTermination();
  }

  @Override
  public StreamObserver<StreamPlanRequest> streamPlan(StreamObserver<PlanResponse> out) {
    PlanRequest.Builder whole = PlanRequest.newBuilder();
    return new StreamObserver<>() {
      @Override
      public void onNext(StreamPlanRequest part) {
        parts.add(part);
        whole.mergeFrom(part.getPart());
      }

      @Override
      public void onError(Throwable cancelled) {}

      @Override
      public void onCompleted() {
        PlanRequest request = whole.build();
        requests.add(request);
        answer.accept(request, out);
      }
    };
  }

  @Override
  public <Q, A> ServerCall.Listener<Q> interceptCall(
      ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
    authorization = headers.get(Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER));
    return next.startCall(call, headers);
  }
}
