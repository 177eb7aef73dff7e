//! From a URL and credentials to a channel.

use std::{net::IpAddr, path::PathBuf, time::Duration};

use http::Uri;
use tonic::metadata::AsciiMetadataValue;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity};

use super::error::root_cause;
use crate::credentials::{read_certificates, read_key, read_token};
use crate::error::SetupError;

const DEFAULT_PORT: u16 = 7450;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Pings find a service that has vanished in mid-call.
const PING_INTERVAL: Duration = Duration::from_secs(30);

/// How a client and a service prove themselves to each other. By default, they don't.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct Credentials {
    /// Trust the service's certificate by these CAs (PEM), not by the system's
    #[arg(long, value_name = "FILE")]
    pub tls_ca: Option<PathBuf>,
    /// This client's certificate chain (PEM), for mutual TLS
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    pub tls_cert: Option<PathBuf>,
    /// The private key of --tls-cert (PEM)
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    pub tls_key: Option<PathBuf>,
    /// Send the bearer token in this file
    #[arg(long, value_name = "FILE")]
    pub token_file: Option<PathBuf>,
    /// Send the token to another machine even without TLS
    #[arg(long)]
    pub trusted_network: bool,
}

impl Credentials {
    /// The channel, which connects when first used, and the `authorization` header.
    pub(super) fn channel(
        &self,
        url: &str,
    ) -> Result<(Channel, Option<AsciiMetadataValue>), SetupError> {
        let wants_tls = self.tls_ca.is_some() || self.tls_cert.is_some() || self.tls_key.is_some();
        let uri = parse_url(url, wants_tls)?;
        let tls = uri.scheme_str() == Some("https");
        if wants_tls && !tls {
            return Err(SetupError::input(format!(
                "certificates need an https:// URL, not {url:?}"
            )));
        }
        if self.token_file.is_some() && !tls && !is_loopback(&uri) && !self.trusted_network {
            return Err(SetupError::input(format!(
                "the token would travel to {url:?} in the clear. Use an https:// URL, or \
                 --trusted-network."
            )));
        }
        let mut endpoint = Endpoint::from(uri)
            .connect_timeout(CONNECT_TIMEOUT)
            .http2_keep_alive_interval(PING_INTERVAL);
        if tls {
            endpoint = endpoint.tls_config(self.tls()?).map_err(|error| {
                SetupError::input(format!("can't set up TLS: {}", root_cause(&error)))
            })?;
        }
        let token = self.token_file.as_deref().map(read_token).transpose()?;
        let header = token.map(|token| {
            let mut header: AsciiMetadataValue =
                format!("Bearer {token}").parse().expect("a token is visible ASCII");
            header.set_sensitive(true);
            header
        });
        Ok((endpoint.connect_lazy(), header))
    }

    fn tls(&self) -> Result<ClientTlsConfig, SetupError> {
        let tls = ClientTlsConfig::new().timeout(CONNECT_TIMEOUT);
        let tls = match &self.tls_ca {
            Some(file) => tls.ca_certificate(Certificate::from_pem(read_certificates(file)?.0)),
            None => tls.with_native_roots(),
        };
        match (&self.tls_cert, &self.tls_key) {
            (Some(chain), Some(key)) => {
                Ok(tls.identity(Identity::from_pem(read_certificates(chain)?.0, read_key(key)?.0)))
            }
            (None, None) => Ok(tls),
            _ => Err(SetupError::input("--tls-cert and --tls-key need each other")),
        }
    }
}

/// `http://host:port`, `https://host:port`, or `host:port` or `host` alone.
fn parse_url(url: &str, tls: bool) -> Result<Uri, SetupError> {
    let url = url.trim();
    let implied = if tls { "https" } else { "http" };
    let whole = if url.contains("://") { url.to_owned() } else { format!("{implied}://{url}") };
    let usable = |uri: &Uri| {
        let port = uri.port().map(|port| format!(":{}", port.as_str())).unwrap_or_default();
        let host = uri.host().unwrap_or_default();
        matches!(uri.scheme_str(), Some("http" | "https"))
            && !host.is_empty()
            && uri.authority().is_some_and(|authority| *authority == format!("{host}{port}"))
            && uri.path() == "/"
    };
    let Some(uri) = whole.parse().ok().filter(usable) else {
        let example = format!("{implied}://127.0.0.1:{DEFAULT_PORT}");
        return Err(SetupError::input(format!(
            "{url:?} is not the URL of a service, such as {example}"
        )));
    };
    if uri.port().is_none() && !url.contains("://") {
        return parse_url(&format!("{}:{DEFAULT_PORT}", url.trim_end_matches('/')), tls);
    }
    Ok(uri)
}

fn is_loopback(uri: &Uri) -> bool {
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost")
        || host.parse::<IpAddr>().is_ok_and(|ip| ip.to_canonical().is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_may_leave_out_its_scheme_and_port() {
        let parsed = |url, tls| parse_url(url, tls).map(|uri| uri.to_string()).ok();
        assert_eq!(parsed("localhost", false).unwrap(), "http://localhost:7450/");
        assert_eq!(parsed(" [::1]:80 ", true).unwrap(), "https://[::1]:80/");
        assert_eq!(parsed("https://localhost/", false).unwrap(), "https://localhost/");
        for wrong in ["", "grpc://localhost:1", "localhost:99999", "http://localhost/x", "a b"] {
            assert_eq!(parsed(wrong, false), None, "{wrong}");
        }
    }

    #[test]
    fn a_token_does_not_leave_the_machine_in_the_clear() {
        let credentials = Credentials { token_file: Some("token".into()), ..Default::default() };
        let refusal = credentials.channel("http://balancer.invalid:7450").unwrap_err();
        assert!(refusal.to_string().contains("in the clear"), "{refusal}");
    }
}
