use std::ops::{AddAssign, Sub};

use crate::model::{Move, Placement};

/// What a tracker counts in: `i64` for a rule, `f64` for a cost.
pub trait Amount:
    Copy + Default + PartialOrd + AddAssign + Sub<Output = Self> + Send + Sync
{
}

impl Amount for i64 {}
impl Amount for f64 {}

/// One run's state of a rule or a cost. Most are easier to write as a [`Tally`](crate::Tally).
pub trait Tracker<V: Amount>: Send + Sync {
    /// What the moves, of different regions, would change the total by. They count together: a
    /// swap is not the sum of two moves. The search calls this millions of times.
    fn delta(&self, now: &Placement, moves: &[Move]) -> V;

    /// Takes note of moves that are about to be made.
    fn apply(&mut self, _before: &Placement, _moves: &[Move]) {}

    /// Counts from scratch, without trusting what [`apply`](Self::apply) has kept.
    fn recount(&self, now: &Placement, findings: &mut Findings<V>);

    /// What a move would break, in words. Asked only if its delta is positive.
    fn objection(&self, _now: &Placement, _step: Move) -> Option<String> {
        None
    }

    /// What a move's delta depends on. The less, the more freely moves are grouped into waves.
    fn reach(&self) -> Reach {
        Reach::OtherRegions
    }
}

/// What the delta of a move depends on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reach {
    /// Nothing: it is always 0.
    Nothing,
    /// The region and its two servers.
    OwnRegion,
    /// Also where other regions are.
    OtherRegions,
}

impl<V: Amount> Tracker<V> for Box<dyn Tracker<V> + '_> {
    fn delta(&self, now: &Placement, moves: &[Move]) -> V {
        (**self).delta(now, moves)
    }

    fn apply(&mut self, before: &Placement, moves: &[Move]) {
        (**self).apply(before, moves);
    }

    fn recount(&self, now: &Placement, findings: &mut Findings<V>) {
        (**self).recount(now, findings);
    }

    fn objection(&self, now: &Placement, step: Move) -> Option<String> {
        (**self).objection(now, step)
    }

    fn reach(&self) -> Reach {
        (**self).reach()
    }
}

/// The result of a recount: a total, and the first few parts of it in words.
#[derive(Debug)]
pub struct Findings<V> {
    pub(crate) total: V,
    pub(crate) examples: Vec<String>,
    wanted: usize,
}

impl<V: Amount> Findings<V> {
    pub(crate) fn new(examples: usize) -> Self {
        Self { total: V::default(), examples: Vec::new(), wanted: examples }
    }

    pub(crate) fn of(tracker: &dyn Tracker<V>, now: &Placement, examples: usize) -> Self {
        let mut findings = Self::new(examples);
        tracker.recount(now, &mut findings);
        findings
    }

    /// Adds to the total. `describe` is called only if its words will be shown.
    #[inline]
    pub fn add(&mut self, amount: V, describe: impl FnOnce() -> String) {
        self.total += amount;
        if self.examples.len() < self.wanted && amount > V::default() {
            self.examples.push(describe());
        }
    }
}
