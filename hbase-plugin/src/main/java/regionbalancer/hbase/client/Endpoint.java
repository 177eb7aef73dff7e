package regionbalancer.hbase.client;

import com.google.common.base.CharMatcher;
import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import io.grpc.ChannelCredentials;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.TlsChannelCredentials;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.MetadataUtils;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;

/** Where the service is, and how the master proves itself to it. */
public final class Endpoint {
  public static final String ADDRESS = "region.balancer.address";
  public static final String TLS_CA = "region.balancer.tls.ca";
  public static final String TLS_CERT = "region.balancer.tls.cert";
  public static final String TLS_KEY = "region.balancer.tls.key";
  public static final String TOKEN_FILE = "region.balancer.token.file";
  public static final String TRUSTED_NETWORK = "region.balancer.trusted.network";

  private static final Pattern URL = Pattern.compile("(?i)(?:(https?)://)?([^/@\\s]+)/?");
  private static final int LARGEST_RESPONSE_PART = 32 << 20;

  private final Configuration conf;
  private final HostAndPort address;
  private final boolean tls;

  public Endpoint(Configuration conf) throws RoundException {
    this.conf = conf;
    String text = Settings.text(conf, ADDRESS, "");
    Matcher url = URL.matcher(text);
    address = url.matches() ? hostAndPort(url.group(2)) : null;
    if (address == null) {
      throw RoundException.badSetting(
          ADDRESS, text, "the service's HOST:PORT, or https://HOST:PORT for TLS");
    }
    String scheme = url.group(1);
    tls = "https".equalsIgnoreCase(scheme) || isSet(TLS_CA) || isSet(TLS_CERT);
    if (tls && "http".equalsIgnoreCase(scheme)) {
      throw RoundException.badSetting(ADDRESS, text, "https://, as TLS files are given");
    }
    if (isSet(TLS_CERT) != isSet(TLS_KEY)) {
      throw new RoundException("Set both " + TLS_CERT + " and " + TLS_KEY + ", or neither.");
    }
    if (isSet(TOKEN_FILE) && !tls && !isLoopback() && !conf.getBoolean(TRUSTED_NETWORK, false)) {
      throw new RoundException(
          String.format(
              "The token would travel to %s unencrypted. Use https:// in %s, or set %s to true.",
              address, ADDRESS, TRUSTED_NETWORK));
    }
  }

  private static HostAndPort hostAndPort(String text) {
    try {
      HostAndPort parsed = HostAndPort.fromString(text);
      return parsed.hasPort() && !parsed.getHost().isEmpty() ? parsed : null;
    } catch (IllegalArgumentException e) {
      return null;
    }
  }

  private boolean isLoopback() {
    String host = address.getHost();
    return InetAddresses.isInetAddress(host)
        ? InetAddresses.forString(host).isLoopbackAddress()
        : host.equalsIgnoreCase("localhost");
  }

  /** A new channel, so that each round sees the current DNS records, certificates and token. */
  public ManagedChannel open() throws RoundException {
    Metadata headers = new Metadata();
    if (isSet(TOKEN_FILE)) {
      headers.put(
          Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER), "Bearer " + token());
    }
    try {
      return NettyChannelBuilder.forAddress(address.getHost(), address.getPort(), credentials())
          .intercept(MetadataUtils.newAttachHeadersInterceptor(headers))
          .maxInboundMessageSize(LARGEST_RESPONSE_PART)
          // A proxy that the master's JVM has for an object store must not get the snapshot.
          .proxyDetector(target -> null)
          .disableServiceConfigLookUp()
          .disableRetry()
          .build();
    } catch (IOException | IllegalArgumentException e) {
      throw new RoundException(
          String.format(
              "No connection to %s can be set up: %s. TLS files must be PEM, and a key PKCS#8.",
              address, e.getMessage()));
    }
  }

  private ChannelCredentials credentials() throws IOException, RoundException {
    if (!tls) {
      return InsecureChannelCredentials.create();
    }
    TlsChannelCredentials.Builder credentials = TlsChannelCredentials.newBuilder();
    if (isSet(TLS_CA)) {
      credentials.trustManager(stream(TLS_CA));
    }
    if (isSet(TLS_CERT)) {
      credentials.keyManager(stream(TLS_CERT), stream(TLS_KEY));
    }
    return credentials.build();
  }

  private String token() throws RoundException {
    CharMatcher padding = CharMatcher.whitespace().or(CharMatcher.is('\uFEFF'));
    String token = padding.trimFrom(new String(read(TOKEN_FILE), StandardCharsets.UTF_8));
    // gRPC would log a header that it can't send, value and all.
    if (token.isEmpty() || !CharMatcher.inRange(' ', '~').matchesAllOf(token)) {
      throw new RoundException("The file in " + TOKEN_FILE + " must hold one line of ASCII.");
    }
    return token;
  }

  private InputStream stream(String key) throws RoundException {
    return new ByteArrayInputStream(read(key));
  }

  private byte[] read(String key) throws RoundException {
    try {
      return Files.readAllBytes(Paths.get(conf.getTrimmed(key)));
    } catch (IOException e) {
      throw new RoundException("The file in " + key + " can't be read: " + e);
    }
  }

  private boolean isSet(String key) throws RoundException {
    return !Settings.text(conf, key, "").isEmpty();
  }

  @Override
  public String toString() {
    return address.toString();
  }
}
