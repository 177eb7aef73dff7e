//! Random draws in the search's hot loop.

use rand::{Rng, SeedableRng};

/// ChaCha8 gives every seed. Drawing from it directly makes a large plan measurably slower.
pub(super) type FastRng = rand_pcg::Pcg64Mcg;

pub(super) fn fast_rng(source: &mut rand_chacha::ChaCha8Rng) -> FastRng {
    FastRng::from_rng(source)
}

/// A random element, by one multiplication. The bias is under one in 400.
#[inline]
pub(super) fn pick<T: Copy>(items: &[T], rng: &mut FastRng) -> Option<T> {
    items.get(below(items.len(), rng)).copied()
}

#[inline]
pub(super) fn below(bound: usize, rng: &mut FastRng) -> usize {
    ((u64::from(rng.next_u32()) * bound as u64) >> 32) as usize
}
