//! Failure domains: the servers that fail together, at each level.

use std::hash::Hash;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::ids::ServerId;
use crate::snapshot::Server;

/// Of a deeper rack path, the first levels count, and the whole path.
const MAX_PATH_DEPTH: usize = 6;
/// Servers, hosts, and the levels of a path.
pub(crate) const MAX_LEVELS: usize = 2 + MAX_PATH_DEPTH;

/// What can fail as one.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Level {
    /// One server.
    #[default]
    #[serde(alias = "servers")]
    Server,
    /// The servers on one machine.
    #[serde(alias = "hosts")]
    Host,
    /// The servers with the same `rack`.
    #[serde(alias = "racks")]
    Rack,
    /// The servers whose `rack` paths have the same first level, such as `/az1`.
    #[serde(alias = "zones")]
    Zone,
}

impl Level {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Server => "server",
            Self::Host => "host",
            Self::Rack => "rack",
            Self::Zone => "zone",
        }
    }
}

/// The servers, divided at one level.
#[derive(Debug, Clone)]
pub(crate) struct Domains {
    /// Every level above racks counts as one of zones.
    pub(crate) level: Level,
    of_server: Vec<u32>,
    names: Vec<String>,
}

impl Domains {
    /// Numbers the domains in the order in which their first servers come.
    pub(super) fn new<N: AsRef<str> + Eq + Hash>(
        level: Level,
        names: impl Iterator<Item = N>,
    ) -> Self {
        let mut known = IndexSet::<N, foldhash::fast::RandomState>::default();
        let of_server = names.map(|name| known.insert_full(name).0 as u32).collect();
        Self { level, of_server, names: known.iter().map(|name| name.as_ref().into()).collect() }
    }

    /// The servers by the first `depth` levels of their rack paths.
    pub(super) fn at_depth(servers: &[Server], depth: usize) -> Self {
        let names = servers.iter().map(|server| {
            let above = server.rack_paths().count().saturating_sub(depth);
            server.rack_paths().nth(above).unwrap_or_default()
        });
        Self::new(Level::Zone, names)
    }

    /// The levels at which replicas can be kept apart, the narrowest first. One that divides the
    /// servers as another does, or not at all, is left out.
    pub(super) fn distinct_levels(
        servers: &[Server],
        [server, host, rack]: [&Self; 3],
    ) -> Vec<Self> {
        let depth = servers.iter().map(|server| server.rack_paths().count()).max().unwrap_or(0);
        let zones =
            (1..depth.min(MAX_PATH_DEPTH)).rev().map(|depth| Self::at_depth(servers, depth));
        let mut levels = Vec::from_iter((host.count() < server.count()).then(|| server.clone()));
        for next in [host.clone(), rack.clone()].into_iter().chain(zones) {
            if next.count() > 1 && levels.iter().all(|known| known.of_server != next.of_server) {
                levels.push(next);
            }
        }
        levels
    }

    #[inline]
    pub(crate) fn of(&self, server: ServerId) -> usize {
        self.of_server[server] as usize
    }

    pub(crate) fn count(&self) -> usize {
        self.names.len()
    }

    pub(crate) fn name(&self, domain: usize) -> &str {
        &self.names[domain]
    }

    /// How many domains these servers are in.
    pub(crate) fn spanned_by(&self, servers: &[ServerId]) -> usize {
        let mut domains: Vec<_> = servers.iter().map(|&server| self.of(server)).collect();
        domains.sort_unstable();
        domains.dedup();
        domains.len()
    }

    /// Such as `rack "/az1/rack3"`.
    pub(crate) fn describe(&self, domain: usize) -> String {
        format!("{} {:?}", self.level.word(), self.name(domain))
    }
}
