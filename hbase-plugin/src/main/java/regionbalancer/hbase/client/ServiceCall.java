package regionbalancer.hbase.client;

import com.google.common.base.Throwables;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.StatusException;
import io.grpc.stub.BlockingClientCall;
import java.util.Iterator;
import java.util.concurrent.TimeUnit;
import regionbalancer.v1.BalancerGrpc;
import regionbalancer.v1.CheckRequest;
import regionbalancer.v1.CheckResponse;
import regionbalancer.v1.PlanRequest;
import regionbalancer.v1.PlanResponse;
import regionbalancer.v1.StreamPlanRequest;

/** One call of the service, under a deadline. */
public final class ServiceCall {
  /** Far more than any plan under the caps, and far less than a master's heap. */
  private static final long LARGEST_RESPONSE = 64 << 20;

  private static final Metadata.Key<String> KIND =
      Metadata.Key.of("region-balancer-kind", Metadata.ASCII_STRING_MARSHALLER);

  private interface Call<T> {
    T on(BalancerGrpc.BalancerBlockingV2Stub service)
        throws InterruptedException, StatusException, RoundException;
  }

  private ServiceCall() {}

  /** Takes each part only once the last is sent, so that the master never holds them all. */
  public static PlanResponse plan(Endpoint endpoint, Settings settings, Iterator<PlanRequest> parts)
      throws RoundException {
    return call(
        endpoint,
        settings,
        service -> {
          BlockingClientCall<StreamPlanRequest, PlanResponse> stream = service.streamPlan();
          send(stream, parts);
          return receive(stream);
        });
  }

  public static CheckResponse check(Endpoint endpoint, Settings settings, CheckRequest request)
      throws RoundException {
    return call(endpoint, settings, service -> service.check(request));
  }

  private static <T> T call(Endpoint endpoint, Settings settings, Call<T> call)
      throws RoundException {
    ManagedChannel channel = endpoint.open();
    try {
      return call.on(
          BalancerGrpc.newBlockingV2Stub(channel)
              .withDeadlineAfter(settings.timeoutMillis, TimeUnit.MILLISECONDS));
    } catch (StatusException e) {
      throw explain(e, endpoint, settings);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new RoundException("The master interrupted the call.");
    } finally {
      channel.shutdownNow();
    }
  }

  private static void send(
      BlockingClientCall<StreamPlanRequest, PlanResponse> call, Iterator<PlanRequest> parts)
      throws InterruptedException, StatusException {
    boolean open = true;
    while (open && parts.hasNext()) {
      StreamPlanRequest.Builder request = StreamPlanRequest.newBuilder().setPart(parts.next());
      open = call.write(request.setLast(!parts.hasNext()).build());
    }
    call.halfClose();
  }

  private static PlanResponse receive(BlockingClientCall<StreamPlanRequest, PlanResponse> call)
      throws InterruptedException, StatusException, RoundException {
    PlanResponse.Builder whole = PlanResponse.newBuilder();
    long size = 0;
    for (PlanResponse part = call.read(); part != null; part = call.read()) {
      size += part.getSerializedSize();
      if (size > LARGEST_RESPONSE) {
        throw new RoundException(
            "The service's answer is over " + (LARGEST_RESPONSE >> 20) + " MB.");
      }
      whole.mergeFrom(part);
    }
    return whole.build();
  }

  private static RoundException explain(
      StatusException failure, Endpoint endpoint, Settings settings) {
    Status status = failure.getStatus();
    String service = "The service at " + endpoint;
    String detail = status.getDescription() == null ? "" : ": " + status.getDescription();
    if (status.getCause() != null) {
      detail += " (" + Throwables.getRootCause(status.getCause()).getMessage() + ")";
    }
    switch (status.getCode()) {
      case DEADLINE_EXCEEDED:
        String late = "%s gave no plan within %d ms (%s).";
        return RoundException.timeout(
            String.format(late, service, settings.timeoutMillis, Settings.TIMEOUT));
      case UNAVAILABLE:
        return new RoundException(service + " can't be reached" + detail);
      case UNAUTHENTICATED:
        return new RoundException(service + " wants another token in " + Endpoint.TOKEN_FILE + ".");
      default:
        String kind = failure.getTrailers() == null ? null : failure.getTrailers().get(KIND);
        return new RoundException(service + " failed with " + status.getCode() + detail, kind);
    }
  }
}
