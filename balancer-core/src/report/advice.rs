//! What moves can't do.

use serde::{Deserialize, Serialize};

use crate::snapshot::Name;

/// Something for the operator to do. Each kind fills in the fields that say so.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Advice {
    /// What to do.
    pub kind: AdviceKind,
    /// The same, with the figures, as a sentence.
    pub text: String,
    /// For `split` and `hot_key`: the region.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub region: Option<Name>,
    /// Its table.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub table: Option<Name>,
    /// The load of which it has too much. For `add_servers`, the load whose limits are too low.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub load: Option<Name>,
    /// Its amount of that load.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub amount: Option<f64>,
    /// That amount over a server's fair share.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ratio: Option<f64>,
    /// Its first key, if the snapshot has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_key: Option<Name>,
    /// The key after its last, if the snapshot has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end_key: Option<Name>,
    /// For `add_servers`: the fewest that are missing, if they are like the others.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<u64>,
    /// The server group that lacks them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<Name>,
    /// The rule that needs them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<Name>,
    /// For `compact`: the regions, worst first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub regions: Vec<Name>,
}

/// What an [`Advice`] says to do.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum AdviceKind {
    /// One region sets its group's peak.
    #[default]
    Split,
    /// So does this one, but its last split left nearly all of the load in it: one row is hot, or
    /// the keys rise.
    HotKey,
    /// Limits or rules can't be met with these servers.
    AddServers,
    /// These regions read the most remotely after the plan.
    Compact,
}

impl std::fmt::Display for AdviceKind {
    /// The same word as in a file.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}
