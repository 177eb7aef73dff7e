//! `--report`.

use std::fmt::Display;
use std::path::{self, Path, PathBuf};

use crate::failure::Failure;
use crate::output::{spare, write_to};

/// `--report`.
#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct ReportFlag {
    /// Also write a self-contained page with charts
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
}

impl ReportFlag {
    /// Refuses a report that would replace the command's `output`, or one of its `inputs`.
    pub(crate) fn check<'a>(
        &self,
        output: &Path,
        inputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<(), Failure> {
        let Some(report) = &self.report else { return Ok(()) };
        if destination(report) == destination(output) {
            return Err(Failure::input(
                "--report and --output go to one place. Name another file.",
            ));
        }
        spare(report, inputs)
    }

    pub(crate) fn is_given(&self) -> bool {
        self.report.is_some()
    }

    /// Writes the page, which is made only if a report was asked for.
    pub(crate) fn write<Page: Display>(&self, page: impl FnOnce() -> Page) -> Result<(), Failure> {
        let Some(report) = &self.report else { return Ok(()) };
        let page = page();
        write_to(report, |out| writeln!(out, "{page}"))
    }
}

/// The same for every spelling of one file, which need not exist yet.
fn destination(file: &Path) -> PathBuf {
    let in_real_folder = || {
        let file = path::absolute(file).ok()?;
        Some(file.parent()?.canonicalize().ok()?.join(file.file_name()?))
    };
    file.canonicalize().ok().or_else(in_real_folder).unwrap_or_else(|| file.to_owned())
}
