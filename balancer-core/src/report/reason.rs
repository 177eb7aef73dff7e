//! Why a plan moves regions, or leaves them alone.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::snapshot::Name;

/// One fact about the cluster as it is, or about the plan's decision. `Display` gives its clause.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// Regions are unassigned, or on a dead server.
    Offline {
        /// How many.
        regions: u64,
    },
    /// Regions are on a draining server.
    Draining {
        /// How many.
        regions: u64,
    },
    /// A rule is broken.
    Broken {
        /// The rule.
        rule: Name,
        /// Its count.
        violations: u64,
    },
    /// A server has too much of a load, and moves can lower it.
    Overloaded {
        /// The server.
        busiest: ServerLoad,
        /// Where most of that load comes from.
        source: Option<Source>,
    },
    /// A server has too few regions, and moves can fill it.
    Underfilled {
        /// The server.
        emptiest: ServerLoad,
    },
    /// Moves can lower a cost that is not about one server's load.
    Improvable {
        /// The cost.
        cost: Name,
    },
    /// A server has too much of a load, and the moves that would lower it are refused.
    Blocked {
        /// The server.
        busiest: ServerLoad,
        /// What refuses most of them.
        obstacle: Obstacle,
    },
    /// One region gives a server too much of a load, wherever it is.
    Indivisible {
        /// The server.
        busiest: ServerLoad,
        /// The region.
        region: Name,
    },
    /// A server has too much of a load, but no move is likely to gain what it costs.
    Tolerated {
        /// The server.
        busiest: ServerLoad,
    },
    /// A server has little to do. That alone is no reason to move a region.
    Idle {
        /// The server.
        idlest: ServerLoad,
    },
    /// A server was emptied, and is left alone in case it is being restarted.
    Waiting {
        /// The server.
        server: Name,
        /// The end of its grace period.
        until: Timestamp,
    },
    /// Regions have just moved, or wait with a server, and move only for a rule.
    CoolingDown {
        /// How many.
        regions: u64,
    },
    /// A rack or zone has too few servers to hold its part of the replicas.
    SmallRack {
        /// Its path.
        rack: Name,
    },
    /// Traffic is counted, but too few samples tell its rates.
    NeedsRates,
    /// The config's scope leaves out balancing.
    OutOfScope,
    /// The config forces a search.
    Forced,
    /// The time ran out, or the caller cancelled, before anything was decided.
    CutShort,
    /// No server is overloaded.
    Balanced,
}

/// One server's amount of one load.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ServerLoad {
    /// The server.
    pub server: Name,
    /// What sentences call it: its host, if it is the only server there.
    pub label: Name,
    /// The load.
    pub load: Name,
    /// In the load's own units.
    pub amount: f64,
    /// The amount over the server's fair share.
    pub ratio: f64,
}

/// The regions of one table that make up most of a server's load.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Source {
    /// The table.
    pub table: Name,
    /// The fewest of its regions that have over half of the load.
    pub regions: u64,
}

/// What keeps a region from moving. `Display` gives a clause that holds for any such region.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Obstacle {
    /// The move would break a rule.
    Rule {
        /// The rule.
        rule: Name,
    },
    /// The other server is at a limit.
    NoRoom,
    /// The move would put replicas closer together.
    Crowds,
    /// The other server is in a small rack, and has all the regions that it may get.
    SmallRack {
        /// The racks that are too small.
        racks: Vec<Name>,
        /// The config's `balance.small_rack_share`.
        share: f64,
    },
    /// The other server is not live.
    NotLive,
    /// The snapshot has the region as frozen.
    Frozen,
    /// A rule freezes the region.
    FrozenByRule {
        /// The rule.
        rule: Name,
    },
    /// The region is on a cordoned server.
    Cordoned,
    /// The region is cooling down.
    CoolingDown,
    /// The table's group has no live server.
    GroupDown,
    /// The rates are not known yet.
    NeedsRates,
    /// The config's scope leaves such moves out.
    Scope,
    /// The region is meta, and the plan is one wave.
    MetaMovesAlone,
    /// The budget is used up.
    Budget,
}
