//! Reads snapshots of one cluster, oldest first, for the rates that their counters show.

use std::path::PathBuf;

use balancer_core::{Config, Error, History, Path, Snapshot, Timestamp};
use balancer_io::{Source, read_snapshot};

use crate::failure::Failure;

/// The last snapshot, with what the earlier ones add. Only one is in memory at a time.
pub(super) fn read_latest(
    files: &[PathBuf],
    config: &Config,
) -> Result<(Snapshot, Source), Failure> {
    if let [only] = files {
        return Ok(read_snapshot(only)?);
    }
    let mut history = History::default();
    let mut latest: Option<(Snapshot, Source)> = None;
    for file in files {
        let previous = latest.take().and_then(|(old, source)| Some((old.taken_at?, source)));
        let (mut snapshot, source) = read_snapshot(file)?;
        (snapshot.validate().and_then(|()| follows(&snapshot, previous)))
            .map_err(|error| source.blame(&error))?;
        history.observe(&mut snapshot, config);
        // A master waits for more samples. Whoever names the files has chosen these, and gets a plan.
        snapshot.rate_samples = None;
        latest = Some((snapshot, source));
    }
    latest.ok_or_else(|| Failure::input("name a snapshot"))
}

fn follows(snapshot: &Snapshot, previous: Option<(Timestamp, Source)>) -> Result<(), Error> {
    let message = match (snapshot.taken_at, previous) {
        (None, _) => "it has no `taken_at`, which each of several snapshots needs for rates.\n\
                      Add a time such as \"2027-01-02T10:00:00Z\"."
            .to_owned(),
        (Some(now), Some((then, source))) if now <= then => format!(
            "it was taken at {now}, which is not after {source} at {then}.\n\
             Give each snapshot once, the oldest first."
        ),
        _ => return Ok(()),
    };
    Err(Error::snapshot(Path::of("taken_at"), message))
}
