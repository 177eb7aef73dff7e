//! The tables of a plan's page: servers, racks, regions and moves.

use balancer_core::Name;
use foldhash::HashSet;

use super::table::{Cell, Column, Kind, Table};
use crate::busy::{Wanted, keys};
use crate::server::{ServerView, When};
use crate::{load::Load, plan::PlanView, summary::purpose_words};

const SERVER_BYTES: usize = 2_200_000;
const PLACE_BYTES: usize = 100_000;
const REGION_BYTES: usize = 700_000;
/// So many regions are listed in all, with each server's part within these bounds.
const REGIONS_LISTED: usize = 5000;
const REGIONS_OF_A_SERVER: (usize, usize) = (5, 50);

/// The hottest first, with the loads one at a time.
pub(super) fn servers(view: &PlanView<'_>) -> Table {
    let (ranked, loads) = (view.ranked_servers(), view.loads_by_concern());
    let has_racks = ranked.iter().any(|it| it.server.rack.is_some());
    let has_groups = ranked.iter().any(|it| it.server.group.is_some());
    let mut columns = vec![Column::new("Server", Kind::Text), Column::new("State", Kind::Text)];
    columns.extend(has_racks.then(|| Column::new("Rack", Kind::Text)));
    columns.extend(has_groups.then(|| Column::new("Group", Kind::Text)));
    for &load in &loads {
        let share =
            |&when| Column::new(format!("Of fair share {}", view.side_words(when)), Kind::Ratio);
        let all = view.sides().iter().map(share).chain(amount_columns(view, load));
        columns.extend(all.map(|column| column.for_choice(load)));
    }
    let mut table = Table::new("servers", columns, ranked.len(), SERVER_BYTES);
    for server in ranked {
        let mut row = vec![server_cell(view, &server.server.name), Cell::word(state(view, server))];
        row.extend(
            has_racks.then(|| Cell::word(server.server.rack.as_deref().unwrap_or_default())),
        );
        row.extend(has_groups.then(|| Cell::word(server.server.group_name())));
        for &load in &loads {
            let sides = view.sides().iter();
            row.extend(sides.map(|&when| Cell::Number(server.standing(load, when).ratio())));
            row.extend(amount_cells(view, |when| server.standing(load, when).amount));
        }
        let is_hot = server.worst_ever(&view.loads).is_some_and(|(_, worst)| worst.is_hot());
        if !table.add(row, is_hot) {
            break;
        }
    }
    table
}

/// `hot before (reads)`, `draining`, or nothing.
fn state<'a>(view: &PlanView<'a>, server: &ServerView<'a>) -> String {
    let mut parts = Vec::from_iter(server.role().map(String::from));
    for &when in view.sides() {
        let side = view.side_words(when);
        let worst = server.worst(&view.loads, when);
        if let Some((mark, load)) = worst.and_then(|worst| Some((worst.mark()?, worst.load))) {
            parts.push(format!("{mark} {side} ({load})"));
        } else if view.main_load().is_some_and(|load| server.standing(load, when).is_idle()) {
            parts.push(format!("nearly idle {side}"));
        }
    }
    parts.join(", ")
}

/// Zones, and then racks.
pub(super) fn places(view: &PlanView<'_>) -> Table {
    let (zones, racks, loads) = (view.zones(), view.racks(), view.loads_by_concern());
    let mut columns = vec![
        Column::new("Place", Kind::Text),
        Column::new("Level", Kind::Text),
        Column::new("Servers", Kind::Count),
    ];
    for &load in &loads {
        columns.extend(amount_columns(view, load).into_iter().map(|it| it.for_choice(load)));
    }
    let mut table = Table::new("places", columns, zones.len() + racks.len(), PLACE_BYTES);
    let zones = zones.iter().map(|zone| (zone, "zone"));
    for (place, level) in zones.chain(racks.iter().map(|rack| (rack, "rack"))) {
        let mut row = vec![Cell::Text(place.path), Cell::word(level), Cell::count(place.servers)];
        for &load in &loads {
            row.extend(amount_cells(view, |when| place.amount(load, when)));
        }
        if !table.add(row, false) {
            break;
        }
    }
    table
}

/// How many of each server's regions [`regions`] lists.
pub(super) fn regions_of_each(view: &PlanView<'_>) -> usize {
    let (fewest, most) = REGIONS_OF_A_SERVER;
    (REGIONS_LISTED / view.servers.len().max(1)).clamp(fewest, most)
}

/// Each server's regions with the most of its worst load, those of the hottest servers first.
pub(super) fn regions(view: &PlanView<'_>) -> Table {
    let mut loads = view.loads_by_concern();
    loads.retain(|load| !load.is_count());
    let mut wanted = Vec::new();
    for server in view.ranked_servers() {
        if let Some((when, worst)) = server.worst_ever(&loads) {
            wanted.push(Wanted { server: &server.server.name, load: worst.load, when });
        }
    }
    let mut found = view.largest_regions(&wanted, regions_of_each(view)).concat();
    // One that moves may be among the largest on both of its servers.
    let mut listed = HashSet::default();
    found.retain(|one| listed.insert(&one.region.name));

    let has_keys = found.iter().any(|one| keys(one.region).is_some());
    let mut columns = vec![
        Column::new("Region", Kind::Code),
        Column::new("Table", Kind::Text),
        Column::new("Server", Kind::Text),
    ];
    columns.extend(view.has_moves().then(|| Column::new("Moves to", Kind::Text)));
    columns.extend(loads.iter().map(|&load| Column::new(heading(load), Kind::Amount)));
    if has_keys {
        columns.extend(["Start key", "End key"].map(|title| Column::new(title, Kind::Code)));
    }
    let mut table = Table::new("regions", columns, found.len(), REGION_BYTES).with_page_rows(50);
    for one in found {
        let region = one.region;
        let on = origin_cell(view, region.server.as_ref());
        let mut row = vec![Cell::Text(&region.name), Cell::word(&*region.table), on];
        row.extend(
            view.has_moves().then(|| one.to.map_or(Cell::Text(""), |to| server_cell(view, to))),
        );
        row.extend(loads.iter().map(|load| Cell::Number(load.of(region))));
        if has_keys {
            row.extend(keys(region).unwrap_or_default().map(Cell::Text));
        }
        if !table.add(row, false) {
            break;
        }
    }
    table
}

/// In the plan's order, as many as fit in `bytes`.
pub(super) fn moves(view: &PlanView<'_>, bytes: usize) -> Table {
    let load = view.loads_by_concern().into_iter().find(|load| !load.is_count());
    let mut columns = vec![
        Column::new("Move", Kind::Count),
        Column::new("Wave", Kind::Count),
        Column::new("Region", Kind::Code),
    ];
    columns.extend(["Table", "From", "To", "For"].map(|title| Column::new(title, Kind::Text)));
    columns.extend(load.map(|load| Column::new(heading(load), Kind::Amount)));
    let mut table = Table::new("moves", columns, view.plan.moves.len(), bytes);
    for (index, step) in view.plan.moves.iter().enumerate() {
        let region = view.moved(&step.region);
        let mut row = vec![
            Cell::count(index + 1),
            Cell::Number(Some(step.wave.into())),
            Cell::Text(&step.region),
            Cell::word(region.map_or("", |region| &region.table)),
            origin_cell(view, step.from.as_ref()),
            server_cell(view, &step.to),
            Cell::Word(purpose_words(view.plan, &step.reason).into(), step.reason.as_str().into()),
        ];
        row.extend(load.map(|load| Cell::Number(region.and_then(|region| load.of(region)))));
        if !table.add(row, false) {
            break;
        }
    }
    table
}

fn server_cell<'a>(view: &PlanView<'a>, name: &'a Name) -> Cell<'a> {
    Cell::Word(view.names.short(name).into(), name.as_str().into())
}

fn origin_cell<'a>(view: &PlanView<'a>, name: Option<&'a Name>) -> Cell<'a> {
    name.map_or(Cell::Word("(unassigned)".into(), "".into()), |name| server_cell(view, name))
}

/// `Reads a second`.
fn heading(load: Load<'_>) -> String {
    let unit = match load {
        _ if load.is_requests() => " a second",
        _ if load.is_size() => " (MB)",
        _ => "",
    };
    load.title() + unit
}

fn amount_columns(view: &PlanView<'_>, load: Load<'_>) -> Vec<Column> {
    let kind = if load.is_count() { Kind::Count } else { Kind::Amount };
    let amount = |&when| Column::new(format!("{} {}", heading(load), view.side_words(when)), kind);
    let change = view.has_moves().then(|| Column::new("Change (%)", Kind::Change));
    view.sides().iter().map(amount).chain(change).collect()
}

fn amount_cells(view: &PlanView<'_>, amount: impl Fn(When) -> f64) -> Vec<Cell<'static>> {
    let change = (100.0 * (amount(When::After) / amount(When::Before) - 1.0)).round();
    let numbers = view.sides().iter().map(|&when| amount(when));
    numbers.chain(view.has_moves().then_some(change)).map(|it| Cell::Number(Some(it))).collect()
}
