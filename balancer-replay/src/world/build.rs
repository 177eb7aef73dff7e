//! A world's first state: generated, from a trace, or from a snapshot.

use std::time::Duration;

use balancer_core::generate::{Kind, Recipe};
use balancer_core::{Entries, Error, Load, Name, Region, Server};
use rand::seq::SliceRandom;

use super::follow::Recorded;
use super::state::{Reports, SimRegion, SimServer, World, given_rates, scaled, without_placement};
use crate::random::{hash, stream};
use crate::scenario::{Scenario, Storage, Traffic};
use crate::trace::Trace;

const SERVERS_PER_RACK: usize = 20;
const TABLES: usize = 10;
const TRACE_TABLE: &str = "trace";

impl<'a> World<'a> {
    /// The scenario's own cluster, with each table even over the servers that hold data.
    pub(crate) fn generated(scenario: &'a Scenario, seed: u64) -> Result<Self, Error> {
        let (cluster, mut world) = (&scenario.cluster, Self::empty(scenario, seed));
        let on_hosts = scenario.model.storage == Storage::FileSystem;
        world.reports = Reports { locality: on_hosts, cache: !on_hosts };
        let holders = world.add_classes();

        let regions = cluster.regions.unwrap_or_default();
        let tables = cluster.tables.unwrap_or(TABLES.min(regions - 4));
        let recipe = Recipe { kind: Kind::Cold, servers: 1, regions, tables, seed };
        for (mut region, &holder) in
            recipe.generate()?.regions.into_iter().zip(holders.iter().cycle())
        {
            // A job reads rows of one kilobyte, once in a round.
            let reads_per_mb = match cluster.traffic {
                None | Some(Traffic::Serving) => None,
                Some(Traffic::Jobs) => Some(1024.0 / scenario.interval().as_secs_f64()),
                Some(Traffic::Idle) => Some(0.0),
            };
            if let Some(reads_per_mb) = reads_per_mb {
                region.read_rate = scaled(region.storefile_mb, reads_per_mb);
                (region.write_rate, region.memstore_mb) = (Load::Absent, Load::Absent);
            }
            region.locality = Entries::default();
            let region = world.new_region(region, Some(holder));
            world.add_region(region);
        }
        world.start_afresh(holders);
        Ok(world)
    }

    /// The scenario's servers, with equal numbers of the trace's regions, chosen at random.
    pub(crate) fn of_trace(scenario: &'a Scenario, seed: u64, trace: &'a Trace) -> Self {
        let mut world = Self { trace: Some(trace), ..Self::empty(scenario, seed) };
        let mut homes: Vec<usize> =
            world.add_classes().into_iter().cycle().take(trace.regions()).collect();
        homes.shuffle(&mut stream(seed, "placement"));
        for (row, home) in homes.into_iter().enumerate() {
            let region = Region {
                name: format!("r{row}").into(),
                table: TRACE_TABLE.into(),
                read_rate: trace.mean(row).into(),
                // A master reports these counters too.
                write_rate: 0.0.into(),
                cp_rate: 0.0.into(),
                ..Region::default()
            };
            let region = SimRegion { trace_row: Some(row), ..world.new_region(region, Some(home)) };
            world.add_region(region);
        }
        world
    }

    /// The cluster of a snapshot, as a start for events.
    pub(crate) fn of_snapshot(scenario: &'a Scenario, seed: u64, start: &Recorded) -> Self {
        let (mut world, regions) = (Self::empty(scenario, seed), &start.snapshot.regions);
        world.usual_capacity = start.capacities.iter().sum::<f64>() / start.capacities.len() as f64;
        let on_hosts = scenario.model.storage == Storage::FileSystem;
        world.reports = Reports {
            locality: on_hosts && regions.iter().any(|region| !region.locality.is_empty()),
            cache: regions.iter().any(|region| !region.cached.is_empty()),
        };
        world.follow(start);
        if !world.reports.cache {
            world.warm_caches(Duration::MAX);
        }
        world
    }

    /// The cluster of a recording's first snapshot. The later ones go to [`Self::follow`].
    pub(crate) fn of_recording(scenario: &'a Scenario, seed: u64, first: &Recorded) -> Self {
        Self { is_recorded: true, ..Self::of_snapshot(scenario, seed, first) }
    }

    /// Adds the scenario's servers, and returns those that start with regions.
    fn add_classes(&mut self) -> Vec<usize> {
        let Scenario { cluster, model, .. } = self.scenario;
        let racks = cluster.racks.unwrap_or((cluster.size() / SERVERS_PER_RACK).max(3));
        let mut holders = Vec::new();
        for class in &cluster.servers {
            let capacity = class.cores.unwrap_or(model.cores) as f64;
            for _ in 0..class.count {
                let index = self.servers.len();
                let stated = Server {
                    rack: Some(format!("/rack{}", index % racks + 1).into()),
                    capacity: Some(capacity),
                    ..Server::new(format!("{}-{}", class.class, index + 1))
                };
                let server = self.add_server(stated, capacity);
                server.class = Some(class.class.clone());
                server.speed = class.speed.unwrap_or(1.0);
                holders.extend((!class.empty).then_some(index));
            }
        }
        holders
    }

    /// As after a long quiet time: every region is compacted where it is, and the caches are warm.
    pub(crate) fn settle(&mut self) {
        self.start_afresh((0..self.servers.len()).collect());
        self.moved = Default::default();
        for region in self.regions.values_mut() {
            region.has_moved = false;
        }
    }

    fn start_afresh(&mut self, holders: Vec<usize>) {
        self.rewrite(holders, |_| true);
        self.warm_caches(Duration::MAX);
    }

    pub(super) fn add_server(&mut self, stated: Server, capacity: f64) -> &mut SimServer {
        let cores = capacity / self.usual_capacity * self.scenario.model.cores as f64;
        let name: Name = stated.name.clone();
        let server = SimServer {
            host: self.hosts.of_server(&stated),
            class: None,
            capacity,
            cores: cores.round().max(1.0) as usize,
            speed: stated.measured_capacity.map_or(1.0, |measured| measured / capacity),
            retired: false,
            // These were measured under another placement.
            stated: Server { utilization: None, task_ms: None, ..stated },
        };
        self.servers.entry(name).insert_entry(server).into_mut()
    }

    /// Where nothing is known of its blocks, they are all at its server.
    pub(super) fn new_region(&mut self, region: Region, on: Option<usize>) -> SimRegion {
        let mut blocks = self.hosts.shares(&region.locality);
        if let Some(server) = on.filter(|_| region.locality.is_empty()) {
            blocks.add(self.servers[server].host, 1.0);
        }
        SimRegion {
            on,
            has_moved: false,
            had_burst: false,
            blocks,
            cache: self.hosts.shares(&region.cached),
            counts: [0.0; 3],
            served: given_rates(&region).map(|rate| rate.known().unwrap_or(0.0)),
            trace_row: None,
            rising: None,
            hot_spot: None,
            percent_per_hour: 0.0,
            phase: hash(&region.name) as f64 / u64::MAX as f64,
            base: without_placement(region),
        }
    }
}
