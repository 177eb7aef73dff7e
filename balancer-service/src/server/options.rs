//! What the operator sets at start.

use std::net::{SocketAddr, ToSocketAddrs};
use std::{path::PathBuf, time::Duration};

use clap::Parser;

use super::{admission::Limits, ceilings::Ceilings, record::Recording, security::Security};

/// Serves region balancing plans over gRPC.
///
/// SIGHUP reloads the config, the token and the certificates. SIGTERM stops the service.
#[derive(Debug, Clone, Parser)]
#[command(name = "balancer-service", version)]
pub struct Options {
    /// Where to serve. Port 0 takes a free one
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:7450", value_parser = address)]
    pub listen: SocketAddr,
    /// The balancer's config: YAML, or an hbase-site.xml
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Keep the load histories in this folder, so that they outlast a restart
    #[arg(long, value_name = "DIR")]
    pub state: Option<PathBuf>,
    /// Serve a status page here, and Prometheus metrics at /metrics, behind the same TLS and token
    #[arg(long, value_name = "ADDRESS", value_parser = address)]
    pub metrics_listen: Option<SocketAddr>,
    /// How long running plans may go on after SIGTERM, before they are cut short
    #[arg(long, value_name = "TIME", default_value = "10s", value_parser = humantime::parse_duration)]
    pub shutdown_grace: Duration,
    /// Who may call.
    #[command(flatten, next_help_heading = "Security")]
    pub security: Security,
    /// What no request can exceed.
    #[command(flatten, next_help_heading = "Ceilings on every plan")]
    pub ceilings: Ceilings,
    /// How much work and memory the service takes on.
    #[command(flatten, next_help_heading = "Limits of the service")]
    pub limits: Limits,
    /// Whether requests are kept on disk.
    #[command(flatten, next_help_heading = "Recording")]
    pub recording: Recording,
}

impl Default for Options {
    /// As with no flags.
    fn default() -> Self {
        Self::parse_from(["balancer-service"])
    }
}

fn address(text: &str) -> Result<SocketAddr, String> {
    let expected = "expected HOST:PORT, such as 127.0.0.1:7450";
    let found = text.to_socket_addrs().map_err(|cause| format!("{cause}: {expected}"))?;
    found.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| expected.to_owned())
}
