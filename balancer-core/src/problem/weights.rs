//! Which costs a profile has, and what each weighs.

use std::sync::Arc;

use crate::config::{Config, Profile};
use crate::error::{Error, Path, did_you_mean};
use crate::model::{Cluster, LoadId};
use crate::tracker::CostFunction;

/// Each cost's weight under `default` and under `hbase`. One without is off until it is given one.
const WEIGHTS: [(&str, Option<f64>, Option<f64>); 25] = [
    ("region_count", Some(25.0), Some(500.0)),
    ("primary_count", Some(2.0), Some(500.0)),
    ("table_skew", Some(40.0), Some(35.0)),
    ("spread_skew", Some(60.0), Some(60.0)),
    ("read_rate", Some(RATE), Some(5.0)),
    ("write_rate", Some(RATE), Some(5.0)),
    ("cp_rate", Some(RATE), None),
    ("next_peak", Some(RATE), None),
    ("storefile_mb", Some(15.0), Some(5.0)),
    ("memstore_mb", Some(5.0), Some(5.0)),
    ("host_balance", Some(1.0), None),
    ("server_locality", Some(25.0), Some(25.0)),
    ("rack_locality", Some(15.0), Some(15.0)),
    ("cached", Some(25.0), None),
    ("replica_host", Some(1000.0), Some(100_000.0)),
    ("replica_rack", Some(100.0), Some(10_000.0)),
    ("rule_priority", Some(12_000.0), Some(7000.0)),
    ("moves", Some(12.0), Some(7.0)),
    ("moved_requests", Some(0.75), None),
    ("moved_mb", None, None),
    ("copied_mb", None, None),
    ("cross_rack", None, None),
    ("table_storefile_mb", None, None),
    ("table_read_rate", None, None),
    ("table_write_rate", None, None),
];
const RATE: f64 = 20.0;
const CROSS_RACK_IF_RACK_FIRST: f64 = 48.0;
/// Without locality figures, all of a region's bytes are taken to be read remotely after a move.
const MOVED_MB_WITHOUT_LOCALITY: f64 = 1.5;
const COPIED_MB_IF_COPY_BLOCKS: f64 = 12.0;

impl Profile {
    /// The profile's own weight for a built-in cost, if it has that cost.
    pub fn weight(self, cost: &str) -> Option<f64> {
        let &(_, default, hbase) = WEIGHTS.iter().find(|(name, ..)| *name == cost)?;
        match self {
            Self::Default => default,
            Self::Hbase => hbase,
        }
    }
}

/// The costs that are on, by name.
pub(crate) struct Weights<'a>(Vec<(&'a str, f64)>);

/// A built-in cost's weight where the config gives none.
fn usual_weight(name: &str, cluster: &Cluster, config: &Config) -> Option<f64> {
    let is_default = config.profile == Profile::Default;
    match name {
        "cross_rack" if config.rack_first => Some(CROSS_RACK_IF_RACK_FIRST),
        "copied_mb" if config.copy_blocks => Some(COPIED_MB_IF_COPY_BLOCKS),
        "server_locality" | "rack_locality" | "moved_mb" if config.copy_blocks => None,
        "moved_mb"
            if is_default
                && !cluster.locality().has_items()
                && cluster.has_load(LoadId::STOREFILE_MB) =>
        {
            Some(MOVED_MB_WITHOUT_LOCALITY)
        }
        // A memstore fills and flushes, so it is only a rough stand-in for writes.
        "memstore_mb" if is_default && cluster.reports(LoadId::WRITE_RATE) => None,
        _ => config.profile.weight(name),
    }
}

impl<'a> Weights<'a> {
    pub(super) fn new(
        cluster: &Cluster<'a>,
        config: &Config,
        own_costs: &'a [Arc<dyn CostFunction>],
        rule_distributes_replicas: bool,
    ) -> Result<Self, Error> {
        let mut known =
            Vec::from(WEIGHTS.map(|(name, ..)| (name, usual_weight(name, cluster, config))));
        for load in cluster.loads().filter(|load| load.is_named()) {
            known.push((cluster.load_name(load), config.profile.weight("cp_rate")));
        }
        for cost in own_costs {
            if known.iter().any(|(name, _)| *name == cost.name()) {
                let message = format!("two costs are named {:?}. Rename one.", cost.name());
                return Err(Error::config(Path::default(), message));
            }
            known.push((cost.name(), Some(cost.weight())));
        }
        for (name, &weight) in &config.weights {
            if let Some(entry) = known.iter_mut().find(|(known, _)| known == name) {
                entry.1 = Some(weight);
            } else if cluster.regions().len() > 0 {
                let names: Vec<_> = known.iter().map(|&(name, _)| name).collect();
                let fix = did_you_mean(name, names.iter().copied())
                    .unwrap_or_else(|| format!("The costs are {names:?}."));
                let message = format!("there is no cost or named load {name:?}. {fix}");
                return Err(Error::config(Path::of("weights").key(name), message));
            }
        }
        let mut on = Vec::new();
        for (name, weight) in known {
            let is_replaced =
                rule_distributes_replicas && matches!(name, "replica_host" | "replica_rack");
            on.extend(weight.map(|weight| (name, if is_replaced { 0.0 } else { weight })));
        }
        Ok(Self(on))
    }

    pub(crate) fn all(&self) -> &[(&'a str, f64)] {
        &self.0
    }

    pub(crate) fn get(&self, cost: &str) -> Option<f64> {
        self.0.iter().find(|(name, _)| *name == cost).map(|&(_, weight)| weight)
    }
}
