//! What is so in the simulated cluster at one time.

use std::{collections::VecDeque, time::Duration};

use balancer_core::{Entries, Load, Name, Region, RegionMove, Server, ServerState};
use indexmap::IndexMap;

use super::hosts::{HostId, Hosts, Shares};
use super::schedule::Schedule;
use crate::random::{Random, stream};
use crate::{scenario::Scenario, trace::Trace};

type ByName<T> = IndexMap<Name, T, foldhash::fast::RandomState>;

/// One cluster under one policy.
#[derive(Clone)]
pub(crate) struct World<'a> {
    pub(super) scenario: &'a Scenario,
    pub(super) trace: Option<&'a Trace>,
    /// Its servers, regions and loads follow a recording. Snapshots then have rates, not counters.
    pub(super) is_recorded: bool,
    pub(super) seed: u64,
    pub(super) now: Duration,
    pub(super) servers: ByName<SimServer>,
    pub(super) regions: ByName<SimRegion>,
    pub(super) table_groups: Entries<Name>,
    pub(super) hosts: Hosts,
    /// The capacity that stands for the model's number of cores.
    pub(super) usual_capacity: f64,
    pub(super) reports: Reports,
    pub(super) schedule: Schedule,
    /// The rest of the plan that is under way.
    pub(super) pending: VecDeque<PendingMove>,
    pub(super) moved: MoveCounts,
    /// Drawn from in the same order under every policy.
    pub(super) traffic_random: Random,
    /// Drawn from as the policy's moves require.
    pub(super) policy_random: Random,
}

/// What the master knows of, and so puts in a snapshot.
#[derive(Clone, Copy, Default)]
pub(super) struct Reports {
    pub(super) locality: bool,
    pub(super) cache: bool,
}

#[derive(Clone)]
pub(super) struct SimServer {
    /// As it describes itself.
    pub(super) stated: Server,
    pub(super) class: Option<Name>,
    pub(super) host: HostId,
    pub(super) capacity: f64,
    pub(super) cores: usize,
    pub(super) speed: f64,
    /// It will not be back, whatever restart it was due for.
    pub(super) retired: bool,
}

#[derive(Clone)]
pub(super) struct SimRegion {
    /// Its name, table and loads, free of noise and hot spots. `server` is the recorded one.
    pub(super) base: Region,
    pub(super) on: Option<usize>,
    pub(super) has_moved: bool,
    /// It had a burst in the last round.
    pub(super) had_burst: bool,
    pub(super) blocks: Shares,
    pub(super) cache: Shares,
    /// Reads, writes and coprocessor calls since it opened.
    pub(super) counts: [f64; 3],
    /// The same a second, as they really were in the last round.
    pub(super) served: [f64; 3],
    /// The row of the trace that its rates follow.
    pub(super) trace_row: Option<usize>,
    pub(super) rising: Option<Rising>,
    /// The event of the hot spot that it is in, with its factor.
    pub(super) hot_spot: Option<(usize, f64)>,
    pub(super) percent_per_hour: f64,
    /// Where in the period of compactions its turn is, from 0 to 1.
    pub(super) phase: f64,
}

/// The writes of rising keys, beside a region's own.
#[derive(Clone, Copy)]
pub(super) struct Rising {
    pub(super) write_rate: f64,
    pub(super) mb_per_hour: f64,
}

#[derive(Clone)]
pub(super) struct PendingMove {
    pub(super) step: RegionMove,
    pub(super) done_at: Duration,
    pub(super) copies_blocks: bool,
}

/// The moves since the last sample.
#[derive(Clone, Copy, Default)]
pub(super) struct MoveCounts {
    pub(super) moves: f64,
    pub(super) repeated: f64,
    pub(super) failed: f64,
    pub(super) mb: f64,
    pub(super) cross_rack_mb: f64,
    pub(super) copied_mb: f64,
}

impl<'a> World<'a> {
    pub(super) fn empty(scenario: &'a Scenario, seed: u64) -> Self {
        Self {
            scenario,
            trace: None,
            is_recorded: false,
            seed,
            now: Duration::ZERO,
            servers: ByName::default(),
            regions: ByName::default(),
            table_groups: Entries::default(),
            hosts: Hosts::default(),
            usual_capacity: scenario.model.cores as f64,
            reports: Reports::default(),
            schedule: Schedule::new(&scenario.events),
            pending: VecDeque::new(),
            moved: MoveCounts::default(),
            traffic_random: stream(seed, "traffic"),
            policy_random: stream(seed, "policy"),
        }
    }

    pub(crate) fn has_live_server(&self) -> bool {
        self.servers.values().any(SimServer::is_live)
    }

    pub(crate) fn has_offline_regions(&self) -> bool {
        self.regions.values().any(|region| self.serving(region).is_none())
    }

    pub(super) fn add_region(&mut self, region: SimRegion) {
        self.regions.insert(region.base.name.clone(), region);
    }

    /// The server that has the region open.
    pub(super) fn serving(&self, region: &SimRegion) -> Option<usize> {
        region.on.filter(|&server| self.servers[server].is_up())
    }

    /// The regions that each server has open.
    pub(super) fn regions_by_server(&self) -> Vec<Vec<usize>> {
        let mut regions_by_server = vec![Vec::new(); self.servers.len()];
        for (index, region) in self.regions.values().enumerate() {
            self.serving(region).inspect(|&server| regions_by_server[server].push(index));
        }
        regions_by_server
    }
}

impl SimServer {
    pub(super) fn is_live(&self) -> bool {
        self.stated.state == ServerState::Live
    }

    pub(super) fn is_up(&self) -> bool {
        self.stated.state != ServerState::Dead
    }
}

impl SimRegion {
    pub(super) fn mb(&self) -> f64 {
        self.base.storefile_mb.known().unwrap_or(0.0)
    }

    /// Reads, writes and coprocessor calls a second, without noise, bursts and strays.
    pub(super) fn rates(&self) -> [Load; 3] {
        let factor = self.hot_spot.map_or(1.0, |(_, factor)| factor);
        let [reads, mut writes, calls] = given_rates(&self.base).map(|rate| scaled(rate, factor));
        if let Some(rising) = self.rising {
            writes = Load::Known(writes.known().unwrap_or(0.0) + rising.write_rate);
        }
        [reads, writes, calls]
    }
}

pub(super) fn given_rates(region: &Region) -> [Load; 3] {
    [region.read_rate, region.write_rate, region.cp_rate]
}

pub(super) fn scaled(load: Load, factor: f64) -> Load {
    load.known().map_or(load, |amount| Load::Known(amount * factor))
}

/// The region without what follows from its placement.
pub(super) fn without_placement(region: Region) -> Region {
    Region {
        locality: Entries::default(),
        cached: Entries::default(),
        cooling_down: false,
        ..region
    }
}
