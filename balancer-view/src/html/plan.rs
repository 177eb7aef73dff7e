//! The page for one plan.

use askama::Template;
use balancer_core::{Plan, TracePoint, WhatIf};

use super::chart::{Chart, Line};
use super::page::{Head, Tile};
use super::{axis::Unit, busy::BusyList, loads, plan_tables, stacks::Stacks, table::Table};
use crate::cluster::{cluster_size, supposition};
use crate::notes::{Note, tolerated_peaks, unmet_heading};
use crate::words::{Count, Grouped, Sentence, megabytes, name, percent, shortened, times};
use crate::{busy::BusyServer, plan::PlanView, server::When, summary::effort};

/// A page with everything but the moves is filled up to this size with them.
const PAGE_BYTES: usize = 4_800_000;
const BUSY_SERVERS: usize = 10;
/// If no server is overloaded, so many are listed all the same.
const FEWEST_BUSY_SERVERS: usize = 3;
const BUSY_REGIONS: usize = 5;
const MOST_LOAD_CHARTS: usize = 8;
/// Of rules, broken rules and costs.
const MOST_ROWS: usize = 50;
const TEXT_BYTES: usize = 2000;

#[derive(Template)]
#[template(path = "plan.html")]
struct PlanPage<'a> {
    head: Head,
    view: &'a PlanView<'a>,
    /// The answer to a what-if, load by load.
    prospect: Vec<String>,
    busy: Vec<BusyServer>,
    /// How many servers are overloaded on either side of the plan.
    overloaded: usize,
    notes: Vec<Note>,
    loads: Vec<Chart>,
    servers: Table,
    regions: Table,
    places: Table,
    stacks: Stacks,
    moves: Table,
    search: Vec<Chart>,
}

/// The report of a plan for the snapshot called `source`, in which the changes were `supposed`.
pub fn plan_page(view: &PlanView<'_>, source: &str, supposed: &[WhatIf]) -> String {
    let plan = view.plan;
    let mut prospect = view.prospect(supposed).into_iter();
    let why = (!plan.why.is_empty()).then(|| format!("Why: {}", Sentence(&plan.why)));
    let remarks = [
        Some(format!("{}.", cluster_size(view.snapshot))),
        supposition(supposed),
        tolerated_peaks(&plan.reasons, &plan.before, view.config),
    ];
    let texts = |all: &[Option<String>]| {
        all.iter().flatten().map(|text| shortened(text, TEXT_BYTES)).collect()
    };
    let head = Head {
        title: format!("Plan for {}", shortened(source, TEXT_BYTES)),
        remarks: texts(&remarks),
        leads: texts(&[prospect.next(), why]),
        tiles: tiles(view),
    };
    let worst = view.servers.iter().filter_map(|server| server.worst_ever(&view.loads));
    let overloaded = worst.filter(|(_, worst)| worst.is_overloaded).count();
    let listed = if overloaded == 0 { FEWEST_BUSY_SERVERS } else { overloaded.min(BUSY_SERVERS) };
    let charted = view.loads_by_concern().into_iter().take(MOST_LOAD_CHARTS);
    let mut page = PlanPage {
        head,
        view,
        prospect: prospect.collect(),
        busy: view.busy_servers(listed, BUSY_REGIONS),
        overloaded,
        notes: view.notes(),
        loads: charted.filter_map(|load| loads::chart(view, load)).collect(),
        servers: plan_tables::servers(view),
        regions: plan_tables::regions(view),
        places: plan_tables::places(view),
        stacks: Stacks::new(view),
        moves: plan_tables::moves(view, 0),
        search: search_charts(plan),
    };
    page.moves = plan_tables::moves(view, PAGE_BYTES.saturating_sub(page.to_string().len()));
    page.to_string()
}

impl PlanPage<'_> {
    fn busy_list(&self) -> BusyList<'_> {
        BusyList { servers: &self.busy }
    }

    fn busy_title(&self) -> &'static str {
        match self.busy.first().and_then(|server| server.mark) {
            Some("hot") => "Hot servers",
            Some(_) => "Overloaded servers",
            None => "Busiest servers",
        }
    }

    /// Rules with their violations before and after, the broken ones first.
    fn rules(&self) -> Vec<(&str, u64, u64)> {
        let Plan { before, after, .. } = self.view.plan;
        let afterwards = |rule| after.violations.get(rule).copied().unwrap_or_default();
        let rules =
            before.violations.iter().map(|(rule, &count)| (&**rule, count, afterwards(rule)));
        let mut rules: Vec<_> = rules.collect();
        rules.sort_by_key(|&(_, before, after)| (after == 0, before == 0));
        rules.truncate(MOST_ROWS);
        rules
    }

    /// Each cost, before and after.
    fn costs(&self) -> impl Iterator<Item = (&str, f64, f64)> {
        let Plan { before, after, .. } = self.view.plan;
        let afterwards = |cost| after.costs.get(cost).copied().unwrap_or_default();
        before.costs.iter().map(move |(cost, &value)| (&**cost, value, afterwards(cost)))
    }
}

fn tiles(view: &PlanView<'_>) -> Vec<Tile> {
    let Plan { before, after, moves, .. } = view.plan;
    let mut tiles = Vec::new();
    if let Some(load) = view.main_load()
        && let [Some(was), Some(is)] = When::BOTH.map(|when| view.peak(load, when))
    {
        let servers = match [was, is].map(|peak| name(view.names.short(&peak.server))) {
            [was, is] if was == is => format!("on {was}"),
            [was, _] => format!("was on {was}"),
        };
        let tile = Tile::change(format!("Peak of {load}"), times(was.ratio), times(is.ratio));
        tiles.push(tile.remark(servers));
    }
    if view.loads.iter().any(|load| load.is_traffic()) {
        let [was, is] = When::BOTH.map(|when| view.hot_servers(when));
        let tile = Tile::change("Hot servers", Grouped(was), Grouped(is)).alarming(is > 0);
        let most = times(1.0 + view.config.trigger.load_tolerance);
        tiles.push(tile.remark(format!("over {most} their share")));
    }
    let mut extent = Vec::new();
    extent.extend(moves.last().map(|last| Count(u64::from(last.wave) + 1, "wave").to_string()));
    extent.extend(Some(view.moved_megabytes()).filter(|&size| size > 0.0).map(megabytes));
    tiles.push(Tile::new("Moves", Grouped(moves.len())).remark(extent.join(", ")));
    for (label, shares, remark) in [
        ("Locality", before.locality.zip(after.locality), "of bytes on their host"),
        ("Cached", before.cached.zip(after.cached), "of bytes in their host's cache"),
    ] {
        let tile = |(was, is)| Tile::change(label, percent(was), percent(is)).remark(remark);
        tiles.extend(shares.map(tile));
    }
    let (broken, left) = (before.total_violations(), after.total_violations());
    let rules = match before.violations.len() {
        0 => "no rules are on".to_owned(),
        rules => format!("under {}", Count(rules, "rule")),
    };
    let violations = Tile::change("Violations", Grouped(broken), Grouped(left));
    tiles.push(violations.remark(rules).alarming(left > 0));
    tiles
}

fn search_charts(plan: &Plan) -> Vec<Chart> {
    if plan.steps == 0 || plan.trace.is_empty() {
        return Vec::new();
    }
    let chart = |title: &str, y_unit, magnifies, value: fn(&TracePoint) -> f64| Chart {
        title: title.to_owned(),
        x_label: "steps".to_owned(),
        x_unit: Unit::Count,
        y_unit,
        xs: plan.trace.iter().map(|point| point.steps as f64).collect(),
        lines: vec![Line {
            name: title.to_lowercase(),
            values: plan.trace.iter().map(|point| Some(value(point))).collect(),
            ..Line::default()
        }],
        magnifies,
        ..Chart::default()
    };
    vec![
        // The first steps can lower the cost a thousandfold.
        chart("Total cost", Unit::Number, true, |point| point.total_cost),
        chart("Regions away from their server", Unit::Count, false, |point| point.moves as f64),
    ]
}
