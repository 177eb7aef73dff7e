use std::collections::BTreeMap;

use balancer_conditionals::Registry;
use balancer_core::generate::{Kind, Recipe};
use balancer_core::{Balancer, Name, Plan, Region, Server, ServerState, Snapshot};
use balancer_io::Format;
use serde::de::DeserializeOwned;

pub(crate) const EVERY_RULE: &str =
    "conditionals: [distribute-replicas, isolate-meta, isolate-system]";

pub(crate) fn yaml<T: DeserializeOwned>(text: &str) -> T {
    balancer_io::parse("test.yaml".as_ref(), text, Format::Yaml).unwrap()
}

pub(crate) fn balancer(config: &str) -> Balancer {
    Registry::builtin().balancer(yaml(&format!("{{{config}}}"))).unwrap()
}

/// Servers s0, s1, ..., and for each table its number of regions on each.
pub(crate) fn cluster(servers: usize, tables: &[(&str, &[usize])]) -> Snapshot {
    let mut regions = Vec::new();
    for (table, counts) in tables {
        let homes = counts.iter().enumerate().flat_map(|(server, &n)| vec![server; n]);
        let region = |(n, home)| Region::new(format!("{table}-{n}"), *table, format!("s{home}"));
        regions.extend(homes.enumerate().map(region));
    }
    let servers = (0..servers).map(|n| Server::new(format!("s{n}"))).collect();
    Snapshot { servers, regions, ..Snapshot::default() }
}

pub(crate) fn generated(kind: Kind, servers: usize, regions: usize) -> Snapshot {
    Recipe { kind, servers, regions, tables: 10, seed: 7 }.generate().unwrap()
}

pub(crate) fn applied(snapshot: &Snapshot, plan: &Plan) -> Snapshot {
    let mut after = snapshot.clone();
    after.apply(&plan.moves).unwrap();
    after
}

/// Plans, and asserts that the checker is clean and that planning again changes nothing.
#[track_caller]
pub(crate) fn settle(balancer: &Balancer, snapshot: &Snapshot) -> (Plan, Snapshot) {
    let plan = balancer.plan(snapshot).unwrap();
    assert_eq!(balancer.check(snapshot, &plan.moves).unwrap().unsafe_moves, []);
    let after = applied(snapshot, &plan);
    assert_eq!(balancer.plan(&after).unwrap().moves, [], "the result is planned again");
    (plan, after)
}

/// The regions on each live server, of the tables whose name starts with `prefix`.
pub(crate) fn counts(snapshot: &Snapshot, prefix: &str) -> Vec<usize> {
    let live = snapshot.servers.iter().filter(|server| server.state == ServerState::Live);
    let of_tables = || snapshot.regions.iter().filter(|region| region.table.starts_with(prefix));
    live.map(|s| of_tables().filter(|region| region.server.as_ref() == Some(&s.name)).count())
        .collect()
}

pub(crate) fn region<'a>(snapshot: &'a Snapshot, name: &str) -> &'a Region {
    snapshot.regions.iter().find(|region| region.name == name).unwrap()
}

/// The largest number of times that one name occurs.
pub(crate) fn most_of<'a>(names: impl IntoIterator<Item = &'a Name>) -> usize {
    let mut times = BTreeMap::new();
    names.into_iter().for_each(|name| *times.entry(name).or_insert(0) += 1);
    times.into_values().max().unwrap_or(0)
}

/// An `Err` that quotes the condition, for a property that the kit is to shrink.
macro_rules! ensure {
    ($holds:expr $(, $shown:expr)*) => {{
        let holds: bool = $holds;
        if !holds {
            return Err(format!("not {} {:?}", stringify!($holds), [$(format!("{:?}", $shown),)* String::new()]));
        }
    }};
}
pub(crate) use ensure;
