//! A replay's results.

use std::{io, io::Write, time::Duration};

use balancer_io::printable;
use balancer_replay::{Estimate, Judgement, Results};
use balancer_view::words::Count;
use humantime::format_duration;

use super::table::Table;

pub(crate) fn replay(out: &mut dyn Write, results: &Results) -> io::Result<()> {
    for line in results.about.lines() {
        writeln!(out, "{}", printable(line))?;
    }
    writeln!(out, "{}", extent(results))?;
    for note in &results.notes {
        writeln!(out, "{note}")?;
    }
    if results.repetitions > 1 {
        writeln!(out, "Each figure is the mean ± the standard deviation over the repetitions.")?;
    }
    write!(out, "\n{}", measures(results))?;
    if !results.assertions.is_empty() {
        write!(out, "\n{}", assertions(results))?;
    }
    if results.skipped_assertions > 0 {
        let skipped = Count(results.skipped_assertions, "assertion");
        writeln!(out, "\nSkipped {skipped} about policies that did not run:")?;
    }
    for claim in &results.skipped_claims {
        writeln!(out, "  {}", printable(claim))?;
    }
    Ok(())
}

fn measures(results: &Results) -> Table {
    // There is room for every kind and the most variants.
    let mut table = Table::new("<<>>>>>>>>>>>>>>>>>>>>>");
    table.row(["", ""].into_iter().chain(results.policies.iter().map(|policy| &*policy.name)));
    for measure in results.measures() {
        let figures = results.policies.iter().map(|policy| policy.summary.get(&measure));
        let cells = figures.map(|figure| figure.map_or_else(String::new, Estimate::to_string));
        table.row([measure.to_string(), measure.usual_take().to_string()].into_iter().chain(cells));
    }
    table
}

fn assertions(results: &Results) -> Table {
    let mut table = Table::new("<><");
    for judgement in &results.assertions {
        let word = if judgement.passed { "ok" } else { "FAILED" };
        table.row([word, &judged_figure(judgement), &judgement.claim]);
    }
    table
}

/// How much was run, in a sentence.
pub(crate) fn extent(results: &Results) -> String {
    let length = Duration::from_secs_f64(results.seconds.last().copied().unwrap_or(0.0).round());
    format!(
        "{} over {}, {}, seed {}.",
        Count(results.seconds.len() - 1, "round"),
        format_duration(length),
        Count(results.repetitions, "repetition"),
        results.seed
    )
}

pub(crate) fn judged_figure(judgement: &Judgement) -> String {
    judgement.measured.map_or_else(|| "no figure".to_owned(), |figure| figure.to_string())
}
