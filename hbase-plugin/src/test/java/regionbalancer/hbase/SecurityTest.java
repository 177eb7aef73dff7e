package regionbalancer.hbase;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.grpc.Status;
import io.grpc.TlsServerCredentials;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import regionbalancer.hbase.client.Endpoint;
import regionbalancer.hbase.client.RoundException;

/** TLS and tokens. */
class SecurityTest extends PluginFixture {
  @TempDir static Path folder;
  private static Identity server;
  private static Identity client;

  @BeforeAll
  static void createIdentities() throws Exception {
    server = Identity.create(folder, "service");
    client = Identity.create(folder, "master");
  }

  @BeforeEach
  void openRegion() {
    master.open("t", 0);
  }

  private void serveTls(boolean mutual) throws Exception {
    var credentials =
        TlsServerCredentials.newBuilder().keyManager(server.cert().toFile(), server.key().toFile());
    if (mutual) {
      credentials
          .trustManager(client.cert().toFile())
          .clientAuth(TlsServerCredentials.ClientAuth.REQUIRE);
    }
    service.stop();
    service = new MockService(0, credentials.build());
    set(Endpoint.ADDRESS, "https://" + service.address() + "/");
  }

  @Test
  void theServiceMustHaveATrustedCertificate() throws Exception {
    serveTls(false);
    assertSkipped("certification path");
    set(Endpoint.TLS_CA, client.cert());
    assertSkipped("can't be reached");
    assertThat(service.requests).isEmpty();
    set(Endpoint.TLS_CA, server.cert());
    balance();
    assertThat(service.requests).hasSize(1);
  }

  @Test
  void mutualTls() throws Exception {
    serveTls(true);
    set(Endpoint.TLS_CA, server.cert());
    assertSkipped("The service at");
    set(Endpoint.TLS_CERT, client.cert());
    assertSkipped("Set both");
    set(Endpoint.TLS_KEY, client.cert());
    assertSkipped("must be PEM");
    set(Endpoint.TLS_KEY, client.key());
    balance();
    assertThat(service.requests).hasSize(1);
  }

  @Test
  void tlsFilesNeverFallBackToPlainText() throws IOException {
    set(Endpoint.TLS_CA, server.cert());
    assertSkipped("The service at");
    set(Endpoint.ADDRESS, "http://" + service.address());
    assertSkipped("as TLS files are given");
    assertThat(service.requests).isEmpty();
  }

  @Test
  void theTokenIsReadForEachRoundAndNeverLogged() throws IOException {
    Path token = Files.writeString(folder.resolve("token"), "secret-one\n");
    set(Endpoint.TOKEN_FILE, token);
    balance();
    assertThat(service.authorization).isEqualTo("Bearer secret-one");
    Files.writeString(token, "\uFEFF secret-two\r\n");
    service.answer = (request, out) -> out.onError(Status.UNAUTHENTICATED.asException());
    assertSkipped("wants another token in region.balancer.token.file");
    assertThat(service.authorization).isEqualTo("Bearer secret-two");
    Files.writeString(token, "secret\nthree");
    assertSkipped("one line of ASCII");
    Files.delete(token);
    assertSkipped("can't be read");
    assertThat(log.all()).noneMatch(line -> line.contains("secret"));
  }

  /** Only the settings are checked here: an endpoint connects to nothing until it is opened. */
  @Test
  void aTokenLeavesTheMachineOnlyOverTlsOrATrustedNetwork() throws RoundException {
    master.conf.set(Endpoint.TOKEN_FILE, "token");
    master.conf.set(Endpoint.ADDRESS, "balancer.invalid:7450");
    assertThatThrownBy(() -> new Endpoint(master.conf)).hasMessageContaining("unencrypted");
    master.conf.set(Endpoint.ADDRESS, "[::1]:7450");
    assertThat(new Endpoint(master.conf)).hasToString("[::1]:7450");
    master.conf.set(Endpoint.ADDRESS, "https://balancer.invalid:7450");
    assertThat(new Endpoint(master.conf)).hasToString("balancer.invalid:7450");
    master.conf.set(Endpoint.ADDRESS, "balancer.invalid:7450");
    master.conf.setBoolean(Endpoint.TRUSTED_NETWORK, true);
    assertThat(new Endpoint(master.conf)).hasToString("balancer.invalid:7450");
  }
}
