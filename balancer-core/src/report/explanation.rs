//! What `explain` returns.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::reason::Reason;
use super::score::{Score, Unmet};
use crate::snapshot::Name;

/// Why a cluster would or would not be disturbed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClusterExplanation {
    /// Whether a plan would place, mend or search.
    pub runs: bool,
    /// Why, in a sentence: the same as [`Plan::why`](crate::Plan::why).
    pub why: String,
    /// The same, as values.
    #[serde(default)]
    pub reasons: Vec<Reason>,
    /// The cluster as it is.
    pub score: Score,
    /// Each cost's weighted part of the total cost, largest first.
    pub weighted_costs: IndexMap<String, f64>,
    /// The rules that are broken now.
    pub violations: Vec<Unmet>,
    /// What no plan can beat, in sentences.
    pub bounds: Vec<String>,
}

/// Why one region would or would not move.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RegionExplanation {
    /// The region.
    pub region: Name,
    /// Its table.
    pub table: Name,
    /// Its server now.
    pub server: Option<Name>,
    /// The other servers, or the one asked about; best first.
    pub candidates: Vec<Candidate>,
}

/// What moving a region to one server would do, with nothing else moved.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Candidate {
    /// The server.
    pub server: Name,
    /// What the search makes of the move.
    pub outcome: Outcome,
    /// Why, in a sentence.
    pub why: String,
    /// Each rule's verdict, highest priority first.
    pub rules: Vec<RuleVerdict>,
    /// The weighted change of each cost that changes.
    pub costs: IndexMap<String, f64>,
    /// The change of the total cost.
    pub cost_change: f64,
}

/// What the search makes of one move; best first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Outcome {
    /// Violations fall.
    Mends,
    /// Violations stay equal and the cost drops.
    Improves,
    /// It is allowed, but the cost does not drop.
    Costs,
    /// A rule, a budget or the state of the region or server forbids it.
    #[default]
    Refused,
}

/// One rule's verdict on one move.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RuleVerdict {
    /// The rule's name.
    pub rule: String,
    /// The change of its count.
    pub change: i64,
    /// What the move would break, if the count rises.
    pub objection: Option<String>,
}
