//! A cluster's score as a table, alone or before and after, and its violations in words.

use std::io::{self, Write};

use balancer_core::{Peak, Score, Unmet, amount_words, load_words};
use balancer_view::words::{Grouped, Sentence, percent};
use balancer_view::{ServerNames, unmet_heading};

use super::{paragraph::paragraph, table::Table};

/// Writes `before`, and `after` if anything moves.
pub(super) fn write(
    out: &mut dyn Write,
    before: &Score,
    after: Option<&Score>,
    names: &ServerNames<'_>,
) -> io::Result<()> {
    let sides = match after {
        Some(after) => vec![("before", before), ("after", after)],
        None => vec![("", before)],
    };
    if sides.iter().any(|(_, score)| !score.peaks.is_empty()) {
        writeln!(out, "The busiest server, against its fair share\n{}", peaks(&sides, names))?;
    }
    let mut table = Table::new("<><>");
    let mut add = |label: &str, cell: &dyn Fn(&Score) -> Option<String>| {
        if sides.iter().any(|(_, score)| cell(score).is_some()) {
            let text = |score| cell(score).unwrap_or("-".into());
            let change = after.into_iter().flat_map(|after| ["->".to_owned(), text(after)]);
            table.row([label.to_owned(), text(before)].into_iter().chain(change));
        }
    };
    add("Locality", &|score| score.locality.map(percent));
    add("Cached", &|score| score.cached.map(percent));
    add("Violations", &|score| Some(Grouped(score.total_violations()).to_string()));
    for rule in before.violations.keys() {
        let count = |score: &Score| score.violations.get(rule).map(|&n| Grouped(n).to_string());
        add(&format!("  {rule}"), &count);
    }
    write!(out, "{table}")
}

/// A row for each load and side, as each side has a busiest server of its own.
fn peaks(sides: &[(&str, &Score)], names: &ServerNames<'_>) -> Table {
    let all = || sides.iter().flat_map(|(_, score)| &score.peaks);
    let highest = all().map(|(_, peak)| peak.ratio).fold(0.0, f64::max);
    let mut table = Table::new("<<><><");
    for load in all().map(|(load, _)| load).collect::<indexmap::IndexSet<_>>() {
        let mut label = format!("  {}", load_words(load));
        for (index, &(side, score)) in sides.iter().enumerate() {
            let Some(peak) = score.peaks.get(load) else { continue };
            table.row([
                std::mem::take(&mut label),
                side.to_owned(),
                format!("{:.2}", peak.ratio),
                bar(peak.ratio, highest),
                amount_words(load, peak.amount),
                remark(peak, index + 1 == sides.len(), names),
            ]);
        }
    }
    table
}

/// The busiest server and, on the last side, what can't be helped.
fn remark(peak: &Peak, is_last: bool, names: &ServerNames<'_>) -> String {
    let server = names.short(&peak.server);
    if is_last && peak.floor >= 1.005 {
        format!("{server} (at best {:.2})", peak.floor)
    } else {
        server.to_owned()
    }
}

/// Light up to the fair share, and solid beyond it. All bars of a table have one scale.
fn bar(ratio: f64, highest: f64) -> String {
    const LONGEST: f64 = 16.0;
    let cells = |ratio: f64| (ratio / highest.max(2.0) * LONGEST).round() as usize;
    "░".repeat(cells(ratio.min(1.0)).max(1)) + &"█".repeat(cells(ratio - 1.0))
}

/// Each broken rule, with the first cases and what stands in the way.
pub(super) fn write_unmet(out: &mut dyn Write, title: &str, unmet: &[Unmet]) -> io::Result<()> {
    if !unmet.is_empty() {
        writeln!(out, "\n{title}")?;
    }
    for rule in unmet {
        writeln!(out, "  {}", unmet_heading(rule))?;
        for example in &rule.examples {
            writeln!(out, "{}", paragraph("    - ", example))?;
        }
        if !rule.why.is_empty() {
            writeln!(out, "{}", paragraph("    Outlook: ", Sentence(&rule.why)))?;
        }
    }
    Ok(())
}

#[test]
fn a_bar_is_solid_beyond_the_fair_share() {
    assert_eq!(bar(1.0, 1.5), "░░░░░░░░");
    assert_eq!(bar(1.5, 1.5), "░░░░░░░░████");
    assert_eq!(bar(100.0, 100.0), "░████████████████");
    assert_eq!(bar(1.0, 100.0), "░");
}
