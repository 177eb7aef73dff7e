//! One status report, whichever notation it came in, as a snapshot.

use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};

use balancer_core::{Entries, Interner, Load, Name, Region, Server, ServerState, Snapshot};
use foldhash::{HashMap, HashSet};

use super::families::Families;
use super::region_name::RegionName;
use super::text::{quoted, some_of};
use crate::hbase::server_name::ServerName;

pub(super) struct Capture {
    pub(super) file: PathBuf,
    pub(super) snapshot: Snapshot,
    pub(super) warnings: Vec<String>,
    /// By server, the rows that the filters of scans have dropped.
    pub(super) filtered: HashMap<Name, u64>,
}

/// What a report says of a region. Each version leaves out something else.
#[derive(Debug, Default)]
pub(super) struct Metrics {
    pub(super) storefile_mb: Option<f64>,
    pub(super) memstore_mb: Option<f64>,
    pub(super) reads: Option<u64>,
    pub(super) writes: Option<u64>,
    pub(super) calls: Option<u64>,
    pub(super) locality: Option<f64>,
    pub(super) cached: Option<f64>,
}

/// Collects a report in the order in which it is printed: each server, then its regions.
#[derive(Default)]
pub(super) struct Builder {
    pub(super) snapshot: Snapshot,
    pub(super) warnings: Vec<String>,
    /// The encoded names of the regions in transition.
    pub(super) in_transition: HashSet<Name>,
    pub(super) master: Option<Name>,
    pub(super) filtered: HashMap<Name, u64>,
    names: Interner,
    host: Name,
    listed: HashSet<Name>,
    index_of: HashMap<Name, usize>,
    families: Families,
}

impl Builder {
    pub(super) fn has_server(&self, name: &str) -> bool {
        self.listed.contains(name)
    }

    pub(super) fn live(&mut self, server: Server) -> Result<(), String> {
        if !self.listed.insert(server.name.clone()) {
            return Err(format!("the server {} is listed twice", quoted(&server.name)));
        }
        self.host = server.host_name().into();
        self.snapshot.servers.push(server);
        Ok(())
    }

    /// Dead servers come after all live ones.
    pub(super) fn dead(&mut self, name: ServerName<'_>) {
        let server = Server { state: ServerState::Dead, ..name.server() };
        if self.listed.insert(server.name.clone()) {
            self.snapshot.servers.push(server);
        }
    }

    /// Adds a region to the latest live server.
    pub(super) fn region(&mut self, full_name: &[u8], metrics: &Metrics) -> Result<(), String> {
        let shown = || quoted(&String::from_utf8_lossy(full_name));
        let name =
            RegionName::parse(full_name).ok_or_else(|| format!("{} is no region name", shown()))?;
        let server = (self.snapshot.servers.last())
            .ok_or_else(|| format!("it is cut off: no server comes before {}", shown()))?;
        let on_host = |share: Option<f64>| -> Entries<f64> {
            let share = share.filter(|share| *share >= 0.0);
            share.map(|share| (self.host.clone(), share.min(1.0))).into_iter().collect()
        };
        let region = Region {
            name: name.encoded.as_str().into(),
            table: self.names.intern(name.table),
            server: Some(server.name.clone()),
            storefile_mb: metrics.storefile_mb.map_or(Load::Absent, Load::Known),
            memstore_mb: metrics.memstore_mb.map_or(Load::Absent, Load::Known),
            read_count: metrics.reads,
            write_count: metrics.writes,
            cp_count: metrics.calls,
            locality: on_host(metrics.locality),
            cached: on_host(metrics.cached),
            ..Region::default()
        };
        let regions = &mut self.snapshot.regions;
        match self.index_of.entry(region.name.clone()) {
            // It moved between two servers' reports. Counters restart, so the lower ones are newer.
            Entry::Occupied(seen) => {
                self.in_transition.insert(region.name.clone());
                let traffic = |region: &Region| (region.read_count, region.write_count);
                if traffic(&region) < traffic(&regions[*seen.get()]) {
                    regions[*seen.get()] = region;
                }
            }
            Entry::Vacant(unseen) => {
                self.families.add(&name, &region.table, regions.len());
                unseen.insert(regions.len());
                regions.push(region);
            }
        }
        Ok(())
    }

    pub(super) fn finish(mut self, file: &Path) -> Capture {
        self.families.name_primaries(&mut self.snapshot.regions);
        let no_gaps = self.freeze_moving_regions();
        self.families.set_keys(&mut self.snapshot.regions, no_gaps);
        self.cordon_unfit_servers();
        let Self { snapshot, warnings, filtered, .. } = self;
        Capture { file: file.to_owned(), snapshot, warnings, filtered }
    }

    /// Returns whether every region has a replica in the report.
    fn freeze_moving_regions(&mut self) -> bool {
        const ADVICE: &str = "For a full plan, capture again when they have settled.";
        let regions = &mut self.snapshot.regions;
        let no_gaps = self.families.freeze_moving(regions, &self.in_transition);
        if !self.in_transition.is_empty() {
            let mut moving: Vec<_> = self.in_transition.iter().collect();
            moving.sort_unstable();
            let keys = if no_gaps { "" } else { ", so end keys are not known" };
            self.warnings.push(format!(
                "Regions were in transition: {}. Those on a server are frozen there, and the \
                 others are left out{keys}. Their replicas are frozen too. {ADVICE}",
                some_of(&moving)
            ));
        }
        let incomplete = self.families.freeze_incomplete(regions);
        if !incomplete.is_empty() {
            self.warnings.push(format!(
                "Regions had a replica on no server, so their other replicas are frozen: {}. \
                 {ADVICE}",
                some_of(&incomplete)
            ));
        }
        no_gaps
    }

    /// Neither the master nor a process that has been replaced should be sent regions.
    fn cordon_unfit_servers(&mut self) {
        let is_live = |server: &&mut Server| server.state == ServerState::Live;
        let mut live: Vec<_> = self.snapshot.servers.iter_mut().filter(is_live).collect();
        let mut latest = HashMap::<String, i64>::default();
        for name in live.iter().filter_map(|server| ServerName::parse(&server.name)) {
            let start_code = latest.entry(name.address()).or_insert(name.start_code);
            *start_code = name.start_code.max(*start_code);
        }
        for server in &mut live {
            let name = ServerName::parse(&server.name);
            let why = if name.is_some_and(|name| name.start_code < latest[&name.address()]) {
                "a newer server has its address"
            } else if self.master.as_ref() == Some(&server.name) {
                "it is the master"
            } else {
                continue;
            };
            self.warnings.push(format!("{} is cordoned, as {why}.", quoted(&server.name)));
            server.state = ServerState::Cordoned;
        }
    }
}
