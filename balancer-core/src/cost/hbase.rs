//! The costs of HBase 2.6.4's `StochasticLoadBalancer`, as plain trackers.
//!
//! HBase knows neither pools nor capacities, and sees only live servers. Capacities from the config
//! do count, as they stand for HBase's heterogeneous rules file.

use super::{affinity::Affinity, bulk::Bulk, moving};
use crate::model::{Cluster, Level, LoadId, Move, Placement, RegionId, ServerId, ServerMap, SetId};
use crate::problem::Problem;
use crate::tracker::{Findings, Tally, Tracker};

/// The cluster as HBase sees it.
pub(super) struct View<'a> {
    cluster: &'a Cluster<'a>,
    /// For each region, whether it counts towards the totals.
    sees: Vec<bool>,
    /// For each server, its part of every total; 0 unless it is live.
    fractions: Vec<f64>,
}

impl<'a> View<'a> {
    pub(super) fn new(problem: &Problem<'a>, sees: impl Fn(RegionId) -> bool) -> Self {
        let Problem { cluster, config, .. } = problem;
        let has_rules = !config.capacities.is_empty()
            || config.servers.iter().any(|one| one.capacity.is_some());
        let capacity = |server| match cluster.is_live(server) {
            true if has_rules => cluster.server(server).capacity.unwrap_or(1.0),
            is_live => f64::from(is_live),
        };
        let whole: f64 = cluster.servers().map(capacity).sum();
        let fractions =
            cluster.servers().map(|server| capacity(server) / whole.max(1e-100)).collect();
        Self { cluster, sees: cluster.regions().map(sees).collect(), fractions }
    }

    /// `None` for a cost that HBase lacks.
    pub(super) fn start(&self, name: &str, now: &Placement) -> Option<Option<Box<dyn Bulk + 'a>>> {
        let cluster = self.cluster;
        let has_replicas = || cluster.sets().any(|set| self.seen_replicas(set) > 1);
        let tracker: Box<dyn Bulk> = match name {
            "primary_count" | "replica_host" | "replica_rack" if !has_replicas() => {
                return Some(None);
            }
            "region_count" => Box::new(Skew::new(self, LoadId::REGIONS, false, now)),
            "primary_count" => Box::new(Skew::new(self, LoadId::PRIMARIES, false, now)),
            "table_skew" => Box::new(Skew::new(self, LoadId::REGIONS, true, now)),
            "server_locality" => Box::new(self.locality(Level::Host, now)),
            "rack_locality" => Box::new(self.locality(Level::Rack, now)),
            "replica_host" => Box::new(self.colocation(Level::Host).track(now)),
            "replica_rack" => Box::new(self.colocation(Level::Rack).track(now)),
            "moves" => {
                moving::start(name, cluster, self.sees.iter().filter(|&&sees| sees).count())?
            }
            _ => Box::new(Skew::new(self, cluster.find_load(name)?, false, now)),
        };
        Some(Some(tracker))
    }

    fn seen_replicas(&self, set: SetId) -> usize {
        self.cluster.members(set).iter().filter(|&&replica| self.sees[replica]).count()
    }

    /// A domain's locality is the mean over its servers, against the best that a domain offers.
    fn locality(&self, level: Level, now: &Placement) -> Affinity {
        let (cluster, domains) = (self.cluster, self.cluster.domains(level));
        let (mut sizes, mut on_host) =
            (vec![0.0; domains.count()], vec![vec![]; cluster.domains(Level::Host).count()]);
        for &server in cluster.live_servers() {
            sizes[domains.of(server)] += 1.0;
            on_host[cluster.host_of(server)].push(domains.of(server));
        }
        Affinity::new(cluster, level, now, |region, found| {
            let size = f64::from(self.sees[region]) * cluster.load(region, LoadId::STOREFILE_MB);
            for &(host, share) in cluster.locality().get(region.index()) {
                for &domain in &on_host[host] {
                    let megabytes = size * share / sizes[domain];
                    match found.iter_mut().find(|known| known.0 == domain as u32) {
                        Some(known) => known.1 += megabytes,
                        None => found.push((domain as u32, megabytes)),
                    }
                }
            }
            found.iter().map(|one| one.1).fold(0.0, f64::max)
        })
    }

    fn colocation(&self, level: Level) -> Colocation<'a> {
        let cluster = self.cluster;
        let worst: usize =
            cluster.sets().map(|set| self.seen_replicas(set).saturating_sub(1).pow(2)).sum();
        let has_choice = cluster.domains(level).spanned_by(cluster.live_servers()) > 1;
        Colocation { cluster, level, factor: f64::from(has_choice) / worst as f64 }
    }
}

/// n replicas in one domain count (n − 1)².
struct Colocation<'a> {
    cluster: &'a Cluster<'a>,
    level: Level,
    factor: f64,
}

impl Tally<f64> for Colocation<'_> {
    type Cell = (SetId, usize);
    type Sum = i32;

    fn entry(&self, region: RegionId, on: ServerId) -> Option<(Self::Cell, i32)> {
        let set = self.cluster.set_of(region).filter(|_| self.cluster.is_live(on))?;
        Some(((set, self.cluster.domains(self.level).of(on)), 1))
    }

    fn score(&self, _: Self::Cell, replicas: i32) -> f64 {
        self.factor * f64::from((replicas - 1).max(0).pow(2))
    }

    fn describe(&self, _: Self::Cell, _: i32) -> String {
        String::new()
    }
}

/// How unevenly a load lies: in all, or summed over the tables.
struct Skew<'a> {
    cluster: &'a Cluster<'a>,
    load: LoadId,
    fractions: Vec<f64>,
    is_by_table: bool,
    spreads: Vec<Spread>,
}

/// Squared deviations. Their root is scaled between the best whole spread and all on one server.
#[derive(Clone)]
struct Spread {
    total: f64,
    held: ServerMap<f64>,
    squares: f64,
    cost: f64,
    best: f64,
    per_range: f64,
}

impl Spread {
    fn empty(
        total: f64,
        regions: usize,
        fractions: &[f64],
        servers: f64,
        squared_fractions: f64,
    ) -> Self {
        let mean = total / servers;
        let high = (total - mean.floor() * servers).trunc();
        let best =
            (high * (mean.ceil() - mean).powi(2) + (servers - high) * mean.fract().powi(2)).sqrt();
        let worst = ((total - mean).powi(2) + (servers - 1.0) * mean * mean).sqrt();
        // With one region, best and worst differ by rounding alone.
        let per_range = if worst - best > 1e-12 * worst { (worst - best).recip() } else { 0.0 };
        let (held, squares) =
            (ServerMap::new(fractions.len(), regions), total * total * squared_fractions);
        Self { total, held, squares, cost: 0.0, best: best.max(0.0), per_range }
    }

    #[inline(always)]
    fn cost_of(&self, squares: f64) -> f64 {
        (squares.max(0.0).sqrt() - self.best).max(0.0) * self.per_range
    }

    /// The change of the squares if a server gets more `by` so much, after `earlier` so much.
    #[inline(always)]
    fn squares_change(&self, server: ServerId, fraction: f64, earlier: f64, by: f64) -> f64 {
        f64::from(fraction > 0.0)
            * by
            * (2.0 * (self.held.get(server) + earlier - self.total * fraction) + by)
    }
}

impl<'a> Skew<'a> {
    fn new(view: &View<'a>, load: LoadId, is_by_table: bool, now: &Placement) -> Self {
        let (cluster, fractions) = (view.cluster, view.fractions.clone());
        let squared_fractions = fractions.iter().map(|fraction| fraction * fraction).sum();
        let spread = |regions: std::ops::Range<usize>| {
            let seen = regions.clone().map(RegionId::new).filter(|&region| view.sees[region]);
            let total = seen.map(|region| cluster.load(region, load)).sum();
            Spread::empty(
                total,
                regions.len(),
                &fractions,
                cluster.live_servers().len() as f64,
                squared_fractions,
            )
        };
        let spreads = match is_by_table {
            true => cluster.tables().map(|table| spread(cluster.table_range(table))).collect(),
            false => vec![spread(0..cluster.regions().len())],
        };
        let mut skew = Self { cluster, load, fractions, is_by_table, spreads };
        for (region, on) in now.assigned() {
            skew.shift(&Move { region, from: None, to: Some(on) });
        }
        for spread in &mut skew.spreads {
            spread.cost = spread.cost_of(spread.squares);
        }
        skew
    }

    #[inline(always)]
    fn spread_of(&self, region: RegionId) -> usize {
        if self.is_by_table { self.cluster.table_of(region).index() } else { 0 }
    }

    /// The change of its spread's squares by a move, after the `earlier` one in the same spread.
    #[inline(always)]
    fn squares_change(&self, step: &Move, earlier: Option<&Move>) -> f64 {
        let (spread, amount) =
            (&self.spreads[self.spread_of(step.region)], self.cluster.load(step.region, self.load));
        let mut change = 0.0;
        for (server, by) in [(step.from, -amount), (step.to, amount)] {
            let Some(on) = server else { continue };
            let shift = earlier.map_or(0.0, |earlier| {
                let sign = f64::from(earlier.to == server) - f64::from(earlier.from == server);
                sign * self.cluster.load(earlier.region, self.load)
            });
            change += spread.squares_change(on, self.fractions[on], shift, by);
        }
        change
    }

    #[inline(always)]
    fn cost_change(&self, first: &Move, second: Option<&Move>) -> f64 {
        let spread = &self.spreads[self.spread_of(first.region)];
        let change = self.squares_change(first, None)
            + second.map_or(0.0, |second| self.squares_change(second, Some(first)));
        spread.cost_of(spread.squares + change) - spread.cost
    }

    fn shift(&mut self, step: &Move) -> &mut Spread {
        let (change, amount) =
            (self.squares_change(step, None), self.cluster.load(step.region, self.load));
        let number = self.spread_of(step.region);
        let spread = &mut self.spreads[number];
        spread.squares += change;
        for (server, by) in [(step.from, -amount), (step.to, amount)] {
            if let Some(server) = server {
                spread.held.add(server, by);
            }
        }
        spread
    }
}

impl Tracker<f64> for Skew<'_> {
    #[inline(always)]
    fn delta(&self, _: &Placement, moves: &[Move]) -> f64 {
        match moves {
            [a, b] if self.spread_of(a.region) == self.spread_of(b.region) => {
                self.cost_change(a, Some(b))
            }
            _ => moves.iter().map(|step| self.cost_change(step, None)).sum(),
        }
    }

    fn apply(&mut self, _: &Placement, moves: &[Move]) {
        for step in moves {
            let spread = self.shift(step);
            spread.cost = spread.cost_of(spread.squares);
        }
    }

    fn recount(&self, now: &Placement, findings: &mut Findings<f64>) {
        let squared_fractions: f64 =
            self.fractions.iter().map(|fraction| fraction * fraction).sum();
        let emptied = |spread: &Spread| Spread { held: spread.held.emptied(), ..*spread };
        let mut spreads: Vec<_> = self.spreads.iter().map(emptied).collect();
        for (region, on) in now.assigned().filter(|&(_, on)| self.fractions[on] > 0.0) {
            spreads[self.spread_of(region)].held.add(on, self.cluster.load(region, self.load));
        }
        for spread in spreads {
            let (mut squares, mut of_empty) = (0.0, squared_fractions);
            for (server, held) in spread.held.iter() {
                squares += (held - spread.total * self.fractions[server]).powi(2);
                of_empty -= self.fractions[server].powi(2);
            }
            let of_empty = if of_empty < 1e-14 { 0.0 } else { of_empty };
            findings
                .add(spread.cost_of(squares + spread.total * spread.total * of_empty), String::new);
        }
    }
}
