use std::collections::HashSet;

use super::{Kind, Recipe, tables::SYSTEM_TABLES};
use crate::snapshot::{Server, ServerState, Snapshot};

fn cluster(kind: Kind) -> Snapshot {
    Recipe { kind, servers: 60, regions: 3000, ..Recipe::default() }.generate().unwrap()
}

fn empty_servers(snapshot: &Snapshot) -> usize {
    let used: HashSet<_> = snapshot.regions.iter().map(|region| &region.server).collect();
    snapshot.servers.len() - used.len()
}

#[test]
fn every_kind_has_the_size_asked_for() {
    for kind in Kind::ALL {
        for (servers, regions, tables) in [(2, 5, 1), (3, 54, 50), (7, 101, 3)] {
            let snapshot = Recipe { kind, servers, regions, tables, seed: 9 }.generate().unwrap();
            let names: HashSet<_> = snapshot.regions.iter().map(|region| &region.name).collect();
            let made: HashSet<_> = snapshot.regions.iter().map(|region| &region.table).collect();
            let sizes = (snapshot.servers.len(), names.len(), made.len());
            assert_eq!(sizes, (servers, regions, tables + SYSTEM_TABLES.len()), "{kind}");
        }
        assert_eq!(kind.to_string().parse(), Ok(kind));
    }
}

#[test]
fn the_seed_decides_the_cluster() {
    let with_seed = |seed| Recipe { seed, ..Recipe::default() }.generate().unwrap();
    assert_eq!(with_seed(1), with_seed(1));
    assert_ne!(with_seed(1), with_seed(2));
}

#[test]
fn each_kind_has_its_trouble() {
    assert_eq!(Kind::ALL.map(|kind| empty_servers(&cluster(kind))), [59, 10, 3, 0, 10, 0, 0]);
    let servers =
        |kind, test: fn(&&Server) -> bool| cluster(kind).servers.iter().filter(test).count();
    assert_eq!(servers(Kind::Drain, |server| server.state == ServerState::Draining), 6);
    assert_eq!(servers(Kind::MixedHardware, |server| server.capacity == Some(4.0)), 17);
    assert!(cluster(Kind::Replicas).regions.iter().any(|region| region.replica_of.is_some()));
}

#[test]
fn impossible_sizes_are_refused() {
    let fault = |recipe: Recipe| recipe.generate().unwrap_err().path.to_string();
    assert_eq!(fault(Recipe { servers: 0, ..Recipe::default() }), "servers");
    assert_eq!(fault(Recipe { tables: usize::MAX, ..Recipe::default() }), "tables");
    assert_eq!(fault(Recipe { regions: 13, ..Recipe::default() }), "regions");
}
