//! Servers of their own for some regions. Each rule counts the regions that must move for that.

use std::num::NonZeroUsize;

use balancer_core::{Cluster, META_TABLE, Priority, RegionPlanConditional, Setup};
use serde::Deserialize;

use crate::regions::Regions;

/// HBase's own namespaces.
const SYSTEM_TABLES: [&str; 2] = ["hbase:*", "backup:*"];

/// Keeps every other region off the servers of `hbase:meta`.
#[derive(Debug, Clone, Copy)]
pub struct IsolateMeta;

/// Keeps user regions off the servers of the `hbase:*` and `backup:*` tables.
#[derive(Debug, Clone, Copy)]
pub struct IsolateSystem;

/// Keeps other regions off the servers of some regions.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct Isolate {
    /// The regions, which share their servers with each other.
    #[serde(flatten)]
    pub regions: Regions,
    /// How many servers they get. By default, the fewest that will do.
    #[serde(default)]
    pub servers: Option<NonZeroUsize>,
}

impl RegionPlanConditional for IsolateMeta {
    fn name(&self) -> &str {
        "isolate-meta"
    }

    fn priority(&self) -> Priority {
        Priority::InnerIsolation
    }

    fn prepare(&self, cluster: &Cluster, setup: &mut Setup) {
        setup.isolate_regions(&Regions::of_tables([META_TABLE]).of_matching_tables(cluster), 1);
    }
}

impl RegionPlanConditional for IsolateSystem {
    fn name(&self) -> &str {
        "isolate-system"
    }

    fn priority(&self) -> Priority {
        Priority::Isolation
    }

    fn prepare(&self, cluster: &Cluster, setup: &mut Setup) {
        setup.isolate_regions(&Regions::of_tables(SYSTEM_TABLES).of_matching_tables(cluster), 1);
    }
}

impl RegionPlanConditional for Isolate {
    fn name(&self) -> &str {
        "isolate"
    }

    fn priority(&self) -> Priority {
        Priority::Isolation
    }

    fn prepare(&self, cluster: &Cluster, setup: &mut Setup) {
        setup.isolate_regions(
            &self.regions.select(cluster, self.name()),
            self.servers.map_or(1, usize::from),
        );
    }
}
