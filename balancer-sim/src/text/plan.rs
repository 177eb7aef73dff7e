//! A plan: what it does, what it achieves, its first moves, and what it leaves.

use std::io::{self, Write};

use balancer_view::words::{Count, Grouped, Sentence};
use balancer_view::{PlanView, effort, purpose_words, tolerated_peaks};

use super::{heading, paragraph::paragraph, score, table::Table};
use crate::case::Case;

const HOT_SERVERS: usize = 3;
const HOT_REGIONS: usize = 3;
const ZONES: usize = 10;

/// Writes the plan, with its first `shown` moves.
pub(crate) fn plan(
    out: &mut dyn Write,
    case: &Case,
    view: &PlanView<'_>,
    shown: usize,
) -> io::Result<()> {
    let plan = view.plan;
    heading::write(out, case)?;
    if let [verdict, loads @ ..] = &view.prospect(&case.supposed)[..] {
        writeln!(out, "{}", paragraph("", verdict))?;
        write_list(out, loads)?;
        writeln!(out)?;
    }
    writeln!(out, "{}", view.extent())?;
    if !plan.why.is_empty() {
        writeln!(out, "{}", paragraph("Why: ", Sentence(&plan.why)))?;
    }
    writeln!(out, "{}\n", effort(plan))?;
    score::write(out, &plan.before, view.has_moves().then_some(&plan.after), &view.names)?;
    if let Some(remark) = tolerated_peaks(&plan.reasons, &plan.before, &case.settings.config) {
        writeln!(out, "{}", paragraph("", remark))?;
    }
    write_hot_servers(out, view)?;
    write_zones(out, view)?;
    for note in view.notes() {
        writeln!(out, "\n{}", note.title)?;
        write_list(out, &note.lines)?;
    }
    if view.has_moves() {
        writeln!(out, "\n{}", paragraph("Moves: ", view.purposes()))?;
        write_moves(out, view, shown)?;
    }
    score::write_unmet(out, "Not fixed", &plan.unmet)
}

fn write_list(out: &mut dyn Write, lines: &[String]) -> io::Result<()> {
    lines.iter().try_for_each(|line| writeln!(out, "{}", paragraph("  - ", line)))
}

fn write_hot_servers(out: &mut dyn Write, view: &PlanView<'_>) -> io::Result<()> {
    let worst = view.servers.iter().filter_map(|server| server.worst_ever(&view.loads));
    let hot = worst.filter(|(_, worst)| worst.is_hot()).count();
    match hot {
        0 => return Ok(()),
        1..=HOT_SERVERS => writeln!(out, "\nHot servers")?,
        _ => writeln!(out, "\nHot servers: the worst {HOT_SERVERS} of {}", Grouped(hot))?,
    }
    for server in view.busy_servers(hot.min(HOT_SERVERS), HOT_REGIONS) {
        let levels: Vec<_> = server.levels.iter().map(ToString::to_string).collect();
        writeln!(out, "  {}, {}: {}", server.label, server.load, levels.join(" -> "))?;
        if server.regions.is_empty() {
            continue;
        }
        let mut table = Table::new("<<><<");
        for region in server.regions {
            let keys = region.keys.map(|[start, end]| format!("keys {start} to {end}"));
            let name = format!("    {}", region.name);
            table.row([name, region.table, region.amount, region.fate, keys.unwrap_or_default()]);
        }
        write!(out, "{}\n{table}", paragraph("    ", &server.cause))?;
    }
    Ok(())
}

fn write_zones(out: &mut dyn Write, view: &PlanView<'_>) -> io::Result<()> {
    let (zones, Some(load)) = (view.zones(), view.main_load()) else { return Ok(()) };
    if zones.is_empty() {
        return Ok(());
    }
    let mut table = Table::new("<>><>");
    for zone in zones.iter().take(ZONES) {
        let amounts = view.sides().iter().map(|&when| load.amount(zone.amount(load, when)));
        let amounts = amounts.flat_map(|amount| ["->".to_owned(), amount]).skip(1);
        let servers = Count(zone.servers, "server").to_string();
        table.row([format!("  {}", zone.path), servers].into_iter().chain(amounts));
    }
    write!(out, "\n{} by zone\n{table}", load.title())?;
    match zones.len().saturating_sub(ZONES) {
        0 => Ok(()),
        more => writeln!(out, "  and {} more: see --report", Grouped(more)),
    }
}

fn write_moves(out: &mut dyn Write, view: &PlanView<'_>, shown: usize) -> io::Result<()> {
    if shown == 0 {
        return Ok(());
    }
    let mut table = Table::new("><<<<<");
    table.row(["  wave", "region", "table", "from", "to", "for"]);
    for step in view.plan.moves.iter().take(shown) {
        table.row([
            step.wave.to_string().as_str(),
            &*step.region,
            view.moved(&step.region).map_or("", |region| &region.table),
            step.from.as_deref().map_or("(unassigned)", |server| view.names.short(server)),
            view.names.short(&step.to),
            &purpose_words(view.plan, &step.reason),
        ]);
    }
    write!(out, "{table}")?;
    match view.plan.moves.len().saturating_sub(shown) {
        0 => Ok(()),
        more => writeln!(out, "  and {} more: see --show all, or --format json", Grouped(more)),
    }
}
