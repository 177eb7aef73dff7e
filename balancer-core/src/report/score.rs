//! How a placement, and the moves towards it, are judged.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::snapshot::Name;

/// One state of a cluster, counted from scratch.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Score {
    /// The count of each rule, highest priority first.
    pub violations: IndexMap<String, u64>,
    /// Each cost, unweighted, from 0 to 1.
    pub costs: IndexMap<String, f64>,
    /// The weighted sum that the search lowers.
    pub total_cost: f64,
    /// The busiest server for `regions` and for each load that the cluster has.
    pub peaks: IndexMap<String, Peak>,
    /// The share of store file bytes on their region's host, if any locality is reported.
    pub locality: Option<f64>,
    /// The share of store file bytes cached on their region's host, if any is reported.
    pub cached: Option<f64>,
}

impl Score {
    /// The sum over all rules.
    pub fn total_violations(&self) -> u64 {
        self.violations.values().fold(0, |sum, &count| sum.saturating_add(count))
    }
}

/// The busiest server for one load. Dedicated servers are left out.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Peak {
    /// The server.
    pub server: Name,
    /// Its load over its fair share. 1 is perfect.
    pub ratio: f64,
    /// The ratio that no plan within the rules can beat, because a region can't be divided.
    pub floor: f64,
    /// Its load, in the load's own units.
    #[serde(default)]
    pub amount: f64,
}

/// A rule that is broken.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Unmet {
    /// The rule's name.
    pub rule: String,
    /// Its count.
    pub count: u64,
    /// The rule can't be met on this cluster, so it took no part in the search.
    pub stood_down: bool,
    /// What stands in the way, in a sentence. It names any rule that contradicts this one.
    pub why: String,
    /// The first violations, in words.
    pub examples: Vec<String>,
}

/// The checker's judgement of a snapshot, and of moves that can be made on it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Verdict {
    /// The cluster as it is.
    pub before: Score,
    /// The cluster once every move is made.
    pub after: Score,
    /// The rules that are broken afterwards.
    pub unmet: Vec<Unmet>,
    /// The moves that do harm at their place in the order, or in their wave.
    pub unsafe_moves: Vec<UnsafeMove>,
}

/// A move that a master should not make at its place in the plan.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct UnsafeMove {
    /// Its place in the plan, from 0.
    pub index: usize,
    /// The move and its harm, in a sentence.
    pub why: String,
}

/// Each server's loads against its fair share, before and after some moves.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Usage {
    /// `regions`, then each load that the cluster has.
    pub loads: Vec<String>,
    /// In the snapshot's order.
    pub servers: Vec<ServerUsage>,
}

/// One server's amounts, in the order of [`Usage::loads`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ServerUsage {
    /// The server.
    pub name: Name,
    /// Whether isolation keeps it for certain tables.
    pub dedicated: bool,
    /// What it holds now.
    pub before: Vec<f64>,
    /// What it holds after the moves.
    pub after: Vec<f64>,
    /// Its fair share now. It differs from `fair` if load enters or leaves the server's pool.
    pub fair_before: Vec<f64>,
    /// Its fair share after the moves; 0 unless it is live.
    pub fair: Vec<f64>,
    /// As [`excess`](Self::excess), now.
    #[serde(default)]
    pub excess_before: Vec<Option<f64>>,
    /// How far it is over its share after the moves, as a fraction of that share or, for a small
    /// load, of `balance.floors`. Above `trigger.load_tolerance` it is overloaded. `None` if it is
    /// dedicated or has no share, or if the load is not balanced.
    #[serde(default)]
    pub excess: Vec<Option<f64>>,
}
