use balancer_core::{Score, Snapshot};

use crate::support::{balancer, cluster, counts, settle, yaml};

fn mixed() -> Snapshot {
    yaml(
        "servers:
  - {name: a, rack: /1}
  - {name: a2, host: a, rack: /1}
  - {name: b, rack: /1}
  - {name: c, rack: /2, capacity: 3}
  - {name: d, rack: /2, state: draining}
regions:
  - {name: t1, table: t, server: a, storefile_mb: 100, memstore_mb: 7, read_rate: 900, write_rate: 5,
     locality: {a: 0.5, c: 0.9}}
  - {name: t1s, table: t, server: a2, replica_of: t1, storefile_mb: 100, read_rate: 30,
     locality: {a: 0.5, c: 0.9}}
  - {name: t2, table: t, server: a, storefile_mb: 40, read_rate: 11, write_rate: 70, locality: {b: 1, d: 1}}
  - {name: t2s, table: t, server: b, replica_of: t2, storefile_mb: 40}
  - {name: u1, table: u, server: b, storefile_mb: 9, memstore_mb: 2, read_rate: 3, locality: {b: 0.25}}
  - {name: u2, table: u, server: b}
  - {name: u3, table: u, server: d, storefile_mb: 500, read_rate: 400}",
    )
}

fn score(config: &str, snapshot: &Snapshot) -> Score {
    balancer(config).check(snapshot, &[]).unwrap().before
}

/// The values come from a separate implementation of HBase 2.6.4's formulas.
#[test]
fn the_hbase_profile_has_hbases_costs() {
    let wanted = [
        ("region_count", 0.294_571_754),
        ("primary_count", 0.577_350_269),
        ("table_skew", 1.408_248_290),
        ("read_rate", 0.953_818_171),
        ("write_rate", 1.0),
        ("memstore_mb", 0.701_009_483),
        ("storefile_mb", 0.419_336_482),
        ("server_locality", 0.539_932_508),
        ("rack_locality", 0.583_941_606),
        ("replica_host", 0.5),
        ("replica_rack", 1.0),
        ("moves", 0.0),
    ];
    let found = score("profile: hbase", &mixed());
    assert_eq!(found.costs.len(), wanted.len());
    for (cost, value) in wanted {
        assert!((found.costs[cost] - value).abs() < 1e-7, "{cost}: {}", found.costs[cost]);
    }
    assert!((found.total_cost - 60_522.877_959).abs() < 1e-5);
    let with_rule = score("profile: hbase, conditionals: [distribute-replicas]", &mixed());
    assert!((with_rule.total_cost - 522.877_959).abs() < 1e-5);
}

#[test]
fn default_costs_lie_between_0_and_1() {
    let costs = score("", &mixed()).costs;
    assert!(costs.len() == 13 && costs.values().all(|cost| (0.0..1.0).contains(cost)), "{costs:?}");
}

#[test]
fn the_count_costs_25_times_its_squared_gaps_over_the_regions() {
    let found = score("weights: {table_skew: 0}", &cluster(2, &[("t", &[6, 2])]));
    assert_eq!(found.total_cost, 25.0 * (4.0 + 4.0) / 8.0);
}

#[test]
fn the_cheapest_regions_are_the_ones_that_move() {
    let cheap = |region: &str| ["t-1", "t-2"].contains(&region);
    for (config, dear) in [
        ("", "cached: {s0: 1}"),
        ("", "locality: {s0: 1}"),
        ("weights: {moved_mb: 12, storefile_mb: 0}", "storefile_mb: 90"),
    ] {
        let mut snapshot = cluster(2, &[("t", &[4])]);
        for region in snapshot.regions.iter_mut().filter(|region| !cheap(&region.name)) {
            *region = yaml(&format!("{{name: {}, table: t, server: s0, {dear}}}", region.name));
        }
        let (plan, _) = settle(&balancer(config), &snapshot);
        assert!(
            plan.moves.len() == 2 && plan.moves.iter().all(|step| cheap(&step.region)),
            "{dear}"
        );
    }
}

#[test]
fn a_named_load_is_spread() {
    let mut snapshot = cluster(2, &[("t", &[2, 2])]);
    snapshot.regions[..2]
        .iter_mut()
        .for_each(|region| region.loads = [("cpu", 1.0.into())].into_iter().collect());
    let (plan, _) = settle(&balancer(""), &snapshot);
    assert_eq!((plan.before.peaks["cpu"].ratio, plan.after.peaks["cpu"].ratio), (2.0, 1.0));
    assert_eq!(plan.moves[0].reason, "cpu");
}

#[test]
fn a_tables_traffic_is_spread_on_request() {
    // Each server has half of the reads and half of each table, but all of one table's reads.
    let mut snapshot = cluster(2, &[("a", &[2, 2]), ("b", &[2, 2])]);
    for hot in [0, 1, 6, 7] {
        snapshot.regions[hot].read_rate = 100.0.into();
    }
    assert_eq!(balancer("").plan(&snapshot).unwrap().moves, []);
    let (plan, after) = settle(&balancer("weights: {table_read_rate: 40}"), &snapshot);
    assert!(plan.after.costs["table_read_rate"] < 1e-9 && counts(&after, "") == [4, 4]);
}
