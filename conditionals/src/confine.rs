//! Regions on, or off, certain servers.

use balancer_core::{Cluster, RegionPlanConditional, ServerId, Setup};
use serde::Deserialize;

use crate::{regions::Regions, servers::Servers};

/// Some regions, and some servers.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct Placing {
    /// The regions.
    #[serde(flatten)]
    pub regions: Regions,
    /// The servers.
    #[serde(flatten)]
    pub servers: Servers,
}

/// Keeps the regions on the servers.
#[derive(Debug, Clone)]
pub struct Pin(pub Placing);

/// Keeps the regions off the servers.
#[derive(Debug, Clone)]
pub struct KeepOff(pub Placing);

impl Placing {
    fn declare(&self, cluster: &Cluster, setup: &mut Setup, rule: &str, must_be_chosen: bool) {
        let (servers, is_chosen) = (&self.servers, self.servers.select(cluster, rule));
        let (verb, which) = if must_be_chosen { ("must", "no") } else { ("must not", "every") };
        let may_use = |server: ServerId| is_chosen[server] == must_be_chosen;
        setup.confine(
            cluster,
            self.regions.select(cluster, rule),
            may_use,
            format!("the region {verb} be on a server {servers}"),
        );
        if !cluster.live_servers().iter().copied().any(may_use) {
            setup.stand_down(format!("{which} live server is one {servers}"));
        } else if !servers.labels.is_empty() && !is_chosen.contains(&true) {
            tracing::warn!(rule, labels = ?servers.labels, "no server has these labels");
        }
    }
}

impl RegionPlanConditional for Pin {
    fn name(&self) -> &str {
        "pin"
    }

    fn prepare(&self, cluster: &Cluster, setup: &mut Setup) {
        self.0.declare(cluster, setup, self.name(), true);
    }
}

impl RegionPlanConditional for KeepOff {
    fn name(&self) -> &str {
        "keep-off"
    }

    fn prepare(&self, cluster: &Cluster, setup: &mut Setup) {
        self.0.declare(cluster, setup, self.name(), false);
    }
}
