use std::fmt::Display;

use super::domains::{Domains, Level};
use super::ids::{GroupId, HostId, LoadId, RackId, RegionId, ServerId, TableId};
use super::locality::{ByteShares, read_shares};
use super::placement::{Move, Placement};
use super::{loads::Loads, regions::Regions, servers::Servers, sets::RegionSet, sets::ServerSet};
use crate::amount::check_amount;
use crate::config::Config;
use crate::error::{Error, Path};
use crate::snapshot::{Name, Region, Server, ServerState, Snapshot};
use crate::threads;

/// The table that says where all other regions are.
pub const META_TABLE: &str = "hbase:meta";

/// What does not change during a plan: a validated [`Snapshot`], with ids in place of names.
pub struct Cluster<'s> {
    snapshot: &'s Snapshot,
    pub(super) servers: Servers<'s>,
    pub(super) regions: Regions<'s>,
    loads: Loads<'s>,
    locality: ByteShares,
    cached: ByteShares,
    start: Placement,
    meta: Option<TableId>,
}

impl<'s> Cluster<'s> {
    pub(crate) fn new(snapshot: &'s Snapshot, config: &Config) -> Result<Self, Error> {
        check_amount(snapshot.rate_samples.unwrap_or(0.0))
            .map_err(|why| Error::snapshot(Path::of("rate_samples"), why))?;
        let servers = Servers::new(snapshot, config)?;
        let regions = Regions::new(snapshot, &servers)?;
        let shares = |key, field| read_shares(snapshot, &servers, &regions, key, field);
        let (locality, (loads, cached)) = threads::join(
            || shares("locality", |region| &region.locality),
            || {
                let loads = Loads::new(snapshot, &servers.list, &regions, config.force);
                (loads, shares("cached", |region| &region.cached))
            },
        );
        let (loads, locality, cached) = (loads?, locality?, cached?);
        let start = Placement(regions.info.iter().map(|region| region.home).collect());
        let meta =
            regions.tables.iter().position(|table| table.name == META_TABLE).map(TableId::new);
        Ok(Self { snapshot, servers, regions, loads, locality, cached, start, meta })
    }

    /// The snapshot that it was built from.
    pub fn snapshot(&self) -> &'s Snapshot {
        self.snapshot
    }

    /// Where the snapshot has each region.
    pub fn start(&self) -> &Placement {
        &self.start
    }

    /// Every region.
    pub fn regions(&self) -> impl ExactSizeIterator<Item = RegionId> + Clone + use<> {
        (0..self.regions.info.len()).map(RegionId::new)
    }

    /// The region as the snapshot has it.
    pub fn region(&self, region: RegionId) -> &'s Region {
        &self.snapshot.regions[self.place_in_snapshot(region)]
    }

    /// Every region with its id, in the snapshot's order. It is the quick way to read them all.
    pub fn listed_regions(&self) -> impl Iterator<Item = (RegionId, &'s Region)> + Clone {
        self.regions.ids.iter().copied().zip(&self.snapshot.regions)
    }

    pub(crate) fn place_in_snapshot(&self, region: RegionId) -> usize {
        self.regions.info[region].index as usize
    }

    /// The server that the snapshot has it on.
    #[inline]
    pub fn home(&self, region: RegionId) -> Option<ServerId> {
        self.regions.info[region].home
    }

    /// Whether it starts unassigned or on a dead server.
    pub fn is_offline(&self, region: RegionId) -> bool {
        !self.is_serving(self.home(region))
    }

    /// Whether it starts offline or on a draining server.
    pub fn is_homeless(&self, region: RegionId) -> bool {
        self.is_offline(region) || self.starts_on(region, ServerState::Draining)
    }

    pub(crate) fn starts_on(&self, region: RegionId, state: ServerState) -> bool {
        self.home(region).is_some_and(|home| self.state(home) == state)
    }

    pub(crate) fn is_meta(&self, region: RegionId) -> bool {
        Some(self.table_of(region)) == self.meta
    }

    /// The region's table.
    #[inline]
    pub fn table_of(&self, region: RegionId) -> TableId {
        self.regions.info[region].table
    }

    /// Every table that has a region.
    pub fn tables(&self) -> impl ExactSizeIterator<Item = TableId> + Clone + use<> {
        (0..self.regions.tables.len()).map(TableId::new)
    }

    /// The table's name, with its namespace.
    pub fn table_name(&self, table: TableId) -> &'s Name {
        self.regions.tables[table].name
    }

    /// The table's regions, replicas included.
    #[inline]
    pub fn regions_of(
        &self,
        table: TableId,
    ) -> impl ExactSizeIterator<Item = RegionId> + Clone + use<> {
        self.regions.tables[table].regions.clone().map(RegionId::new)
    }

    #[inline]
    pub(crate) fn table_range(&self, table: TableId) -> std::ops::Range<usize> {
        self.regions.tables[table].regions.clone()
    }

    /// The table's group, unless that has no live server.
    pub(crate) fn table_group(&self, table: TableId) -> Option<GroupId> {
        self.regions.tables[table].group
    }

    pub(crate) fn table_group_name(&self, table: TableId) -> &'s str {
        self.regions.tables[table].group_name
    }

    /// The live servers of the table's group or, while it has none, of the cluster.
    pub fn servers_for(&self, table: TableId) -> &[ServerId] {
        self.table_group(table).map_or(&self.servers.live, |id| &self.servers.live_in_group[id])
    }

    /// The regions of these tables.
    pub fn regions_in(&self, tables: impl IntoIterator<Item = TableId>) -> RegionSet {
        RegionSet::of_ranges(tables.into_iter().map(|table| self.table_range(table)))
    }

    pub(crate) fn servers_where(&self, test: impl Fn(ServerId) -> bool) -> ServerSet {
        ServerSet::new(self.servers().len(), self.servers().filter(|&server| test(server)))
    }

    /// Every server, live or not.
    pub fn servers(&self) -> impl ExactSizeIterator<Item = ServerId> + Clone + use<> {
        (0..self.servers.info.len()).map(ServerId::new)
    }

    /// The servers that can receive regions.
    pub fn live_servers(&self) -> &[ServerId] {
        &self.servers.live
    }

    /// The server as the snapshot has it, with the facts that the config adds.
    pub fn server(&self, server: ServerId) -> &Server {
        &self.servers.list[server.index()]
    }

    /// The server with this name.
    pub fn find_server(&self, name: &str) -> Option<ServerId> {
        self.servers.by_name.get(name).copied()
    }

    /// Whether the server keeps and receives regions.
    #[inline]
    pub fn state(&self, server: ServerId) -> ServerState {
        self.servers.info[server].state
    }

    /// Whether the server can receive regions.
    #[inline]
    pub fn is_live(&self, server: ServerId) -> bool {
        self.state(server) == ServerState::Live
    }

    /// Whether a region there is online.
    #[inline]
    pub(crate) fn is_serving(&self, server: Option<ServerId>) -> bool {
        server.is_some_and(|server| self.state(server) != ServerState::Dead)
    }

    pub(crate) fn is_cordoned(&self, server: Option<ServerId>) -> bool {
        server.is_some_and(|server| self.state(server) == ServerState::Cordoned)
    }

    /// The server's relative share of every load.
    #[inline]
    pub fn capacity(&self, server: ServerId) -> f64 {
        self.servers.info[server].capacity
    }

    /// The server's machine.
    #[inline]
    pub fn host_of(&self, server: ServerId) -> HostId {
        HostId::new(self.domains(Level::Host).of(server))
    }

    /// The server's rack.
    #[inline]
    pub fn rack_of(&self, server: ServerId) -> RackId {
        RackId::new(self.domains(Level::Rack).of(server))
    }

    /// The rack's name; empty for servers that state none.
    pub fn rack_name(&self, rack: RackId) -> &str {
        self.domains(Level::Rack).name(rack.index())
    }

    #[inline]
    pub(crate) fn domains(&self, level: Level) -> &Domains {
        &self.servers.domains[level as usize]
    }

    pub(crate) fn group_of(&self, server: ServerId) -> GroupId {
        self.servers.info[server].group
    }

    /// The live servers of each group.
    pub(crate) fn groups(&self) -> impl ExactSizeIterator<Item = &[ServerId]> {
        self.servers.live_in_group.iter().map(Vec::as_slice)
    }

    /// The built-in loads, then the named ones.
    pub fn loads(&self) -> impl ExactSizeIterator<Item = LoadId> + Clone + use<> {
        (0..self.loads.names.len()).map(LoadId::new)
    }

    /// The load's name, as in a snapshot.
    pub fn load_name(&self, load: LoadId) -> &'s str {
        self.loads.names[load]
    }

    /// The built-in or named load with this name.
    pub fn find_load(&self, name: &str) -> Option<LoadId> {
        self.loads().find(|&load| self.load_name(load) == name)
    }

    /// The region's amount of a load, estimated if the snapshot does not know it.
    #[inline]
    pub fn load(&self, region: RegionId, load: LoadId) -> f64 {
        self.loads.columns[load].get(region.index()).copied().unwrap_or(0.0)
    }

    /// Whether the load is worth balancing and reporting.
    pub(crate) fn has_load(&self, load: LoadId) -> bool {
        !self.loads.columns[load].is_empty() && (load != LoadId::PRIMARIES || self.has_replicas())
    }

    /// The loads for which [`has_load`](Self::has_load) holds.
    pub(crate) fn present_loads(&self) -> impl Iterator<Item = LoadId> {
        self.loads().filter(|&load| self.has_load(load))
    }

    /// Whether any region reports the load, if only as 0.
    pub(crate) fn reports(&self, load: LoadId) -> bool {
        self.loads.is_reported[load]
    }

    /// Whether traffic is counted, but too few samples tell its rates.
    pub(crate) fn lacks_rates(&self) -> bool {
        self.loads.lacks_rates
    }

    /// Whether regions have rates of requests, from enough samples.
    pub fn knows_rates(&self) -> bool {
        !self.lacks_rates() && LoadId::REQUESTS.iter().any(|&kind| self.reports(kind))
    }

    /// How far the region's rates may be from their forecast, as a fraction. A forecast that wavers
    /// stays within this. It is 0 for rates that the snapshot gives.
    pub fn rate_uncertainty(&self, region: RegionId) -> f64 {
        let cases = &self.region(region).request_cases;
        let mean = cases.iter().sum::<f32>() / cases.len() as f32;
        let variance =
            cases.iter().map(|case| (case / mean - 1.0).powi(2)).sum::<f32>() / cases.len() as f32;
        if variance.is_nan() {
            return 0.0;
        }
        let spread = f64::from(variance.sqrt());
        let samples = self.snapshot.rate_samples.unwrap_or(f64::INFINITY).max(1.0);
        // The cases average slow waves away, and few samples show only a part of one.
        let seen = spread * (1.5 + 12.0 / samples) + (5.0 * spread).min(0.05);
        // The first samples may agree by chance.
        seen.max(0.5 / samples).min(0.5)
    }

    pub(crate) fn has_request_cases(&self) -> bool {
        self.loads.has_request_cases
    }

    /// The region's reads, writes and coprocessor calls a second, together.
    pub fn requests(&self, region: RegionId) -> f64 {
        LoadId::REQUESTS.iter().map(|&kind| self.load(region, kind)).sum()
    }

    pub(crate) fn total_load(&self, load: LoadId) -> f64 {
        self.loads.columns[load].iter().sum()
    }

    /// What each server holds of a load.
    pub(crate) fn load_by_server(&self, load: LoadId, now: &Placement) -> Vec<f64> {
        let mut sums = vec![0.0; self.servers().len()];
        if !self.loads.columns[load].is_empty() {
            now.assigned().for_each(|(region, on)| sums[on] += self.loads.columns[load][region]);
        }
        sums
    }

    pub(crate) fn limits(&self, server: ServerId) -> &[(LoadId, f64)] {
        self.loads.limits.get(server.index())
    }

    pub(crate) fn limit(&self, server: ServerId, load: LoadId) -> Option<f64> {
        self.limits(server).iter().find(|limit| limit.0 == load).map(|limit| limit.1)
    }

    pub(crate) fn has_limits(&self) -> bool {
        self.loads.limits.has_items()
    }

    /// For each region, the share of its bytes that each host stores.
    pub(crate) fn locality(&self) -> &ByteShares {
        &self.locality
    }

    /// For each region, the share of its bytes that each host has cached.
    pub(crate) fn cached(&self) -> &ByteShares {
        &self.cached
    }

    /// The share of the region's bytes that the server's host stores, or caches.
    #[inline]
    pub(crate) fn share_on(&self, shares: &ByteShares, region: RegionId, server: ServerId) -> f64 {
        let found =
            shares.get(region.index()).iter().find(|(host, _)| *host == self.host_of(server));
        found.map_or(0.0, |&(_, share)| share)
    }

    /// What stands for a region's bytes. Without sizes, all regions count alike.
    pub(crate) fn size_load(&self) -> LoadId {
        if self.has_load(LoadId::STOREFILE_MB) { LoadId::STOREFILE_MB } else { LoadId::REGIONS }
    }

    /// Such as `server "rs1" holds 7 regions, over its limit of 5`.
    pub(crate) fn describe_excess(&self, server: ServerId, load: LoadId, amount: f64) -> String {
        let (amount, most) =
            ((amount * 1e6).round() / 1e6, self.limit(server, load).unwrap_or(0.0));
        let (name, load) = (&self.server(server).name, self.load_name(load).escape_debug());
        format!("server {name:?} holds {amount} {load}, over its limit of {most}")
    }

    pub(crate) fn describe_misplaced(
        &self,
        region: RegionId,
        on: ServerId,
        why: impl Display,
    ) -> String {
        format!("region {:?} on {:?}: {why}", self.region(region).name, self.server(on).name)
    }

    /// Such as `region "r1" from "rs1" to "rs2"`.
    pub(crate) fn describe_moves(&self, moves: &[Move]) -> String {
        let name = |server: Option<ServerId>| match server {
            Some(server) => format!("{:?}", self.server(server).name),
            None => "nowhere".to_owned(),
        };
        let describe = |step: &Move| {
            let region = &self.region(step.region).name;
            format!("region {region:?} from {} to {}", name(step.from), name(step.to))
        };
        moves.iter().map(describe).collect::<Vec<_>>().join(" and ")
    }
}
