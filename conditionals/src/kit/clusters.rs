//! Small clusters with every feature. Each choice shrinks towards its plainest value.

use balancer_core::{Load, Name, Region, Server, ServerState, Snapshot};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::{collection::vec, option::weighted};

use super::settings::{Crowd, Kit};

const GROUP: &str = "batch";

/// A region with its replicas.
#[derive(Debug, Clone)]
struct Family {
    table: Name,
    name: Option<Name>,
    key: Option<Name>,
    homes: Vec<Option<Index>>,
    /// Its size, reads, writes and named loads.
    amounts: [Load; 4],
    blocks: Option<Index>,
    is_frozen: bool,
    is_cooling_down: bool,
}

/// With this `chance` one of the items, if there are any.
fn one_of<T: Clone + std::fmt::Debug>(
    chance: f64,
    items: &[T],
) -> impl Strategy<Value = Option<T>> + use<T> {
    let items = items.to_vec();
    weighted(chance, any::<Index>()).prop_map(move |index| {
        index.filter(|_| !items.is_empty()).map(|index| index.get(&items).clone())
    })
}

impl Kit {
    /// Clusters of 1 to 8 servers, the first of them live, and up to 16 regions with their replicas.
    /// Some have one of the [`crowds`](Self::crowds) too.
    pub fn clusters(&self) -> impl Strategy<Value = Snapshot> + use<> {
        let loads = self.loads.clone();
        let grouped = one_of(0.2, &self.tables);
        let parts = (vec(self.server(), 1..=8), vec(self.family(), 0..=16), grouped, self.crowd());
        parts.prop_map(move |(mut servers, mut families, grouped, crowd)| {
            families.extend(crowd);
            for number in 0..servers.len() {
                // A host is in one rack.
                let host = servers[number].host.clone();
                let first = servers.iter().position(|other| host.is_some() && other.host == host);
                servers[number].rack = servers[first.unwrap_or(number)].rack.clone();
                servers[number].name = format!("rs{number}").into();
                servers[number].group.take_if(|_| grouped.is_none());
            }
            servers[0].state = ServerState::Live;
            let mut regions = Vec::<Region>::new();
            for (number, family) in families.iter().enumerate() {
                let is_free = |name: &Name| regions.iter().all(|region| region.name != *name);
                let name = family.name.clone().filter(is_free);
                regions.extend(family.regions(number, name, &servers, &loads));
            }
            let table_groups = grouped.into_iter().map(|table| (table, GROUP.into())).collect();
            Snapshot { regions, servers, table_groups, ..Snapshot::default() }
        })
    }

    fn crowd(&self) -> BoxedStrategy<Vec<Family>> {
        if self.crowds.is_empty() {
            return Just(Vec::new()).boxed();
        }
        let members = |(crowd, mut family): (Option<Crowd>, Family)| {
            let Some(Crowd { table, key, regions }) = crowd else { return Vec::new() };
            family.homes.truncate(1);
            let table = table.unwrap_or(family.table);
            vec![Family { table, key: Some(key), ..family }; regions]
        };
        (one_of(0.2, &self.crowds), self.family()).prop_map(members).boxed()
    }

    fn server(&self) -> impl Strategy<Value = Server> + use<> {
        let states = [ServerState::Draining, ServerState::Dead, ServerState::Cordoned];
        let limits = [("regions", 3.0), ("regions", 6.0), ("storefile_mb", 300.0)];
        let place = (one_of(0.8, &self.racks), one_of(0.4, &self.hosts), one_of(0.4, &[GROUP]));
        let kind = (one_of(0.15, &states), one_of(0.2, &[2.0, 0.5]));
        let marks = (one_of(0.7, &self.labels), one_of(0.25, &limits));
        (place, kind, marks).prop_map(|((rack, host, group), (state, capacity), (label, limit))| {
            Server {
                host,
                rack,
                state: state.unwrap_or_default(),
                capacity,
                group: group.map(Name::from),
                labels: label.into_iter().collect(),
                limits: limit.into_iter().collect(),
                ..Server::default()
            }
        })
    }

    fn amount(&self) -> impl Strategy<Value = Load> + use<> {
        (any::<u8>(), one_of(0.4, &self.amounts)).prop_map(|amounts| match amounts {
            (_, Some(given)) => given.into(),
            (0, None) => Load::Absent,
            (small, None) => f64::from(small).into(),
        })
    }

    fn family(&self) -> impl Strategy<Value = Family> + use<> {
        let home = || weighted(0.97, any::<Index>());
        let names =
            (select(self.tables.clone()), one_of(0.2, &self.regions), one_of(0.8, &self.keys));
        let places = (home(), weighted(0.3, vec(home(), 1..=2)), weighted(0.5, any::<Index>()));
        let amounts = [self.amount(), self.amount(), self.amount(), self.amount()];
        let marks = (prop::bool::weighted(0.03), prop::bool::weighted(0.05));
        (names, places, amounts, marks).prop_map(|(names, places, amounts, marks)| {
            let ((table, name, key), (home, more, blocks)) = (names, places);
            let homes = [home].into_iter().chain(more.into_iter().flatten()).collect();
            let (is_frozen, is_cooling_down) = marks;
            Family { table, name, key, homes, amounts, blocks, is_frozen, is_cooling_down }
        })
    }
}

impl Family {
    fn regions(
        &self,
        number: usize,
        name: Option<Name>,
        servers: &[Server],
        loads: &[Name],
    ) -> Vec<Region> {
        let [storefile_mb, read_rate, write_rate, named] = self.amounts;
        let primary = name.unwrap_or_else(|| format!("region{number}").into());
        let key = |end| self.key.as_ref().map(|prefix| format!("{prefix}{number:02}{end}").into());
        let blocks = self.blocks.map(|index| (index.get(servers).host_name(), 0.9));
        let replica = |(copy, home): (usize, &Option<Index>)| Region {
            name: if copy == 0 { primary.clone() } else { format!("{primary}-{copy}").into() },
            table: self.table.clone(),
            server: home.map(|index| index.get(servers).name.clone()),
            replica_of: (copy > 0).then(|| primary.clone()),
            start_key: key(""),
            end_key: key("~"),
            storefile_mb,
            read_rate,
            write_rate,
            loads: loads.iter().map(|load| (load, named.known().unwrap_or(0.0).into())).collect(),
            locality: blocks.into_iter().collect(),
            frozen: self.is_frozen,
            cooling_down: self.is_cooling_down,
            ..Region::default()
        };
        self.homes.iter().enumerate().map(replica).collect()
    }
}
