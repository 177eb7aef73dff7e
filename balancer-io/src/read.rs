//! Reads each kind of file.

use std::{fs::File, io::BufReader, path::Path};

use balancer_core::{RegionMove, Snapshot};
use serde::{Deserialize, de::DeserializeOwned};

use crate::error::Error;
use crate::fault::Fault;
use crate::format::Format;
use crate::limits::{MAX_FILE_BYTES, MOST_KEPT_BYTES};
use crate::source::Source;
use crate::text::read_text;

/// Reads any value from a JSON or YAML file, or from standard input for `-`.
///
/// The extension names the notation. Without one, text that starts with `{` is JSON.
pub fn read<T: DeserializeOwned>(file: &Path) -> Result<(T, Source), Error> {
    read_by(file, crate::parse::value)
}

/// Parses text that came from `file`.
pub fn parse<T: DeserializeOwned>(file: &Path, text: &str, format: Format) -> Result<T, Error> {
    crate::parse::value(text, format).map_err(|fault| fault.in_file(file))
}

/// Reads a value that came from no file. A complaint has the words that a file's would have.
pub fn from_json<T: DeserializeOwned>(value: impl Into<serde_json::Value>) -> Result<T, String> {
    parse("-".as_ref(), &value.into().to_string(), Format::Json).map_err(|error| error.message)
}

/// Reads a snapshot. The planner validates its values; [`Source::blame`] places what it finds.
pub fn read_snapshot(file: &Path) -> Result<(Snapshot, Source), Error> {
    const ADVICE: &str = "A snapshot is JSON or YAML with lists of `servers` and `regions`. \
                          `balancer-sim import` makes one from HBase's own output.";
    if let Some(snapshot) = stream_large_json(file) {
        return Ok((snapshot, Source::new(file, Format::Json, None)));
    }
    read_by(file, |text, format| {
        crate::parse::value(text, format).map_err(|fault| fault.if_wrong_file(ADVICE))
    })
}

/// Parses a file as it is read, since its text would take as much memory again as the snapshot. If
/// that fails, the file is read as text, to word the error.
fn stream_large_json(file: &Path) -> Option<Snapshot> {
    // A pipe has no length, so it is left unread.
    let is_large = (MOST_KEPT_BYTES as u64..=MAX_FILE_BYTES).contains(&file.metadata().ok()?.len());
    if !is_large || Format::of(file) != Some(Format::Json) {
        return None;
    }
    serde_json::from_reader(BufReader::with_capacity(1 << 16, File::open(file).ok()?)).ok()
}

/// Reads the moves of a plan, and passes over the rest of it.
pub fn read_moves(file: &Path) -> Result<(Vec<RegionMove>, Source), Error> {
    const ADVICE: &str =
        "A plan is JSON or YAML with `moves`, as `balancer-sim plan --format json` prints it.";
    #[derive(Deserialize)]
    #[serde(expecting = "a plan")]
    struct Plan {
        moves: Vec<RegionMove>,
    }
    read_by(file, |text, format| match crate::parse::value::<Plan>(text, format) {
        Ok(plan) => Ok(plan.moves),
        Err(fault) => Err(fault.if_wrong_file(ADVICE)),
    })
}

fn read_by<T>(
    file: &Path,
    parse: impl FnOnce(&str, Format) -> Result<T, Fault>,
) -> Result<(T, Source), Error> {
    let text = read_text(file)?;
    if is_blank(&text) {
        return Err(Error::new(file, "it is empty"));
    }
    let unnamed = if text.trim_start().starts_with('{') { Format::Json } else { Format::Yaml };
    let format = Format::of(file).unwrap_or(unnamed);
    let value = parse(&text, format).map_err(|fault| fault.in_file(file))?;
    Ok((value, Source::new(file, format, Some(text))))
}

/// Whether there are only spaces and comments.
pub(crate) fn is_blank(text: &str) -> bool {
    text.split(['\n', '\r']).map(str::trim).all(|line| line.is_empty() || line.starts_with('#'))
}
