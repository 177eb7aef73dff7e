//! What the planner returns.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::score::{Score, Unmet};
use super::{advice::Advice, reason::Reason};
use crate::model::NamedMove;
use crate::snapshot::Name;

/// Moves in a safe order, with what they achieve. Only `moves` is needed to read one back.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "a plan with `moves`")]
#[non_exhaustive]
pub struct Plan {
    /// In execution order. Every prefix is safe, and a region moves at most once.
    pub moves: Vec<RegionMove>,
    /// The cluster as it is.
    #[serde(default)]
    pub before: Score,
    /// The cluster once every move is made.
    #[serde(default)]
    pub after: Score,
    /// The rules that are still broken afterwards, and why.
    #[serde(default)]
    pub unmet: Vec<Unmet>,
    /// The servers that isolation keeps for certain tables. New regions should keep off them.
    #[serde(default)]
    pub dedicated: Vec<Dedicated>,
    /// Why the search ended, or why none was needed.
    #[serde(default)]
    pub stopped: Stopped,
    /// The [`reasons`](Self::reasons), as a sentence.
    #[serde(default)]
    pub why: String,
    /// What is wrong with the cluster, or why it is left alone.
    #[serde(default)]
    pub reasons: Vec<Reason>,
    /// What moves can't do.
    #[serde(default)]
    pub advice: Vec<Advice>,
    /// The seed that was used.
    #[serde(default)]
    pub seed: u64,
    /// Annealing steps tried.
    #[serde(default)]
    pub steps: u64,
    /// The cost over the search, at a few dozen points.
    #[serde(default)]
    pub trace: Vec<TracePoint>,
    /// From the snapshot in memory to the checked plan.
    #[serde(default)]
    pub elapsed_ms: f64,
}

/// One move of a plan: HBase's `RegionPlan`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RegionMove {
    /// The region.
    pub region: Name,
    /// Its server now; `None` if it is unassigned.
    #[serde(default)]
    pub from: Option<Name>,
    /// Its server afterwards.
    pub to: Name,
    /// Moves of one wave may run at once, after all earlier waves. The first is 0.
    #[serde(default)]
    pub wave: u32,
    /// The rule or cost that the move is for. One that makes up for another has that one's reason.
    #[serde(default)]
    pub reason: Name,
}

impl RegionMove {
    pub(crate) fn names(&self) -> NamedMove<'_> {
        NamedMove { region: &self.region, from: self.from.as_ref(), to: &self.to }
    }
}

/// Servers that are kept for some regions.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Dedicated {
    /// The servers.
    pub servers: Vec<Name>,
    /// The tables that belong there.
    pub tables: Vec<Name>,
    /// The regions that belong there without the rest of their table.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub regions: Vec<Name>,
}

/// Why a search ended, or why none was needed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stopped {
    /// The search ran its course.
    #[default]
    Converged,
    /// No step was worth a search.
    Balanced,
    /// The search found too little to be worth the disturbance.
    NotWorthIt,
    /// Traffic is counted, but rates need a second sample. Only violations were mended.
    NeedsRates,
    /// The config's scope leaves out balancing.
    OutOfScope,
    /// The budget of steps ran out.
    StepLimit,
    /// A budget on moves or megabytes holds the plan back.
    MoveLimit,
    /// The time limit or the deadline cut the search short.
    TimeLimit,
    /// The caller cancelled.
    Cancelled,
}

impl fmt::Display for Stopped {
    /// The same word as in a file.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The search at one moment.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TracePoint {
    /// Steps tried so far.
    pub steps: u64,
    /// The total cost.
    pub total_cost: f64,
    /// Regions away from their server.
    pub moves: u64,
}
