//! Rates from the counters of successive captures.

use std::{mem, time::Duration};

use balancer_core::{Config, History, HistorySettings, Name, Region, Timestamp};
use foldhash::HashMap;

use super::{capture::Capture, filtered};
use crate::error::Error;

/// Beyond this the unit is surely wrong, as `5M` is months.
const LONGEST_INTERVAL: Duration = Duration::from_hours(24 * 30);

/// The last of `captures`, which may not be empty, with rates and with its warnings taken out.
pub(super) fn combine(
    mut captures: Vec<Capture>,
    interval: Option<Duration>,
) -> Result<(Capture, Vec<String>), Error> {
    let last = captures.last_mut().expect("the caller found a capture");
    let (file, mut warnings) = (last.file.clone(), mem::take(&mut last.warnings));
    let refuse = |problem: &str| Err(Error::new(&file, problem));
    match (captures.len(), interval) {
        (1, None) => {
            warnings.push(
                "Rates are not known, so a plan only mends violations. Capture again in a few \
                 minutes, and give both captures with --interval."
                    .to_owned(),
            );
        }
        (1, Some(_)) => {
            return refuse("--interval needs two captures, but there is only this one.");
        }
        (count, None) => {
            return refuse(&format!(
                "there are {count} captures, and they carry no time. Say how far apart they were \
                 taken, as in --interval 5m."
            ));
        }
        (_, Some(interval)) if interval.is_zero() || interval > LONGEST_INTERVAL => {
            return refuse("--interval must be above 0 and at most 30 days.");
        }
        (_, Some(interval)) => {
            let mut risen = 0;
            for pair in captures.windows(2) {
                risen += count_risen(&pair[0], &pair[1])?;
            }
            let filtered = filtered::share_out(&captures);
            fill(&mut captures, &filtered.added, interval);
            warnings.extend(doubt(&captures[captures.len() - 1], risen));
            warnings.extend(filtered.warning);
        }
    }
    Ok((captures.swap_remove(captures.len() - 1), warnings))
}

/// Gives the captures their rates, with the `filtered` rows of each counted as reads.
fn fill(captures: &mut [Capture], filtered: &[HashMap<Name, u64>], interval: Duration) {
    // A grace period would cordon a server that is empty now, with nothing to end it.
    let settings = HistorySettings {
        min_interval: Duration::ZERO,
        grace: Duration::ZERO,
        ..HistorySettings::default()
    };
    let config = Config { history: settings, ..Config::default() };
    let (mut history, mut now) = (History::default(), Timestamp::UNIX_EPOCH);
    for (Capture { snapshot, .. }, filtered) in captures.iter_mut().zip(filtered) {
        let printed: Vec<_> = snapshot.regions.iter().map(|region| region.read_count).collect();
        for region in &mut snapshot.regions {
            if let (Some(reads), Some(&rows)) = (&mut region.read_count, filtered.get(&region.name))
            {
                *reads = reads.saturating_add(rows);
            }
        }
        snapshot.taken_at = Some(now);
        history.observe(snapshot, &config);
        snapshot.taken_at = None;
        for (region, reads) in snapshot.regions.iter_mut().zip(printed) {
            region.read_count = reads;
        }
        now = now.saturating_add(interval).unwrap_or(now);
    }
}

/// A warning, if the rates are doubtful. `risen` is how many counters rose.
fn doubt(last: &Capture, risen: usize) -> Option<String> {
    let unrated = last.snapshot.regions.iter().filter(|region| region.read_rate.known().is_none());
    match unrated.count() {
        0 if risen == 0 => Some("No counter changed between the captures: every rate is 0.".into()),
        0 => None,
        unrated => Some(format!(
            "Rates are not known for {unrated} of {} regions, as regions opened or moved between \
             the captures.",
            last.snapshot.regions.len()
        )),
    }
}

/// How many regions stayed on their server and counted more. Refuses captures that are no series.
fn count_risen(before: &Capture, after: &Capture) -> Result<usize, Error> {
    let known: HashMap<_, _> = before.snapshot.regions.iter().map(|r| (&r.name, r)).collect();
    let counts = |region: &Region| (region.read_count, region.write_count);
    let (mut stayed, mut risen, mut fallen) = (0, 0, 0);
    for region in &after.snapshot.regions {
        if let Some(earlier) = known.get(&region.name).filter(|was| was.server == region.server) {
            stayed += 1;
            risen += usize::from(counts(region) > counts(earlier));
            fallen += usize::from(counts(region) < counts(earlier));
        }
    }
    let problem = if stayed == 0 && !after.snapshot.regions.is_empty() {
        "no region is on the same server as in the capture before, so they give no rates. Take \
         two captures of one cluster, with no restart in between."
            .to_owned()
    } else if fallen > risen {
        format!(
            "counters fall in {fallen} regions since the capture before, and rise in only \
             {risen}. Give the older capture first."
        )
    } else {
        return Ok(risen);
    };
    Err(Error::new(&after.file, problem))
}
