//! Who may call: TLS, client certificates and the token.

use std::{net::SocketAddr, path::Path, path::PathBuf, sync::Arc};

use balancer_io::Error;
use base64::{Engine, prelude::BASE64_STANDARD};
use http::{HeaderMap, header::AUTHORIZATION};
use ring::digest::{Digest, SHA256, digest};
use subtle::ConstantTimeEq;
use tokio_rustls::rustls::{RootCertStore, ServerConfig, crypto, server::WebPkiClientVerifier};

use crate::credentials::{read_certificates, read_key, read_token};
use crate::error::SetupError;

/// Who may call. By default, anyone on this machine.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct Security {
    /// Serve TLS with this certificate chain (PEM)
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    pub tls_cert: Option<PathBuf>,
    /// The private key of --tls-cert (PEM)
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    pub tls_key: Option<PathBuf>,
    /// Mutual TLS: admit only clients with a certificate from these CAs (PEM)
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    pub tls_client_ca: Option<PathBuf>,
    /// Admit only calls with the bearer token in this file. Health checks need none
    #[arg(long, value_name = "FILE")]
    pub token_file: Option<PathBuf>,
    /// Listen beyond loopback even without authentication over TLS
    #[arg(long)]
    pub trusted_network: bool,
}

impl Security {
    /// Refuses an address where strangers could call, or could read the token.
    pub(super) fn permit(&self, address: SocketAddr) -> Result<(), SetupError> {
        let authenticates = self.token_file.is_some() || self.tls_client_ca.is_some();
        let guarded = authenticates && self.tls_cert.is_some();
        if guarded || self.trusted_network || address.ip().to_canonical().is_loopback() {
            return Ok(());
        }
        Err(SetupError::input(format!(
            "{address} is not a loopback address, so it needs authentication over TLS: --tls-cert \
             and --tls-key, with --token-file or --tls-client-ca. If everyone who can reach it may \
             call it, say so with --trusted-network."
        )))
    }

    /// Whether nothing but its loopback address keeps strangers out.
    pub(super) fn relies_on_loopback(&self) -> bool {
        self.token_file.is_none() && self.tls_cert.is_none() && !self.trusted_network
    }

    pub(super) fn load(&self) -> Result<Secrets, SetupError> {
        let tls = match (&self.tls_cert, &self.tls_key, &self.tls_client_ca) {
            (Some(chain), Some(key), clients) => Some(tls(chain, key, clients.as_deref())?),
            (None, None, None) => None,
            _ => return Err(SetupError::input("TLS needs both --tls-cert and --tls-key")),
        };
        let token = self.token_file.as_deref().map(read_token).transpose()?;
        Ok(Secrets { tls, token: token.map(|token| digest(&SHA256, token.as_bytes())) })
    }
}

/// The content of the files that [`Security`] names.
pub(super) struct Secrets {
    pub(super) tls: Option<Arc<ServerConfig>>,
    /// Digests have one length, so comparing them does not even show the token's.
    token: Option<Digest>,
}

impl Secrets {
    pub(super) fn admits(&self, headers: &HeaderMap) -> bool {
        self.is_token(credentials(headers, "bearer").map(str::as_bytes))
    }

    /// Also with the token as the password of any user, which is all that a browser can send. A
    /// browser then sends it unasked, so it must open nothing but what only reads.
    pub(super) fn admits_reader(&self, headers: &HeaderMap) -> bool {
        let pair = credentials(headers, "basic").and_then(|text| BASE64_STANDARD.decode(text).ok());
        let password = pair.as_ref().and_then(|pair| pair.splitn(2, |&byte| byte == b':').nth(1));
        self.admits(headers) || self.is_token(password.map(<[u8]>::trim_ascii))
    }

    fn is_token(&self, given: Option<&[u8]>) -> bool {
        let Some(expected) = &self.token else { return true };
        given.is_some_and(|given| digest(&SHA256, given).as_ref().ct_eq(expected.as_ref()).into())
    }
}

fn credentials<'a>(headers: &'a HeaderMap, scheme: &str) -> Option<&'a str> {
    let (given, credentials) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    given.eq_ignore_ascii_case(scheme).then(|| credentials.trim())
}

fn tls(chain: &Path, key: &Path, clients: Option<&Path>) -> Result<Arc<ServerConfig>, Error> {
    // It lacks post-quantum key exchange, but builds with nothing more than a C compiler.
    #[allow(deprecated)]
    let provider = Arc::new(crypto::ring::default_provider());
    let builder = ServerConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()
        .expect("ring has the default versions");
    let builder = match clients {
        None => builder.with_no_client_auth(),
        Some(file) => {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(read_certificates(file)?.1);
            let verifier = WebPkiClientVerifier::builder_with_provider(roots.into(), provider)
                .build()
                .map_err(|cause| Error::new(file, format!("it has no usable CA: {cause}")))?;
            builder.with_client_cert_verifier(verifier)
        }
    };
    let mut config = (builder.with_single_cert(read_certificates(chain)?.1, read_key(key)?.1))
        .map_err(|cause| Error::new(key, format!("it is no usable key for {chain:?}: {cause}")))?;
    // HTTP/1.1 is for the metrics.
    config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
    Ok(Arc::new(config))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn beyond_loopback_only_authentication_over_tls_or_the_flag_will_do() {
        let file = |given: bool| given.then(PathBuf::new);
        for (tls, token, client_ca, trusted_network, permitted) in [
            (false, false, false, false, false),
            (true, false, false, false, false),
            (false, true, false, false, false),
            (true, true, false, false, true),
            (true, false, true, false, true),
            (false, false, false, true, true),
        ] {
            let security = Security {
                tls_cert: file(tls),
                tls_key: file(tls),
                tls_client_ca: file(client_ca),
                token_file: file(token),
                trusted_network,
            };
            let permits = |address: &str| security.permit(address.parse().unwrap()).is_ok();
            assert_eq!(["0.0.0.0:1", "[::]:1", "192.0.2.1:1"].map(permits), [permitted; 3]);
            assert_eq!(["127.0.0.2:1", "[::1]:1", "[::ffff:127.0.0.1]:1"].map(permits), [true; 3]);
        }
    }
}
