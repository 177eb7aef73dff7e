//! How unevenly each table lies on its servers, by count or by a load.

use std::num::NonZeroU32;

use super::loads::{count_drift, relative_capacities};
use super::target::Band;
use crate::model::{IdMap, LoadId, Move, Placement, PoolId, RegionId, ServerId, ServerMap};
use crate::problem::{Mobility, Pool, Problem, whole_bounds};
use crate::tracker::{Findings, Tracker};

/// A table's spread stands in for its load, so it is worth less where traffic is known.
const WORTH_BESIDE_TRAFFIC: f64 = 0.6;
/// Within the drift, a table's unevenness keeps this part of its cost. That pays for no move, but
/// it chooses among the regions that could move.
const PULL_WITHIN_DRIFT: f64 = 0.05;
/// A table with more regions on each server than this is pulled less, so that it stays so.
const LARGE_SHARE: f64 = 50.0;

pub(super) struct TableSpread<'a> {
    problem: &'a Problem<'a>,
    load: LoadId,
    drift: f64,
    per_capacity: Vec<f32>,
    /// `None` for a region whose place makes no table better or worse.
    part_of: Vec<Option<NonZeroU32>>,
    parts: Vec<Part>,
    held: Vec<ServerMap>,
}

/// The regions of one table that may use the same servers. Most tables are one part.
struct Part {
    pool: PoolId,
    /// A load counts in the part's mean regions, so this is its total too.
    size: f64,
    per_mean: f64,
    factor: f64,
    pull: f64,
}

impl<'a> TableSpread<'a> {
    pub(super) fn new(problem: &'a Problem, load: LoadId, now: &Placement) -> Self {
        let Problem { cluster, eligibility, mobility, .. } = problem;
        let (mut part_of, mut parts) = (vec![None; cluster.regions().len()], Vec::new());
        let mut members = IdMap::<PoolId, Vec<RegionId>>::default();
        let drift = count_drift(problem);
        let worth = if drift > 0.0 && load.is_count() { WORTH_BESIDE_TRAFFIC } else { 1.0 };
        // A table whose group is down is left as it lies.
        for table in cluster.tables().filter(|&table| cluster.table_group(table).is_some()) {
            for region in cluster.regions_of(table) {
                let is_in_pool = || {
                    cluster.home(region).is_some_and(|id| eligibility.pool_of(region).contains(id))
                };
                if mobility[region] > Mobility::Never || is_in_pool() {
                    members.entry(eligibility.pool_id(region)).or_default().push(region);
                }
            }
            for (pool, regions) in members.drain() {
                let (size, servers) =
                    (regions.len() as f64, eligibility.pools()[pool.index()].servers.len());
                let total: f64 = regions.iter().map(|&region| cluster.load(region, load)).sum();
                if regions.len() < 2 || servers < 2 || total < 1e-100 {
                    continue;
                }
                let mean = (size / servers as f64).max(1.0);
                parts.push(Part {
                    pool,
                    size,
                    per_mean: size / total,
                    // One region too many matters less to a table that has many on each server.
                    factor: worth / (cluster.regions().len() as f64 * mean.sqrt()),
                    pull: PULL_WITHIN_DRIFT * (LARGE_SHARE / mean).sqrt().min(1.0),
                });
                for region in regions {
                    part_of[region] = NonZeroU32::new(parts.len() as u32);
                }
            }
        }
        let per_capacity = relative_capacities(problem)
            .iter()
            .map(|capacity| capacity.recip().min(1e20) as f32)
            .collect();
        let mut spread =
            Self { problem, load, drift, per_capacity, part_of, parts, held: Vec::new() };
        spread.held = spread.count(now);
        spread
    }

    #[inline(always)]
    fn part(&self, region: RegionId) -> Option<usize> {
        self.part_of[region].map(|number| number.get() as usize - 1)
    }

    fn empty(&self, part: &Part) -> ServerMap {
        ServerMap::new(self.per_capacity.len(), part.size as usize)
    }

    fn count(&self, now: &Placement) -> Vec<ServerMap> {
        let mut held: Vec<_> = self.parts.iter().map(|part| self.empty(part)).collect();
        for (region, server) in now.assigned() {
            if let Some(part) = self.part(region) {
                held[part].add(server, self.amount(&self.parts[part], region) as f32);
            }
        }
        held
    }

    #[inline(always)]
    fn amount(&self, part: &Part, region: RegionId) -> f64 {
        if self.load.is_count() {
            1.0
        } else {
            self.problem.cluster.load(region, self.load) * part.per_mean
        }
    }

    /// What it costs more if a server that `holds` so much of a part gets more `by` so much.
    #[inline(always)]
    fn cell_change(&self, part: &Part, server: ServerId, holds: f64, by: f64) -> f64 {
        let fraction = self.problem.shares.fractions[part.pool].get(server);
        if fraction == 0.0 && !self.problem.eligibility.pools()[part.pool.index()].contains(server)
        {
            return 0.0;
        }
        let share = part.size * f64::from(fraction);
        let (low, high) = if self.load.is_count() { whole_bounds(share) } else { (share, share) };
        // The change of (x − low)(x − high).
        let mut change = by * (2.0 * holds + by - low - high);
        if self.load.is_count() && share * self.drift >= 1.0 {
            let band = Band::new(share, self.drift);
            change = part.pull * change + band.cost(holds + by) - band.cost(holds);
        }
        change * part.factor * f64::from(self.per_capacity[server])
    }

    /// What a part would cost if none of its regions were assigned.
    fn cost_when_empty(&self, part: &Part) -> f64 {
        let mut cost = 0.0;
        for &server in &self.problem.eligibility.pools()[part.pool.index()].servers {
            let share = part.size * f64::from(self.problem.shares.fractions[part.pool].get(server));
            let best = if self.load.is_count() { whole_bounds(share).0 } else { share };
            cost -= self.cell_change(part, server, 0.0, best);
        }
        cost
    }

    /// The change by a move, after the `earlier` one of the same part.
    #[inline(always)]
    fn move_change(&self, step: &Move, earlier: Option<&Move>) -> f64 {
        let Some(number) = self.part(step.region) else { return 0.0 };
        let part = &self.parts[number];
        let (amount, mut change) = (self.amount(part, step.region), 0.0);
        for (server, by) in [(step.from, -amount), (step.to, amount)] {
            let Some(on) = server else { continue };
            let shift = earlier.map_or(0.0, |earlier| {
                let sign = f64::from(earlier.to == server) - f64::from(earlier.from == server);
                sign * self.amount(part, earlier.region)
            });
            change += self.cell_change(part, on, f64::from(self.held[number].get(on)) + shift, by);
        }
        change
    }
}

impl Tracker<f64> for TableSpread<'_> {
    #[inline(always)]
    fn delta(&self, _: &Placement, moves: &[Move]) -> f64 {
        match moves {
            [only] => self.move_change(only, None),
            [a, b] if self.part_of[a.region] == self.part_of[b.region] => {
                let cancel_out = self.load.is_count() && (a.from, a.to) == (b.to, b.from);
                if cancel_out {
                    0.0
                } else {
                    self.move_change(a, None) + self.move_change(b, Some(a))
                }
            }
            _ => moves.iter().map(|step| self.move_change(step, None)).sum(),
        }
    }

    fn apply(&mut self, _: &Placement, moves: &[Move]) {
        for step in moves {
            let Some(part) = self.part(step.region) else { continue };
            let amount = self.amount(&self.parts[part], step.region) as f32;
            for (server, by) in [(step.from, -amount), (step.to, amount)] {
                if let Some(server) = server {
                    self.held[part].add(server, by);
                }
            }
        }
    }

    fn recount(&self, now: &Placement, findings: &mut Findings<f64>) {
        let Problem { eligibility, shares, .. } = self.problem;
        let largest_fraction = |(pool, fractions): (&Pool, &ServerMap)| {
            pool.servers.iter().map(|&server| f64::from(fractions.get(server))).fold(0.0, f64::max)
        };
        let largest: Vec<_> =
            eligibility.pools().iter().zip(&shares.fractions).map(largest_fraction).collect();
        for (part, held) in self.parts.iter().zip(self.count(now)) {
            // With a share under 1 everywhere, an empty server costs nothing.
            let is_sparse = self.load.is_count() && part.size * largest[part.pool] < 0.99;
            let empty = if is_sparse { 0.0 } else { self.cost_when_empty(part) };
            let filled = held
                .iter()
                .map(|(server, holds)| self.cell_change(part, server, 0.0, holds.into()));
            findings.add(empty + filled.sum::<f64>(), String::new);
        }
    }
}
