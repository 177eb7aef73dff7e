//! Tries every safe plan on tiny clusters, and compares the best with where capped rounds end.

use std::cell::Cell;
use std::collections::HashSet;

use balancer_core::{RegionMove, Snapshot};

use crate::rounds::play;
use crate::support::ensure;
use crate::world::{World, for_all, worlds};

/// The rules before `spread`, for which the world has a judge.
const JUDGED_RULES: usize = 6;
const NO_SMALL_RACKS: &str = "balance: {small_rack_share: 1000}";

/// Every placement that safe moves reach, with each region moved at most once.
fn reachable(world: &World) -> HashSet<Vec<usize>> {
    let start = world.start();
    let (mut seen, mut open) = (HashSet::from([start.clone()]), vec![start.clone()]);
    while let Some(at) = open.pop() {
        for region in 0..at.len() {
            for to in 0..world.servers.len() {
                let mut next = at.clone();
                next[region] = to;
                if !seen.contains(&next) && world.harm(&start, &at, region, to).is_none() {
                    seen.insert(next.clone());
                    open.push(next);
                }
            }
        }
    }
    seen
}

/// Over the placements that would be within reach if no server had a limit.
fn least_crowding(world: &World, crowding: impl Fn(&Vec<usize>) -> usize) -> usize {
    let mut unlimited = world.clone();
    unlimited.servers.iter_mut().for_each(|server| server.limit = None);
    reachable(&unlimited).iter().map(crowding).min().unwrap()
}

fn moves_to(snapshot: &Snapshot, at: &[usize]) -> Vec<RegionMove> {
    let mut moves = Vec::new();
    for (region, to) in snapshot.regions.iter().zip(at) {
        let (from, to) = (region.server.clone(), snapshot.servers[*to].name.clone());
        if from.as_ref() != Some(&to) {
            moves.push(RegionMove {
                region: region.name.clone(),
                from,
                to,
                ..RegionMove::default()
            });
        }
    }
    moves
}

/// Limits and several rules make it a packing problem, which the search does not solve exactly.
#[test]
fn rounds_nearly_always_meet_all_rules_if_some_safe_plan_does() {
    let (solvable, missed) = (Cell::new(0), Cell::new(0));
    for_all(600, worlds(4, 6, JUDGED_RULES), |world| {
        let caps = "waves: {single: true}, budget: {max_moves: 2}";
        let rest = play(&world, &world.balancer(&format!("{NO_SMALL_RACKS}, {caps}")))?;
        let rules = || rest.plan.after.violations.keys();
        for rule in rules().filter(|&rule| rest.plan.after.violations[rule] == 0) {
            ensure!(world.holds(&rest.at, rule) || rule == "distribute-replicas", rule, rest.at);
        }
        let meets_all = |at: &Vec<usize>| rules().all(|rule| world.holds(at, rule));
        // No rule is met by crowding replicas.
        let crowding = |at: &Vec<usize>| -> usize {
            world.regions.iter().map(|one| world.pairs(at, one.set).iter().sum::<usize>()).sum()
        };
        let least = least_crowding(&world, crowding);
        let is_solution = |at: &Vec<usize>| meets_all(at) && crowding(at) <= least;
        if !meets_all(&world.start()) && reachable(&world).iter().any(is_solution) {
            solvable.set(solvable.get() + 1);
            if !meets_all(&rest.at) {
                println!("missed: {:?} {:?} {world:?}", rest.plan.unmet, rest.at);
                missed.set(missed.get() + 1);
            }
        }
        Ok(())
    });
    assert!(
        solvable.get() > 100 && missed.get() * 20 <= solvable.get(),
        "{missed:?} of {solvable:?}"
    );
}

#[test]
fn no_plan_within_the_rules_beats_the_floor() {
    for_all(150, worlds(3, 5, JUDGED_RULES), |world| {
        let (balancer, snapshot) = (world.balancer(NO_SMALL_RACKS), world.snapshot(&world.start()));
        let plan = balancer.plan(&snapshot).unwrap();
        for at in reachable(&world) {
            let verdict = balancer.check(&snapshot, &moves_to(&snapshot, &at)).unwrap();
            let is_comparable = verdict.after.total_violations() == 0 && plan.dedicated.is_empty();
            for (load, peak) in verdict.after.peaks.iter().filter(|_| is_comparable) {
                for score in [&plan.before, &plan.after] {
                    let floor = score.peaks.get(load).map_or(0.0, |peak| peak.floor);
                    ensure!(peak.ratio >= floor - 1e-6, load, at, peak, floor);
                }
            }
        }
        Ok(())
    });
}
