use balancer_core::{Advice, AdviceKind, Snapshot};

use crate::support::{balancer, cluster};

fn advice(config: &str, snapshot: &Snapshot) -> Vec<Advice> {
    balancer(config).plan(snapshot).unwrap().advice
}

fn with_writes(rates: [f64; 4]) -> Snapshot {
    let mut snapshot = cluster(4, &[("t", &[1; 4])]);
    for (region, rate) in snapshot.regions.iter_mut().zip(rates) {
        region.write_rate = rate.into();
    }
    (snapshot.regions[0].start_key, snapshot.regions[0].end_key) =
        (Some("a".into()), Some("b".into()));
    snapshot
}

#[test]
fn a_region_that_sets_the_peak_is_to_be_split() {
    let [split] = &advice("", &with_writes([5500.0, 1500.0, 1500.0, 1500.0]))[..] else { panic!() };
    let names = [&split.region, &split.table, &split.load, &split.start_key, &split.end_key];
    assert_eq!(names.map(|name| name.as_deref().unwrap()), ["t-0", "t", "write_rate", "a", "b"]);
    assert_eq!(
        (split.kind, split.amount, split.ratio),
        (AdviceKind::Split, Some(5500.0), Some(2.2))
    );
}

#[test]
fn a_trickle_and_an_even_cluster_get_no_advice() {
    assert_eq!(advice("", &with_writes([5.0, 0.0, 0.0, 0.0])), []);
    assert_eq!(advice("", &with_writes([5000.0; 4])), []);
}

#[test]
fn a_split_that_left_the_load_in_one_daughter_is_not_advised_again() {
    for (share, kind) in [(0.98, AdviceKind::HotKey), (0.6, AdviceKind::Split)] {
        let mut snapshot = with_writes([5500.0, 1500.0, 1500.0, 1500.0]);
        snapshot.regions[0].split_share = Some(share);
        assert_eq!(advice("", &snapshot)[0].kind, kind);
    }
}

#[test]
fn missing_servers_are_counted() {
    let mut snapshot = cluster(3, &[("t", &[20; 3])]);
    let count = |config: &str, snapshot: &Snapshot| {
        let [advice] = &advice(config, snapshot)[..] else { panic!() };
        assert_eq!(advice.kind, AdviceKind::AddServers);
        (advice.count.unwrap(), advice.rule.clone().unwrap())
    };
    let capped = "conditionals: [{rule: max-per-server, tables: t, regions: 15}]";
    assert_eq!(count(capped, &snapshot), (1, "max-per-server".into()));
    for server in &mut snapshot.servers {
        server.limits = [("regions", 12.0)].into_iter().collect();
    }
    assert_eq!(count("", &snapshot), (2, "limits".into()));
}

#[test]
fn regions_with_the_most_remote_reads_are_to_be_compacted_first() {
    let mut snapshot = cluster(1, &[("t", &[3])]);
    for (region, (reads, local)) in
        snapshot.regions.iter_mut().zip([(100.0, 0.0), (900.0, 0.5), (5000.0, 0.9)])
    {
        (region.read_rate, region.storefile_mb) = (reads.into(), 1000.0.into());
        region.locality = [("s0", local)].into_iter().collect();
    }
    let compact = advice("", &snapshot).into_iter().find(|one| one.kind == AdviceKind::Compact);
    assert_eq!(compact.unwrap().regions, ["t-1", "t-0"]);
}
