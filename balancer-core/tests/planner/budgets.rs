//! Budgets, deadlines, cancellation and threads.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use balancer_core::generate::{Kind, Recipe};
use balancer_core::{Control, Stopped};

use crate::support::{balancer, generated, most_of, region, yaml};

#[test]
fn a_cap_on_moves_is_put_to_better_use_than_a_cut_off_plan() {
    let snapshot = generated(Kind::Hotspot, 30, 3000);
    let capped = balancer("budget: {max_moves: 20}").plan(&snapshot).unwrap();
    let (unbounded, full) = (balancer(""), balancer("").plan(&snapshot).unwrap());
    let cut_off = unbounded.check(&snapshot, &full.moves[..20]).unwrap();
    assert_eq!((capped.moves.len(), capped.stopped), (20, Stopped::MoveLimit));
    assert!(capped.after.total_cost < cut_off.after.total_cost);
}

#[test]
fn megabytes_and_moves_for_each_server_are_capped() {
    let snapshot = generated(Kind::ScaleOut, 12, 1200);
    let moves = balancer("budget: {max_moved_mb: 100000}").plan(&snapshot).unwrap().moves;
    let size: f64 =
        moves.iter().filter_map(|step| region(&snapshot, &step.region).storefile_mb.known()).sum();
    assert!((95_000.0..=100_000.0).contains(&size), "{size}");
    let moves = balancer("budget: {max_moves_per_server: 4}").plan(&snapshot).unwrap().moves;
    assert_eq!(most_of(moves.iter().map(|step| &step.to)), 4);
    assert!(most_of(moves.iter().filter_map(|step| step.from.as_ref())) <= 4);
}

#[test]
fn a_fraction_of_the_regions_is_at_least_600_moves() {
    let plan = balancer("budget: {max_move_fraction: 0.01}").plan(&generated(Kind::Cold, 10, 1000));
    assert_eq!(plan.unwrap().moves.len(), 600);
}

#[test]
fn a_budget_of_steps_gives_the_best_plan_so_far() {
    let snapshot = generated(Kind::ScaleOut, 12, 1200);
    let plan = balancer("budget: {steps: 9000}").plan(&snapshot).unwrap();
    assert_eq!((plan.steps, plan.stopped), (9000, Stopped::StepLimit));
    assert!(plan.after.total_cost < plan.before.total_cost / 2.0);
    assert_eq!(balancer("budget: {steps: 0}").plan(&snapshot).unwrap().moves, []);
}

#[test]
fn cancelling_gives_the_best_plan_so_far() {
    let (snapshot, calls) = (generated(Kind::ScaleOut, 12, 1200), AtomicUsize::new(0));
    let cancelled = || calls.fetch_add(1, Ordering::Relaxed) >= 100;
    let control = Control { cancelled: Some(&cancelled), ..Control::default() };
    let plan = balancer("").plan_with(&snapshot, control).unwrap();
    assert_eq!((plan.stopped, calls.into_inner()), (Stopped::Cancelled, 101));
    assert!(!plan.moves.is_empty() && plan.after.total_cost < plan.before.total_cost);
}

#[test]
fn offline_regions_are_placed_whatever_the_budget_and_the_time() {
    let mut snapshot = generated(Kind::ScaleOut, 20, 1200);
    snapshot.regions.iter_mut().take(50).for_each(|region| region.server = None);
    let control = Control { deadline: Some(Instant::now()), ..Control::default() };
    let plan = balancer("budget: {max_moves: 1}").plan_with(&snapshot, control).unwrap();
    assert_eq!((plan.moves.len(), plan.stopped), (50, Stopped::TimeLimit));
    assert_eq!(plan.after.violations["assign-offline"], 0);
}

#[test]
fn the_seed_changes_a_plan_but_threads_and_an_ample_time_limit_do_not() {
    let snapshot = generated(Kind::Replicas, 60, 17_000);
    let moves = |config| {
        let config =
            format!("conditionals: [distribute-replicas], search: {{effort: 0.2}}, {config}");
        balancer(&config).plan(&snapshot).unwrap().moves
    };
    let alone = moves("threads: 1");
    assert!(alone == moves("threads: 2") && alone == moves("threads: 5, budget: {time_limit: 1h}"));
    assert!(alone != moves("seed: 1"));
}

#[test]
fn a_region_beyond_the_whole_budget_is_not_promised_a_later_plan() {
    let snapshot = yaml(
        "{servers: [{name: a, state: draining}, {name: b}], regions: [{name: r, table: t, server: a, storefile_mb: 9}]}",
    );
    let plan = balancer("budget: {max_moved_mb: 5}").plan(&snapshot).unwrap();
    assert!(
        plan.unmet[0].why.ends_with("is by itself more than the budget allows"),
        "{:?}",
        plan.unmet
    );
}

#[test]
fn a_larger_budget_gives_no_worse_a_peak() {
    let peak = |kind, most: u64| {
        let snapshot = Recipe { kind, ..Recipe::default() }.generate().unwrap();
        let plan = balancer(&format!("budget: {{max_moves: {most}}}")).plan(&snapshot).unwrap();
        plan.after.peaks["read_rate"].ratio.max(plan.after.peaks["write_rate"].ratio)
    };
    assert!(peak(Kind::Hotspot, 52) <= 1.08);
    assert!(peak(Kind::Restart, 74) <= peak(Kind::Restart, 37) + 0.01, "both end at the ceiling");
}

#[test]
fn online_regions_do_not_borrow_the_overdraft_of_offline_ones() {
    let snapshot = yaml(
        "servers: [{name: a}, {name: b}, {name: gone, state: dead}]
regions: [{name: o1, table: o, server: gone}, {name: o2, table: o, server: gone}, {name: o3, table: o, server: gone},
  {name: r1, table: t, server: a}, {name: r2, table: t, server: a}, {name: r3, table: t, server: a},
  {name: r4, table: t, server: a}, {name: r5, table: t, server: a}, {name: r6, table: t, server: a}]",
    );
    let moves = balancer("budget: {max_moves_per_server: 1}").plan(&snapshot).unwrap().moves;
    assert!(moves.len() == 3 && moves.iter().all(|step| step.region.starts_with('o')), "{moves:?}");
}
