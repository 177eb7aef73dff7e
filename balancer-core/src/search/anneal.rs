//! The schedule: the temperature falls while the costs of imbalance rise to their full weight.

use std::time::Instant;

use super::trial::{Acceptance, Tries};
use super::{budget_price::BudgetPrice, state::Search, sweep::SweepStats};
use crate::config::Profile;
use crate::cost::WeightRamp;
use crate::model::{LoadId, RegionId};
use crate::problem::Mobility;
use crate::report::Stopped;

const STEPS_PER_REGION: f64 = 36.0;
/// Beyond this size each region has more good places to go to, so its steps shrink by a root.
const LARGE: f64 = 66_000.0;
/// A small cluster can afford more, to find the very best plan.
const LEAST_STEPS: f64 = 40_000.0;
/// Under this size it needs more still: each region is so large a part that most steps are refused.
const TINY: f64 = 300.0;
/// Under tight limits most steps are refused.
const LEAST_STEPS_IF_TIGHT: f64 = 1e6;
const MOST_STEPS_PER_REGION: f64 = 3000.0;
/// Where many regions have moved, each gets fewer tries, so that the steps last for so many sweeps.
const FEWEST_SWEEPS: f64 = 20.0;
/// The last temperature, against the first.
const COOLING: f64 = 0.03;
/// The part of the schedule after which only gains are accepted.
const QUENCH: f64 = 0.85;
const POLISHING_SWEEPS: usize = 4;
/// A gain, in prices of a move, that no finished search should leave.
const OUTLIER: f64 = 3.0;
const MOST_MOPPING_PASSES: usize = 8;
const TRACE_POINTS: f64 = 40.0;

/// Imbalance counts for little at first, so that the moves which gain most and cost least are made
/// first, and single moves can do what would later take a swap. Tables start higher than loads.
fn weight_ramp(profile: Profile, least_for_tables: f64, fraction: f64) -> WeightRamp {
    let (loads, tables) = match profile {
        Profile::Default => (3e-3, 0.04),
        // HBase's roots are steeper near balance.
        Profile::Hbase => (3e-4, 0.008),
    };
    let rising = |from: f64| from.powf((1.0 - fraction / QUENCH).max(0.0));
    WeightRamp { loads: rising(loads), tables: rising(least_for_tables.max(tables)) }
}

impl Search<'_> {
    /// Improves on where regions were placed and which were chosen, without moving more.
    pub(super) fn polish(&mut self) {
        for _ in 0..POLISHING_SWEEPS {
            let mut moved = self.index.moved().to_vec();
            moved.sort_unstable();
            let tries = self.tries_for(self.planned_steps(moved.len()) / FEWEST_SWEEPS);
            self.counted_sweep(&moved, &Acceptance { tries, ..Acceptance::default() }, u64::MAX);
        }
    }

    fn planned_steps(&self, regions: usize) -> f64 {
        let count = regions as f64;
        let least = if self.scans.is_tight {
            LEAST_STEPS_IF_TIGHT
        } else {
            LEAST_STEPS * (TINY / count).max(1.0)
        };
        let per_region = STEPS_PER_REGION * (LARGE / count).min(1.0).sqrt();
        (per_region * count).max(least.min(MOST_STEPS_PER_REGION * count))
    }

    pub(crate) fn anneal(&mut self) {
        let config = self.evaluator.problem().config;
        let regions = self.regions_at_least(Mobility::Free);
        let enough = (self.planned_steps(regions.len()) * config.search.effort) as u64;
        let length = enough.min(self.clock.most_steps - self.clock.steps);
        // If nearly all regions move in the first of a few sweeps, they must spread their tables then.
        let sweeps = length as f64 / regions.len() as f64;
        let table_weight =
            (self.part_that_must_move().powi(2) * FEWEST_SWEEPS / 3.0 / sweeps).min(1.0);
        let (began, mut done) = (Instant::now(), 0);
        let (mut budget_price, mut last) =
            (BudgetPrice::new(&self.evaluator), SweepStats::default());
        while done < length && !regions.is_empty() && !self.clock.is_over() {
            let fraction = done as f64 / length as f64;
            self.clock.fraction = fraction;
            if fraction * TRACE_POINTS >= self.trace.len() as f64 - 1.0 {
                self.mark();
            }
            let ramp = weight_ramp(config.profile, table_weight, fraction);
            let heat = f64::from(fraction < QUENCH) * COOLING.powf(fraction / QUENCH);
            let temperature = heat * config.search.temperature * self.move_price;
            budget_price.review(&self.evaluator, ramp.loads, fraction >= QUENCH);
            let tries = self.tries_for(length as f64 / FEWEST_SWEEPS);
            let acceptance = Acceptance { temperature, budget_price, ramp, tries, is_probe: false };
            last = self.counted_sweep(&regions, &acceptance, length - done);
            done += last.steps;
            let due = (self.clock.due(began) * length as f64) as u64;
            if due > done && done < length {
                done = due;
                self.clock.cut.get_or_insert(Stopped::TimeLimit);
            }
        }
        self.is_held_back |= last.is_held_back || budget_price.holds_back(&self.evaluator);
        self.budget_price = budget_price;
        if length < enough {
            self.clock.cut.get_or_insert(Stopped::StepLimit);
        }
    }

    fn part_that_must_move(&self) -> f64 {
        let (problem, cluster) = (self.evaluator.problem(), self.evaluator.cluster());
        let mut must_move = self.index.moved().len() as f64;
        for &server in cluster.live_servers() {
            let held = self.index.on(server).len() as f64;
            must_move += (held - problem.shares.fair(server, LoadId::REGIONS)).max(0.0);
        }
        (must_move / cluster.regions().len().max(1) as f64).min(1.0)
    }

    /// The usual tries, or fewer for regions that have moved if a sweep would take more `steps`.
    fn tries_for(&self, steps: f64) -> Tries {
        let (usual, moved) = (Tries::default(), self.index.moved().len() as f64);
        let regions = self.evaluator.cluster().regions().len() as f64;
        Tries {
            away: (steps / moved).min(usual.away),
            most_on_average: (steps / regions)
                .clamp(usual.most_on_average / 2.0, usual.most_on_average),
            ..usual
        }
    }

    /// A cluster far from balance gets few sweeps from its steps, and may have outliers left.
    pub(crate) fn mop_up(&mut self) {
        let (regions, budget_price) = (self.regions_at_least(Mobility::Free), self.budget_price);
        let steps = self.planned_steps(regions.len()) / FEWEST_SWEEPS;
        let tries = Tries { least_gain: OUTLIER, ..self.tries_for(steps) };
        let acceptance = Acceptance { budget_price, tries, ..Acceptance::default() };
        // It looks as long as the next plan's trigger will, or that plan would go on where this one ends.
        let enough = if self.scans.is_tight { self.steps_to_look(regions.len()) } else { 1 };
        for _ in 0..MOST_MOPPING_PASSES {
            let (mut steps, mut has_found) = (0, false);
            while steps < enough && !self.clock.is_over() {
                let stats = self.counted_sweep(&regions, &acceptance, u64::MAX);
                steps += if stats.steps == 0 { enough } else { stats.steps };
                has_found |= stats.best_gain > OUTLIER;
            }
            if !has_found {
                break;
            }
        }
    }

    fn counted_sweep(
        &mut self,
        regions: &[RegionId],
        acceptance: &Acceptance,
        most_steps: u64,
    ) -> SweepStats {
        if self.clock.is_over() || regions.is_empty() {
            return SweepStats::default();
        }
        let most_steps = most_steps.min(self.clock.most_steps - self.clock.steps);
        let stats = self.sweep(regions, acceptance, most_steps, |_| false);
        self.clock.steps += stats.steps;
        stats
    }

    /// Takes back every move that does not pay.
    pub(crate) fn send_home(&mut self) {
        const MOST_PASSES: usize = 4;
        for _ in 0..MOST_PASSES {
            let mut moved = self.index.moved().to_vec();
            moved.sort_unstable();
            for &region in &moved {
                let (evaluator, cluster) = (&self.evaluator, self.evaluator.cluster());
                let step = [evaluator.now().moving(region, cluster.start().server_of(region))];
                let pays = || {
                    evaluator.mobility(region) == Mobility::Free
                        && evaluator.cost_change(&step) > 0.0
                };
                if !cluster.is_homeless(region) && !pays() && evaluator.screen(&step).is_ok() {
                    self.apply(&step);
                }
            }
            if self.index.moved().len() == moved.len() || self.clock.is_over() {
                break;
            }
        }
    }
}
