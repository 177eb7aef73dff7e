//! The bounds on a page's size, and on what a status keeps.

use balancer_core::{Balancer, Plan, Region, RegionMove, Server, Snapshot, Timestamp};
use balancer_view::status::{GroupStatus, Round};
use balancer_view::{PlanView, html::plan_page};

use crate::support::Planned;

/// Regions are dealt out over the servers, and all move to the next one. Every name has `padding`.
fn all_moving(servers: usize, regions: usize, padding: &str) -> Planned {
    let server = |n: usize| format!("rs{}{padding}.example.com,16020,1734282276573", n % servers);
    let (mut snapshot, mut moves) = (Snapshot::default(), Vec::new());
    for n in 0..servers {
        let rack = Some(format!("/zone{}/rack{}{padding}", n % 3, n / 4).into());
        snapshot.servers.push(Server { rack, ..Server::new(server(n)) });
    }
    for n in 0..regions {
        let (name, table) = (format!("{n:032x}{padding}"), format!("t{}{padding}", n % 11));
        let mut region = Region::new(name, table, server(n));
        let rate = (1000 + n % servers * 37 % 1009) as f64;
        (region.read_rate, region.write_rate) = (rate.into(), (rate / 3.0).into());
        (region.storefile_mb, region.memstore_mb) = (rate.into(), (rate / 7.0).into());
        region.start_key = Some(format!("{n:08}{padding}").into());
        region.end_key = Some(format!("{:08}{padding}", n + 11).into());
        let (from, to) = (region.server.clone(), server(n + 1).into());
        let reason = "read_rate".into();
        moves.push(RegionMove { region: region.name.clone(), from, to, wave: 0, reason });
        snapshot.regions.push(region);
    }
    let balancer = Balancer::builder().build();
    let usage = balancer.usage(&snapshot, &moves).unwrap();
    let score = balancer.check(&snapshot, &[]).unwrap().before;
    let mut plan = Plan::default();
    (plan.moves, plan.before, plan.after) = (moves, score.clone(), score);
    Planned { snapshot, balancer, plan, usage }
}

#[test]
fn the_page_stays_under_5_mb_when_all_200_000_regions_move() {
    let page = plan_page(&all_moving(10_000, 200_000, "").view(), "cluster.json", &[]);
    assert!((4_000_000..5_000_000).contains(&page.len()), "{}", page.len());
    assert!(page.contains("of 200,000 moves. Searches, copies and downloads have only those"));
    assert!(!page.contains("of 10,000 servers. Searches"));
}

#[test]
fn long_names_that_grow_when_escaped_do_not_break_the_bound() {
    let page = plan_page(&all_moving(1000, 3000, &"<".repeat(200)).view(), "cluster.json", &[]);
    assert!(page.len() < 5_000_000, "{}", page.len());
}

#[test]
fn an_empty_cluster_has_a_page() {
    assert!(plan_page(&Planned::new(Snapshot::default()).view(), "-", &[]).contains("No moves."));
}

#[test]
fn a_status_stays_within_its_memory_over_days_of_rounds() {
    let padding = "x".repeat(900);
    let [small, mut large] = [all_moving(12, 24, &padding), all_moving(12, 6000, &padding)];
    large.plan.why = padding.repeat(9);
    let round = |view: &PlanView<'_>, number: i64| {
        Round::new(view, &[], None, Timestamp::from_second(30 * number).unwrap())
    };
    let (small, large) = (small.view(), large.view());
    let mut status = GroupStatus::new(round(&small, 0));
    for number in 1..6020 {
        status.add(round(if number < 6000 { &small } else { &large }, number));
    }
    let bytes = -allocation_counter::measure(|| drop(status)).bytes_current as usize;
    assert!((GroupStatus::MOST_BYTES / 3..GroupStatus::MOST_BYTES).contains(&bytes), "{bytes}");
}
