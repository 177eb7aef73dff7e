//! Random draws in the search's hot loop.

use rand::Rng;
use rand_chacha::ChaCha8Rng;

/// A random element, by one multiplication. The bias is under one in 400.
#[inline]
pub(super) fn pick<T: Copy>(items: &[T], rng: &mut ChaCha8Rng) -> Option<T> {
    items.get(below(items.len(), rng)).copied()
}

#[inline]
pub(super) fn below(bound: usize, rng: &mut ChaCha8Rng) -> usize {
    ((u64::from(rng.next_u32()) * bound as u64) >> 32) as usize
}
