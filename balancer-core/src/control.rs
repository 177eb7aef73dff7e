use std::time::Instant;

use crate::error::{Error, ErrorKind, Path, Subject};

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

impl Control<'_> {
    /// For work of which a part is of no use: an error once it must stop.
    pub(crate) fn go_on(&self) -> Result<(), Error> {
        let message = if self.cancelled.is_some_and(|is_cancelled| is_cancelled()) {
            "the call was cancelled before there was an answer"
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            "the deadline left no time for an answer"
        } else {
            return Ok(());
        };
        Err(Error::new(Subject::Question, Path::default(), message).of_kind(ErrorKind::CutShort))
    }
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
