//! Queues records for a thread that writes them.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::{io, sync::Arc, thread, time::Duration};

use balancer_core::{Config, Plan, Snapshot, Stopped, Timestamp};
use tokio_util::task::{TaskTracker, task_tracker::TaskTrackerToken};

use super::folder::{Bounds, Files, Folder};
use super::name::Stem;
use crate::server::admission::{Budget, Charge, Limits, weight};
use crate::server::units::{size, time};
use crate::server::{disk::probe, group_id::GroupId, metrics::Outcomes};
use crate::{error::SetupError, wire::Size};

/// How often old records go, while no new ones come.
const PRUNE_INTERVAL: Duration = Duration::from_mins(1);

/// Whether requests are kept on disk, and for how long.
#[derive(Debug, Clone, clap::Args)]
pub struct Recording {
    /// Keep each planned request in this folder, for balancer-sim to reproduce and replay
    #[arg(long, value_name = "DIR")]
    pub record: Option<PathBuf>,
    /// The most that records take together. The oldest go first
    #[arg(long, value_name = "SIZE", default_value = "10GB", value_parser = size)]
    pub record_max_size: u64,
    /// How long a record is kept
    #[arg(long, value_name = "TIME", default_value = "14d", value_parser = time)]
    pub record_max_age: Duration,
}

impl Recording {
    /// Refuses a folder that a start would refuse, without touching it.
    pub(in crate::server) fn check(&self) -> Result<(), SetupError> {
        let Some(root) = &self.record else { return Ok(()) };
        probe(root).map_err(|cause| unusable(root, &cause))
    }
}

fn unusable(root: &Path, cause: &io::Error) -> SetupError {
    balancer_io::Error::io(root, "record in", cause).into()
}

/// One run of the planner.
pub(in crate::server) struct Record<'a> {
    pub(in crate::server) id: &'a GroupId,
    /// As the planner saw it: with rates, cool-downs and any supposed changes.
    pub(in crate::server) snapshot: &'a Snapshot,
    pub(in crate::server) config: &'a Config,
    /// `None` if the planner failed.
    pub(in crate::server) plan: Option<&'a Plan>,
    pub(in crate::server) supposed: bool,
}

pub(in crate::server) struct Recorder {
    queue: mpsc::Sender<(Files, Charge, TaskTrackerToken)>,
    /// Memory for the records that wait for the disk.
    backlog: Arc<Budget>,
    unwritten: TaskTracker,
    latest_microsecond: AtomicI64,
    outcomes: Outcomes,
}

impl Recorder {
    pub(in crate::server) fn start(
        recording: &Recording,
        limits: &Limits,
        outcomes: Outcomes,
    ) -> Result<Option<Self>, SetupError> {
        let Some(root) = &recording.record else { return Ok(None) };
        let unusable = |cause| unusable(root, &cause);
        let bounds = Bounds { bytes: recording.record_max_size, age: recording.record_max_age };
        let mut folder = Folder::open(root, bounds).map_err(unusable)?;
        let (queue, queued) = mpsc::channel::<(Files, _, _)>();
        let counted = outcomes.clone();
        let write = move || {
            loop {
                folder.prune();
                match queued.recv_timeout(PRUNE_INTERVAL) {
                    Ok((files, _memory, _unwritten)) => {
                        let written = folder.write(&files);
                        report(&counted, &files.stem, written.map_err(|cause| cause.to_string()));
                    }
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return,
                }
            }
        };
        thread::Builder::new().name("record".into()).spawn(write).map_err(unusable)?;
        Ok(Some(Self {
            queue,
            backlog: Budget::new(limits.max_memory / 2),
            unwritten: TaskTracker::new(),
            latest_microsecond: AtomicI64::new(0),
            outcomes,
        }))
    }

    /// Queues the record, and returns the start of its files' names.
    pub(in crate::server) fn keep(&self, record: Record<'_>) -> Option<String> {
        let Record { id, snapshot, config, plan, supposed } = record;
        let (stem, memory) = (Stem::new(id, self.unique_now()), self.backlog.charge());
        let bytes = weight(Size::Region) * snapshot.regions.len() as u64
            + weight(Size::Server) * (snapshot.servers.len() as u64 + 1);
        if memory.add(bytes).is_err() {
            report(&self.outcomes, &stem, Err("the disk is too far behind".into()));
            return None;
        }
        let mut config = config.clone();
        if let Some(plan) = plan {
            // A limit that did not cut this plan must not cut it on a slower machine. A plan that
            // was cut depends on the clock, and the same time comes closest.
            let was_cut = matches!(plan.stopped, Stopped::TimeLimit | Stopped::Cancelled);
            config.budget.time_limit =
                was_cut.then(|| Duration::from_millis(plan.elapsed_ms as u64 + 1));
        }
        let name = stem.to_string();
        let files =
            Files { stem, snapshot: snapshot.clone(), config, plan: plan.cloned(), supposed };
        self.queue.send((files, memory, self.unwritten.token())).ok().map(|()| name)
    }

    /// Waits until all that is queued is written.
    pub(in crate::server) async fn finish(&self) {
        self.unwritten.close();
        self.unwritten.wait().await;
    }

    fn unique_now(&self) -> Timestamp {
        self.latest_microsecond.fetch_max(Timestamp::now().as_microsecond(), Relaxed);
        let unique = self.latest_microsecond.fetch_add(1, Relaxed);
        Timestamp::from_microsecond(unique).expect("it is about now")
    }
}

fn report(outcomes: &Outcomes, stem: &Stem, written: Result<(), String>) {
    outcomes.count(written.is_ok());
    if let Err(error) = written {
        tracing::warn!(record = %stem, error, "did not record a request");
    }
}
