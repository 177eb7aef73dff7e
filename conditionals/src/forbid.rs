use std::collections::BTreeMap;

use balancer_core::{Cluster, RegionId, RegionPlanConditional, RegionSet, Setup};
use serde::Deserialize;

use crate::expression::{Evaluation, Expression, Factors};

/// Each becomes a declaration, which takes memory for every server.
const MAX_SERVER_SETS: usize = 1000;
/// Flushes and compactions make a size waver by about this fraction from round to round.
const WAVERING_OF_SIZES: f64 = 0.05;

/// Whether a server is forbidden at a region's forecast, and at the low and high end of its range.
/// `None` where the expression fails.
type Forbidden = [Option<bool>; 3];
const NEVER: Forbidden = [Some(false); 3];
const ALWAYS: Forbidden = [Some(true); 3];

/// The proposal's `isViolating`, as an expression. It counts the regions for which that is true.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Forbid {
    /// True if the `region` may not be on the `server`.
    pub when: Expression,
}

impl RegionPlanConditional for Forbid {
    fn name(&self) -> &str {
        "forbid"
    }

    fn prepare(&self, cluster: &Cluster, setup: &mut Setup) {
        if self.when.reads_rates() && !cluster.knows_rates() {
            return setup.stand_down("the rates are not known yet");
        }
        self.warn_of_unknown_names(cluster);
        if let Err(why) = self.declare(cluster, setup) {
            setup.refuse(why);
        }
    }
}

impl Forbid {
    /// They count as empty, or as 0, but may be misspelt.
    fn warn_of_unknown_names(&self, cluster: &Cluster) {
        for label in self.when.labels() {
            if cluster.servers().all(|server| cluster.server(server).labels.get(label).is_none()) {
                tracing::warn!(rule = self.name(), label, "no server has this label");
            }
        }
        for load in self.when.loads().filter(|load| cluster.find_load(load).is_none()) {
            tracing::warn!(rule = self.name(), load, "no region has this load");
        }
    }

    /// A region whose load wavers around a threshold would go back and forth. So it has to leave a
    /// server only if that is forbidden at both ends of the load's range, and goes only to one that
    /// is forbidden at neither. Where the expression fails, no region goes and none has to leave.
    fn declare(&self, cluster: &Cluster, setup: &mut Setup) -> Result<(), String> {
        let mut evaluation = Evaluation::new(&self.when, cluster);
        let mut by_verdicts = BTreeMap::<[usize; 3], Vec<RegionId>>::new();
        let is_one_of_a_series = cluster.snapshot().rate_samples.is_some();
        let others = if is_one_of_a_series { WAVERING_OF_SIZES } else { 0.0 };
        for region in cluster.regions() {
            let rates =
                if self.when.reads_rates() { cluster.rate_uncertainty(region) } else { 0.0 };
            let towards =
                |sign: f64| Factors { rates: 1.0 + sign * rates, others: 1.0 + sign * others };
            let mut verdicts = [evaluation.verdicts_for(region, towards(0.0))?; 3];
            if rates + others > 0.0 {
                verdicts[1] = evaluation.verdicts_for(region, towards(-1.0))?;
                verdicts[2] = evaluation.verdicts_for(region, towards(1.0))?;
            }
            by_verdicts.entry(verdicts).or_default().push(region);
            if by_verdicts.len() > MAX_SERVER_SETS {
                return Err(format!(
                    "its regions may use more different sets of servers than the limit of {MAX_SERVER_SETS}."
                ));
            }
        }
        if let Some(why) = &evaluation.failure {
            setup.warn(why);
        }
        let source = self.when.to_string();
        for (verdicts, regions) in by_verdicts {
            let forbidden = |server| verdicts.map(|one| evaluation.forbids(one, server));
            if cluster.servers().all(|server| forbidden(server) == NEVER) {
                continue;
            }
            let all: RegionSet = regions.iter().copied().collect();
            let why = format!("`{source}` is true");
            setup.confine(cluster, all.clone(), |server| forbidden(server) != ALWAYS, why);
            if cluster.servers().all(|server| [NEVER, ALWAYS].contains(&forbidden(server))) {
                continue;
            }
            let why =
                format!("`{source}` fails there, or is true at some of the region's recent loads");
            if cluster.live_servers().iter().any(|&server| forbidden(server) == NEVER) {
                setup.limit_targets(cluster, all, |server| forbidden(server) == NEVER, why);
                continue;
            }
            // No server suits all of their loads, so each region keeps to servers like its own.
            let mut by_home = BTreeMap::<Forbidden, Vec<RegionId>>::new();
            for region in regions {
                if let Some(home) = cluster.home(region).map(forbidden)
                    && home != ALWAYS
                {
                    by_home.entry(home).or_default().push(region);
                }
            }
            for (home, regions) in by_home {
                let is_alike = |server| forbidden(server) == home;
                setup.limit_targets(cluster, regions.into_iter().collect(), is_alike, &*why);
            }
        }
        Ok(())
    }
}
