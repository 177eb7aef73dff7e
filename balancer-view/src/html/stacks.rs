//! Each server's regions by table, before and after, as stacked columns.

use std::{cmp::Reverse, fmt::Write};

use askama::{Template, filters::HtmlSafe};
use balancer_core::Snapshot;
use foldhash::HashMap;

use crate::words::{Count, Grouped, name};
use crate::{plan::PlanView, server::ServerView, server::When};

/// The eye tells no more colours apart. System tables and all others have one each as well.
const NAMED_TABLES: usize = 9;
const SYSTEM: usize = NAMED_TABLES;
const REST: usize = NAMED_TABLES + 1;
/// Of a larger cluster, evenly spaced servers are drawn, with the fullest and the emptiest.
const MOST_COLUMNS: usize = 300;

/// A server's number of regions in each layer.
type Stack = [u32; REST + 1];

#[derive(Template)]
#[template(path = "stacks.html")]
pub(super) struct Stacks {
    sides: Vec<(When, &'static str)>,
    layers: Vec<Layer>,
    /// The fullest first.
    columns: Vec<Column>,
    servers: usize,
    /// The most regions on a server, at least 1.
    most: u32,
}

impl HtmlSafe for Stacks {}

/// The tables that share a colour.
struct Layer {
    index: usize,
    class: String,
    name: String,
}

#[derive(Clone)]
struct Column {
    label: String,
    /// Before and after.
    stacks: [Stack; 2],
}

impl Stacks {
    pub(super) fn new(view: &PlanView<'_>) -> Self {
        let (layers, layer_of) = layers(view.snapshot);
        let mut stacks = stacks(view, &layer_of);
        let column = |server: &ServerView<'_>| Column {
            label: name(server.label),
            stacks: stacks.remove(&*server.server.name).unwrap_or_default(),
        };
        let mut columns: Vec<_> = view.ranked_servers().into_iter().map(column).collect();
        columns.sort_by_key(|column| Reverse(When::BOTH.map(|when| column.total(when))));
        let totals = columns.iter().flat_map(|column| When::BOTH.map(|when| column.total(when)));
        let (most, servers) = (totals.fold(1, u32::max), columns.len());
        if servers > MOST_COLUMNS {
            let last = servers - 1;
            let drawn = (0..MOST_COLUMNS).map(|n| n * last / (MOST_COLUMNS - 1));
            columns = drawn.map(|index| columns[index].clone()).collect();
        }
        let sides = view.sides().iter().map(|&when| (when, view.side_words(when))).collect();
        Self { sides, layers, columns, servers, most }
    }

    /// A layer as columns, one unit wide for each server and one unit high for each region.
    fn path(&self, when: When, layer: &Layer) -> String {
        // A gap of less than a pixel would only blur.
        let width = if self.columns.len() <= 150 { ".85" } else { "1" };
        let mut path = String::new();
        for (x, stack) in self.columns.iter().map(|it| &it.stacks[when as usize]).enumerate() {
            let (below, height) = (stack[..layer.index].iter().sum::<u32>(), stack[layer.index]);
            if height > 0 {
                let _ = write!(path, "M{x},{}h{width}v-{height}h-{width}", self.most - below);
            }
        }
        path
    }
}

impl Column {
    fn total(&self, when: When) -> u32 {
        self.stacks[when as usize].iter().sum()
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
    let mut add = |index, class: &str, title: &str, tables: &[_]| {
        if !tables.is_empty() {
            layers.push(Layer { index, class: class.to_owned(), name: name(title) });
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

/// Each server's stack before and after, by its name.
fn stacks<'a>(
    view: &PlanView<'a>,
    layer_of: &HashMap<&str, usize>,
) -> HashMap<&'a str, [Stack; 2]> {
    let targets: HashMap<_, _> = view.plan.moves.iter().map(|it| (&it.region, &it.to)).collect();
    let mut stacks = HashMap::<&str, [Stack; 2]>::default();
    for region in &view.snapshot.regions {
        let before = region.server.as_ref();
        let after = targets.get(&region.name).copied().or(before);
        for (when, server) in [before, after].into_iter().enumerate() {
            if let Some(server) = server {
                stacks.entry(server).or_default()[when][layer_of[&*region.table]] += 1;
            }
        }
    }
    stacks
}
