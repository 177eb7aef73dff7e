//! Which regions each server holds, and which this search has moved, for proposals to draw from.

use std::ops::Range;

use rand_chacha::ChaCha8Rng;

use super::random::below;
use crate::model::{Cluster, Move, Placement, RegionId, ServerId, TableId};
use crate::problem::Problem;

/// A table is indexed by server if it has a region for at least one server in this many.
const INDEXED: usize = 8;
const BUSIEST: usize = 4;

pub(super) struct RegionIndex {
    by_server: Bins,
    moved: Bins,
    /// For each large table, its first region on each server or a later one, and then its end.
    firsts: Vec<Vec<u32>>,
    /// For each server, the regions with the most traffic that started there, the busiest first.
    busiest: Vec<[Option<RegionId>; BUSIEST]>,
}

/// Unordered lists, with removal in O(1). A region is in at most one.
struct Bins {
    lists: Vec<Vec<RegionId>>,
    places: Vec<u32>,
}

impl Bins {
    fn new(bins: usize, regions: usize) -> Self {
        Self { lists: vec![Vec::new(); bins], places: vec![0; regions] }
    }

    fn insert(&mut self, bin: usize, region: RegionId) {
        self.places[region] = self.lists[bin].len() as u32;
        self.lists[bin].push(region);
    }

    fn remove(&mut self, bin: usize, region: RegionId) {
        let place = self.places[region];
        self.lists[bin].swap_remove(place as usize);
        if let Some(&filler) = self.lists[bin].get(place as usize) {
            self.places[filler] = place;
        }
    }
}

impl RegionIndex {
    pub(super) fn new(problem: &Problem, now: &Placement) -> Self {
        let cluster = problem.cluster;
        let regions = cluster.regions().len();
        let mut by_server = Bins::new(cluster.servers().len(), regions);
        for (region, on) in now.assigned() {
            by_server.insert(on.index(), region);
        }
        let firsts = |table| {
            let (all, servers) = (cluster.table_range(table), cluster.servers().len());
            let mut firsts = Vec::new();
            if all.len() * INDEXED >= servers {
                for region in cluster.regions_of(table) {
                    firsts.resize(
                        cluster.home(region).map_or(0, |home| home.index() + 1),
                        region.index() as u32,
                    );
                }
                firsts.resize(servers + 1, all.end as u32);
            }
            firsts
        };
        Self {
            by_server,
            moved: Bins::new(1, regions),
            firsts: cluster.tables().map(firsts).collect(),
            busiest: busiest(problem, now),
        }
    }

    /// The table's regions that started on the server; if it has none there, or is small, all.
    #[inline]
    pub(super) fn natives(
        &self,
        cluster: &Cluster,
        table: TableId,
        server: ServerId,
    ) -> Range<usize> {
        match self.firsts[table].get(server.index()..server.index() + 2) {
            Some(&[first, end]) if first < end => first as usize..end as usize,
            _ => cluster.table_range(table),
        }
    }

    #[inline]
    pub(super) fn on(&self, server: ServerId) -> &[RegionId] {
        &self.by_server.lists[server]
    }

    /// One of the server's busiest regions, the likelier the busier. It may have left.
    #[inline]
    pub(super) fn busy_on(&self, server: ServerId, rng: &mut ChaCha8Rng) -> Option<RegionId> {
        self.busiest[server][below(BUSIEST, rng).min(below(BUSIEST, rng))]
    }

    #[inline]
    pub(super) fn moved(&self) -> &[RegionId] {
        &self.moved.lists[0]
    }

    pub(super) fn record(&mut self, cluster: &Cluster, step: &Move) {
        if let Some(from) = step.from {
            self.by_server.remove(from.index(), step.region);
        }
        if let Some(to) = step.to {
            self.by_server.insert(to.index(), step.region);
        }
        let home = cluster.start().server_of(step.region);
        if step.from == home {
            self.moved.insert(0, step.region);
        } else if step.to == home {
            self.moved.remove(0, step.region);
        }
    }
}

fn busiest(problem: &Problem, now: &Placement) -> Vec<[Option<RegionId>; BUSIEST]> {
    let cluster = problem.cluster;
    let loads = cluster.present_loads().filter(|load| !load.is_count());
    let (traffic, sizes): (Vec<_>, Vec<_>) = loads.partition(|load| load.is_traffic());
    let loads = if traffic.is_empty() { sizes } else { traffic };
    let scales: Vec<_> =
        loads.iter().map(|&load| (load, cluster.total_load(load).recip())).collect();
    let mut ranked = vec![[(-1.0, None); BUSIEST]; cluster.servers().len()];
    for (region, on) in now.assigned() {
        let weight: f64 =
            scales.iter().map(|&(load, scale)| cluster.load(region, load) * scale).sum();
        let top = &mut ranked[on];
        if weight > top[BUSIEST - 1].0 {
            top[BUSIEST - 1] = (weight, Some(region));
            top.sort_by(|a, b| b.0.total_cmp(&a.0));
        }
    }
    ranked.into_iter().map(|top| top.map(|(_, region)| region)).collect()
}
