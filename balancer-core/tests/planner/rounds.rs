//! Capped plans, applied one after another until the cluster is at rest.

use std::cell::Cell;

use balancer_core::generate::Kind;
use balancer_core::{Balancer, Plan, Snapshot};

use crate::support::{EVERY_RULE, applied, balancer, cluster, counts, ensure, generated};
use crate::world::{World, for_all, worlds};

const MOST_ROUNDS: usize = 200;
const MASTER_CAPS: &str =
    "waves: {single: true}, budget: {max_moves: 300, max_moves_per_server: 10}";

pub(crate) struct Rest {
    pub(crate) at: Vec<usize>,
    /// The plan without moves.
    pub(crate) plan: Plan,
    pub(crate) moves: usize,
}

/// The checker and the world's own judge see each round.
pub(crate) fn play(world: &World, balancer: &Balancer) -> Result<Rest, String> {
    let (mut at, mut moves) = (world.start(), 0);
    for _ in 0..MOST_ROUNDS {
        let (start, snapshot) = (at.clone(), world.snapshot(&at));
        let plan = balancer.plan(&snapshot).map_err(|error| error.to_string())?;
        if plan.moves.is_empty() {
            ensure!(plan.unmet.iter().all(|unmet| !unmet.why.contains("later plans")), plan.unmet);
            return Ok(Rest { at, plan, moves });
        }
        let unsafe_moves = balancer.check(&snapshot, &plan.moves).unwrap().unsafe_moves;
        ensure!(unsafe_moves.is_empty(), unsafe_moves);
        for step in &plan.moves {
            let (region, to) = World::numbers(step);
            let harm = world.harm(&start, &at, region, to);
            ensure!(harm.is_none(), harm, step, start);
            let is_for_a_rule = plan.before.violations.contains_key(step.reason.as_str());
            ensure!(is_for_a_rule || !world.regions[region].is_cooling_down, step, start);
            at[region] = to;
        }
        let (before, after) = (in_force(&plan, true), in_force(&plan, false));
        let is_accepted =
            after < before || (after == before && plan.after.total_cost < plan.before.total_cost);
        ensure!(is_accepted || plan.moves.iter().any(|step| step.reason == "drain"), plan);
        moves += plan.moves.len();
    }
    Err(format!("regions still move after {MOST_ROUNDS} rounds"))
}

fn in_force(plan: &Plan, is_before: bool) -> u64 {
    let score = if is_before { &plan.before } else { &plan.after };
    let stood_down = |rule: &str| plan.unmet.iter().any(|one| one.stood_down && one.rule == rule);
    score.violations.iter().filter(|(rule, _)| !stood_down(rule)).map(|(_, count)| count).sum()
}

#[test]
fn capped_rounds_are_safe_and_add_up_to_one_plan_on_random_clusters() {
    for caps in [
        "waves: {single: true}, budget: {max_moves: 10, max_moves_per_server: 3}",
        "budget: {max_moves: 6}",
    ] {
        let (moves, missed) = (Cell::new([0, 0]), Cell::new(0));
        for_all(100, worlds(8, 60, 7), |world| {
            let at_once = play(&world, &world.balancer(""))?;
            let capped = play(&world, &world.balancer(caps))?;
            moves.set([moves.get()[0] + at_once.moves, moves.get()[1] + capped.moves]);
            // A move that only makes room is no plan by itself, so a single wave can stall.
            if at_once.plan.unmet.is_empty() && !capped.plan.unmet.is_empty() {
                println!("missed: {:?} {:?} {world:?}", capped.plan.unmet, capped.at);
                missed.set(missed.get() + 1);
            }
            Ok(())
        });
        let [at_once, capped] = moves.get();
        assert!(at_once > 500 && 10 * capped <= 11 * at_once, "{caps}: {capped} for {at_once}");
        assert!(missed.get() <= 3, "{caps}: {missed:?}");
    }
}

/// Asserts what the rounds promise, against one plan without caps. Returns their moves.
#[track_caller]
fn assert_rounds_add_up(start: &Snapshot, rules: &str, caps: &str) -> usize {
    let fullest = |snapshot: &Snapshot| counts(snapshot, "").into_iter().max().unwrap();
    let whole = balancer(rules).plan(start).unwrap();
    let most = fullest(start).max(fullest(&applied(start, &whole))) * 11 / 10;
    let (capped, mut now, mut moves) = (balancer(&format!("{rules}, {caps}")), start.clone(), 0);
    for _ in 0..MOST_ROUNDS {
        let plan = capped.plan(&now).unwrap();
        if plan.moves.is_empty() {
            assert_eq!(plan.unmet, []);
            assert!(moves <= whole.moves.len() * 11 / 10 + 2, "{moves} for {}", whole.moves.len());
            let locality = |plan: &Plan| plan.after.locality.unwrap_or(1.0);
            assert!(locality(&plan) >= locality(&whole) - 0.01);
            return moves;
        }
        (now, moves) = (applied(&now, &plan), moves + plan.moves.len());
        assert!(fullest(&now) <= most, "{:?}", counts(&now, ""));
    }
    panic!("regions still move after {MOST_ROUNDS} rounds");
}

#[test]
fn rounds_isolate_a_table_or_keep_it_apart_with_the_moves_of_one_plan() {
    let tenants = cluster(19, &[("audit", &[2; 19]), ("t", &[98; 19])]);
    for rule in ["{rule: isolate, tables: audit}", "{rule: apart, tables: audit, from: t}"] {
        for caps in [MASTER_CAPS, "budget: {max_moves: 50}"] {
            let rules = format!("conditionals: [{rule}]");
            assert_eq!(assert_rounds_add_up(&tenants, &rules, caps), 134, "{rule}, {caps}");
        }
    }
}

#[test]
fn rounds_keep_several_tables_apart_from_each_other() {
    let tenants = cluster(9, &[("a", &[4; 9]), ("b", &[4; 9]), ("c", &[4; 9])]);
    for (first, second) in [("b", "c"), ("'*'", "'*'")] {
        let rules = format!(
            "conditionals: [{{rule: apart, tables: a, from: {first}}}, {{rule: apart, tables: b, from: {second}}}]"
        );
        assert!(assert_rounds_add_up(&tenants, &rules, MASTER_CAPS) <= 72);
    }
}

#[test]
fn isolation_stands_down_where_apart_needs_its_server() {
    let start = cluster(2, &[("hbase:meta", &[1]), ("a", &[0, 1]), ("b", &[3])]);
    let balancer = balancer("conditionals: [{rule: apart, tables: a, from: '*'}, isolate-meta]");
    let plan = balancer.plan(&start).unwrap();
    assert_eq!(plan.moves, []);
    assert!(plan.unmet.len() == 1 && plan.unmet[0].stood_down, "{:?}", plan.unmet);
}

#[test]
fn rounds_mend_a_limit_at_the_expense_of_a_pin() {
    let mut now = cluster(6, &[("a", &[60]), ("b", &[0, 20, 20, 20, 20, 20])]);
    let balancer = balancer(
        "servers: [{hosts: '*', limits: {regions: 40}}], budget: {max_moves: 7}, \
         conditionals: [{rule: pin, tables: a, hosts: s0}]",
    );
    for over_the_limit in [13, 6, 0] {
        let plan = balancer.plan(&now).unwrap();
        assert_eq!(
            (plan.after.violations["limits"], plan.after.total_violations()),
            (over_the_limit, 20)
        );
        assert!(plan.after.total_cost < plan.before.total_cost);
        now = applied(&now, &plan);
    }
}

#[test]
fn rounds_pin_a_table_to_servers_that_are_full() {
    let mut site = cluster(
        10,
        &[
            ("fast", &[0, 0, 12, 12, 12, 12, 12, 12, 12, 12]),
            ("t", &[60, 60, 40, 40, 40, 40, 40, 40, 40, 40]),
        ],
    );
    site.servers
        .iter_mut()
        .for_each(|server| server.limits = [("regions", 60.0)].into_iter().collect());
    assert_rounds_add_up(
        &site,
        "conditionals: [{rule: pin, tables: fast, hosts: [s0, s1]}]",
        MASTER_CAPS,
    );
}

#[test]
fn rounds_balance_a_cluster_with_the_moves_of_one_plan() {
    for kind in [Kind::ScaleOut, Kind::Restart, Kind::Hotspot] {
        assert_rounds_add_up(&generated(kind, 24, 2400), "conditionals: []", MASTER_CAPS);
    }
    assert_rounds_add_up(&generated(Kind::Replicas, 24, 2400), EVERY_RULE, MASTER_CAPS);
}

#[test]
fn a_total_budget_strays_little_from_the_goal() {
    let mut now = generated(Kind::ScaleOut, 24, 2400);
    let whole = balancer("").plan(&now).unwrap();
    let (capped, mut moves) = (balancer("budget: {max_moves: 50}"), 0);
    for _ in 0..MOST_ROUNDS {
        let plan = capped.plan(&now).unwrap();
        (now, moves) = (applied(&now, &plan), moves + plan.moves.len());
    }
    let end = capped.plan(&now).unwrap();
    let lost = whole.after.locality.unwrap() - end.after.locality.unwrap();
    assert!(
        end.moves.is_empty() && lost < 0.02 && moves <= whole.moves.len() * 11 / 10,
        "{lost} {moves}"
    );
}

#[test]
fn dedicated_servers_stay_the_same_from_round_to_round() {
    let rules = "conditionals: [{rule: isolate, tables: a, servers: 3}], budget: {max_moves: 6}";
    let (balancer, mut now) = (balancer(rules), cluster(12, &[("a", &[4; 12]), ("b", &[12; 12])]));
    let first = balancer.plan(&now).unwrap().dedicated;
    for _ in 0..15 {
        let plan = balancer.plan(&now).unwrap();
        assert_eq!(plan.dedicated, first);
        now = applied(&now, &plan);
    }
    assert_eq!(balancer.plan(&now).unwrap().unmet, []);
}
