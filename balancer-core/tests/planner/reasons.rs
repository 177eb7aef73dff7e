//! What a plan says of itself is true.

use balancer_core::{
    Balancer, Obstacle, Plan, Reason, ServerLoad, ServerState, Snapshot, Stopped, Usage,
};

use crate::support::{applied, balancer, cluster, ensure};
use crate::world::{for_all, worlds};

fn amount(usage: &Usage, named: &ServerLoad) -> Option<[f64; 3]> {
    let load = usage.loads.iter().position(|load| *load == *named.load)?;
    let server = usage.servers.iter().find(|server| server.name == named.server)?;
    Some([server.before[load], server.fair_before[load], server.after[load]])
}

fn are_true(balancer: &Balancer, snapshot: &Snapshot, plan: &Plan) -> Result<(), String> {
    let usage = balancer.usage(snapshot, &plan.moves).unwrap();
    for reason in &plan.reasons {
        let named = match reason {
            Reason::Overloaded { busiest, .. }
            | Reason::Blocked { busiest, .. }
            | Reason::Indivisible { busiest, .. }
            | Reason::Tolerated { busiest } => Some(busiest),
            Reason::Underfilled { emptiest: named } | Reason::Idle { idlest: named } => Some(named),
            _ => None,
        };
        let mut change = 0.0;
        if let Some(named) = named {
            let [before, fair, after] = amount(&usage, named).ok_or(format!("{reason:?}"))?;
            ensure!((before - named.amount).abs() < 1e-6, reason, before);
            // Beside cordons, the share is one among all servers that hold regions.
            match reason {
                Reason::Blocked { obstacle: Obstacle::Cordoned | Obstacle::NotLive, .. } => {
                    ensure!(named.ratio > 1.0, reason);
                }
                _ => ensure!((before / fair - named.ratio).abs() < 1e-6, reason, fair),
            }
            ensure!(plan.why.contains(named.label.as_str()), plan.why, reason);
            change = after - before;
        }
        match reason {
            _ if plan.moves.is_empty() && plan.stopped == Stopped::MoveLimit => {}
            Reason::Overloaded { .. } => ensure!(change < 0.0, reason, plan.moves),
            Reason::Underfilled { .. } => ensure!(change > 0.0, reason, plan.moves),
            Reason::Improvable { .. } => ensure!(!plan.moves.is_empty(), reason),
            Reason::Blocked { .. } => ensure!(change >= 0.0, reason, plan.moves),
            Reason::Indivisible { busiest, region } => {
                let region = crate::support::region(snapshot, region);
                ensure!(region.server.as_ref() == Some(&busiest.server), reason);
            }
            Reason::Broken { rule, violations } => {
                ensure!(plan.before.violations[rule.as_str()] == *violations, reason);
            }
            Reason::Balanced => {
                let peaks = &plan.before.peaks;
                ensure!(
                    peaks
                        .get("read_rate")
                        .is_none_or(|peak| peak.ratio < 1.3 || peak.amount < 200.0),
                    peaks
                );
            }
            _ => {}
        }
    }
    for step in &plan.moves {
        let reason = step.reason.as_str();
        ensure!(
            plan.before.violations.contains_key(reason) || plan.before.costs.contains_key(reason),
            step
        );
        ensure!(!["moves", "moved_requests"].contains(&reason), step);
    }
    Ok(())
}

/// Makes each move of which an outlook says that it would lower a rule's count.
fn named_moves_help(balancer: &Balancer, snapshot: &Snapshot) -> Result<(), String> {
    for unmet in balancer.check(snapshot, &[]).unwrap().unmet {
        let Some(named) = unmet.why.strip_suffix("\" would lower the count") else { continue };
        let parts: Vec<_> = named.split('"').collect();
        let (region, to) = (parts[1], parts[parts.len() - 1]);
        let mut moved = snapshot.clone();
        moved.regions.iter_mut().find(|it| it.name == region).unwrap().server = Some(to.into());
        let left = balancer.check(&moved, &[]).unwrap().before.violations[unmet.rule.as_str()];
        // Isolation may choose other servers after the move, and then counts against those.
        let dedicated = |snapshot| balancer.plan(snapshot).unwrap().dedicated;
        ensure!(left < unmet.count || dedicated(snapshot) != dedicated(&moved), unmet, left);
    }
    Ok(())
}

#[test]
fn each_server_and_rule_that_a_reason_names_is_as_the_plan_has_it() {
    for caps in ["", "waves: {single: true}, budget: {max_moves: 3}"] {
        for_all(200, worlds(8, 60, 7), |world| {
            let (balancer, snapshot) = (world.balancer(caps), world.snapshot(&world.start()));
            let plan = balancer.plan(&snapshot).unwrap();
            are_true(&balancer, &snapshot, &plan)?;
            let after = applied(&snapshot, &plan);
            let next = balancer.plan(&after).unwrap();
            for unmet in &plan.unmet {
                let goes_on = unmet.why.contains("to later plans");
                ensure!(!goes_on || !next.moves.is_empty(), unmet);
            }
            named_moves_help(&balancer, &snapshot)?;
            named_moves_help(&balancer, &after)?;
            are_true(&balancer, &after, &next)
        });
    }
}

fn hot_server() -> Snapshot {
    let mut snapshot = cluster(4, &[("app:orders", &[4]), ("idle", &[0, 4, 4, 4])]);
    snapshot.regions[..4].iter_mut().for_each(|region| region.read_rate = 40_000.0.into());
    snapshot
}

#[test]
fn the_sentence_names_the_server_the_load_and_its_source() {
    let plan = balancer("weights: {table_skew: 0}").plan(&hot_server()).unwrap();
    let wanted = "s0 serves 4.0 times its share of reads (160,000 a second), mostly from 3 regions of app:orders";
    assert_eq!(plan.why, wanted);
    // Half of them only make up for the others.
    assert!(plan.moves.len() == 6 && plan.moves.iter().all(|step| step.reason == "read_rate"));
}

#[test]
fn a_peak_that_limits_block_is_not_called_balanced() {
    let mut snapshot = hot_server();
    for server in &mut snapshot.servers {
        server.limits = [("regions", 4.0)].into_iter().collect();
    }
    let plan = balancer("").plan(&snapshot).unwrap();
    assert_eq!(plan.moves, []);
    assert!(
        matches!(plan.reasons[0], Reason::Blocked { obstacle: Obstacle::NoRoom, .. }),
        "{}",
        plan.why
    );
}

#[test]
fn a_rack_that_is_too_small_is_named_and_a_setting_lifts_its_bound() {
    let mut snapshot = cluster(10, &[("t", &[20; 10])]);
    for n in 0..100 {
        snapshot.regions[100 + n].replica_of = Some(snapshot.regions[n].name.clone());
    }
    snapshot.servers[1..].iter_mut().for_each(|server| server.rack = Some("/large".into()));
    snapshot.servers[0].rack = Some("/forgotten".into());
    let rule = "conditionals: [distribute-replicas]";
    let plan = balancer(rule).plan(&snapshot).unwrap();
    assert_eq!(plan.after.peaks["regions"].ratio, 1.5);
    assert!(plan.unmet[0].why.contains("/forgotten"), "{:?}", plan.unmet);
    let lifted =
        balancer(&format!("{rule}, balance: {{small_rack_share: 10}}")).plan(&snapshot).unwrap();
    assert_eq!((lifted.after.peaks["regions"].ratio, lifted.unmet.len()), (5.0, 0));
}

#[test]
fn a_hot_server_beside_cordons_is_not_called_balanced() {
    for (cordoned, obstacle) in [(1..4, "only live servers"), (0..1, "a cordoned server")] {
        let mut snapshot = cluster(4, &[("t", &[10; 4])]);
        for (number, region) in snapshot.regions.iter_mut().enumerate() {
            region.read_rate = if number < 10 { 2000.0 } else { 100.0 }.into();
        }
        for server in &mut snapshot.servers[cordoned] {
            server.state = ServerState::Cordoned;
        }
        let why = balancer("").plan(&snapshot).unwrap().why;
        assert!(why.starts_with("s0 serves 3.5 times") && why.contains(obstacle), "{why}");
    }
}
