use std::time::Instant;

/// What a caller can do to a running plan: bound it, cancel it and watch it.
#[derive(Default, Clone, Copy)]
pub struct Control<'a> {
    /// The plan is ready by then. The earlier of this and the config's time limit holds.
    pub deadline: Option<Instant>,
    /// Asked about every millisecond. Once it says yes, the best plan so far is returned.
    pub cancelled: Option<&'a (dyn Fn() -> bool + Sync)>,
    /// Told about every millisecond how far the search has come.
    pub progress: Option<&'a (dyn Fn(Progress) + Sync)>,
}

/// How far a search has come.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// From 0 to 1.
    pub fraction: f64,
    /// Steps tried.
    pub steps: u64,
    /// Regions now away from their server.
    pub moves: usize,
}
