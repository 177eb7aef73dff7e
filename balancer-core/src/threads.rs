//! Spreads work over threads without changing its result.

use std::cell::Cell;

use rayon::prelude::*;

/// A smaller cluster is planned before threads would pay.
const FEWEST_REGIONS: usize = 16_384;

thread_local! {
    /// Set on a plan's own threads. A pool that the caller happens to be in is not ours to use.
    static IS_IN_POOL: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` in a pool of its own, if the cluster is large enough.
pub(crate) fn run<T: Send>(
    regions: usize,
    threads: Option<usize>,
    work: impl FnOnce() -> T + Send,
) -> T {
    // Rejections are logged in order, and to a subscriber that may be this thread's alone.
    if regions < FEWEST_REGIONS || tracing::enabled!(tracing::Level::DEBUG) {
        return work();
    }
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    let threads = threads.unwrap_or_else(cores);
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .start_handler(|_| IS_IN_POOL.set(true));
    let Some(Ok(pool)) = (threads > 1).then(|| pool.build()) else { return work() };
    let (subscriber, span) =
        (tracing::dispatcher::get_default(Clone::clone), tracing::Span::current());
    pool.install(|| tracing::dispatcher::with_default(&subscriber, || span.in_scope(work)))
}

pub(crate) fn join<A: Send, B: Send>(
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    if IS_IN_POOL.get() { rayon::join(a, b) } else { (a(), b()) }
}

/// `each` of every item and its index, in order.
pub(crate) fn map<T: Sync, U: Send>(
    is_much: bool,
    items: &[T],
    each: impl Fn(usize, &T) -> U + Sync,
) -> Vec<U> {
    let each = |(index, item)| each(index, item);
    if is_much && IS_IN_POOL.get() {
        items.par_iter().enumerate().map(each).collect()
    } else {
        items.iter().enumerate().map(each).collect()
    }
}

pub(crate) fn sort<T: Ord + Send>(items: &mut [T]) {
    if IS_IN_POOL.get() { items.par_sort_unstable() } else { items.sort_unstable() }
}
