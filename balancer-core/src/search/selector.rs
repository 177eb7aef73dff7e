//! The kinds of step, and how often each is tried: the more it has gained of late, the oftener.

use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::sampler::Target::{self, Any, Blocks, Home, Rack, Underloaded};
use MoveKind::{Backfill, Go, Push, PushBusy, Swap, SwapInTable, SwapMoved, SwapSameTable};

#[derive(Debug, Clone, Copy)]
pub(super) enum MoveKind {
    /// The region moves alone.
    Go(Target),
    /// It trades places with a region of that server.
    Swap(Target),
    /// A region of its table that started on that server takes its place. Aimed home, this changes
    /// which of two like regions has to move.
    SwapSameTable(Target),
    /// Some region of its table takes its place.
    Backfill(Target),
    /// A region of that server moves on: home, or else to where it might do well.
    Push(Target),
    /// One of the busiest regions of that server moves on. Among many idle ones, a random draw
    /// would not find it.
    PushBusy(Target),
    /// It trades places with some region of its table.
    SwapInTable,
    /// It trades places with a region that has moved, and so pays nothing more.
    SwapMoved,
}

#[rustfmt::skip]
pub(super) const AT_HOME: &[MoveKind] = &[
    Go(Any), Go(Underloaded), Go(Blocks), Go(Rack),
    Swap(Underloaded), Swap(Rack), SwapSameTable(Underloaded), SwapSameTable(Blocks),
    Push(Blocks), PushBusy(Any), SwapInTable, SwapMoved,
];
#[rustfmt::skip]
pub(super) const AWAY: &[MoveKind] = &[
    Go(Any), Go(Underloaded), Go(Blocks), Go(Rack), Go(Home),
    Swap(Blocks), Swap(Rack), Swap(Home), SwapSameTable(Blocks), SwapSameTable(Home),
    Backfill(Home), Push(Blocks), Push(Home), PushBusy(Home), SwapInTable, SwapMoved,
];
const MOST_KINDS: usize = 16;
/// The turns that are dealt out by merit, beside one for each kind.
const TURNS_BY_MERIT: f64 = 48.0;

impl MoveKind {
    /// The moves in its steps.
    pub(super) fn width(self) -> usize {
        if matches!(self, Go(_)) { 1 } else { 2 }
    }
}

/// A figure for each kind of one selector.
pub(super) type PerKind = [f32; MOST_KINDS];

/// Kinds of step, in the order in which they take turns.
pub(super) struct MoveSelector {
    pub(super) kinds: &'static [MoveKind],
    /// Places in `kinds`.
    pub(super) turns: Vec<usize>,
    pub(super) tries: PerKind,
    pub(super) gains: PerKind,
}

impl MoveSelector {
    pub(super) fn new(kinds: &'static [MoveKind], rng: &mut ChaCha8Rng) -> Self {
        let (tries, gains) = Default::default();
        let mut selector = Self { kinds, turns: Vec::new(), tries, gains };
        selector.review(rng);
        selector
    }

    /// Deals the turns anew, and lets the record fade.
    pub(super) fn review(&mut self, rng: &mut ChaCha8Rng) {
        let merit = |(index, kind): (usize, &MoveKind)| {
            f64::from((self.gains[index] + 0.1) / (self.tries[index] + 100.0)) / kind.width() as f64
        };
        let merits: Vec<_> = self.kinds.iter().enumerate().map(merit).collect();
        let per_merit = TURNS_BY_MERIT / merits.iter().sum::<f64>();
        self.turns.clear();
        for (index, merit) in merits.into_iter().enumerate() {
            self.turns.extend(std::iter::repeat_n(index, 1 + (merit * per_merit) as usize));
        }
        self.turns.shuffle(rng);
        for figure in self.tries.iter_mut().chain(&mut self.gains) {
            *figure *= 0.5;
        }
    }
}
