//! Why a cluster, or one region, would or would not move.

use std::io::{self, Write};

use balancer_core::{Candidate, ClusterExplanation, Outcome, RegionExplanation, ServerState};
use balancer_io::printable;
use balancer_view::words::{Count, Grouped, Sentence};
use balancer_view::{ServerNames, tolerated_peaks};

use super::{heading, paragraph::paragraph, score, table::Table};
use crate::case::Case;

pub(crate) fn cluster(
    out: &mut dyn Write,
    case: &Case,
    answer: &ClusterExplanation,
) -> io::Result<()> {
    heading::write(out, case)?;
    writeln!(out, "The balancer would {}run.", if answer.runs { "" } else { "not " })?;
    writeln!(out, "{}\n", paragraph("Why: ", Sentence(&answer.why)))?;
    score::write(out, &answer.score, None, &ServerNames::of(&case.snapshot))?;
    if let Some(remark) = tolerated_peaks(&answer.reasons, &answer.score, &case.settings.config) {
        writeln!(out, "{}", paragraph("", remark))?;
    }
    score::write_unmet(out, "Broken", &answer.violations)?;
    if !answer.bounds.is_empty() {
        writeln!(out, "\nWhat no plan can beat")?;
    }
    for bound in &answer.bounds {
        writeln!(out, "{}", paragraph("  - ", Sentence(bound)))?;
    }
    if answer.score.total_cost > 0.0 {
        write!(out, "\n{}", cost_shares(answer))?;
    }
    Ok(())
}

fn cost_shares(answer: &ClusterExplanation) -> Table {
    let mut table = Table::new("<>><");
    table.row(["Costs that a search lowers", "weighted", "share"]);
    for (name, cost) in answer.weighted_costs.iter().filter(|&(_, &cost)| cost > 0.0) {
        let share = (cost / answer.score.total_cost).min(1.0);
        let bar = "█".repeat((share * 20.0).round() as usize);
        table.row([
            format!("  {name}"),
            format!("{cost:.3}"),
            format!("{:.1}%", 100.0 * share),
            bar,
        ]);
    }
    table
}

/// Writes the first `shown` candidates of each outcome, or all that is known of the only one.
pub(crate) fn region(
    out: &mut dyn Write,
    case: &Case,
    answer: &RegionExplanation,
    shown: usize,
) -> io::Result<()> {
    let names = ServerNames::of(&case.snapshot);
    heading::write(out, case)?;
    let place = match &answer.server {
        Some(server) => {
            let listed = case.snapshot.servers.iter().find(|listed| listed.name == *server);
            let state = match listed.map(|listed| listed.state) {
                Some(ServerState::Cordoned) => ", which is cordoned",
                Some(ServerState::Draining) => ", which is draining",
                Some(ServerState::Dead) => ", which is dead",
                _ => "",
            };
            format!("on {}{state}", printable(names.short(server)))
        }
        None => "unassigned".to_owned(),
    };
    writeln!(
        out,
        "Region {} of {} is {place}.",
        printable(&answer.region),
        printable(&answer.table)
    )?;
    match &answer.candidates[..] {
        [] => writeln!(out, "There is no other server."),
        [only] => write_in_full(out, only, &names),
        several => (several.chunk_by(|a, b| a.outcome == b.outcome))
            .try_for_each(|alike| write_alike(out, alike, shown, &names)),
    }
}

fn outcome(candidate: &Candidate) -> &'static str {
    match candidate.outcome {
        Outcome::Mends => "mends violations",
        Outcome::Improves => "lowers the cost",
        Outcome::Costs => "is allowed, but does not pay",
        _ => "is refused",
    }
}

fn write_alike(
    out: &mut dyn Write,
    alike: &[Candidate],
    shown: usize,
    names: &ServerNames<'_>,
) -> io::Result<()> {
    writeln!(out, "\nTo {}, a move {}", Count(alike.len(), "server"), outcome(&alike[0]))?;
    let mut table = Table::new("<><");
    table.row(["  server", "cost", "why"]);
    let change = changes(alike.iter().take(shown).map(|candidate| candidate.cost_change));
    for candidate in alike.iter().take(shown) {
        let server = format!("  {}", names.short(&candidate.server));
        table.row([server, change(candidate.cost_change), candidate.why.clone()]);
    }
    write!(out, "{table}")?;
    match alike.len().saturating_sub(shown) {
        0 => Ok(()),
        more => writeln!(out, "  and {} more: see --show all, or --to SERVER", Grouped(more)),
    }
}

fn write_in_full(
    out: &mut dyn Write,
    candidate: &Candidate,
    names: &ServerNames<'_>,
) -> io::Result<()> {
    let server = printable(names.short(&candidate.server));
    writeln!(out, "\nA move to {server} {}.", outcome(candidate))?;
    writeln!(out, "{}\n", paragraph("Why: ", Sentence(&candidate.why)))?;
    let mut table = Table::new("<><");
    table.row(["", "change"]);
    let violations: i64 = candidate.rules.iter().map(|verdict| verdict.change).sum();
    table.row(["Violations".to_owned(), format!("{violations:+}")]);
    for verdict in &candidate.rules {
        let objection = verdict.objection.clone().unwrap_or_default();
        table.row([format!("  {}", verdict.rule), format!("{:+}", verdict.change), objection]);
    }
    let change = changes(candidate.costs.values().copied());
    table.row(["Total cost".to_owned(), change(candidate.cost_change)]);
    for (name, &cost) in &candidate.costs {
        table.row([format!("  {name}"), change(cost)]);
    }
    write!(out, "{table}")
}

/// Spells changes alike, with four digits for the largest: in a large cluster all are tiny.
fn changes(all: impl Iterator<Item = f64>) -> impl Fn(f64) -> String {
    let largest = all.map(f64::abs).filter(|&size| size > 0.0).reduce(f64::max).unwrap_or(1.0);
    let decimals = (3.0 - largest.log10().floor()).clamp(2.0, 9.0) as usize;
    move |cost| format!("{cost:+.decimals$}")
}
