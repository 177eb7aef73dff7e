//! The load history, as seen from outside: by the plans, and by the snapshots that are recorded.

use std::time::Duration;

use balancer_core::{
    Load, Plan, Region, Server, ServerState, Snapshot, Stopped, Timestamp, WhatIf,
};
use balancer_service::CallOptions;
use tonic::Code;

use crate::{record::recorded, support::*};

pub(crate) fn at(second: i64, snapshot: Snapshot) -> Snapshot {
    Snapshot { taken_at: Timestamp::from_second(1_800_000_000 + second).ok(), ..snapshot }
}

fn counted(name: &str, server: &str, count: u64) -> Region {
    Region { read_count: Some(count), ..Region::new(name, "t", server) }
}

fn sample(second: i64, regions: Vec<Region>) -> Snapshot {
    at(
        second,
        Snapshot { servers: ["a", "b"].map(Server::new).into(), regions, ..Snapshot::default() },
    )
}

/// As a master has it: with counts that have run for `second`s, in place of rates.
pub(crate) fn as_counters(second: i64, rated: &Snapshot) -> Snapshot {
    let mut snapshot = at(second, rated.clone());
    let count =
        |rate: &mut Load| std::mem::take(rate).known().map(|it| (it * second as f64) as u64);
    for region in &mut snapshot.regions {
        region.read_count = count(&mut region.read_rate);
        region.write_count = count(&mut region.write_rate);
    }
    snapshot
}

/// A master that reads back what the planner was given.
struct Master {
    service: Service,
    files: Files,
    sent: usize,
}

impl Master {
    async fn new() -> Self {
        let files = Files::new();
        Self { service: Service::start(&["--record", &files.path("")]).await, files, sent: 0 }
    }

    async fn send(&mut self, snapshot: Snapshot) -> (Plan, Snapshot) {
        let plan = self.service.plan(&snapshot, &named("c")).await;
        self.sent += 1;
        self.service.until_metric(r#"records_total{result="ok"}"#, self.sent as f64).await;
        let latest = recorded(&self.files.path("c"), ".snapshot.json").pop().unwrap();
        (plan, balancer_io::read_snapshot(latest.as_ref()).unwrap().0)
    }

    async fn rates(&mut self, second: i64, regions: Vec<Region>) -> Vec<Option<f64>> {
        let (_, seen) = self.send(sample(second, regions)).await;
        seen.regions.iter().map(|region| region.read_rate.known().map(f64::round)).collect()
    }

    /// The rate of one region after these (second, count) pairs.
    async fn rate_after(&mut self, samples: &[(i64, u64)]) -> Option<f64> {
        let mut rate = None;
        for &(second, count) in samples {
            rate = self.rates(second, vec![counted("r", "a", count)]).await[0];
        }
        rate
    }
}

#[tokio::test]
async fn a_counter_that_resets_keeps_a_sound_rate() {
    let samples = [(0, 1000), (1, 1100), (2, 50), (3, 150)];
    assert_eq!(Master::new().await.rate_after(&samples).await, Some(100.0));
}

#[tokio::test]
async fn late_repeated_and_missing_samples_leave_the_rate_alone() {
    let mut master = Master::new().await;
    let samples = [(0, 0), (20, 2000), (10, 1000), (20, 2000), (300, 30_000), (5, 500)];
    assert_eq!(master.rate_after(&samples).await, Some(100.0));
    assert_eq!(master.rates(310, vec![Region::new("r", "t", "a")]).await, [Some(100.0)]);
    assert_eq!(master.rate_after(&[(320, 32_000)]).await, Some(100.0));
}

#[tokio::test]
async fn daughters_share_their_parents_rate() {
    let mut master = Master::new().await;
    master.rate_after(&[(0, 0), (10, 1000)]).await;
    let daughters = vec![counted("d1", "a", 0), counted("d2", "a", 0)];
    assert_eq!(master.rates(20, daughters).await, [Some(50.0); 2]);
}

#[tokio::test]
async fn groups_that_are_sent_apart_each_get_their_rates() {
    let mut master = Master::new().await;
    let group = |second, server: &str, count| Snapshot {
        servers: vec![Server::new(server)],
        ..sample(second, vec![counted(server, server, count)])
    };
    master.send(group(0, "a", 0)).await;
    master.send(group(1, "b", 0)).await;
    for (second, server, count, rate) in [(10, "a", 100, 10.0), (11, "b", 70, 7.0)] {
        let (_, seen) = master.send(group(second, server, count)).await;
        assert_eq!(seen.regions[0].read_rate, Load::Known(rate));
        assert_eq!(seen.servers[0].state, ServerState::Live);
    }
}

#[tokio::test]
async fn capped_plans_that_dedicate_servers_start_no_grace_period() {
    let service = Service::start(&[]).await;
    let config = serde_json::json!({
        "conditionals": ["isolate-meta", "isolate-system"],
        "waves": {"single": true},
        "budget": {"max_moves_per_server": 10},
    });
    let mut totals = Vec::new();
    for grace in ["10m", "0s"] {
        let mut options =
            CallOptions { config: config.as_object().unwrap().clone(), ..named(grace) };
        options.config.insert("history".into(), serde_json::json!({"grace": grace}));
        let users = (0..180).map(|n| Region::new(format!("r{n}"), "t", format!("s{}", n / 30)));
        let system = ["hbase:meta", "hbase:namespace", "hbase:quota"];
        let mut snapshot = Snapshot {
            servers: (0..6).map(|n| Server::new(format!("s{n}"))).collect(),
            regions: users.chain(system.map(|table| Region::new(table, table, "s0"))).collect(),
            ..Snapshot::default()
        };
        let (mut moves, mut violations) = (0, 0);
        for minute in 0..12 {
            let plan = service.plan(&at(60 * minute, snapshot.clone()), &options).await;
            snapshot.apply(&plan.moves).unwrap();
            (moves, violations) = (moves + plan.moves.len(), plan.after.total_violations());
        }
        assert_eq!(violations, 0, "grace {grace}");
        totals.push(moves);
    }
    assert!(totals[0] == totals[1] && totals[0] < 70, "{totals:?}");
}

#[tokio::test]
async fn only_a_move_that_was_made_holds_its_region_still() {
    let (mut master, mut snapshot) = (Master::new().await, small());
    let (first, _) = master.send(at(0, snapshot.clone())).await;
    let (again, _) = master.send(at(60, snapshot.clone())).await;
    assert!(!first.moves.is_empty() && again.moves == first.moves);

    // The moves are made. One of their regions turns hot, and would be the best to move on.
    snapshot.apply(&first.moves).unwrap();
    let moved = |name: &str| first.moves.iter().any(|step| step.region == name);
    for region in snapshot.regions.iter_mut().filter(|region| moved(&region.name)) {
        region.read_rate = Load::Known(1e5);
    }
    let (cooling, seen) = master.send(at(120, snapshot.clone())).await;
    assert!(seen.regions.iter().all(|region| region.cooling_down == moved(&region.name)));
    assert!(!cooling.moves.iter().any(|step| moved(&step.region)));
    let (cooled, _) = master.send(at(3600, snapshot)).await;
    assert!(cooled.moves.iter().any(|step| moved(&step.region)));
}

#[tokio::test]
async fn one_sample_only_places_and_mends_and_says_why() {
    let (service, mut cluster) = (Service::start(&[]).await, small());
    cluster.regions[50].server = None;
    let options = CallOptions { enable: vec!["isolate-meta".into()], ..named("c") };
    let first = service.plan(&as_counters(1000, &cluster), &options).await;
    assert_eq!((first.stopped, first.after.total_violations()), (Stopped::NeedsRates, 0));
    assert!(first.why.contains("more samples"), "{}", first.why);
    assert!(first.moves.iter().all(|step| step.from.is_none() || step.reason == "isolate-meta"));
    assert!(first.moves.iter().any(|step| step.from.is_none()));
    let second = service.plan(&as_counters(1300, &cluster), &options).await;
    assert_eq!(second.stopped, Stopped::NeedsRates, "one interval may be a burst");
    let third = service.plan(&as_counters(1600, &cluster), &options).await;
    assert_eq!(third.stopped, Stopped::Converged);
    assert!(third.after.peaks["read_rate"].ratio < third.before.peaks["read_rate"].ratio);
}

#[tokio::test]
async fn restarting_on_a_settled_cluster_moves_nothing() {
    let (service, mut cluster) = (Service::start(&[]).await, cluster(12, 1200));
    let mut moves = Vec::new();
    for round in 1..=5 {
        let plan = service.plan(&as_counters(round * 1000, &cluster), &named("c")).await;
        cluster.apply(&plan.moves).unwrap();
        moves.push(plan.moves.len());
    }
    assert!(matches!(moves[..], [0, 0, (1..), 0, 0]), "{moves:?}");
    service.server.stop().await;

    let service = Service::start(&[]).await;
    for (second, stopped) in
        [(6000, Stopped::NeedsRates), (6300, Stopped::NeedsRates), (6600, Stopped::Balanced)]
    {
        let plan = service.plan(&as_counters(second, &cluster), &named("c")).await;
        assert_eq!((plan.moves, plan.stopped), (vec![], stopped));
    }
}

#[tokio::test]
async fn questions_what_ifs_and_refused_snapshots_teach_nothing() {
    let mut master = Master::new().await;
    master.rate_after(&[(0, 0), (10, 1000)]).await;
    let (client, elsewhere) =
        (master.service.client.clone(), sample(15, vec![counted("r", "b", 9)]));
    let verdict = client.check(&elsewhere, &[], &named("c")).await.unwrap().value;
    assert!(verdict.before.peaks.contains_key("read_rate"), "they do read the history");
    client.explain(&elsewhere, &named("c")).await.unwrap();
    let what_if = vec![WhatIf::Drain("a".into())];
    client.plan(&elsewhere, &CallOptions { what_if, ..named("c") }).await.unwrap();
    master.sent += 1;
    let invalid = sample(16, vec![counted("r", "unlisted", 9)]);
    assert_fails(client.plan(&invalid, &named("c")).await, Code::InvalidArgument, "unlisted");

    let (_, seen) = master.send(sample(20, vec![counted("r", "a", 2000)])).await;
    assert_eq!((seen.regions[0].read_rate, seen.regions[0].cooling_down), (100.0.into(), false));
}

#[tokio::test]
async fn an_invalid_snapshot_of_any_size_gets_the_librarys_error_and_leaves_no_trace() {
    let faults: [fn(&mut Snapshot); 6] = [
        |snapshot| snapshot.regions[1].name = snapshot.regions[0].name.clone(),
        |snapshot| snapshot.regions[0].server = Some("unlisted".into()),
        |snapshot| snapshot.regions[0].read_rate = Load::Known(1e300),
        |snapshot| snapshot.servers[1].name = snapshot.servers[0].name.clone(),
        |snapshot| snapshot.servers[0].capacity = Some(f64::NAN),
        |snapshot| snapshot.servers[0].measured_capacity = Some(-1.0),
    ];
    let (service, valid) = (Service::start(&[]).await, |second| as_counters(second, &small()));
    for (second, id) in [(100, "c"), (200, "c"), (100, "spared"), (200, "spared")] {
        service.plan(&valid(second), &named(id)).await;
    }
    for (spoil, regions) in faults.into_iter().flat_map(|spoil| [(spoil, 10), (spoil, 120)]) {
        let mut invalid = at(250, valid(9000));
        invalid.regions.truncate(regions);
        spoil(&mut invalid);
        let error = service.client.plan(&invalid, &named("c")).await.unwrap_err();
        assert_eq!(error.to_string(), invalid.validate().unwrap_err().to_string());
    }
    let spared = service.plan(&valid(300), &named("spared")).await;
    assert_eq!(service.plan(&valid(300), &named("c")).await, spared);
}

#[tokio::test]
async fn a_slow_server_is_measured_and_an_emptied_one_gets_its_grace() {
    let (mut master, mut cluster) = (Master::new().await, cluster(12, 240));
    cluster.servers.truncate(10);
    for (index, server) in cluster.servers.iter_mut().enumerate() {
        server.task_ms = Some(if index == 0 { 200.0 } else { 100.0 });
    }
    for round in 0..12 {
        master.send(at(round * 600, cluster.clone())).await;
    }
    let [emptied, heir] = [1, 2].map(|index| Some(cluster.servers[index].name.clone()));
    let leaving = cluster.regions.iter_mut().filter(|region| region.server == emptied);
    leaving.for_each(|region| region.server = heir.clone());
    let (plan, seen) = master.send(at(6660, cluster)).await;
    assert!(seen.servers[0].measured_capacity.is_some_and(|it| it < 0.8), "{:?}", seen.servers[0]);
    assert!(plan.moves.iter().all(|step| Some(&step.to) != emptied.as_ref()));
}

/// Whether each cluster in turn had a history to give it rates.
async fn remembered(flags: &[&str], pause: Duration, ids: &[&str]) -> Vec<bool> {
    let (service, mut known) = (Service::start(flags).await, Vec::new());
    for (round, id) in (1..).zip(ids) {
        let plan = service.plan(&as_counters(round * 100, &small()), &named(id)).await;
        known.push(plan.before.peaks.contains_key("read_rate"));
        tokio::time::sleep(pause).await;
    }
    known
}

#[tokio::test]
async fn histories_are_apart_and_bounded_in_number_size_and_age() {
    let (now, ids) = (Duration::ZERO, ["a", "b", "a", "c", "a", "b"]);
    assert_eq!(remembered(&[], now, &ids).await, [false, false, true, false, true, true]);
    for flags in [["--max-clusters", "2"], ["--max-history-regions", "300"]] {
        assert_eq!(remembered(&flags, now, &ids).await, [false, false, true, false, true, false]);
    }
    let short = ["--max-history-age", "20ms"];
    assert_eq!(remembered(&short, Duration::from_millis(30), &["a", "a"]).await, [false; 2]);
    // A call with no id has no history, and takes the place of none.
    let one = ["--max-clusters", "1"];
    assert_eq!(remembered(&one, now, &["a", "", "", "a"]).await, [false, false, false, true]);
}

#[tokio::test]
async fn a_cluster_id_without_a_time_gets_a_warning() {
    let service = Service::start(&[]).await;
    let warnings = service.client.plan(&small(), &named("c")).await.unwrap().warnings;
    assert!(warnings.concat().contains("no taken_at"));
}
