//! Awkward clusters, each for any number of regions.

use balancer_core::generate::Kind;
use balancer_core::{Config, Entries, Name, Snapshot};
use serde_json::json;

use crate::setup::{balancer, cluster, proposal_rules};

/// A cluster with its config, from its number of regions.
pub type Shape = fn(usize) -> (Snapshot, Config);

/// Each with 200 regions to a server, unless its name says otherwise.
pub const SHAPES: [(&str, Shape); 14] = [
    ("plain", |regions| (plain(regions), Config::default())),
    ("balanced", balanced),
    ("one-region tables", one_region_tables),
    ("one table", |regions| with_defaults(cluster(Kind::ScaleOut, (regions / 200, regions, 1)))),
    ("3 servers", |regions| with_defaults(cluster(Kind::Restart, (3, regions, 40)))),
    ("all on one server", |regions| {
        with_defaults(cluster(Kind::Cold, (regions / 200, regions, 40)))
    }),
    ("5 replicas", |regions| with_replicas(regions, 5)),
    ("40 groups", |regions| with_defaults(grouped(regions, 40))),
    ("groups, limits, 5 data rules", data_rules),
    ("every rule", every_rule),
    ("keys, 5 rules with an expression", site_rules),
    ("500 isolated tables", |regions| many_rules(regions, "isolate")),
    ("500 pinned tables", |regions| many_rules(regions, "pin")),
    ("64 replicas", |regions| with_replicas(regions, 64)),
];

fn with_defaults(snapshot: Snapshot) -> (Snapshot, Config) {
    (snapshot, Config::default())
}

fn plain(regions: usize) -> Snapshot {
    cluster(Kind::ScaleOut, (regions / 200, regions, 80))
}

fn balanced(regions: usize) -> (Snapshot, Config) {
    let mut snapshot = plain(regions);
    let plan = balancer(Config::default()).plan(&snapshot).expect("the cluster is valid");
    snapshot.apply(&plan.moves).expect("the plan is fresh");
    with_defaults(snapshot)
}

fn one_region_tables(regions: usize) -> (Snapshot, Config) {
    let mut snapshot = plain(regions);
    snapshot.regions.iter_mut().for_each(|region| region.table = region.name.clone());
    with_defaults(snapshot)
}

fn with_replicas(regions: usize, replicas: usize) -> (Snapshot, Config) {
    let mut snapshot = plain(regions);
    for table in snapshot.regions.chunk_by_mut(|a, b| a.table == b.table) {
        for family in table.chunks_mut(replicas) {
            let primary = family[0].name.clone();
            family[1..].iter_mut().for_each(|region| region.replica_of = Some(primary.clone()));
        }
    }
    (snapshot, Config { conditionals: proposal_rules(), ..Config::default() })
}

/// Each group is a scale-out of its own.
fn grouped(regions: usize, groups: usize) -> Snapshot {
    let (mut all, mut table_groups) = (Snapshot::default(), Vec::new());
    for group in 0..groups {
        let size = ((regions / groups / 200).max(2), regions / groups, 80usize.div_ceil(groups));
        let (mut part, name) = (cluster(Kind::ScaleOut, size), Name::from(format!("g{group}")));
        let own = |text: &Name| Name::from(format!("{name}.{text}"));
        for server in &mut part.servers {
            (server.name, server.group) = (own(&server.name), Some(name.clone()));
        }
        // One set of system tables is enough.
        part.regions.retain(|region| group == 0 || !region.table.starts_with("hbase:"));
        for region in &mut part.regions {
            (region.name, region.server) = (own(&region.name), region.server.as_ref().map(own));
            region.locality =
                region.locality.iter().map(|(host, share)| (own(host), *share)).collect();
            if !region.table.starts_with("hbase:") {
                region.table = own(&region.table);
            }
        }
        let tables = part.regions.chunk_by(|a, b| a.table == b.table);
        table_groups.extend(tables.map(|regions| (regions[0].table.clone(), name.clone())));
        all.servers.append(&mut part.servers);
        all.regions.append(&mut part.regions);
    }
    Snapshot { table_groups: Entries(table_groups.into()), ..all }
}

fn every_rule(regions: usize) -> (Snapshot, Config) {
    let (snapshot, mut config) = data_rules(regions);
    config.conditionals.extend(proposal_rules());
    (snapshot, config)
}

/// Two groups, and two limits on every server.
fn data_rules(regions: usize) -> (Snapshot, Config) {
    let mut snapshot = grouped(regions, 2);
    let megabytes: f64 =
        snapshot.regions.iter().filter_map(|region| region.storefile_mb.known()).sum();
    let limits =
        [("regions", 230.0), ("storefile_mb", 1.5 * megabytes / snapshot.servers.len() as f64)];
    for (number, server) in snapshot.servers.iter_mut().enumerate() {
        server.labels =
            [("disk", if number % 2 == 0 { "ssd" } else { "hdd" }.into())].into_iter().collect();
        server.limits = limits.into_iter().collect();
    }
    let rules = json!([
        {"rule": "pin", "tables": "*t0003", "labels": {"disk": "ssd"}},
        {"rule": "keep-off", "tables": "*t0004", "labels": {"disk": "ssd"}},
        {"rule": "max-per-server", "tables": "*t0000", "regions": 55},
        {"rule": "apart", "tables": "*t0020", "from": "*t0021"},
        {"rule": "freeze", "tables": "g1.*t0030"},
    ]);
    let conditionals = serde_json::from_value(rules).expect("the rules are well formed");
    (snapshot, Config { conditionals, ..Config::default() })
}

/// The plain cluster in three zones, with 256 key prefixes in each table.
fn site_rules(regions: usize) -> (Snapshot, Config) {
    let mut snapshot = plain(regions);
    for (number, server) in snapshot.servers.iter_mut().enumerate() {
        server.rack = server.rack.as_ref().map(|rack| format!("/az{}{rack}", number % 3).into());
    }
    for table in snapshot.regions.chunk_by_mut(|a, b| a.table == b.table) {
        let step = u64::from(u32::MAX) / table.len() as u64;
        for (number, region) in (0..).zip(table) {
            let key = |number: u64| Some(format!("{:08x}", number * step).into());
            (region.start_key, region.end_key) = (key(number), key(number + 1));
        }
    }
    let busy_on_disks = "region.read_rate > 500.0 && server.labels.disk == 'hdd'";
    let config = json!({
        "servers": [{"hosts": "rs*7.example.com", "labels": {"disk": "hdd"}}],
        "conditionals": [
            {"rule": "forbid", "when": busy_on_disks},
            {"rule": "spread", "tables": "*t0000", "by_key_bytes": 2},
            {"rule": "spread", "tables": "*t0001", "over": "zone"},
            {"rule": "pin", "tables": "*t0002", "key_prefix": "a", "racks": "/az1"},
            {"rule": "isolate", "regions": [snapshot.regions[regions / 2].name]},
        ],
    });
    (snapshot, serde_json::from_value(config).expect("the config is well formed"))
}

/// 100 regions to a server, and a rule for each of 500 small tables.
fn many_rules(regions: usize, rule: &str) -> (Snapshot, Config) {
    let snapshot = cluster(Kind::ScaleOut, (regions / 100, regions, 2000));
    let entry = |number: usize| {
        let mut entry = json!({"rule": rule, "tables": format!("app:t{:04}", 1500 + number)});
        if rule == "pin" {
            entry["hosts"] = format!("rs*{:02}.example.com", number % 100).into();
        }
        serde_json::from_value(entry).expect("the rule is well formed")
    };
    (snapshot, Config { conditionals: (0..500).map(entry).collect(), ..Config::default() })
}
