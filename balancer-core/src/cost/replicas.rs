//! Pairs of sibling replicas that share a failure domain, beyond the fewest possible.

use std::ops::Range;

use crate::model::{Crowding, Level, Move, Placement, ServerId, SetId};
use crate::problem::Problem;
use crate::tracker::{Findings, Tracker};

/// It serves `distribute-replicas` as well as the two replica costs.
pub(crate) struct SiblingPairs<'a> {
    problem: &'a Problem<'a>,
    /// Those of the cluster's replica levels that count.
    levels: Range<usize>,
    /// For each replica set.
    pairs: Vec<Crowding>,
}

impl<'a> SiblingPairs<'a> {
    pub(crate) fn new(
        problem: &'a Problem,
        counts: impl Fn(Level) -> bool,
        now: &Placement,
    ) -> Self {
        let cluster = problem.cluster;
        let is_counted: Vec<_> =
            cluster.replica_levels().iter().map(|one| counts(one.level)).collect();
        let first = is_counted.iter().position(|&counts| counts).unwrap_or(0);
        let levels = first..first + is_counted.iter().filter(|&&counts| counts).count();
        let mut pairs = Self { problem, levels, pairs: Vec::new() };
        pairs.pairs =
            cluster.sets().map(|set| cluster.pairs_among(&pairs.servers(set, now))).collect();
        pairs
    }

    fn servers(&self, set: SetId, now: &Placement) -> Vec<ServerId> {
        self.problem
            .cluster
            .members(set)
            .iter()
            .filter_map(|&replica| now.server_of(replica))
            .collect()
    }

    #[inline]
    fn surplus(&self, set: SetId, pairs: &Crowding) -> i64 {
        let fewest = self.problem.safety.replicas.fewest(set);
        self.levels.clone().map(|level| i64::from(pairs[level].saturating_sub(fewest[level]))).sum()
    }

    /// The pairs of a set after those of the moves that are its own.
    #[inline]
    fn pairs_after(&self, set: SetId, now: &Placement, moves: &[Move]) -> Crowding {
        let (cluster, mut pairs) = (self.problem.cluster, self.pairs[set]);
        for (index, step) in moves.iter().enumerate() {
            if cluster.set_of(step.region) != Some(set) {
                continue;
            }
            let siblings = || {
                let others = cluster.members(set).iter().filter(|&&other| other != step.region);
                others.filter_map(|&other| {
                    match moves[..index].iter().find(|one| one.region == other) {
                        Some(earlier) => earlier.to,
                        None => now.server_of(other),
                    }
                })
            };
            let (lost, gained) = (
                cluster.pairs_with(step.from, siblings()),
                cluster.pairs_with(step.to, siblings()),
            );
            pairs = std::array::from_fn(|level| pairs[level] + gained[level] - lost[level]);
        }
        pairs
    }

    /// The sets of the moved regions, each once.
    #[inline]
    fn sets<'m>(&self, moves: &'m [Move]) -> impl Iterator<Item = SetId> + use<'a, 'm> {
        let cluster = self.problem.cluster;
        moves.iter().enumerate().filter_map(move |(index, step)| {
            let set = cluster.set_of(step.region)?;
            moves[..index]
                .iter()
                .all(|earlier| cluster.set_of(earlier.region) != Some(set))
                .then_some(set)
        })
    }
}

impl Tracker<i64> for SiblingPairs<'_> {
    #[inline]
    fn delta(&self, now: &Placement, moves: &[Move]) -> i64 {
        let mut change = 0;
        for set in self.sets(moves) {
            change += self.surplus(set, &self.pairs_after(set, now, moves))
                - self.surplus(set, &self.pairs[set]);
        }
        change
    }

    fn apply(&mut self, before: &Placement, moves: &[Move]) {
        for set in self.sets(moves) {
            self.pairs[set] = self.pairs_after(set, before, moves);
        }
    }

    fn recount(&self, now: &Placement, findings: &mut Findings<i64>) {
        let cluster = self.problem.cluster;
        for set in cluster.sets() {
            findings
                .add(self.surplus(set, &cluster.pairs_among(&self.servers(set, now))), String::new);
        }
    }

    fn objection(&self, now: &Placement, step: Move) -> Option<String> {
        let cluster = self.problem.cluster;
        let set = cluster.set_of(step.region)?;
        let after = self.pairs_after(set, now, &[step]);
        let level = self.levels.clone().find(|&level| after[level] > self.pairs[set][level])?;
        let server_of =
            |&replica: &_| if replica == step.region { step.to } else { now.server_of(replica) };
        let servers: Vec<_> = cluster.members(set).iter().filter_map(server_of).collect();
        Some(cluster.describe_crowding(set, level, &servers))
    }
}

/// The pairs as a cost. It is per server, like the loads, so that one pair starts a run at any size.
pub(super) struct CrowdingCost<'a>(pub(super) SiblingPairs<'a>);

impl CrowdingCost<'_> {
    fn per_pair(&self) -> f64 {
        (self.0.problem.cluster.live_servers().len().max(1) as f64).recip()
    }
}

impl Tracker<f64> for CrowdingCost<'_> {
    #[inline]
    fn delta(&self, now: &Placement, moves: &[Move]) -> f64 {
        self.0.delta(now, moves) as f64 * self.per_pair()
    }

    fn apply(&mut self, before: &Placement, moves: &[Move]) {
        self.0.apply(before, moves);
    }

    fn recount(&self, now: &Placement, findings: &mut Findings<f64>) {
        findings.add(Findings::of(&self.0, now, 0).total as f64 * self.per_pair(), String::new);
    }
}
