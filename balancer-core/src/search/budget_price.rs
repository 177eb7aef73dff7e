//! A surcharge on using up a budget, so that it goes to the moves that gain most.

use crate::evaluator::Evaluator;
use crate::model::{LoadId, Move, RegionId};

/// The factor by which the price rises or falls after a sweep.
const STRIDE: f64 = 1.35;

#[derive(Clone, Copy, Default)]
pub(super) struct BudgetPrice {
    /// What the mean region pays now, in units of cost.
    price: f64,
    /// The same at the full weight of imbalance.
    level: f64,
    /// How a region's part of the price follows from the budgets that there are.
    per_move: f64,
    per_megabyte: f64,
}

impl BudgetPrice {
    pub(super) fn new(evaluator: &Evaluator) -> Self {
        let (budgets, cluster) = (evaluator.spending().budgets, evaluator.cluster());
        let megabytes =
            budgets.megabytes.map(|most| (most, cluster.total_load(LoadId::STOREFILE_MB)));
        // The part of each budget that the mean region uses.
        let by_count = budgets.moves.map_or(0.0, |most| 1.0 / most.max(1) as f64);
        let (by_size, by_mean_size) = megabytes.map_or((0.0, 0.0), |(most, total)| {
            (1.0 / most.max(1e-9), total / cluster.regions().len() as f64 / most.max(1e-9))
        });
        match by_count + by_mean_size {
            0.0 => Self::default(),
            both => {
                Self { per_move: by_count / both, per_megabyte: by_size / both, ..Self::default() }
            }
        }
    }

    /// Seeks the level at which the budget is just spent. In the end it only falls, to spend it all.
    /// `weight` is the part of its full weight that imbalance has now.
    pub(super) fn review(&mut self, evaluator: &Evaluator, weight: f64, is_ending: bool) {
        let move_price = evaluator.problem().move_price();
        if evaluator.spending().is_spent() {
            if !is_ending {
                self.level = (self.level * STRIDE).clamp(move_price / weight, 1e12 * move_price);
            }
        } else if is_ending {
            self.level /= STRIDE.powi(4);
        } else {
            self.level /= STRIDE;
        }
        self.price = self.level * weight;
    }

    /// Whether the price keeps regions at home that would otherwise move.
    pub(super) fn holds_back(&self, evaluator: &Evaluator) -> bool {
        self.price > evaluator.problem().move_price()
            || (self.price > 0.0 && evaluator.spending().is_spent())
    }

    /// What the region pays for being away from home.
    #[inline]
    pub(super) fn on(&self, evaluator: &Evaluator, region: RegionId) -> f64 {
        if self.price == 0.0 {
            return 0.0;
        }
        let megabytes = evaluator.cluster().load(region, LoadId::STOREFILE_MB);
        self.price * (self.per_move + self.per_megabyte * megabytes)
    }

    #[inline]
    pub(super) fn change(&self, evaluator: &Evaluator, moves: &[Move]) -> f64 {
        if self.price == 0.0 {
            return 0.0;
        }
        moves
            .iter()
            .map(|step| evaluator.spending().leaves(step) as f64 * self.on(evaluator, step.region))
            .sum()
    }
}
