//! Plans for generated clusters, against bounds that leave room for other seeds.

use balancer_core::generate::Kind;
use balancer_core::{Load, Snapshot, Stopped};

use crate::support::{EVERY_RULE, balancer, cluster, generated, settle};

#[test]
fn each_kind_of_trouble_is_mended_in_one_plan_of_few_moves() {
    for (kind, most_moved) in [
        (Kind::ScaleOut, 0.18),
        (Kind::Restart, 0.07),
        (Kind::Hotspot, 0.05),
        (Kind::Drain, 0.12),
        (Kind::MixedHardware, 0.35),
        (Kind::Replicas, 0.25),
        (Kind::Cold, 0.97),
    ] {
        let rules = if kind == Kind::Replicas { EVERY_RULE } else { "" };
        let (plan, _) = settle(&balancer(rules), &generated(kind, 30, 3000));
        let over_floor = |load: &str| plan.after.peaks[load].ratio / plan.after.peaks[load].floor;
        assert_eq!(plan.after.total_violations(), 0, "{kind:?}");
        assert!(plan.moves.len() as f64 <= most_moved * 3000.0, "{kind:?}: {}", plan.moves.len());
        assert!(over_floor("regions") <= 1.1, "{kind:?}: {:?}", plan.after.peaks);
        assert!(
            over_floor("read_rate").max(over_floor("write_rate")) <= 1.09,
            "{kind:?}: {:?}",
            plan.after.peaks
        );
    }
}

fn even_cluster(rate_on: impl Fn(usize) -> f64) -> Snapshot {
    let mut snapshot = cluster(400, &[("t", &[25; 400])]);
    snapshot
        .regions
        .iter_mut()
        .enumerate()
        .for_each(|(n, region)| region.read_rate = Load::Known(rate_on(n / 25)));
    snapshot
}

#[test]
fn one_hot_server_among_hundreds_starts_a_run() {
    let (plan, _) =
        settle(&balancer(""), &even_cluster(|server| if server == 7 { 150.0 } else { 100.0 }));
    assert!(plan.why.starts_with("s7 serves 1.5"), "{}", plan.why);
    assert!(plan.after.peaks["read_rate"].ratio < 1.1 && plan.moves.len() < 60);
}

#[test]
fn loads_within_the_tolerance_start_no_run_unless_forced() {
    let snapshot = even_cluster(|server| if server % 2 == 0 { 110.0 } else { 90.0 });
    let plan = balancer("").plan(&snapshot).unwrap();
    assert_eq!((plan.stopped, plan.moves.len(), plan.steps), (Stopped::Balanced, 0, 0));
    let forced = balancer("force: true").plan(&snapshot).unwrap();
    assert!(forced.after.peaks["read_rate"].ratio < 1.09);
}

#[test]
fn rack_first_keeps_moves_within_racks_that_are_in_balance() {
    let mut snapshot = cluster(8, &[("t", &[40, 0, 20, 20, 0, 40, 20, 20])]);
    snapshot
        .servers
        .iter_mut()
        .enumerate()
        .for_each(|(n, server)| server.rack = Some(format!("/{}", n / 4).into()));
    let (plan, _) = settle(&balancer("rack_first: true"), &snapshot);
    let route = |from: &str, to: &str| {
        plan.moves.iter().filter(|step| step.from.as_deref() == Some(from) && step.to == to).count()
    };
    assert_eq!((route("s0", "s1"), route("s5", "s4"), plan.moves.len()), (20, 20, 40));
}

#[test]
fn a_search_of_few_sweeps_leaves_no_outlier() {
    let plan =
        balancer("search: {effort: 0.15}").plan(&generated(Kind::Cold, 100, 10_000)).unwrap();
    assert!(plan.after.peaks["regions"].ratio <= 1.12, "{:?}", plan.after.peaks);
}

#[test]
fn a_region_as_busy_as_a_server_loses_its_neighbours_whatever_the_counts() {
    let mut snapshot = cluster(20, &[("t", &[50; 20])]);
    snapshot.regions.iter_mut().for_each(|region| region.read_rate = 100.0.into());
    snapshot.regions[0].read_rate = 5000.0.into();
    let (plan, _) = settle(&balancer(""), &snapshot);
    assert!(
        plan.after.peaks["read_rate"].ratio < 1.13 && plan.moves.len() <= 45,
        "{:?}",
        plan.after
    );
}
