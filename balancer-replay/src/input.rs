//! Reads what is to be replayed: a scenario, snapshots or a trace.

use std::{path::PathBuf, time::Duration};

use balancer_conditionals::Registry;
use balancer_core::{Config, Path, Subject};
use balancer_io::{Format, Source};
use humantime::format_duration;
use serde::{Deserialize, de::IgnoredAny};

use crate::error::Error;
use crate::recording::Recording;
use crate::scenario::Scenario;
use crate::snapshot_files;
use crate::trace::Trace;

/// How files are read. Errors name these as the command's flags.
#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    /// The time between snapshots that have no `taken_at`, or between rounds.
    pub interval: Option<Duration>,
    /// Use only the snapshots that hold this table.
    pub table: Option<String>,
    /// The one file is a trace, to be run on this many servers.
    pub servers: Option<usize>,
}

/// A valid scenario, with the snapshots or the trace that it names.
#[derive(Debug)]
pub struct Input {
    pub(crate) scenario: Scenario,
    pub(crate) origin: Origin,
    /// The start, then the end of each round.
    pub(crate) times: Vec<Duration>,
    /// What was left out, in sentences.
    pub(crate) notes: Vec<String>,
    source: Source,
    files: Vec<PathBuf>,
}

/// Where the cluster comes from.
#[derive(Debug)]
pub(crate) enum Origin {
    Generated,
    Trace(Trace),
    Snapshot(PathBuf),
    Recording(Recording),
}

impl Input {
    /// Reads one scenario, one trace, or snapshots and folders of them.
    pub fn read(files: &[PathBuf], options: &ReadOptions) -> Result<Self, Error> {
        let (mut scenario, source) = read_scenario(files, options.servers)?;
        let blame = |error: balancer_core::Error| source.blame(&error);
        scenario.interval = options.interval.or(scenario.interval);
        let trace = scenario.cluster.trace.as_deref().map(Trace::read).transpose()?;
        if let Some(trace) = &trace {
            scenario.last_as_long_as_trace(trace.intervals()).map_err(blame)?;
        }
        scenario.validate().map_err(blame)?;

        let snapshots = snapshot_files::list(&scenario.cluster.snapshots, options.table.is_some())?;
        let chosen = match &options.table {
            Some(table) => &snapshot_files::holding(&snapshots, table)?,
            None => &snapshots,
        };
        let mut notes = Vec::new();
        let origin = match (trace, &chosen[..]) {
            (Some(trace), _) => fit_trace(trace, &scenario, &mut notes).map_err(blame)?,
            (None, []) => Origin::Generated,
            (None, [only]) => Origin::Snapshot(only.clone()),
            (None, several) => {
                scenario.suits_a_recording().map_err(blame)?;
                Origin::Recording(Recording::of(several, scenario.interval)?)
            }
        };
        let times: Vec<Duration> = match &origin {
            Origin::Recording(recording) => recording.times(),
            _ => (0..=scenario.rounds()).map(|round| scenario.interval() * round).collect(),
        };
        scenario.validate_measuring(&times).map_err(blame)?;
        if let Some(warm_up) = scenario.warm_up.filter(|time| !time.is_zero()) {
            notes.push(format!("Means leave out the first {}.", format_duration(warm_up)));
        }
        let files = [files, &snapshots, scenario.cluster.trace.as_slice()].concat();
        Ok(Self { scenario, origin, times, notes, source, files })
    }

    /// The scenario's own config, once it is known to be valid.
    pub fn config(&self, registry: &Registry) -> Result<Config, Error> {
        let config = &self.scenario.config;
        if let Err(mut error) = config.validate().and_then(|()| registry.balancer(config.clone())) {
            error.path.0.splice(..0, Path::of("config").0);
            return Err(self.blame(error));
        }
        Ok(config.clone())
    }

    /// The scenario's file, or else the first that was given.
    pub fn source(&self) -> &Source {
        &self.source
    }

    /// Every file that it was read from, also those that `table` leaves out.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// When each event is due, with its key in the file.
    pub fn events(&self) -> Vec<(Duration, &'static str)> {
        self.scenario.events.iter().map(|event| (event.at, event.change.key())).collect()
    }

    /// A complaint whose path is in the scenario.
    pub(crate) fn blame(&self, error: balancer_core::Error) -> Error {
        match error.subject {
            Subject::Bug => Error::Bug(error.to_string()),
            _ => self.source.blame(&error).into(),
        }
    }
}

fn fit_trace(
    mut trace: Trace,
    scenario: &Scenario,
    notes: &mut Vec<String>,
) -> Result<Origin, balancer_core::Error> {
    let left_out = (trace.fit(scenario.cluster.size()))
        .map_err(|why| balancer_core::Error::config(Path::of("cluster").key("trace"), why))?;
    if left_out > 0 {
        notes.push(format!(
            "Left out {left_out} of the trace's {} regions: one of over half a server needs a split.",
            left_out + trace.regions()
        ));
    }
    Ok(Origin::Trace(trace))
}

/// The keys that tell a snapshot from a scenario.
#[derive(Deserialize)]
#[serde(expecting = "a scenario or a snapshot")]
struct Keys {
    servers: Option<IgnoredAny>,
    cluster: Option<IgnoredAny>,
}

fn read_scenario(files: &[PathBuf], servers: Option<usize>) -> Result<(Scenario, Source), Error> {
    for file in files {
        snapshot_files::refuse_pipe(file)?;
    }
    let refuse = |message: &str| Err(Error::Option(message.to_owned()));
    match (files, servers) {
        ([], _) => refuse("name a scenario, a trace or snapshots"),
        ([file], Some(servers)) if Format::of(file).is_none() => {
            Ok((Scenario::of_trace(file.clone(), servers), Source::opaque(file)))
        }
        (_, Some(_)) => refuse("--servers: it goes with one trace, such as loads.csv"),
        ([file, ..], None) if Trace::is_named_like_one(file) => {
            refuse("a trace needs the number of servers, as in --servers 20")
        }
        ([file], None) if is_scenario(file)? => {
            let (mut scenario, source) = balancer_io::read::<Scenario>(file)?;
            let (folder, cluster) = (file.parent().unwrap_or(file), &mut scenario.cluster);
            for named in cluster.snapshots.iter_mut().chain(&mut cluster.trace) {
                *named = folder.join(&named);
            }
            Ok((scenario, source))
        }
        ([first, ..], None) => Ok((Scenario::of_snapshots(files.to_vec()), Source::opaque(first))),
    }
}

fn is_scenario(file: &std::path::Path) -> Result<bool, Error> {
    if file.is_dir() {
        return Ok(false);
    }
    let (Keys { servers, cluster }, _) = balancer_io::read(file)?;
    Ok(servers.is_none() || cluster.is_some())
}
