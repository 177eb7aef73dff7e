use std::collections::BTreeMap;

use balancer_core::{Cluster, RegionId, RegionPlanConditional, RegionSet, Setup};
use serde::Deserialize;

use crate::expression::{Evaluation, Expression};

/// Each becomes a declaration, which takes memory for every server.
const MAX_SERVER_SETS: usize = 1000;

/// Whether a server is forbidden at a region's forecast, and at the low and high end of its range.
type Forbidden = [bool; 3];
const NEVER: Forbidden = [false; 3];
const ALWAYS: Forbidden = [true; 3];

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
        if self.when.reads_rates() && cluster.lacks_rates() {
            return setup.stand_down("the rates are not known yet");
        }
        if let Err(why) = self.declare(cluster, setup) {
            setup.refuse(why);
        }
    }
}

impl Forbid {
    /// A region whose rate wavers around a threshold would go back and forth. So it has to leave a
    /// server only if that is forbidden at both ends of the rate's range, and goes only to one that
    /// is forbidden at neither.
    fn declare(&self, cluster: &Cluster, setup: &mut Setup) -> Result<(), String> {
        let mut evaluation = Evaluation::new(&self.when, cluster);
        let mut by_verdicts = BTreeMap::<[usize; 3], Vec<RegionId>>::new();
        for region in cluster.regions() {
            let margin =
                if self.when.reads_rates() { cluster.rate_uncertainty(region) } else { 0.0 };
            let mut verdicts = [evaluation.verdicts_for(region, 1.0)?; 3];
            if margin > 0.0 {
                verdicts[1] = evaluation.verdicts_for(region, 1.0 - margin)?;
                verdicts[2] = evaluation.verdicts_for(region, 1.0 + margin)?;
            }
            by_verdicts.entry(verdicts).or_default().push(region);
            if by_verdicts.len() > MAX_SERVER_SETS {
                return Err(format!(
                    "its regions may use more different sets of servers than the limit of {MAX_SERVER_SETS}."
                ));
            }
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
            if verdicts.iter().all(|&one| one == verdicts[0]) {
                continue;
            }
            let why = format!("`{source}` is true at some of the region's recent rates");
            if cluster.live_servers().iter().any(|&server| forbidden(server) == NEVER) {
                setup.limit_targets(cluster, all, |server| forbidden(server) == NEVER, why);
                continue;
            }
            // No server suits all of their rates, so each region keeps to servers like its own.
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
