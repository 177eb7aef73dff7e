//! A server, as a snapshot gives it.

use std::net::Ipv6Addr;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{entries::Entries, name::Name};
use crate::pattern::Patterns;

/// The group of a server or table that names none.
pub const DEFAULT_GROUP: &str = "default";

/// A region server.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a server, such as {name: rs1}")]
pub struct Server {
    /// Unique. In HBase, `host,port,startcode`.
    pub name: Name,
    /// The machine. By default, the name without its port and start code.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host: Option<Name>,
    /// A path such as `/az1/rack3`, of which each level can fail. By default, one rack for all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rack: Option<Name>,
    /// Whether it keeps and receives regions.
    #[serde(default, skip_serializing_if = "ServerState::is_live")]
    pub state: ServerState,
    /// It is cordoned until then, in case it is being restarted. The history sets it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grace_until: Option<Timestamp>,
    /// Its relative share of every load. By default, 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub capacity: Option<f64>,
    /// The capacity that it has shown in practice. It wins over `capacity`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub measured_capacity: Option<f64>,
    /// The share of the time that it was busy, for [`History`](crate::History) to learn from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub utilization: Option<f64>,
    /// Its mean time for a standard unit of work, without queueing. It wins over `utilization`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task_ms: Option<f64>,
    /// Its server group (rsgroup). By default, `default`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub group: Option<Name>,
    /// Labels for rules to match.
    #[serde(default, skip_serializing_if = "Entries::is_empty")]
    pub labels: Entries<Name>,
    /// Hard ceilings on `regions` or on any load.
    #[serde(default, skip_serializing_if = "Entries::is_empty")]
    pub limits: Entries<f64>,
}

impl Server {
    /// A live server with every default.
    pub fn new(name: impl Into<Name>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// The host as given, or else as the name implies it. Hosts compare without regard to case.
    pub fn host_name(&self) -> &str {
        match self.host.as_deref() {
            Some(host) if !host.is_empty() => host,
            _ => host_in(&self.name),
        }
    }

    /// Its host, its `host,port` and its whole name: what a pattern for hosts is tried on.
    pub fn names(&self) -> [&str; 3] {
        [self.host_name(), Self::address_of(&self.name), &self.name]
    }

    /// Whether a pattern matches one of its [`names`](Self::names).
    pub fn is_matched_by(&self, hosts: &Patterns) -> bool {
        self.names().iter().any(|name| hosts.matches(name))
    }

    /// Its rack, and then each level above that: `/az1/rack3` and `/az1`.
    pub fn rack_paths(&self) -> impl Iterator<Item = &str> + Clone {
        let rack = self.rack.as_deref().map(|rack| rack.trim_end_matches('/'));
        std::iter::successors(rack, |path| Some(path.rsplit_once('/')?.0))
            .filter(|path| !path.is_empty())
    }

    /// What a restart leaves of a server's name: `host,port` of `host,port,startcode`.
    pub fn address_of(name: &str) -> &str {
        name.match_indices(',').nth(1).map_or(name, |(comma, _)| &name[..comma])
    }

    /// The group as given, or else the default group.
    pub fn group_name(&self) -> &str {
        self.group.as_deref().unwrap_or(DEFAULT_GROUP)
    }
}

/// The host in `host,port,startcode`, `host:port` or `[address]:port`, or else the whole name.
fn host_in(name: &str) -> &str {
    if let Some((address, _)) = name.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        return address;
    }
    if let Some((host, _)) = name.split_once(',') {
        return host;
    }
    // An IPv6 address may name its interface after a `%`.
    let is_ipv6 =
        |text: &str| text.split('%').next().is_some_and(|ip| ip.parse::<Ipv6Addr>().is_ok());
    if is_ipv6(name) {
        return name;
    }
    match name.rsplit_once(':') {
        Some((address, _)) if is_ipv6(address) => address,
        _ => name.split(':').next().unwrap_or(name),
    }
}

/// Whether a server keeps and receives regions.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ServerState {
    /// It gives and receives regions.
    #[default]
    Live,
    /// It keeps its regions and receives none.
    Cordoned,
    /// It still serves its regions, but they must leave.
    Draining,
    /// Its regions are offline.
    Dead,
}

impl ServerState {
    fn is_live(&self) -> bool {
        *self == Self::Live
    }
}

#[cfg(test)]
mod tests {
    use super::host_in;

    #[test]
    fn the_host_is_the_name_without_port_and_start_code() {
        for (name, host) in [
            ("rs1,16020,17", "rs1"),
            ("rs1:16020", "rs1"),
            ("rs1", "rs1"),
            ("2001:db8::1,16020,17", "2001:db8::1"),
            ("[2001:db8::1]:16020", "2001:db8::1"),
            ("2001:db8::1:16020", "2001:db8::1"),
            ("2001:db8::2", "2001:db8::2"),
            ("fe80::2%eth0", "fe80::2%eth0"),
        ] {
            assert_eq!(host_in(name), host);
        }
    }
}
