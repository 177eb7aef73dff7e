//! One pass over some regions, in batches. Each batch is tried against a frozen placement, on any
//! number of threads; then its survivors are judged again, in order, and applied.

use rand::{SeedableRng, seq::SliceRandom};
use rand_chacha::ChaCha8Rng;

use super::state::Search;
use super::trial::{Acceptance, Found, Survivor};
use crate::evaluator::Effect;
use crate::model::{Move, RegionId};
use crate::threads;

const BATCHES_PER_SWEEP: usize = 16;
/// Neighbours share their table's counts, and lie side by side in memory.
const LONGEST_RUN: usize = 256;
const SHORTEST_RUN: usize = 16;
/// A kind is credited with at most so many prices for a step, or one lucky step would set the turns.
const MOST_CREDIT: f64 = 2.0;
const MOST_REGIONS_PER_BATCH: usize = 8192;
/// A very large cluster gets few sweeps, so proposals must adapt within each.
const BATCHES_PER_REVIEW: usize = 4;
/// Handing a smaller batch to other threads costs more than it saves.
const FEWEST_REGIONS_TO_SHARE: usize = 512;

/// What a sweep, or its first batches, came to. Gains are in prices of a move, and infinite for a rule.
#[derive(Default)]
pub(super) struct SweepStats {
    pub(super) steps: u64,
    pub(super) gain: f64,
    pub(super) best_gain: f64,
    /// A step would have gained, but for the budget.
    pub(super) is_held_back: bool,
}

impl Search<'_> {
    /// Takes at most `most_steps`, and ends early once `is_enough` says so.
    pub(super) fn sweep(
        &mut self,
        regions: &[RegionId],
        acceptance: &Acceptance,
        most_steps: u64,
        is_enough: impl Fn(&SweepStats) -> bool,
    ) -> SweepStats {
        let per_batch =
            regions.len().div_ceil(BATCHES_PER_SWEEP).clamp(SHORTEST_RUN, MOST_REGIONS_PER_BATCH);
        let run_length = (per_batch / 4).clamp(SHORTEST_RUN, LONGEST_RUN);
        let mut runs: Vec<_> = regions.chunks(run_length).collect();
        runs.shuffle(&mut self.rng);
        let mut stats = SweepStats::default();
        for (done, batch) in runs.chunks(per_batch / run_length).enumerate() {
            if regions.len() > BATCHES_PER_SWEEP * per_batch && done % BATCHES_PER_REVIEW == 1 {
                self.review();
            }
            let left = (most_steps - stats.steps).min(u64::MAX >> 1);
            let seeded: Vec<_> =
                batch.iter().map(|&run| (run, ChaCha8Rng::from_rng(&mut self.rng))).collect();
            let found =
                threads::map(per_batch >= FEWEST_REGIONS_TO_SHARE, &seeded, |index, (run, rng)| {
                    self.try_run(
                        run,
                        acceptance,
                        (left + index as u64) / batch.len() as u64,
                        &mut rng.clone(),
                    )
                });
            for found in found {
                self.commit(found, acceptance, &mut stats);
            }
            self.clock.tick(&self.evaluator);
            if stats.steps >= most_steps || self.clock.is_over() || is_enough(&stats) {
                break;
            }
        }
        self.review();
        stats
    }

    fn review(&mut self) {
        self.sampler.refresh(&self.evaluator);
        for selector in &mut self.selectors {
            selector.review(&mut self.rng);
        }
    }

    fn commit(&mut self, found: Found, acceptance: &Acceptance, stats: &mut SweepStats) {
        stats.steps += found.steps;
        stats.is_held_back |= found.is_held_back;
        for (selector, tries) in self.selectors.iter_mut().zip(found.tries) {
            selector.tries = std::array::from_fn(|kind| selector.tries[kind] + tries[kind]);
        }
        for Survivor { step, tolerated, selector, kind } in found.survivors {
            let evaluator = &self.evaluator;
            if step.iter().any(|one| evaluator.now().server_of(one.region) != one.from) {
                continue;
            }
            let change = evaluator.costs().change(evaluator.now(), &step, acceptance.ramp);
            let change = self.as_felt(change, &step, acceptance);
            if change > tolerated && !evaluator.violations().any() {
                continue;
            }
            let (rule, gain) = match evaluator.admit(&step) {
                Ok(Effect::Neutral) if change <= tolerated => {
                    (self.inherited_rule(&step), -change / self.move_price)
                }
                Ok(Effect::Mends(rule) | Effect::Leads(rule)) => (Some(rule), f64::INFINITY),
                _ => continue,
            };
            self.apply_for(rule, &step);
            self.selectors[selector].gains[kind] += gain.clamp(0.0, MOST_CREDIT) as f32;
            stats.gain += gain;
            stats.best_gain = stats.best_gain.max(gain);
        }
    }

    /// The rule of a region that goes home in this step, if another leaves in its place.
    fn inherited_rule(&self, step: &[Move]) -> Option<usize> {
        let [a, b] = step else { return None };
        [(a, b), (b, a)].into_iter().find_map(|(leaves, returns)| {
            self.moved_for(returns.region)
                .filter(|_| self.evaluator.stands_in(leaves, returns).is_some())
        })
    }
}
