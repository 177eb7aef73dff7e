//! The busiest servers, and the regions that make them so.

use balancer_core::{Name, Region};
use foldhash::HashMap;

use crate::server::{ServerView, Standing, When};
use crate::words::{Count, name, times};
use crate::{load::Load, plan::PlanView};

/// One server and its worst load. It owns its words, which are short and printable.
#[derive(Debug, Clone)]
pub struct BusyServer {
    /// What to call it.
    pub label: String,
    /// Its rack, or nothing.
    pub rack: String,
    /// The load: `reads`.
    pub load: String,
    /// `hot` or `overloaded`, if it is so on either side of the plan.
    pub mark: Option<&'static str>,
    /// Before, and after if anything moves.
    pub levels: Vec<Level>,
    /// How much of the load its listed regions have, as a sentence. Empty if none is listed.
    pub cause: String,
    /// Those with the most of the load, on the worse side of the plan.
    pub regions: Vec<BusyRegion>,
}

/// A server's load on one side of a plan.
#[derive(Debug, Clone)]
pub struct Level {
    /// `before`, `after` or `now`.
    pub side: &'static str,
    /// The amount over the fair share, or 0 without a share.
    pub ratio: f64,
    /// The amount with its unit.
    pub amount: String,
    /// Whether that is too much.
    pub is_overloaded: bool,
}

/// A region of a [`BusyServer`].
#[derive(Debug, Clone)]
pub struct BusyRegion {
    /// Its name.
    pub name: String,
    /// Its table.
    pub table: String,
    /// Its amount of the load, with the unit.
    pub amount: String,
    /// That amount over the server's.
    pub share: f64,
    /// `stays`, `moves to rs2` or `comes from rs3`.
    pub fate: String,
    /// Its first key and the key after its last, if the snapshot has either.
    pub keys: Option<[String; 2]>,
}

/// Which of a server's regions to look for.
#[derive(Clone, Copy)]
pub(crate) struct Wanted<'a> {
    pub(crate) server: &'a Name,
    pub(crate) load: Load<'a>,
    pub(crate) when: When,
}

/// A region with its amount of a load, and its new server if it moves.
#[derive(Clone, Copy)]
pub(crate) struct Found<'a> {
    pub(crate) region: &'a Region,
    pub(crate) amount: f64,
    pub(crate) to: Option<&'a Name>,
}

impl<'a> PlanView<'a> {
    /// The first `servers` of the [ranking](Self::ranked_servers), with up to `regions` each.
    pub fn busy_servers(&self, servers: usize, regions: usize) -> Vec<BusyServer> {
        let mut chosen = Vec::new();
        for server in self.ranked_servers().into_iter().take(servers) {
            let worst = server.worst_ever(&self.loads).filter(|(_, worst)| worst.fair.is_some());
            chosen.extend(worst.map(|(when, worst)| (server, when, worst)));
        }
        let wanted = chosen.iter().map(|&(server, when, worst)| Wanted {
            server: &server.server.name,
            load: worst.load,
            when,
        });
        let found = self.largest_regions(&wanted.collect::<Vec<_>>(), regions);
        let each = chosen.into_iter().zip(found);
        each.map(|((server, when, worst), found)| self.busy(server, when, worst, &found)).collect()
    }

    /// For each server, the `most` regions with the most of a load, in one pass over the cluster.
    /// For a count there are none, as no region stands out.
    pub(crate) fn largest_regions(
        &self,
        wanted: &[Wanted<'a>],
        most: usize,
    ) -> Vec<Vec<Found<'a>>> {
        let mut lists = vec![Vec::new(); wanted.len()];
        let mut places = [HashMap::default(), HashMap::default()];
        for (place, one) in wanted.iter().enumerate().filter(|(_, one)| !one.load.is_count()) {
            places[one.when as usize].insert(one.server, place);
        }
        if most == 0 || places.iter().all(HashMap::is_empty) {
            return lists;
        }
        let targets: HashMap<_, _> =
            self.plan.moves.iter().map(|it| (&it.region, &it.to)).collect();
        for region in &self.snapshot.regions {
            let (on, to) = (region.server.as_ref(), targets.get(&region.name).copied());
            for (places, server) in places.iter().zip([on, to.or(on)]) {
                let Some(&place) = server.and_then(|server| places.get(server)) else { continue };
                if let Some(amount) = wanted[place].load.of(region).filter(|&amount| amount > 0.0) {
                    keep_largest(&mut lists[place], Found { region, amount, to }, most);
                }
            }
        }
        lists
    }

    fn busy(
        &self,
        server: &ServerView<'a>,
        when: When,
        worst: Standing<'a>,
        found: &[Found<'a>],
    ) -> BusyServer {
        let load = worst.load;
        let level = |&side: &When| {
            let standing = server.standing(load, side);
            Level {
                side: self.side_words(side),
                ratio: standing.ratio().unwrap_or(0.0),
                amount: load.amount(standing.amount),
                is_overloaded: standing.is_overloaded,
            }
        };
        let region = |&Found { region, amount, to }: &Found<'a>| BusyRegion {
            name: name(&region.name),
            table: name(&region.table),
            amount: load.amount(amount),
            share: amount / worst.amount,
            fate: match (to, when, &region.server) {
                (None, ..) => "stays".to_owned(),
                (Some(to), When::Before, _) => format!("moves to {}", name(self.names.short(to))),
                (_, _, Some(from)) => format!("comes from {}", name(self.names.short(from))),
                (_, _, None) => "was unassigned".to_owned(),
            },
            keys: keys(region).map(|keys| keys.map(name)),
        };
        BusyServer {
            label: name(server.label),
            rack: name(server.server.rack.as_deref().unwrap_or_default()),
            load: load.to_string(),
            mark: worst.mark(),
            levels: self.sides().iter().map(level).collect(),
            cause: cause(worst, when, found),
            regions: found.iter().map(region).collect(),
        }
    }
}

impl std::fmt::Display for Level {
    /// `5.85× (157,000 a second)`.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} ({})", times(self.ratio), self.amount)
    }
}

/// An empty key is a table's start or end.
pub(crate) fn keys(region: &Region) -> Option<[&str; 2]> {
    let (start, end) = (region.start_key.as_deref(), region.end_key.as_deref());
    let shown = |key, if_empty| match key {
        None => "(unknown)",
        Some("") => if_empty,
        Some(key) => key,
    };
    start.or(end).map(|_| [shown(start, "(first)"), shown(end, "(last)")])
}

fn keep_largest<'a>(list: &mut Vec<Found<'a>>, found: Found<'a>, most: usize) {
    let place = list.partition_point(|known| known.amount >= found.amount);
    if place < most {
        list.truncate(most - 1);
        list.insert(place, found);
    }
}

fn cause(worst: Standing<'_>, when: When, found: &[Found<'_>]) -> String {
    let Some(first) = found.first() else { return String::new() };
    let load = worst.load;
    let side = if when == When::After { " after the plan" } else { "" };
    if worst.is_overloaded && worst.fair.is_some_and(|fair| first.amount > fair) {
        let region = name(&first.region.name);
        return format!("Region {region} alone has more than this server's share of {load}.");
    }
    let share = 100.0 * found.iter().map(|one| one.amount).sum::<f64>() / worst.amount;
    let subject = match found.len() {
        1 => "This region has".to_owned(),
        count => format!("These {} have", Count(count, "region")),
    };
    format!("{subject} {share:.0}% of its {load}{side}.")
}
