use balancer_conditionals::kit::Kit;
use balancer_core::{Balancer, Outcome, RegionMove, Snapshot, Subject};

use crate::support::{EVERY_RULE, balancer, cluster, ensure, yaml};

fn agrees_with_the_search(balancer: &Balancer, snapshot: &Snapshot) -> Result<(), String> {
    let (plan, cluster) = (balancer.plan(snapshot).unwrap(), balancer.explain(snapshot).unwrap());
    ensure!(cluster.score == plan.before);
    ensure!(cluster.runs || cluster.why == plan.why);
    ensure!(cluster.runs || plan.moves.is_empty(), plan.moves);
    ensure!((cluster.weighted_costs.values().sum::<f64>() - plan.before.total_cost).abs() < 1e-6);
    for region in &snapshot.regions {
        for candidate in balancer.explain_region(snapshot, &region.name, None).unwrap().candidates {
            if candidate.outcome == Outcome::Refused {
                continue;
            }
            ensure!(candidate.outcome != Outcome::Mends || cluster.runs, region.name, candidate);
            let (region, from, to) =
                (region.name.clone(), region.server.clone(), candidate.server.clone());
            let step = [RegionMove { region, from, to, ..RegionMove::default() }];
            let verdict = balancer.check(snapshot, &step).unwrap();
            let (before, after) = (&verdict.before, &verdict.after);
            // The checker lets a plan choose other dedicated servers.
            if snapshot.regions.iter().any(|region| region.table.starts_with("hbase:")) {
                continue;
            }
            for rule in &candidate.rules {
                let change =
                    after.violations[&rule.rule] as i64 - before.violations[&rule.rule] as i64;
                ensure!(
                    rule.change == change && rule.objection.is_some() == (change > 0),
                    step,
                    rule
                );
            }
            let error = (after.total_cost - before.total_cost - candidate.cost_change).abs();
            ensure!(error < 1e-4 * (1.0 + before.total_cost + after.total_cost), step, error);
            ensure!(verdict.unsafe_moves.is_empty() || candidate.outcome == Outcome::Mends, step);
        }
    }
    Ok(())
}

#[test]
fn explain_agrees_with_the_search_and_the_checker() {
    let balancer = balancer(&format!("{EVERY_RULE}, search: {{effort: 0.05}}"));
    let kit = Kit::default();
    let kit = Kit { tables: kit.tables[..4].into(), cases: 200, ..kit };
    let result = kit.for_each_cluster(|snapshot| agrees_with_the_search(&balancer, &snapshot));
    result.unwrap_or_else(|failure| panic!("{failure}"));
}

#[test]
fn a_region_too_large_for_any_plan_is_named() {
    let mut snapshot = cluster(4, &[("t", &[1, 1, 1, 1])]);
    for (region, rate) in snapshot.regions.iter_mut().zip([5500.0, 1500.0, 1500.0, 1500.0]) {
        region.write_rate = rate.into();
    }
    let explanation = balancer("").explain(&snapshot).unwrap();
    assert!(!explanation.runs);
    let [bound] = &explanation.bounds[..] else { panic!() };
    assert!(
        bound.contains(r#""t-0" of t alone has 2.2 times a server's share of writes"#),
        "{bound}"
    );
}

#[test]
fn each_server_has_its_verdict() {
    let snapshot: Snapshot = yaml(
        "servers: [{name: a}, {name: b}, {name: c}, {name: d, state: draining}, {name: e, limits: {regions: 0}}]
regions:
  - {name: r, table: t, server: a}
  - {name: r1, table: t, server: b, replica_of: r}
  - {name: x, table: t, server: a}
  - {name: y, table: t, server: a}",
    );
    let balancer = balancer("conditionals: [distribute-replicas]");
    let candidates = balancer.explain_region(&snapshot, "r", None).unwrap().candidates;
    let of = |server: &str| candidates.iter().find(|one| one.server == server).unwrap();
    assert_eq!((candidates[0].server.as_str(), candidates[0].outcome), ("c", Outcome::Improves));
    assert!(of("c").costs["region_count"] < 0.0 && of("c").costs["moves"] == 3.0);
    assert!(of("b").why.contains(r#""distribute-replicas": replicas of region "r" share a host"#));
    assert_eq!(of("d").why, "only live servers receive regions");
    assert!(of("e").why.ends_with(r#"server "e" holds 1 regions, over its limit of 0"#));
    assert_eq!(
        balancer.explain_region(&snapshot, "nobody", None).unwrap_err().subject,
        Subject::Question
    );
}
