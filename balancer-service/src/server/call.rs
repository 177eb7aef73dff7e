//! What is known of one call, and how its thread learns that it should stop.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{sync::Arc, time::Instant};

use balancer_core::{Error, ErrorKind, Path, Subject};
use http::HeaderMap;
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;
use tonic::Status;

use super::{admission::Charge, deadline::Deadline, state::State};
use crate::wire::{Rpc, status_of};

pub(super) struct Call {
    pub(super) state: Arc<State>,
    pub(super) rpc: Rpc,
    pub(super) peer: String,
    pub(super) started: Instant,
    pub(super) deadline: Option<Deadline>,
    /// The caller no longer waits.
    pub(super) abandoned: CancellationToken,
    pub(super) memory: Charge,
}

impl Call {
    pub(super) fn new(state: Arc<State>, rpc: Rpc, peer: String, headers: &HeaderMap) -> Self {
        let started = Instant::now();
        Self {
            rpc,
            peer,
            started,
            deadline: Deadline::of(headers, started),
            abandoned: CancellationToken::new(),
            memory: state.admission.charge(),
            state,
        }
    }

    /// Blocks until `event`, unless the caller or the service goes away first.
    pub(super) fn wait<T>(&self, event: impl Future<Output = T>) -> Result<T, Status> {
        Handle::current().block_on(async {
            tokio::select! {
                biased;
                () = self.abandoned.cancelled() => Err(self.why_abandoned()),
                () = self.state.draining.cancelled() => Err(shutting_down()),
                value = event => Ok(value),
            }
        })
    }

    pub(super) fn is_awaited(&self) -> Result<(), Status> {
        if self.abandoned.is_cancelled() { Err(self.why_abandoned()) } else { Ok(()) }
    }

    /// Whether the search should stop now.
    pub(super) fn is_cut_short(&self) -> bool {
        self.abandoned.is_cancelled() || self.state.cut_short.is_cancelled()
    }

    /// The status for an error of the library, which does not know why it was told to stop.
    pub(super) fn failure(&self, error: Error) -> Status {
        match error.kind {
            ErrorKind::CutShort if self.abandoned.is_cancelled() => self.why_abandoned(),
            ErrorKind::CutShort if self.state.cut_short.is_cancelled() => shutting_down(),
            ErrorKind::CutShort => Status::deadline_exceeded(
                "the deadline, or the service's --max-time, left no time for an answer",
            ),
            _ => status_of(error),
        }
    }

    fn why_abandoned(&self) -> Status {
        match self.deadline {
            Some(deadline) if Instant::now() >= deadline.for_refusal() => too_late(),
            _ => Status::cancelled("the caller went away"),
        }
    }
}

fn shutting_down() -> Status {
    Status::unavailable("the service is shutting down")
}

pub(super) fn too_late() -> Status {
    Status::deadline_exceeded("the deadline left no time for an answer")
}

/// Turns a panic into this call's failure.
pub(super) fn catch_panic<T>(work: impl FnOnce() -> Result<T, Status>) -> Result<T, Status> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let problem = format!("a rule or the planner panicked: {}", text_of(&*panic));
        Err(status_of(Error::new(Subject::Bug, Path::default(), problem)))
    })
}

fn text_of(panic: &dyn Any) -> &str {
    let owned = panic.downcast_ref::<String>().map(String::as_str);
    owned.or(panic.downcast_ref::<&str>().copied()).unwrap_or("with no message")
}
