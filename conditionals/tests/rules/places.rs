//! Rules over hosts, zones and keys, and facts by host pattern.

use std::collections::BTreeSet;

use balancer_core::{Snapshot, WhatIf};

use crate::support::{balancer, cluster, counts, settle};

/// Four tenants with eight regions each, and each tenant on a server of its own.
fn tenants() -> Snapshot {
    let mut snapshot = cluster(4, &[("t", &[8; 4])]);
    let key = |n: usize| {
        if n.is_multiple_of(32) {
            String::new()
        } else {
            format!("{}{}", b"abcd"[n / 8] as char, n % 8)
        }
    };
    for (n, region) in snapshot.regions.iter_mut().enumerate() {
        (region.start_key, region.end_key) = (Some(key(n).into()), Some(key(n + 1).into()));
    }
    snapshot
}

fn servers_of(snapshot: &Snapshot, regions: std::ops::Range<usize>) -> Vec<usize> {
    counts(&Snapshot { regions: snapshot.regions[regions].into(), ..snapshot.clone() }, "")
}

const SPREAD: &str = "conditionals: [{rule: spread, tables: t, by_key_bytes: 1}]";

#[test]
fn each_key_prefix_is_spread_over_the_servers() {
    let (plan, after) = settle(&balancer(SPREAD), &tenants());
    assert_eq!(plan.moves.len(), 24);
    for tenant in 0..4 {
        assert_eq!(servers_of(&after, 8 * tenant..8 * tenant + 8), [2; 4]);
    }
}

#[test]
fn a_spread_table_can_still_have_its_hot_spots_mended() {
    let (_, mut spread) = settle(&balancer(SPREAD), &tenants());
    for region in &mut spread.regions {
        region.read_rate =
            if region.server.as_deref() == Some("s0") { 1000.0 } else { 10.0 }.into();
    }
    let (plan, _) = settle(&balancer(SPREAD), &spread);
    assert!(
        plan.after.peaks["read_rate"].ratio < 1.01 && plan.unmet.is_empty(),
        "{:?}",
        plan.after
    );
}

#[test]
fn a_key_prefix_is_pinned_to_hosts_and_kept_off_a_zone() {
    let mut snapshot = tenants();
    for (n, server) in snapshot.servers.iter_mut().enumerate() {
        server.rack = Some(format!("/az{}/r{n}", n / 2).into());
    }
    for rule in ["pin, hosts: [S2, 's3*']", "keep-off, racks: /az0"] {
        let config = format!("conditionals: [{{rule: {rule}, tables: t, key_prefix: a}}]");
        assert_eq!(
            servers_of(&settle(&balancer(&config), &snapshot).1, 0..8),
            [0, 0, 4, 4],
            "{rule}"
        );
    }
}

#[test]
fn one_region_gets_a_server_of_its_own() {
    let rule = balancer("conditionals: [{rule: isolate, regions: [t-3]}]");
    let (plan, after) = settle(&rule, &cluster(4, &[("t", &[10; 4])]));
    assert_eq!((plan.moves.len(), counts(&after, "")), (9, vec![1, 13, 13, 13]));
    assert_eq!(plan.dedicated[0].regions, ["t-3"]);
}

#[test]
fn hot_regions_end_one_to_a_host() {
    for reads in [None, Some(5000.0)] {
        let mut snapshot = cluster(12, &[("t", &[1, 1, 1, 1])]);
        for (n, server) in snapshot.servers.iter_mut().enumerate() {
            server.host = Some(format!("h{}", n / 3).into());
        }
        snapshot
            .regions
            .iter_mut()
            .for_each(|region| region.read_rate = reads.map(Into::into).unwrap_or_default());
        let (plan, after) = settle(&balancer(""), &snapshot);
        let on_hosts: Vec<usize> =
            counts(&after, "").chunks(3).map(|host| host.iter().sum()).collect();
        assert_eq!((on_hosts, plan.moves.len()), (vec![1; 4], 2), "{reads:?}");
    }
}

/// Nine servers, each in a rack of its own, and each region's three replicas in one zone.
fn zones() -> Snapshot {
    let mut snapshot = cluster(9, &[("t", &[4; 9])]);
    for (n, server) in snapshot.servers.iter_mut().enumerate() {
        server.rack = Some(format!("/az{}/r{n}", n / 3).into());
    }
    for n in (0..36).filter(|n| n % 12 >= 4) {
        snapshot.regions[n].replica_of = Some(format!("t-{}", n / 12 * 12 + n % 4).into());
    }
    snapshot
}

#[test]
fn every_region_gets_a_replica_in_each_zone() {
    let (plan, after) = settle(&balancer("conditionals: [distribute-replicas]"), &zones());
    assert!(plan.before.total_violations() > 0 && plan.moves.len() == 24, "{}", plan.moves.len());
    let zone = |server: &str| server[1..].parse::<usize>().unwrap() / 3;
    let places = after
        .regions
        .iter()
        .map(|one| (one.primary().unwrap_or(&one.name), zone(one.server.as_ref().unwrap())));
    assert_eq!(BTreeSet::from_iter(places).len(), 36);
}

#[test]
fn a_zone_is_lost_by_its_path() {
    let mut snapshot = zones();
    snapshot.suppose(&WhatIf::LoseRack("/az1".into()), &Default::default()).unwrap();
    assert_eq!(counts(&snapshot, "").len(), 6);
}

#[test]
fn a_table_is_spread_over_zones() {
    let mut snapshot = zones();
    snapshot.regions =
        cluster(9, &[("t", &[3, 3, 3]), ("u", &[0, 0, 0, 3, 3, 3, 3, 3, 3])]).regions;
    let config = "weights: {table_skew: 0}, conditionals: [{rule: spread, tables: t, over: zones}]";
    let (_, after) = settle(&balancer(config), &snapshot);
    let in_zones: Vec<usize> =
        counts(&after, "t").chunks(3).map(|zone| zone.iter().sum()).collect();
    assert_eq!(in_zones, [3; 3]);
}

#[test]
fn the_config_gives_labels_limits_capacity_and_state_by_host() {
    let snapshot = cluster(4, &[("t", &[6; 4])]);
    for (facts, wanted) in [
        ("{hosts: s0, state: draining}", [0, 8, 8, 8]),
        ("{hosts: s0, capacity: 3}", [12, 4, 4, 4]),
        ("{hosts: s0, limits: {regions: 3}}", [3, 7, 7, 7]),
        ("{hosts: s0, state: live}, {hosts: 's?', state: draining}", [24, 0, 0, 0]),
        ("{hosts: [s2, s3], labels: {disk: hdd}}", [12, 12, 0, 0]),
    ] {
        let rule = "{rule: keep-off, tables: t, labels: {disk: hdd}}";
        let config = format!("servers: [{facts}], conditionals: [{rule}]");
        assert_eq!(counts(&settle(&balancer(&config), &snapshot).1, ""), wanted, "{facts}");
    }
}

#[test]
fn a_label_that_is_a_number_or_true_needs_no_quotes() {
    let labels = "hosts: s1, labels: {ssd: true, gen: 3}";
    let config =
        format!("servers: [{{{labels}}}], conditionals: [{{rule: pin, tables: t, {labels}}}]");
    assert_eq!(counts(&settle(&balancer(&config), &cluster(2, &[("t", &[2, 2])])).1, ""), [0, 4]);
}

#[test]
fn the_units_of_a_limit_do_not_change_a_plan() {
    let plans = [1.0, 1000.0, 1e6].map(|unit| {
        let mut snapshot = cluster(2, &[("t", &[4])]);
        for region in &mut snapshot.regions {
            region.loads = [("disk", (0.4 * unit).into())].into_iter().collect();
        }
        let facts = format!("servers: [{{hosts: s0, limits: {{disk: {unit}}}}}]");
        let rules = "[{rule: pin, tables: t, hosts: s0}, {rule: keep-off, tables: t, hosts: s1}]";
        let plan = balancer(&format!("{facts}, conditionals: {rules}")).plan(&snapshot).unwrap();
        (plan.before.violations["limits"], plan.moves)
    });
    assert!(plans[0].0 == 2 && plans[0] == plans[1] && plans[0] == plans[2], "{plans:?}");
}
