//! Each server's regions by table, before and after, as stacked bars.

use std::{cmp::Reverse, fmt::Write};

use askama::{Template, filters::HtmlSafe};
use balancer_core::{Plan, Server, ServerState, Snapshot, Usage};
use balancer_io::printable;
use foldhash::HashMap;

use super::loads;
use crate::text::ServerNames;
use crate::words::Count;

/// The eye tells no more colours apart. System tables and all others have one each as well.
const NAMED_TABLES: usize = 9;
const SYSTEM: usize = NAMED_TABLES;
const REST: usize = NAMED_TABLES + 1;
/// Of a larger cluster, only the fullest and the emptiest servers are drawn.
const MOST_ROWS: usize = 1500;
/// More servers than this don't fit on a screen as rows, so they are also drawn as columns.
const MOST_WITHOUT_OVERVIEW: usize = 20;
const LOAD_COLUMNS: usize = 3;

/// A server's number of regions in each layer.
type Stack = [u32; REST + 1];

/// The page's section on servers.
#[derive(Template)]
#[template(path = "servers.html")]
pub(super) struct Servers<'a> {
    layers: Vec<Layer>,
    /// The loads whose ratios each row gives.
    loads: Vec<String>,
    /// By group, and in a group the fullest first.
    rows: Vec<Row<'a>>,
    left_out: usize,
    /// The most regions on a server, at least 1.
    most: u32,
}

impl HtmlSafe for Servers<'_> {}

/// The tables that share a colour.
struct Layer {
    index: usize,
    class: String,
    name: String,
}

struct Row<'a> {
    server: &'a Server,
    name: &'a str,
    dedicated: bool,
    /// Before and after.
    stacks: [Stack; 2],
    ratios: Vec<Option<[f64; 2]>>,
}

impl<'a> Servers<'a> {
    pub(super) fn new(
        snapshot: &'a Snapshot,
        plan: &Plan,
        usage: &Usage,
        names: &ServerNames<'a>,
    ) -> Self {
        let (layers, layer_of) = layers(snapshot);
        let loads = most_uneven_loads(plan, usage);
        let stacks = stacks(snapshot, plan, &layer_of);
        let mut rows: Vec<_> = (snapshot.servers.iter().zip(&usage.servers).zip(stacks))
            .map(|((server, usage), stacks)| Row {
                server,
                name: names.short(&server.name),
                dedicated: usage.dedicated,
                stacks,
                ratios: loads.iter().map(|&load| loads::ratios(usage, load)).collect(),
            })
            // A master remembers every past run of a server as dead.
            .filter(|row| row.server.state != ServerState::Dead || row.total(0) > 0)
            .collect();
        rows.sort_by_key(|row| Reverse((row.total(0), row.total(1))));
        let left_out = rows.len().saturating_sub(MOST_ROWS);
        if left_out > 0 {
            rows.drain(MOST_ROWS / 2..MOST_ROWS / 2 + left_out);
        }
        rows.sort_by_key(|row| row.server.group_name());
        let most = rows.iter().flat_map(|row| [row.total(0), row.total(1)]).fold(1, u32::max);
        let loads = loads.iter().map(|&load| printable(&usage.loads[load]).into()).collect();
        Self { layers, loads, rows, left_out, most }
    }

    /// A layer as columns, one unit wide for each server and one unit high for each region.
    fn columns(&self, when: usize, layer: &Layer) -> String {
        // A gap of less than a pixel would only blur.
        let width = if self.rows.len() <= 200 { ".85" } else { "1" };
        let mut path = String::new();
        for (x, stack) in self.rows.iter().map(|row| &row.stacks[when]).enumerate() {
            let (below, height) = (stack[..layer.index].iter().sum::<u32>(), stack[layer.index]);
            if height > 0 {
                let _ = write!(path, "M{x},{}h{width}v-{height}h-{width}", self.most - below);
            }
        }
        path
    }

    /// The layers of one bar, each with its regions.
    fn segments(&self, row: &Row<'_>, when: usize) -> impl Iterator<Item = (&Layer, u32)> {
        let stack = row.stacks[when];
        self.layers.iter().map(move |layer| (layer, stack[layer.index])).filter(|&(_, n)| n > 0)
    }

    fn percent(&self, regions: u32) -> f64 {
        100.0 * f64::from(regions) / f64::from(self.most)
    }
}

impl Row<'_> {
    fn total(&self, when: usize) -> u32 {
        self.stacks[when].iter().sum()
    }

    /// Where the server is, and whatever sets it apart.
    fn remarks(&self) -> String {
        let state = match self.server.state {
            ServerState::Cordoned => Some("cordoned"),
            ServerState::Draining => Some("draining"),
            ServerState::Dead => Some("dead"),
            _ => self.dedicated.then_some("dedicated"),
        };
        let remarks = [state, self.server.group.as_deref(), self.server.rack.as_deref()];
        remarks.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }
}

/// The layers that hold any table, and each table's layer.
fn layers(snapshot: &Snapshot) -> (Vec<Layer>, HashMap<&str, usize>) {
    let mut sizes = HashMap::<&str, usize>::default();
    snapshot.regions.iter().for_each(|region| *sizes.entry(&region.table).or_default() += 1);
    let (system, mut others): (Vec<&str>, Vec<&str>) =
        sizes.keys().partition(|table| table.starts_with("hbase:"));
    others.sort_by_cached_key(|&table| (Reverse(sizes[table]), table));
    let (named, rest) = others.split_at(others.len().min(NAMED_TABLES));

    let (mut layers, mut layer_of) = (Vec::new(), HashMap::default());
    let mut add = |index, class: &str, name: &str, tables: &[_]| {
        if !tables.is_empty() {
            layers.push(Layer { index, class: class.to_owned(), name: printable(name).into() });
            layer_of.extend(tables.iter().map(|&table| (table, index)));
        }
    };
    for (index, &table) in named.iter().enumerate() {
        add(index, &format!("c{index}"), table, &[table]);
    }
    add(SYSTEM, "system", "hbase:*", &system);
    add(REST, "rest", &Count(rest.len(), "other table").to_string(), rest);
    (layers, layer_of)
}

/// Each server's stack before and after, in the snapshot's order.
fn stacks(snapshot: &Snapshot, plan: &Plan, layer_of: &HashMap<&str, usize>) -> Vec<[Stack; 2]> {
    let index_of: HashMap<_, _> = snapshot.servers.iter().map(|s| &s.name).zip(0..).collect();
    let targets: HashMap<_, _> = plan.moves.iter().map(|step| (&step.region, &step.to)).collect();
    let mut stacks = vec![[Stack::default(); 2]; snapshot.servers.len()];
    for region in &snapshot.regions {
        let before = region.server.as_ref();
        let after = targets.get(&region.name).copied().or(before);
        for (when, server) in [before, after].into_iter().enumerate() {
            if let Some(&server) = server.and_then(|server| index_of.get(server)) {
                let stack: &mut [Stack; 2] = &mut stacks[server];
                stack[when][layer_of[&*region.table]] += 1;
            }
        }
    }
    stacks
}

/// Places in the usage's loads. The first is the region count, which the bars show.
fn most_uneven_loads(plan: &Plan, usage: &Usage) -> Vec<usize> {
    let peak = |load: usize| plan.before.peaks.get(&usage.loads[load]).map_or(0.0, |p| p.ratio);
    let mut loads = Vec::from_iter(1..usage.loads.len());
    loads.sort_by(|&a, &b| peak(b).total_cmp(&peak(a)));
    loads.truncate(LOAD_COLUMNS);
    loads.sort_unstable();
    loads
}
