use super::contract::{Amount, Findings, Reach, Tracker};
use crate::model::{Cluster, Move, Placement, RegionId, ServerId};

/// A sum of terms that each depend on one region and its server alone.
pub(crate) struct PerRegion<'a, S, D> {
    pub(crate) cluster: &'a Cluster<'a>,
    pub(crate) score: S,
    pub(crate) describe: D,
}

impl<V, S, D> Tracker<V> for PerRegion<'_, S, D>
where
    V: Amount,
    S: Fn(RegionId, Option<ServerId>) -> V + Send + Sync,
    D: Fn(RegionId, Option<ServerId>) -> String + Send + Sync,
{
    #[inline(always)]
    fn delta(&self, _: &Placement, moves: &[Move]) -> V {
        let mut change = V::default();
        for step in moves {
            change += (self.score)(step.region, step.to) - (self.score)(step.region, step.from);
        }
        change
    }

    fn recount(&self, now: &Placement, findings: &mut Findings<V>) {
        for region in self.cluster.regions() {
            let on = now.server_of(region);
            findings.add((self.score)(region, on), || (self.describe)(region, on));
        }
    }

    fn objection(&self, _: &Placement, step: Move) -> Option<String> {
        Some((self.describe)(step.region, step.to))
    }

    fn reach(&self) -> Reach {
        Reach::OwnRegion
    }
}
