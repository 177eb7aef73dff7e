//! The kinds of line in the shell's `status`. Indentation is not relied on: pasting loses it.

use std::str::FromStr;

use crate::hbase::import::capture::Metrics;
use crate::hbase::import::region_name::{RegionName, unescape};
use crate::hbase::import::text::quoted;
use crate::hbase::server_name::ServerName;

pub(super) enum Line<'a> {
    /// The first line of the detailed report, and of `status 'replication'`.
    Version,
    /// The heading that only the detailed report has.
    Transitions(usize),
    /// A region in transition, by its encoded name.
    Transition(String),
    Master(ServerName<'a>),
    LiveServers(usize),
    DeadServers(usize),
    Server(ServerName<'a>),
    ServerMetrics(&'a str),
    /// A region's name, from after its opening quote.
    Region(&'a str),
    RegionMetrics(&'a str),
    /// The rest of a line of metrics that has been wrapped.
    Overflow,
    /// A prompt, a log line or a task.
    Other,
}

impl<'a> Line<'a> {
    pub(super) fn of(line: &'a str) -> Self {
        let line = line.trim();
        if line.starts_with("numberOfStores=") || line.starts_with("storeCount=") {
            Self::RegionMetrics(line)
        } else if let Some(name) = line.strip_prefix('"') {
            Self::Region(name)
        } else if line.starts_with("requestsPerSecond=") {
            Self::ServerMetrics(line)
        } else if let Some(name) = ServerName::parse(line) {
            Self::Server(name)
        } else if let Some(master) = line.strip_prefix("active master:") {
            ServerName::parse(master.trim_start()).map_or(Self::Other, Self::Master)
        } else if let Some((region, _)) = line.rsplit_once(" state=") {
            Self::Transition(encoded_name(region))
        } else if ["dataLocality=", "ProgressPct="].iter().any(|key| line.contains(key)) {
            Self::Overflow
        } else {
            Self::heading(line).unwrap_or(Self::Other)
        }
    }

    fn heading(line: &str) -> Option<Self> {
        let mut words = line.split_whitespace();
        let first = words.next()?;
        if first == "version" {
            let is_number = words.next()?.starts_with(|c: char| c.is_ascii_digit());
            return (is_number && words.next().is_none()).then_some(Self::Version);
        }
        let count = first.parse().ok()?;
        match [words.next()?, words.next().unwrap_or(""), words.next().unwrap_or("")] {
            ["regionsInTransition", "", _] => Some(Self::Transitions(count)),
            ["live", "servers", ""] => Some(Self::LiveServers(count)),
            ["dead", "servers", ""] => Some(Self::DeadServers(count)),
            _ => None,
        }
    }
}

/// Versions name a region in transition in full, or as `{encoded`.
fn encoded_name(printed: &str) -> String {
    let short = || printed.rsplit('{').next().unwrap_or(printed).to_owned();
    RegionName::parse(&unescape(printed)).map_or_else(short, |name| name.encoded)
}

fn fields(line: &str) -> impl Iterator<Item = (&str, &str)> {
    line.split(',').filter_map(|field| field.trim().split_once('='))
}

/// The count under `key` in a server's metrics.
pub(super) fn count<T: FromStr>(line: &str, key: &str) -> Option<T> {
    fields(line).find(|(own, _)| *own == key)?.1.parse().ok()
}

pub(super) fn region_metrics(line: &str) -> Result<Metrics, String> {
    let mut metrics = Metrics::default();
    for (key, value) in fields(line) {
        let bad = || format!("it is cut off or edited: {key} can't be {}", quoted(value));
        let size = || megabytes(value).map(Some).ok_or_else(bad);
        let count = || value.parse().map(Some).map_err(|_| bad());
        let share = || value.parse().map(Some).map_err(|_| bad());
        match key {
            "storefileSizeMB" | "storeFileSize" => metrics.storefile_mb = size()?,
            "memstoreSizeMB" | "memStoreSizeMB" | "memStoreSize" => metrics.memstore_mb = size()?,
            "readRequestsCount" | "readRequestCount" => metrics.reads = count()?,
            "writeRequestsCount" | "writeRequestCount" => metrics.writes = count()?,
            "cpRequestsCount" | "cpRequestCount" => metrics.calls = count()?,
            "dataLocality" => metrics.locality = share()?,
            "currentRegionCachedRatio" => metrics.cached = share()?,
            _ => {}
        }
    }
    if metrics.storefile_mb.is_none() || metrics.reads.is_none() || metrics.writes.is_none() {
        return Err("it is cut off: this line ends before the region's size and counters".into());
    }
    Ok(metrics)
}

/// Reads `12`, or a size with its unit, such as `12.0MB`.
fn megabytes(size: &str) -> Option<f64> {
    let number = size.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let unit = Some(&size[number.len()..]).filter(|unit| !unit.is_empty()).unwrap_or("MB");
    let (power, _) =
        (-2..).zip(["B", "KB", "MB", "GB", "TB", "PB"]).find(|(_, own)| *own == unit)?;
    let amount = number.parse::<f64>().ok()? * 1024_f64.powi(power);
    (0.0..f64::INFINITY).contains(&amount).then_some(amount)
}
