//! A plan: what it does, what it achieves, its first moves, and what it leaves.

use std::cmp::Reverse;
use std::io::{self, Write};

use balancer_core::{Plan, Region, RegionMove, Snapshot, Stopped};
use balancer_io::printable;
use foldhash::HashMap;

use super::{ServerNames, Table, heading, score};
use crate::case::Case;
use crate::words::{Count, Grouped, Megabytes, Sentence, paragraph};

/// Writes `plan`, with its first `shown` moves.
pub(crate) fn plan(out: &mut dyn Write, case: &Case, plan: &Plan, shown: usize) -> io::Result<()> {
    let names = ServerNames::of(&case.snapshot);
    let moved = moved_regions(&case.snapshot, &plan.moves);
    heading::write(out, case)?;
    writeln!(out, "{}", extent(plan, &moved, case.snapshot.regions.len()))?;
    if !plan.why.is_empty() {
        writeln!(out, "{}", paragraph("Why: ", Sentence(&plan.why)))?;
    }
    writeln!(out, "{}", effort(plan))?;
    if !case.supposed.is_empty() {
        writeln!(out, "{}", prospect(plan))?;
    }
    writeln!(out)?;
    score::write(out, &plan.before, (!plan.moves.is_empty()).then_some(&plan.after), &names)?;
    write_dedicated(out, plan, &names)?;
    if !plan.moves.is_empty() {
        writeln!(out, "\n{}", paragraph("Moves by reason: ", reasons(&plan.moves)))?;
        write_moves(out, &plan.moves, shown, &moved, &names)?;
    }
    score::write_unmet(out, "Not fixed", &plan.unmet)
}

pub(crate) type Moved<'a> = HashMap<&'a str, &'a Region>;

pub(crate) fn moved_regions<'a>(snapshot: &'a Snapshot, moves: &[RegionMove]) -> Moved<'a> {
    let moving: foldhash::HashSet<&str> = moves.iter().map(|step| &*step.region).collect();
    let regions = snapshot.regions.iter().map(|region| (&*region.name, region));
    regions.filter(|(name, _)| moving.contains(name)).collect()
}

fn extent(plan: &Plan, moved: &Moved<'_>, regions: usize) -> String {
    let Some(last) = plan.moves.last() else { return "No moves.".to_owned() };
    let (moves, waves) = (Count(plan.moves.len(), "move"), Count(u64::from(last.wave) + 1, "wave"));
    let percent = 100.0 * plan.moves.len() as f64 / regions as f64;
    let share = if percent < 0.1 { "under 0.1".to_owned() } else { format!("{percent:.1}") };
    let size: f64 = moved.values().filter_map(|region| region.storefile_mb.known()).sum();
    let size = if size > 0.0 { format!(", with {}", Megabytes(size)) } else { String::new() };
    format!("{moves} in {waves}: {share}% of the regions{size}.")
}

pub(crate) fn effort(plan: &Plan) -> String {
    let ending = match plan.stopped {
        Stopped::Converged => "The search ran its course",
        Stopped::Balanced => "No search was needed; --force runs one",
        Stopped::NotWorthIt => "The search found too little to be worth the moves",
        Stopped::NeedsRates => "To balance the load, give an earlier snapshot first, or --force",
        Stopped::OutOfScope => "The scope leaves out balancing",
        Stopped::StepLimit => "The budget of steps ran out",
        Stopped::MoveLimit => "The budget of moves holds the plan back; plan again afterwards",
        Stopped::TimeLimit => "Time ran out, so this is the best plan so far",
        Stopped::Cancelled => "Interrupted, so this is the best plan so far",
        _ => "The search ended",
    };
    let time = match plan.elapsed_ms {
        ms @ ..10.0 => format!("{ms:.1} ms"),
        ms @ ..1000.0 => format!("{ms:.0} ms"),
        ms => format!("{:.1} s", ms / 1000.0),
    };
    match plan.steps {
        0 => format!("{ending} ({time})."),
        steps => format!("{ending} ({} in {time}, seed {}).", Count(steps, "step"), plan.seed),
    }
}

/// The answer to a what-if.
fn prospect(plan: &Plan) -> String {
    let broken = plan.after.violations.iter().filter(|&(_, &count)| count > 0);
    let broken: Vec<_> = broken.map(|(rule, _)| printable(rule)).collect();
    match broken.is_empty() {
        true => "After this plan, all rules and limits hold.".to_owned(),
        false => format!("After this plan, these do not hold: {}.", broken.join(", ")),
    }
}

fn write_dedicated(out: &mut dyn Write, plan: &Plan, names: &ServerNames<'_>) -> io::Result<()> {
    if !plan.dedicated.is_empty() {
        writeln!(out, "\nDedicated servers")?;
    }
    for pool in &plan.dedicated {
        let servers = first_few(pool.servers.iter().map(|server| names.short(server)));
        let tables = first_few(pool.tables.iter().map(|table| &**table));
        writeln!(out, "  {} for {}", printable(&servers), printable(&tables))?;
    }
    Ok(())
}

fn first_few<'a>(mut names: impl ExactSizeIterator<Item = &'a str>) -> String {
    let first = names.by_ref().take(4).collect::<Vec<_>>().join(", ");
    match names.len() {
        0 => first,
        more => format!("{first} and {} more", Grouped(more)),
    }
}

pub(crate) fn reasons(moves: &[RegionMove]) -> String {
    let mut counts = HashMap::<&str, usize>::default();
    moves.iter().for_each(|step| *counts.entry(&step.reason).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(reason, count)| (Reverse(count), reason));
    let counts = counts.iter().map(|(reason, count)| format!("{} {reason}", Grouped(*count)));
    counts.collect::<Vec<_>>().join(", ")
}

fn write_moves(
    out: &mut dyn Write,
    moves: &[RegionMove],
    shown: usize,
    moved: &Moved<'_>,
    names: &ServerNames<'_>,
) -> io::Result<()> {
    if shown == 0 {
        return Ok(());
    }
    let mut table = Table::new("><<<<<");
    table.row(["  wave", "region", "table", "from", "to", "reason"]);
    for step in moves.iter().take(shown) {
        table.row([
            step.wave.to_string().as_str(),
            &*step.region,
            moved.get(&*step.region).map_or("", |region| &region.table),
            step.from.as_deref().map_or("(unassigned)", |server| names.short(server)),
            names.short(&step.to),
            &step.reason,
        ]);
    }
    write!(out, "{table}")?;
    match moves.len().saturating_sub(shown) {
        0 => Ok(()),
        more => writeln!(out, "  and {} more: see --show all, or --format json", Grouped(more)),
    }
}
