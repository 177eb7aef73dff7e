//! Tries steps for a run of neighbouring regions, against a placement that does not change.
//!
//! All regions of the run try one kind of step at a time, and each cost judges all those steps at
//! once. Such short, even loops let the processor fetch for many steps together.

use arrayvec::ArrayVec;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::random::below;
use super::{budget_price::BudgetPrice, selector::PerKind, state::Search};
use crate::config::Profile;
use crate::cost::WeightRamp;
use crate::evaluator::{Effect, Refusal};
use crate::model::{Move, RegionId};

/// A smaller gain, in prices of a move, is rounding.
const NEGLIGIBLE: f64 = 1e-3;
/// A region that gains this many prices is sure to move, so it looks for a better step yet.
const CLEAR_GAIN: f64 = 3.0;
const FURTHER_TRIES: u32 = 4;

/// One move, or two that are judged as one.
pub(super) type Step = ArrayVec<Move, 2>;

/// A region's tries in one sweep.
#[derive(Clone, Copy)]
pub(super) struct Tries {
    /// The least, for a region at home and for one that has moved.
    pub(super) at_home: f64,
    pub(super) away: f64,
    /// More for each price of a move that lifting it out of the cluster would gain.
    pub(super) per_price: f64,
    /// The most on average over a run. Where few regions can gain, each gets more.
    pub(super) most_on_average: f64,
    /// If this is set, regions that could gain less in balance, in prices of a move, get none.
    pub(super) least_gain: f64,
}

impl Default for Tries {
    fn default() -> Self {
        Self { at_home: 0.15, away: 10.0, per_price: 3.0, most_on_average: 8.0, least_gain: 0.0 }
    }
}

const MOST_TRIES: f64 = 512.0;

/// How steps are accepted during one sweep.
#[derive(Clone, Copy, Default)]
pub(super) struct Acceptance {
    /// In units of cost.
    pub(super) temperature: f64,
    pub(super) budget_price: BudgetPrice,
    pub(super) ramp: WeightRamp,
    /// Count no gain from loads within the trigger's tolerance.
    pub(super) is_probe: bool,
    pub(super) tries: Tries,
}

/// A step that passed against the frozen placement.
pub(super) struct Survivor {
    pub(super) step: Step,
    /// The rise in cost that it may cause.
    pub(super) tolerated: f64,
    pub(super) selector: usize,
    pub(super) kind: usize,
}

/// What one run of regions found.
#[derive(Default)]
pub(super) struct Found {
    pub(super) steps: u64,
    pub(super) survivors: Vec<Survivor>,
    /// For each selector.
    pub(super) tries: [PerKind; 2],
    /// A step would have gained, but for the budget.
    pub(super) is_held_back: bool,
}

struct Candidate {
    region: RegionId,
    tries: u32,
    /// A rule blames it, so its steps may pass whatever they cost.
    is_blamed: bool,
    /// The place of its best step among the survivors, and that step's change.
    best: Option<(usize, f64)>,
}

impl Search<'_> {
    /// Takes at most `allowance` steps.
    pub(super) fn try_run(
        &self,
        run: &[RegionId],
        acceptance: &Acceptance,
        allowance: u64,
        rng: &mut ChaCha8Rng,
    ) -> Found {
        let run = &run[..run.len().min(allowance as usize)];
        let mut found = Found { steps: run.len() as u64, ..Found::default() };
        let (mut moves, mut changes, mut owners) = (Vec::new(), Vec::new(), Vec::new());
        let (costs, now) = (self.evaluator.costs(), self.evaluator.now());
        let all_candidates = self.candidates(run, acceptance, rng);
        for (selector, mut candidates) in all_candidates.into_iter().enumerate() {
            let turns = &self.selectors[selector].turns;
            let mut turn = below(turns.len(), rng);
            loop {
                candidates.retain(|candidate| candidate.tries > 0);
                candidates.truncate((allowance - found.steps) as usize);
                if candidates.is_empty() {
                    break;
                }
                turn = (turn + 1) % turns.len();
                let kind = self.selectors[selector].kinds[turns[turn]];
                found.steps += candidates.len() as u64;
                found.tries[selector][turns[turn]] += candidates.len() as f32;
                moves.clear();
                owners.clear();
                for (owner, candidate) in candidates.iter_mut().enumerate() {
                    candidate.tries -= 1;
                    if let Some((first, second)) = self.propose(candidate.region, kind, rng) {
                        moves.push(first);
                        moves.extend(second);
                        owners.push(owner);
                    }
                }
                costs.changes(now, &moves, kind.width(), acceptance.ramp, &mut changes);
                for (place, step) in moves.chunks(kind.width()).enumerate() {
                    let candidate = &mut candidates[owners[place]];
                    let change = self.as_felt(changes[place], step, acceptance);
                    let tolerated =
                        tolerated_rise(change, acceptance.temperature, self.move_price, rng);
                    let is_best = candidate.best.is_none_or(|(_, best)| change < best);
                    if is_best && (change <= tolerated || candidate.is_blamed) {
                        let step = step.iter().copied().collect();
                        let survivor = Survivor { step, tolerated, selector, kind: turns[turn] };
                        self.keep_if_admitted(survivor, change, candidate, &mut found);
                    }
                }
            }
        }
        found
    }

    fn keep_if_admitted(
        &self,
        survivor: Survivor,
        change: f64,
        candidate: &mut Candidate,
        found: &mut Found,
    ) {
        let effect = match self.evaluator.admit(&survivor.step) {
            Ok(Effect::Neutral) if change > survivor.tolerated => return,
            Ok(effect) => effect,
            Err(refusal) => {
                found.is_held_back |= refusal == Refusal::OverBudget && change < 0.0;
                return;
            }
        };
        if let Some((place, best)) = &mut candidate.best {
            (found.survivors[*place], *best) = (survivor, change);
        } else {
            candidate.best = Some((found.survivors.len(), change));
            found.survivors.push(survivor);
            candidate.tries =
                if change < -CLEAR_GAIN * self.move_price { FURTHER_TRIES } else { 0 };
        }
        if effect != Effect::Neutral {
            candidate.tries = 0;
        }
    }

    /// A step's change in cost, with the budget's price, and without what a probe overlooks.
    #[inline]
    pub(super) fn as_felt(&self, change: f64, moves: &[Move], acceptance: &Acceptance) -> f64 {
        let change = change + acceptance.budget_price.change(&self.evaluator, moves);
        if acceptance.is_probe && change < 0.0 {
            return change + self.evaluator.costs().gain_within_tolerance(moves);
        }
        change
    }

    /// The regions at home, and those away. The more that lifting one out would gain, the more
    /// tries it gets.
    fn candidates(
        &self,
        run: &[RegionId],
        acceptance: &Acceptance,
        rng: &mut ChaCha8Rng,
    ) -> [Vec<Candidate>; 2] {
        let (evaluator, rates) = (&self.evaluator, acceptance.tries);
        let lifts: Vec<_> =
            run.iter().map(|&region| evaluator.now().moving(region, None)).collect();
        let mut gains = Vec::new();
        if rates.least_gain > 0.0 && evaluator.problem().config.profile == Profile::Default {
            evaluator.costs().changes_of_imbalance(&lifts, &mut gains);
        } else {
            evaluator.costs().changes(evaluator.now(), &lifts, 1, acceptance.ramp, &mut gains);
        }
        let (mut wanted, per_price) = (0.0, self.move_price.recip());
        for (&region, gain) in run.iter().zip(&mut gains) {
            let price = acceptance.budget_price.on(evaluator, region);
            let refund = if price > 0.0 && evaluator.has_moved(region) { price } else { -price };
            *gain = ((refund - *gain) * per_price).max(0.0);
            wanted += (rates.per_price * *gain).min(MOST_TRIES);
        }
        let scale = (rates.most_on_average * run.len() as f64 / wanted).min(1.0);
        let has_violations = evaluator.violations().any();
        let mut candidates = [Vec::with_capacity(run.len()), Vec::with_capacity(run.len())];
        for (&region, gain) in run.iter().zip(gains).filter(|&(_, gain)| gain >= rates.least_gain) {
            let is_away = evaluator.has_moved(region);
            let is_blamed = has_violations && evaluator.blame(region).is_some();
            let least = if is_away || is_blamed { rates.away } else { rates.at_home };
            let tries = least
                + scale * (rates.per_price * gain).min(MOST_TRIES)
                + f64::from(rng.random::<f32>());
            if tries >= 1.0 {
                candidates[usize::from(is_away)].push(Candidate {
                    region,
                    tries: tries as u32,
                    is_blamed,
                    best: None,
                });
            }
        }
        candidates
    }
}

/// The Metropolis rule, as a threshold that a second judgement of the step can use too.
#[inline]
fn tolerated_rise(change: f64, temperature: f64, price: f64, rng: &mut ChaCha8Rng) -> f64 {
    // Beyond this the chance is under 1 in 400, and not worth a logarithm.
    const HOPELESS: f64 = 6.0;
    if change < HOPELESS * temperature && temperature > 0.0 {
        -temperature * f64::from((1.0 - rng.random::<f32>()).ln())
    } else {
        -NEGLIGIBLE * price
    }
}
