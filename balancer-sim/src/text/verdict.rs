//! The checker's judgement.

use std::io::{self, Write};

use balancer_core::Verdict;
use balancer_view::ServerNames;
use balancer_view::words::{Count, Grouped, Sentence};

use super::{heading, paragraph::paragraph, score};
use crate::case::Case;

const UNSAFE_MOVES_SHOWN: usize = 10;

pub(crate) fn verdict(out: &mut dyn Write, case: &Case, verdict: &Verdict) -> io::Result<()> {
    heading::write(out, case)?;
    writeln!(out, "{}", summary(case, verdict))?;
    if verdict.after.violations.is_empty() {
        writeln!(out, "No rule is on: see --enable, or --config.")?;
    }
    writeln!(out)?;
    let after = (!case.moves.is_empty()).then_some(&verdict.after);
    score::write(out, &verdict.before, after, &ServerNames::of(&case.snapshot))?;
    if !verdict.unsafe_moves.is_empty() {
        writeln!(out, "\nUnsafe moves")?;
    }
    for step in verdict.unsafe_moves.iter().take(UNSAFE_MOVES_SHOWN) {
        writeln!(out, "{}", paragraph(&format!("  moves[{}]: ", step.index), Sentence(&step.why)))?;
    }
    if let more @ 1.. = verdict.unsafe_moves.len().saturating_sub(UNSAFE_MOVES_SHOWN) {
        writeln!(out, "  and {} more: see --format json", Grouped(more))?;
    }
    let title = if after.is_some() { "Broken after the plan" } else { "Broken" };
    score::write_unmet(out, title, &verdict.unmet)
}

fn summary(case: &Case, verdict: &Verdict) -> String {
    let violations = match verdict.after.total_violations() {
        0 => "no violations".to_owned(),
        count => Count(count, "violation").to_string(),
    };
    let word = if passes(verdict) { "Passed" } else { "Failed" };
    let Some(plan) = &case.plan_source else { return format!("{word}: {violations}.") };
    let safety = match verdict.unsafe_moves.len() {
        0 => "none unsafe".to_owned(),
        count => format!("{} unsafe", Grouped(count)),
    };
    format!(
        "{word}: {plan} has {}, {safety}, and leaves {violations}.",
        Count(case.moves.len(), "move")
    )
}

pub(crate) fn passes(verdict: &Verdict) -> bool {
    verdict.after.total_violations() == 0 && verdict.unsafe_moves.is_empty()
}
