use std::{collections::BTreeMap, time::Duration};

use serde::{Deserialize, Serialize};

use super::server_facts::{HostCapacity, ServerFacts};
use super::{balance::Balance, history::HistorySettings};

/// Every setting of a plan. One type serves the library, the command and the service.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a config, such as {profile: default}")]
pub struct Config {
    /// Which cost functions apply.
    pub profile: Profile,
    /// Weights by cost name, in place of the profile's. 0 switches a cost off.
    pub weights: BTreeMap<String, f64>,
    /// The rules that are switched on, for a registry to resolve.
    pub conditionals: Vec<RuleConfig>,
    /// What a plan may set out to do.
    pub scope: Scope,
    /// Search even if the cluster looks balanced, or its rates are not known yet.
    pub force: bool,
    /// The same seed, snapshot and config give the same plan.
    pub seed: u64,
    /// Threads for the search; by default, all cores. The plan does not depend on it.
    pub threads: Option<usize>,
    /// Ceilings on the search and on the plan.
    pub budget: Budget,
    /// How moves are grouped to run at once.
    pub waves: Waves,
    /// What counts as balanced.
    pub balance: Balance,
    /// When a cluster is worth disturbing.
    pub trigger: Trigger,
    /// How the annealing runs.
    pub search: Search,
    /// How a series of snapshots becomes rates and cool-downs.
    pub history: HistorySettings,
    /// Prefer moves within a rack, so that regions cross racks only to balance the racks.
    pub rack_first: bool,
    /// A region's blocks are copied before it moves, so a move costs those bytes and no locality.
    pub copy_blocks: bool,
    /// Facts about servers that HBase does not report. For each, the first match wins.
    pub servers: Vec<ServerFacts>,
    /// Capacities for servers that state none. The first match wins.
    pub capacities: Vec<HostCapacity>,
}

impl Config {
    /// The name of each rule in [`conditionals`](Self::conditionals): its `name`, or else its kind,
    /// with a number from the second of a kind on. One that is listed twice alike has one name.
    pub fn rule_names(&self) -> impl Iterator<Item = String> {
        let mut distinct = BTreeMap::<&str, Vec<&RuleConfig>>::new();
        self.conditionals.iter().map(move |entry| {
            let of_its_kind = distinct.entry(&entry.rule).or_default();
            let earlier =
                of_its_kind.iter().position(|&other| other == entry).unwrap_or_else(|| {
                    of_its_kind.push(entry);
                    of_its_kind.len() - 1
                });
            match entry.settings.get("name").and_then(serde_json::Value::as_str) {
                Some(name) => name.to_owned(),
                None if earlier == 0 => entry.rule.clone(),
                None => format!("{}-{}", entry.rule, earlier + 1),
            }
        })
    }
}

/// A set of cost functions with their default weights.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Profile {
    /// Scale-free costs that flatten the busiest server.
    #[default]
    Default,
    /// The costs and multipliers of HBase 2.6.4.
    Hbase,
}

/// What a plan may set out to do. Offline regions are placed under every scope.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Scope {
    /// Empty draining servers, and move nothing else but to make room for that.
    Drain,
    /// Also mend violations.
    Mend,
    /// Also lower the cost.
    #[default]
    Balance,
}

/// A rule by its registered name, with its settings. In a file: a name, or a map with `rule`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "RuleSpelling")]
pub struct RuleConfig {
    /// The name in the registry.
    pub rule: String,
    /// Whatever else the rule takes.
    #[serde(flatten)]
    pub settings: serde_json::Map<String, serde_json::Value>,
}

impl RuleConfig {
    /// A rule with no settings.
    pub fn named(rule: impl Into<String>) -> Self {
        Self { rule: rule.into(), ..Self::default() }
    }
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "expected a rule's name, or a map with `rule: NAME` and its settings"
)]
enum RuleSpelling {
    Name(String),
    Map {
        rule: String,
        #[serde(flatten)]
        settings: serde_json::Map<String, serde_json::Value>,
    },
}

impl From<RuleSpelling> for RuleConfig {
    fn from(spelling: RuleSpelling) -> Self {
        match spelling {
            RuleSpelling::Name(rule) => Self::named(rule),
            RuleSpelling::Map { rule, settings } => Self { rule, settings },
        }
    }
}

/// Ceilings on the search and on the plan. Offline regions use them up, but are always placed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Budget {
    /// The most annealing steps.
    pub steps: Option<u64>,
    /// The most time, from the snapshot to the finished plan.
    #[serde(with = "humantime_serde")]
    pub time_limit: Option<Duration>,
    /// The most moves.
    pub max_moves: Option<u64>,
    /// HBase's `maxMovePercent`: the most moves as a fraction of the regions, but at least 600.
    pub max_move_fraction: Option<f64>,
    /// The most store file megabytes in the regions that move.
    pub max_moved_mb: Option<f64>,
    /// The most moves into any one server, and the most out of it.
    pub max_moves_per_server: Option<u32>,
}

/// How moves are grouped to run at once.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Waves {
    /// The most moves into any one server in a wave, and the most out of it.
    pub per_server: u32,
    /// Plan only what is safe as one wave, for a master that ignores order.
    pub single: bool,
}

impl Default for Waves {
    fn default() -> Self {
        Self { per_server: 10, single: false }
    }
}

/// When a cluster is worth disturbing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Trigger {
    /// How far a server's load may be from its fair share, as a fraction, and start no run.
    pub load_tolerance: f64,
    /// One step starts a run if it gains the price of moving this fraction of a server's regions.
    pub outlier_gain: f64,
    /// Many small steps start a run if they gain the price of moving this fraction of all regions.
    pub total_gain: f64,
}

impl Default for Trigger {
    fn default() -> Self {
        Self { load_tolerance: 0.12, outlier_gain: 0.05, total_gain: 0.005 }
    }
}

/// How the annealing runs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Search {
    /// A factor on the number of steps that the planner thinks enough.
    pub effort: f64,
    /// The first temperature, in prices of one move. 0 gives plain descent.
    pub temperature: f64,
    /// Recount after every step, and fail on the first delta that was wrong. Slow; for tests.
    pub verify: bool,
}

impl Default for Search {
    fn default() -> Self {
        Self { effort: 1.0, temperature: 0.15, verify: false }
    }
}
