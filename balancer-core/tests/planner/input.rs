use balancer_conditionals::{DistributeReplicas, Registry};
use balancer_core::{Balancer, Snapshot, WhatIf};

use crate::support::{balancer, cluster, yaml};

#[test]
fn a_bad_snapshot_is_refused_with_the_place_and_the_cause() {
    let (server, region) = ("{name: 'rs7,16020,1'}", "{name: r, table: t}");
    for (servers, regions, path, words) in [
        (
            server,
            "{name: r, table: t, server: rs7}",
            "regions[0].server",
            r#"Did you mean "rs7,16020,1"?"#,
        ),
        ("{name: a}, {name: a}", "", "servers[1].name", "is also servers[0]"),
        (
            server,
            "{name: r, table: t}, {name: r, table: u}",
            "regions[1].name",
            "is also regions[0]",
        ),
        (server, "{name: '', table: t}", "regions[0].name", "is empty"),
        ("{name: a, capacity: 0}", region, "servers[0].capacity", "state: draining"),
        ("{name: a, task_ms: -1}", region, "servers[0].task_ms", "out of range"),
        (
            "{name: a, limits: {region: 5}}",
            region,
            "servers[0].limits.region",
            r#"Did you mean "regions"?"#,
        ),
        ("{name: a, state: dead}", region, "servers", "none is live"),
        (
            server,
            "{name: r, table: t, read_rate: -1}",
            "regions[0].read_rate",
            r#"of "r": -1.0 is out of range"#,
        ),
        (server, "{name: r, table: t, loads: {cpu: .inf}}", "regions[0].loads.cpu", "out of range"),
        (
            server,
            "{name: r, table: t, loads: {cpu: 1,500}}",
            "regions[0].loads.500",
            "drop the comma",
        ),
        (server, "{name: r, table: t, loads: {moves: 1}}", "regions[0].loads.moves", "is built in"),
        (
            server,
            "{name: r, table: t, locality: {rs7: .nan}}",
            "regions[0].locality.rs7",
            "out of range",
        ),
        (
            server,
            "{name: r, table: t, replica_of: r}",
            "regions[0].replica_of",
            "itself a secondary",
        ),
        (
            server,
            "{name: r, table: t}, {name: s, table: u, replica_of: r}",
            "regions[1].replica_of",
            "of table",
        ),
    ] {
        let snapshot = yaml(&format!("{{servers: [{servers}], regions: [{regions}]}}"));
        let error = balancer("").plan(&snapshot).unwrap_err();
        assert_eq!(error.path.to_string(), path);
        assert!(error.message.contains(words), "{error}");
    }
}

#[test]
fn a_bad_config_is_refused_with_the_place_and_the_cause() {
    for (config, path, words) in [
        ("weights: {moves: -1}", "weights.moves", "out of range"),
        ("weights: {region_cuont: 1}", "weights.region_cuont", r#"Did you mean "region_count"?"#),
        ("budget: {max_move_fraction: 25}", "budget.max_move_fraction", "from 0 to 1"),
        ("waves: {per_server: 0}", "waves.per_server", "at least 1"),
        ("threads: 0", "threads", "leave it out"),
        (
            "capacities: [{hosts: '(', capacity: 1}]",
            "capacities[0].hosts",
            "not a regular expression",
        ),
        ("conditionals: [isolate_meta]", "conditionals[0]", r#"Did you mean "isolate-meta"?"#),
        (
            "conditionals: [{rule: isolate-meta, servers: 2}]",
            "conditionals[0]",
            "it has no settings",
        ),
        (
            "conditionals: [{rule: pin, tables: t, labels: {}}]",
            "conditionals[0]",
            "it chooses no servers",
        ),
        ("conditionals: [{rule: pin, tables: t}]", "conditionals[0]", "it chooses no servers"),
        ("conditionals: [{rule: spread, over: rack}]", "conditionals[0]", "it chooses no regions"),
        (
            "conditionals: [{rule: isolate, table: t}]",
            "conditionals[0]",
            r#"Did you mean "tables"?"#,
        ),
        ("balance: {count_drift: 10}", "balance.count_drift", "from 0 to 1"),
        ("servers: [{hosts: s0, limits: {region: 5}}]", "servers", r#"Did you mean "regions"?"#),
        (
            "conditionals: [{rule: isolate-meta, name: limits}]",
            "conditionals",
            "two rules are named",
        ),
    ] {
        let balancer = Registry::builtin().balancer(yaml(config));
        let error =
            balancer.and_then(|balancer| balancer.plan(&cluster(1, &[("t", &[1])]))).unwrap_err();
        assert_eq!(error.path.to_string(), path);
        assert!(error.message.contains(words), "{error}");
    }
}

#[test]
fn rules_named_in_a_config_are_never_dropped_in_silence() {
    let builder = Balancer::builder().config(yaml("conditionals: [isolate-meta]"));
    let balancer = builder.conditional(DistributeReplicas).build();
    assert!(
        balancer.plan(&Snapshot::default()).unwrap_err().message.contains("Registry::balancer")
    );
}

#[test]
fn a_cluster_without_regions_has_an_empty_plan() {
    for snapshot in [Snapshot::default(), cluster(3, &[])] {
        for profile in ["profile: default", "profile: hbase"] {
            let plan = balancer(profile).plan(&snapshot).unwrap();
            assert_eq!((plan.moves.len(), plan.after.total_cost), (0, 0.0));
        }
    }
}

#[test]
fn an_unknown_load_is_the_mean_of_its_table_or_else_of_all() {
    let snapshot = yaml(
        "servers: [{name: a}, {name: b}, {name: c}]
regions:
  - {name: t1, table: t, server: a, read_rate: 10}
  - {name: t2, table: t, server: a}
  - {name: t3, table: t, server: b, read_rate: null}
  - {name: u1, table: u, server: a, read_rate: 50}
  - {name: v1, table: v, server: c, read_rate: null}",
    );
    let usage = balancer("").usage(&snapshot, &[]).unwrap();
    assert_eq!(usage.loads, ["regions", "read_rate"]);
    assert_eq!(
        Vec::from_iter(usage.servers.iter().map(|server| server.before[1])),
        [60.0, 5.0, 20.0]
    );
}

#[test]
fn hosts_compare_without_case_and_a_share_counts_up_to_1() {
    let snapshot = yaml(
        "servers: [{name: 'RS1:16020'}]
regions: [{name: r, table: t, server: 'RS1:16020', storefile_mb: 5, locality: {rS1: 1.4, elsewhere: 1}}]",
    );
    assert_eq!(balancer("").plan(&snapshot).unwrap().before.locality, Some(1.0));
}

#[test]
fn extreme_amounts_give_finite_costs() {
    let mut snapshot = cluster(3, &[("t", &[6])]);
    for (region, rate) in snapshot.regions.iter_mut().zip([1e15, 1e-300, 5e-324, 0.0, 1.0, 1e15]) {
        (region.read_rate, region.write_rate) = (rate.into(), (rate * 1e-300).into());
    }
    (snapshot.servers[1].capacity, snapshot.servers[2].capacity) = (Some(1e-6), Some(1e15));
    for profile in ["profile: default", "profile: hbase"] {
        let plan = balancer(profile).plan(&snapshot).unwrap();
        assert!(
            plan.after.total_cost < plan.before.total_cost && plan.before.total_cost.is_finite()
        );
    }
}

#[test]
fn an_added_server_has_the_capacity_that_the_config_gives_its_model() {
    let (mut snapshot, config) = (cluster(2, &[]), yaml("capacities: [{hosts: s0, capacity: 4}]"));
    snapshot.servers[0].measured_capacity = Some(2.0);
    snapshot.suppose(&WhatIf::Add { count: 1, like: "s0".into() }, &config).unwrap();
    assert_eq!(
        (snapshot.servers[2].capacity, snapshot.servers[2].measured_capacity),
        (Some(4.0), None)
    );
}
