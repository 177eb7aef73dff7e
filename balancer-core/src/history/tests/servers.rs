//! Grace periods and measured capacities.

use super::*;
use crate::{Dedicated, HostCapacity, Plan, RegionMove, ServerState::*};

impl Master {
    fn show(&mut self, minute: i64, servers: Vec<Server>, regions: Vec<Region>) -> Snapshot {
        let taken_at = Timestamp::from_second(1_800_000_000 + 60 * minute).ok();
        let mut snapshot = Snapshot { taken_at, servers, regions, ..Snapshot::default() };
        self.history.observe(&mut snapshot, &self.config);
        snapshot
    }

    /// The cordoned servers, then the regions that are cooling down.
    fn held(&mut self, minute: i64, servers: &[&str], regions: &[(&str, &str)]) -> Vec<String> {
        let servers = servers.iter().map(|&name| Server::new(name)).collect();
        let regions = regions.iter().map(|&(name, on)| Region::new(name, name, on)).collect();
        let Snapshot { servers, regions, .. } = self.show(minute, servers, regions);
        let cordoned = servers.iter().filter(|s| s.state == Cordoned).map(|s| &s.name);
        let cooling = regions.iter().filter(|r| r.cooling_down).map(|r| &r.name);
        cordoned.chain(cooling).map(|name| name.to_string()).collect()
    }

    /// The measured capacities of servers that each hold one region with these reads.
    fn measure(&mut self, round: i64, servers: Vec<(Server, f64)>) -> Vec<Option<f64>> {
        let region = |(server, reads): &(Server, f64)| Region {
            read_rate: Load::Known(*reads),
            ..Region::new(&server.name, "t", &server.name)
        };
        let regions = servers.iter().map(region).collect();
        let servers = servers.into_iter().map(|(server, _)| server).collect();
        self.show(5 * round, servers, regions).servers.iter().map(|s| s.measured_capacity).collect()
    }

    fn time(&mut self, round: i64, task_ms: &[f64]) -> Vec<Option<f64>> {
        let server = |(n, &ms)| (Server { task_ms: Some(ms), ..Server::new(format!("s{n}")) }, 1.0);
        self.measure(round, task_ms.iter().enumerate().map(server).collect())
    }
}

const NOTHING: [&str; 0] = [];

#[test]
fn an_emptied_server_and_its_regions_wait_together_across_a_restart() {
    let mut master = Master::default();
    master.config.history.cool_down = std::time::Duration::from_hours(1);
    let (before, after) = (["a,1,100", "b", "c"], ["a,1,200", "b", "c"]);
    master.held(0, &before, &[("r1", "a,1,100"), ("r2", "a,1,100"), ("r3", "b")]);
    assert_eq!(master.held(1, &before, &[("r1", "b"), ("r2", "a,1,100"), ("r3", "b")]), ["r1"]);
    let away = [("r1", "b"), ("r2", "c"), ("r3", "c")];
    assert_eq!(master.held(5, &before, &away), ["a,1,100", "r1", "r2", "r3"]);
    assert_eq!(master.held(14, &after, &away), ["a,1,200", "r1", "r2", "r3"]);
    assert_eq!(master.held(15, &after, &away), ["r3"]);
}

#[test]
fn a_group_waits_for_a_server_that_is_being_restarted_but_not_for_a_lost_one() {
    let (before, away) = ([("r1", "a"), ("r2", "b")], [("r1", "b"), ("r2", "b")]);
    let mut restarted = Master::default();
    restarted.held(0, &["a", "b"], &before);
    let mut lost = Master { history: restarted.history.clone(), ..Master::default() };
    assert_eq!(lost.held(1, &["b"], &away), NOTHING);
    assert_eq!(lost.held(2, &["a", "b"], &away), NOTHING, "it is refilled at once");
    assert_eq!(restarted.held(1, &["a", "b"], &away), ["a", "r1", "r2"]);
    assert_eq!(restarted.held(6, &["b"], &away), ["r1", "r2"]);
    assert_eq!(restarted.held(11, &["a", "b"], &away), NOTHING);
}

#[test]
fn a_new_server_and_a_restarted_one_that_kept_its_regions_get_no_grace() {
    let mut master = Master::default();
    master.held(0, &["a,1,100", "b"], &[("r", "a,1,100")]);
    assert_eq!(master.held(1, &["a,1,200", "b", "new"], &[("r", "a,1,200")]), ["r"]);
}

#[test]
fn a_server_is_not_empty_while_another_part_of_the_cluster_is_on_it() {
    let (mut master, servers) = (Master::default(), ["a", "b"]);
    for minute in [0, 1] {
        master.held(minute, &servers, &[("r1", "a")]);
        master.held(minute, &servers, &[("r2", "a")]);
    }
    assert_eq!(master.held(2, &servers, &[("r1", "b")]), ["r1"]);
    assert_eq!(master.held(2, &servers, &[("r2", "a")]), NOTHING);
    assert_eq!(master.held(3, &servers, &[("r2", "b")]), ["a", "r2"]);
}

#[test]
fn grace_never_takes_most_of_a_group_and_can_be_switched_off() {
    let mut master = Master::default();
    master.held(0, &["a", "b"], &[("r", "a")]);
    let mut off = Master { history: master.history.clone(), ..Master::default() };
    off.config.history.grace = std::time::Duration::ZERO;
    assert_eq!(off.held(1, &["a", "b"], &[("r", "b")]), ["r"]);
    assert_eq!(master.held(1, &["a", "b"], &[("r", "b")]), ["a", "r"]);
    assert_eq!(master.held(2, &["a"], &[("r", "b")]), ["r"]);
}

#[test]
fn a_live_server_that_a_plan_clears_gets_no_grace() {
    let step = |region: &str| RegionMove { region: region.into(), ..RegionMove::default() };
    let moving = |regions: &[&str]| Plan {
        moves: regions.iter().copied().map(step).collect(),
        ..Plan::default()
    };
    let keeping = |table: &str| Plan {
        dedicated: vec![Dedicated {
            servers: vec!["a".into()],
            tables: vec![table.into()],
            ..Dedicated::default()
        }],
        ..Plan::default()
    };
    let cases = [
        (Live, moving(&["r1", "r2"]), Live),
        (Live, keeping("other"), Live),
        (Live, moving(&["r1"]), Cordoned),
        (Live, keeping("t"), Cordoned),
        (Draining, moving(&["r1", "r2"]), Cordoned),
    ];
    for (state, plan, expected) in cases {
        let servers = |state| vec![Server { state, ..Server::new("a") }, Server::new("b")];
        let on = |server| ["r1", "r2"].map(|name| Region::new(name, "t", server)).into();
        let mut master = Master::default();
        let before = master.show(0, servers(state), on("a"));
        master.history.note_plan(&before, &plan);
        assert_eq!(master.show(1, servers(Live), on("b")).servers[0].state, expected, "{plan:?}");
    }
}

#[test]
fn a_group_with_a_hot_server_does_not_wait() {
    // Server 0 is emptied onto server 1. Each has four regions, with 100 reads a second by default.
    let cooling = |reads: fn(usize) -> f64, capacity_of_1| {
        let mut master = Master::default();
        master.config.capacities =
            vec![HostCapacity { hosts: "s1".into(), capacity: capacity_of_1 }];
        let mut show = |minute, first| {
            let region = |n: usize| Region {
                read_rate: (100.0 * reads(n)).into(),
                ..Region::new(n.to_string(), "t", format!("s{}", (n / 4).max(first)))
            };
            let servers = (0..8).map(|n| Server::new(format!("s{n}"))).collect();
            master.show(minute, servers, (0..32).map(region).collect())
        };
        show(0, 0);
        let after = show(1, 1);
        assert_eq!(after.servers[0].state, Cordoned);
        after.regions.iter().filter(|region| region.cooling_down).count()
    };
    let hot = |n| if n / 4 == 1 { 8.0 } else { 1.0 };
    assert_eq!(cooling(hot, 1.0), 4, "only the displaced regions wait");
    assert_eq!(cooling(hot, 8.0), 32, "a large server");
    assert_eq!(cooling(|n| if n < 4 { 8.0 } else { 1.0 }, 1.0), 32, "hot displaced regions");
    assert_eq!(cooling(|n| if n == 4 { 99.0 } else { 1.0 }, 1.0), 32, "one hot region");
}

#[test]
fn slow_task_times_lower_a_capacity_within_bounds_and_fast_ones_raise_none() {
    let mut master = Master::default();
    let times = [10.0, 10.0, 10.0, 20.0, 1000.0, 1.0, 11.0, 10.0];
    let rounds: Vec<_> = (0..4).map(|round| master.time(round, &times)).collect();
    assert_eq!(rounds[2], [None; 8]);
    assert_eq!(rounds[3], [None, None, None, Some(0.5), Some(0.25), None, None, None]);
}

#[test]
fn a_capacity_returns_when_the_server_recovers_or_stops_reporting() {
    let mut master = Master::default();
    (0..12).for_each(|round| drop(master.time(round, &[10.0, 10.0, 20.0])));
    let mut silent = Master { history: master.history.clone(), ..Master::default() };
    let mut after = |round| silent.measure(round, vec![(Server::new("s2"), 1.0)])[0];
    assert_eq!([after(12), after(24)], [Some(0.5), None]);
    let speeds: Vec<_> = (12..40).map(|n| master.time(n, &[10.0; 3])[2].unwrap_or(1.0)).collect();
    assert!(speeds.is_sorted() && speeds[0] == 0.5 && speeds[27] == 1.0, "{speeds:?}");
}

#[test]
fn noise_and_a_pause_change_no_capacity() {
    let (mut master, mut random) = (Master::default(), ChaCha8Rng::seed_from_u64(1));
    let mut slow = Vec::new();
    for round in 0..500 {
        let mut times: Vec<f64> = (0..20).map(|_| random.random_range(8.5..11.5)).collect();
        times[0] *= 2.0;
        times[1] *= if round % 50 == 1 { 100.0 } else { 1.0 };
        let measured = master.time(round, &times);
        assert_eq!(measured[1..], [None; 19], "round {round}");
        slow.extend(measured[0]);
    }
    slow.dedup();
    assert!(matches!(slow[..], [capacity] if (0.42..0.6).contains(&capacity)), "{slow:?}");
}

#[test]
fn task_times_compare_only_servers_of_one_stated_capacity() {
    let mut master = Master::default();
    master.config.capacities = vec![HostCapacity { hosts: "s[3-6]".into(), capacity: 4.0 }];
    let times = [30.0, 30.0, 30.0, 10.0, 10.0, 10.0, 20.0];
    let measured = (0..5).map(|round| master.time(round, &times)).last().unwrap();
    assert_eq!(measured, [None, None, None, None, None, None, Some(2.0)]);
}

#[test]
fn a_server_with_a_cold_cache_is_not_judged() {
    let mut master = Master::default();
    let slow =
        |name| Server { task_ms: Some(if name == "d" { 20.0 } else { 10.0 }), ..Server::new(name) };
    let mut measured = |minute, on| {
        let regions = [("1", "a"), ("2", "b"), ("3", "c"), ("4", on)];
        let regions = regions.map(|(name, on)| Region::new(name, "t", on));
        master.show(minute, ["a", "b", "c", "d"].map(slow).into(), regions.into()).servers[3]
            .measured_capacity
    };
    measured(0, "a");
    let first = (1..20).find(|round| measured(5 * round, "d").is_some());
    assert_eq!(first, Some(9), "30 minutes of warming up from round 1, then three samples");
}

#[test]
fn utilization_settles_although_plans_act_on_it() {
    let mut master = Master::default();
    let speeds = [0.5, 1.0, 1.0, 1.0, 1.0];
    let (mut shares, mut seen) = ([1.0; 5], Vec::new());
    for round in 0..200 {
        let total: f64 = shares.iter().sum();
        let server = |n: usize| {
            let reads = 1000.0 * shares[n] / total;
            let utilization = Some(0.25 + reads / speeds[n] / 600.0);
            (Server { utilization, ..Server::new(format!("s{n}")) }, reads)
        };
        let measured = master.measure(round, (0..5).map(server).collect());
        shares = std::array::from_fn(|n| measured[n].unwrap_or(1.0));
        seen.push(shares);
    }
    seen.dedup();
    assert!(seen.len() <= 3 && (0.45..0.65).contains(&shares[0]), "{seen:?}");
    assert_eq!(shares[1..], [1.0; 4]);
}
