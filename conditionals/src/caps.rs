//! Ceilings on a table's regions in each server, host, rack or zone.

use std::collections::BTreeMap;
use std::num::{NonZeroU8, NonZeroU32};

use balancer_core::{
    Ceiling, Cluster, Level, Patterns, RegionId, RegionPlanConditional, Setup, Unit, key_text,
};
use serde::Deserialize;

use crate::regions::{Regions, leading_bytes};

/// A ceiling on the regions of each of some tables.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cap {
    /// The tables. Each is counted by itself.
    pub tables: Patterns,
    /// Count only the regions whose keys have this prefix.
    #[serde(default)]
    pub key_prefix: Option<String>,
    /// The most regions, replicas included.
    pub regions: NonZeroU32,
}

/// Caps a table's regions on any one server. It counts those beyond the cap.
#[derive(Debug, Clone)]
pub struct MaxPerServer(pub Cap);

/// Caps a table's regions in any one rack. It counts those beyond the cap.
#[derive(Debug, Clone)]
pub struct MaxPerRack(pub Cap);

/// Keeps each table, or each key prefix of it, even over servers, hosts, racks or zones. It counts
/// the regions beyond one more than an even share.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct Spread {
    /// The regions. Each table's are spread by themselves.
    #[serde(flatten)]
    pub regions: Regions,
    /// What they are spread over.
    #[serde(default)]
    pub over: Level,
    /// Spread the regions of each key prefix of so many bytes by themselves.
    #[serde(default)]
    pub by_key_bytes: Option<NonZeroU8>,
}

/// The regions by table and, if `key_bytes` is given, by the start of their keys.
fn units(
    cluster: &Cluster,
    regions: &Regions,
    key_bytes: Option<NonZeroU8>,
    rule: &str,
) -> Vec<Unit> {
    let mut units = BTreeMap::<_, Vec<RegionId>>::new();
    for region in regions.select(cluster, rule).iter() {
        let prefix =
            key_bytes.and_then(|length| leading_bytes(cluster.region(region), length.get().into()));
        units.entry((cluster.table_of(region), prefix)).or_default().push(region);
    }
    if key_bytes.is_some() && units.keys().any(|(_, prefix)| prefix.is_none()) {
        tracing::warn!(rule, "some regions have no `start_key`, so they are spread as one");
    }
    let unit = |((table, prefix), regions): ((_, Option<Vec<u8>>), Vec<RegionId>)| {
        let prefix =
            prefix.map(|bytes| format!(" with keys \"{}\"", key_text(&bytes))).unwrap_or_default();
        Unit {
            name: format!("{:?}{prefix}", cluster.table_name(table)),
            regions: regions.into_iter().collect(),
        }
    };
    units.into_iter().map(unit).collect()
}

impl Cap {
    fn declare(&self, cluster: &Cluster, setup: &mut Setup, level: Level, rule: &str) {
        let regions = Regions {
            tables: self.tables.clone(),
            key_prefix: self.key_prefix.clone(),
            ..Regions::default()
        };
        setup.cap(
            level,
            Ceiling::Regions(self.regions.get()),
            units(cluster, &regions, None, rule),
        );
    }
}

impl RegionPlanConditional for MaxPerServer {
    fn name(&self) -> &str {
        "max-per-server"
    }

    fn prepare(&self, cluster: &Cluster, setup: &mut Setup) {
        self.0.declare(cluster, setup, Level::Server, self.name());
    }
}

impl RegionPlanConditional for MaxPerRack {
    fn name(&self) -> &str {
        "max-per-rack"
    }

    fn prepare(&self, cluster: &Cluster, setup: &mut Setup) {
        self.0.declare(cluster, setup, Level::Rack, self.name());
    }
}

impl RegionPlanConditional for Spread {
    fn name(&self) -> &str {
        "spread"
    }

    fn prepare(&self, cluster: &Cluster, setup: &mut Setup) {
        setup.cap(
            self.over,
            Ceiling::Even,
            units(cluster, &self.regions, self.by_key_bytes, self.name()),
        );
    }
}
