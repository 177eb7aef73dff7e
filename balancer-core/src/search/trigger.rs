//! Decides whether a cluster is worth disturbing, by a short descent that is then undone.

use indexmap::IndexMap;

use super::{state::Search, sweep::SweepStats, trial::Acceptance};
use crate::config::Scope;
use crate::model::Move;
use crate::problem::Mobility;

/// A small cluster is probed until this many steps, a large one once.
const LEAST_STEPS: u64 = 10_000;
const MOST_STEPS_PER_REGION: u64 = 200;
/// An imbalance of so many prices is worth this many times the steps. It may need a rare chain of moves.
const LARGE_IMBALANCE: f64 = 1000.0;
const PERSISTENCE: u64 = 15;
/// No run starts for less, in prices of a move.
const LEAST_GAIN: f64 = 0.5;
/// Nor does a cluster at rest start for less than this part of its imbalance. Where most of that
/// can't be mended, each search would find a little more, and no server would feel it.
const LEAST_RELIEF: f64 = 0.02;
const LEAST_RELIEF_IF_TIGHT: f64 = 0.04;

/// Whether to anneal, and why.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Decision<'a> {
    /// The probe gained enough, most of it in this cost.
    Gains(&'a str),
    /// The probe found a step for a rule.
    Mends,
    Forced,
    OutOfScope,
    NeedsRates,
    CutShort,
    /// It found too little.
    Balanced,
}

impl Decision<'_> {
    pub(crate) fn anneals(self) -> bool {
        matches!(self, Self::Gains(_) | Self::Mends | Self::Forced)
    }
}

impl<'a> Search<'a> {
    /// Mends what it can, and decides whether to anneal. Homeless regions are placed by now.
    pub(crate) fn open(&mut self) -> Decision<'a> {
        let problem = self.evaluator.problem();
        self.mend();
        self.evaluator.limit_mobility(Mobility::ForRules);
        self.polish();
        self.evaluator.limit_mobility(problem.most_mobility());
        if problem.config.scope < Scope::Balance {
            Decision::OutOfScope
        } else if problem.needs_rates {
            Decision::NeedsRates
        } else if problem.config.force {
            Decision::Forced
        } else {
            self.probe()
        }
    }

    fn probe(&mut self) -> Decision<'a> {
        let (trigger, cluster) =
            (&self.evaluator.problem().config.trigger, self.evaluator.cluster());
        let regions = cluster.regions().len() as f64;
        let per_server = regions / cluster.live_servers().len().max(1) as f64;
        let imbalance = self.evaluator.costs().imbalance() / self.move_price;
        let is_at_rest = self.index.moved().is_empty();
        let relief = if self.scans.is_tight { LEAST_RELIEF_IF_TIGHT } else { LEAST_RELIEF };
        let least = LEAST_GAIN.max(if is_at_rest { relief * imbalance } else { 0.0 });
        let for_one = (trigger.outlier_gain * per_server).max(least);
        let for_all = (trigger.total_gain * regions).max(least);
        let is_enough = |stats: &SweepStats, earlier| {
            stats.best_gain >= for_one || earlier + stats.gain >= for_all
        };

        let mobile = self.regions_at_least(Mobility::Free);
        let enough_steps = self.steps_to_look(mobile.len());
        let acceptance = Acceptance { is_probe: true, ..Acceptance::default() };
        let ((last, earlier), moves) = self.try_out(|search| {
            let (mut steps, mut earlier) = (0, 0.0);
            loop {
                if search.clock.is_over() {
                    return (SweepStats::default(), earlier);
                }
                let stats =
                    search.sweep(&mobile, &acceptance, u64::MAX, |stats| is_enough(stats, earlier));
                steps += stats.steps.max(1);
                if is_enough(&stats, earlier) || steps >= enough_steps {
                    return (stats, earlier);
                }
                earlier += stats.gain;
            }
        });
        if last.best_gain.is_infinite() {
            return Decision::Mends;
        }
        let cost = self.cost_that_falls_most(&moves);
        // The worth of a lower next peak already allows for doubt, so it needs little margin.
        if is_enough(&last, earlier) || (cost == "next_peak" && earlier + last.gain >= 2.0 * least)
        {
            Decision::Gains(cost)
        } else if self.clock.is_over() {
            Decision::CutShort
        } else {
            Decision::Balanced
        }
    }

    /// The steps after which a descent that has found nothing gives up.
    pub(super) fn steps_to_look(&self, regions: usize) -> u64 {
        let is_large = self.evaluator.costs().imbalance() > LARGE_IMBALANCE * self.move_price;
        let persistence = if is_large { PERSISTENCE } else { 1 };
        persistence * LEAST_STEPS.min(MOST_STEPS_PER_REGION * regions as u64)
    }

    fn cost_that_falls_most(&mut self, moves: &[Move]) -> &'a str {
        let mut changes = IndexMap::<&'a str, f64>::new();
        self.try_out(|search| {
            for &step in moves {
                let evaluator = &search.evaluator;
                evaluator.costs().itemize(evaluator.now(), &[step], |name, change| {
                    *changes.entry(name).or_default() += change
                });
                search.apply(&[step]);
            }
        });
        changes.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)).map_or("", |(name, _)| name)
    }
}
