//! Results in words and tables, for an operator. Whatever came from a file stays text.

mod explain;
mod heading;
mod paragraph;
mod plan;
mod replay;
mod score;
mod table;
mod verdict;

pub(crate) use explain::{cluster, region};
pub(crate) use plan::plan;
pub(crate) use replay::{extent, judged_figure, replay};
pub(crate) use table::Table;
pub(crate) use verdict::{passes, verdict};

/// Reads `--show`.
pub(crate) fn rows(text: &str) -> Result<usize, &'static str> {
    match text {
        "all" => Ok(usize::MAX),
        _ => text.parse().map_err(|_| "expected a whole number, or `all`"),
    }
}
