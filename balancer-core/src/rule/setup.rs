//! What a rule can declare. `problem` compiles the declarations of all rules together.

use std::sync::Arc;

use crate::model::{Cluster, Level, RegionId, RegionSet, ServerId, ServerSet, TableId};

/// What a rule asks of one plan. Each declaration says what it adds to the rule's count.
#[derive(Debug, Default)]
pub struct Setup {
    pub(crate) confinements: Vec<Confinement>,
    pub(crate) isolation: Option<Isolation>,
    pub(crate) separation: Option<Separation>,
    pub(crate) caps: Vec<Cap>,
    pub(crate) frozen: RegionSet,
    pub(crate) distributes_replicas: bool,
    pub(crate) stood_down: Option<String>,
    pub(crate) refusal: Option<String>,
    pub(crate) warning: Option<String>,
}

/// Keeps some regions off some servers.
#[derive(Debug, Clone)]
pub(crate) struct Confinement {
    pub(crate) regions: RegionSet,
    pub(crate) barred: ServerSet,
    /// Whether a region on a barred server is a violation. Either way, none moves there.
    pub(crate) is_counted: bool,
    pub(crate) why: Arc<str>,
}

#[derive(Debug, Default)]
pub(crate) struct Isolation {
    pub(crate) tables: Vec<TableId>,
    pub(crate) regions: RegionSet,
    pub(crate) servers: usize,
}

#[derive(Debug)]
pub(crate) struct Separation {
    pub(crate) sides: [RegionSet; 2],
    pub(crate) names: [String; 2],
}

#[derive(Debug)]
pub(crate) struct Cap {
    pub(crate) level: Level,
    pub(crate) ceiling: Ceiling,
    pub(crate) units: Vec<Unit>,
}

/// How many regions of one [`Unit`] a domain may hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ceiling {
    /// At most so many.
    Regions(u32),
    /// Its share by capacity, rounded up, and one more. Plans aim for the share itself; the slack
    /// lets two regions trade places.
    Even,
}

/// Regions that a cap counts together, such as a table.
#[derive(Debug, Clone)]
pub struct Unit {
    /// What messages call them, such as `"app:orders"` with its quotes.
    pub name: String,
    /// The regions.
    pub regions: RegionSet,
}

impl Setup {
    /// Keeps regions on the servers that `may_use` accepts. It counts those that are elsewhere.
    /// `why` says what is wrong with another server.
    pub fn confine(
        &mut self,
        cluster: &Cluster,
        regions: RegionSet,
        may_use: impl Fn(ServerId) -> bool,
        why: impl Into<Arc<str>>,
    ) {
        let barred = cluster.servers_where(may_use).complement();
        self.confinements.push(Confinement { regions, barred, is_counted: true, why: why.into() });
    }

    /// As [`confine`](Self::confine), but it counts nothing: the regions may stay where they are.
    pub fn limit_targets(
        &mut self,
        cluster: &Cluster,
        regions: RegionSet,
        may_use: impl Fn(ServerId) -> bool,
        why: impl Into<Arc<str>>,
    ) {
        let barred = cluster.servers_where(may_use).complement();
        self.confinements.push(Confinement { regions, barred, is_counted: false, why: why.into() });
    }

    /// Dedicates servers to these tables: at least `servers`, and as many as their replicas and
    /// the limits need. It counts the regions that must move for that. If the cluster can't spare
    /// the servers, the rule stands down.
    pub fn isolate(&mut self, tables: impl IntoIterator<Item = TableId>, servers: usize) {
        let isolation = self.isolation.get_or_insert_default();
        isolation.tables.extend(tables);
        isolation.servers = servers;
    }

    /// As [`isolate`](Self::isolate), for any regions.
    pub fn isolate_regions(&mut self, regions: &RegionSet, servers: usize) {
        let isolation = self.isolation.get_or_insert_default();
        isolation.regions = isolation.regions.union(regions);
        isolation.servers = servers;
    }

    /// Divides the servers between two sides, and counts the regions on the other side's. A region
    /// of both sides is on the first. `names` are what messages call the sides.
    pub fn keep_apart(&mut self, [first, second]: [RegionSet; 2], names: [String; 2]) {
        let second = second.without(&first);
        self.separation = Some(Separation { sides: [first, second], names });
    }

    /// Caps the regions of each unit in every domain of a level. It counts those beyond the cap.
    pub fn cap(&mut self, level: Level, ceiling: Ceiling, units: Vec<Unit>) {
        self.caps.push(Cap { level, ceiling, units });
    }

    /// Keeps these regions where they are, unless they are offline. It counts those that move.
    pub fn freeze(&mut self, regions: impl IntoIterator<Item = RegionId>) {
        self.frozen = self.frozen.union(&regions.into_iter().collect());
    }

    /// Counts the pairs of sibling replicas that share a failure domain needlessly. That takes over
    /// the job of the two replica costs, whose weights become 0.
    pub fn distribute_replicas(&mut self) {
        self.distributes_replicas = true;
    }

    /// Leaves the search, because the rule can't be met. The plan reports `why`.
    pub fn stand_down(&mut self, why: impl Into<String>) {
        self.stood_down = Some(why.into());
    }

    /// Logs a fault in the rule that the plan can go on with. Under `search.verify`, and so in the
    /// kit, it fails the call.
    pub fn warn(&mut self, why: impl Into<String>) {
        self.warning = Some(why.into());
    }

    /// Fails the call, because the rule can't be worked out for this cluster.
    pub fn refuse(&mut self, why: impl Into<String>) {
        self.refusal = Some(why.into());
    }
}
