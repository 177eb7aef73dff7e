use std::collections::BTreeMap;

use balancer_core::{Cluster, RegionId, RegionPlanConditional, RegionSet, ServerId, Setup};
use serde::Deserialize;

use crate::expression::{Evaluation, Expression};

/// Each becomes a declaration, which takes memory for every server.
const MAX_SERVER_SETS: usize = 1000;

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
            let forbidden = |server: ServerId| {
                verdicts.iter().filter(|&&one| evaluation.forbids(one, server)).count()
            };
            if cluster.servers().all(|server| forbidden(server) == 0) {
                continue;
            }
            let regions: RegionSet = regions.into_iter().collect();
            if verdicts.iter().any(|&one| one != verdicts[0]) {
                let why = format!("`{source}` is true at some of the region's recent rates");
                setup.limit_targets(cluster, regions.clone(), |server| forbidden(server) == 0, why);
            }
            setup.confine(
                cluster,
                regions,
                |server| forbidden(server) < verdicts.len(),
                format!("`{source}` is true"),
            );
        }
        Ok(())
    }
}
