//! Judges many steps in one call, so that a tracker's `delta` is compiled into the loop.

use crate::model::{Move, Placement};
use crate::tracker::Tracker;

pub(super) trait Bulk: Tracker<f64> {
    /// Adds the weighted delta of each step, of `width` moves, to its sum.
    fn add_deltas(
        &self,
        now: &Placement,
        moves: &[Move],
        width: usize,
        weight: f64,
        sums: &mut [f64],
    );
}

impl<T: Tracker<f64>> Bulk for T {
    fn add_deltas(
        &self,
        now: &Placement,
        moves: &[Move],
        width: usize,
        weight: f64,
        sums: &mut [f64],
    ) {
        add_each(
            moves,
            width,
            sums,
            #[inline(always)]
            |step| weight * self.delta(now, step),
        );
    }
}

#[inline(always)]
pub(super) fn add_each(
    moves: &[Move],
    width: usize,
    sums: &mut [f64],
    delta: impl Fn(&[Move]) -> f64,
) {
    // A loop for each width, in which the compiler knows it.
    if width == 1 {
        for (sum, step) in sums.iter_mut().zip(moves.as_chunks::<1>().0) {
            *sum += delta(step);
        }
    } else {
        for (sum, step) in sums.iter_mut().zip(moves.as_chunks::<2>().0) {
            *sum += delta(step);
        }
    }
}
