//! A thread that writes the histories that have changed. No call waits for the disk, or fails by it.

use std::fs::TryLockError;
use std::sync::Arc;
use std::sync::mpsc::{self, SyncSender};
use std::time::{Duration, Instant};
use std::{io, path::Path, thread};

use tokio_util::task::TaskTracker;

use super::folder::{Folder, Restored};
use crate::error::SetupError;
use crate::server::{disk::probe, histories::Histories};

/// A call waits while its history is encoded. So where calls follow each other closely, the saver
/// rests for this many times as long as it has encoded.
const REST_PER_ENCODING: u32 = 9;

/// Dropping it saves once more, in the background, and then frees the folder.
pub(in crate::server) struct Saver {
    wake: SyncSender<()>,
    stop: SyncSender<()>,
    running: TaskTracker,
}

/// Refuses a folder that can't be used, without touching it. A running service may hold it.
pub(in crate::server) fn check_state_folder(root: &Path) -> Result<(), SetupError> {
    probe(root).map_err(|cause| unusable(root, &cause))
}

fn unusable(root: &Path, cause: &io::Error) -> SetupError {
    balancer_io::Error::io(root, "keep state in", cause).into()
}

impl Saver {
    /// Puts the folder's histories into `histories`, and saves them from then on.
    pub(in crate::server) fn start(
        root: &Path,
        histories: Arc<Histories>,
    ) -> Result<Self, SetupError> {
        let folder = Folder::open(root).map_err(|refusal| match refusal {
            TryLockError::Error(cause) => unusable(root, &cause),
            TryLockError::WouldBlock => {
                let why = "another service keeps its state here. Give each its own --state.";
                SetupError::unavailable(balancer_io::Error::new(root, why).to_string())
            }
        })?;
        let restored = folder.read_all().map_err(|cause| unusable(root, &cause))?;
        for Restored { id, history, unused_for } in restored {
            let (cluster, group, regions) = (&id.cluster, id.group(), history.regions());
            tracing::info!(cluster, group, regions, "restored a load history");
            histories.restore(id, history, unused_for);
        }
        histories.sweep();

        let ((wake, woken), (stop, stopped)) = (mpsc::sync_channel(1), mpsc::sync_channel(1));
        let saver = Self { wake, stop, running: TaskTracker::new() };
        let running = saver.running.token();
        let save = move || {
            loop {
                let rest = save_changes(&folder, &histories) * REST_PER_ENCODING;
                if stopped.recv_timeout(rest).is_ok() || woken.recv().is_err() {
                    break;
                }
            }
            save_changes(&folder, &histories);
            // The lock goes first, so that the next service can start as soon as this has stopped.
            drop((folder, running));
        };
        let spawned = thread::Builder::new().name("state".into()).spawn(save);
        spawned.map_err(|cause| SetupError::unavailable(format!("can't start: {cause}")))?;
        Ok(saver)
    }

    /// Has what has changed written soon.
    pub(in crate::server) fn wake(&self) {
        _ = self.wake.try_send(());
    }

    /// Waits until all is written, and the folder is free.
    pub(in crate::server) async fn finish(&self) {
        _ = self.stop.try_send(());
        self.wake();
        self.running.close();
        self.running.wait().await;
    }
}

/// Returns the time that it took to encode them.
fn save_changes(folder: &Folder, histories: &Histories) -> Duration {
    let mut encoding = Duration::ZERO;
    for id in histories.take_unsaved() {
        let began = Instant::now();
        let bytes = histories.encode(&id);
        encoding += began.elapsed();
        let saved = match bytes {
            Some(bytes) => folder.write(&id, &bytes),
            None => folder.remove(&id),
        };
        if let Err(error) = saved {
            tracing::warn!(cluster = id.cluster, group = id.group(), %error, "can't save a load history");
            histories.mark_unsaved(&id);
        }
    }
    encoding
}
