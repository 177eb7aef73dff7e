//! `--state`: load histories that outlast the process.

use std::process::Command;
use std::time::{Duration, SystemTime};
use std::{fs, path::Path};

use balancer_core::{Config, History, Load, Region, Server, ServerState, Snapshot, Stopped};
use balancer_service::CallOptions;
use tokio::time::sleep;

use crate::history::{as_counters, at};
use crate::process::{BINARY, Process};
use crate::{program::check, record::recorded, support::*};

const ROUND: i64 = 300;

fn histories(files: &Files) -> Vec<String> {
    recorded(&files.path(""), ".history")
}

/// The one history in the folder, which must be whole.
fn saved(files: &Files) -> Option<History> {
    let bytes = fs::read(histories(files).pop()?).unwrap();
    Some(History::from_bytes(bytes.splitn(2, |&byte| byte == b'\n').nth(1).unwrap()).unwrap())
}

/// Sends three rounds of an uneven cluster under each id, which is enough to balance, and stops.
async fn teach(files: &Files, ids: &[CallOptions]) {
    let service = Service::start(&["--state", &files.path("")]).await;
    for id in ids {
        for round in 1..=3 {
            service.plan(&as_counters(round * ROUND, &small()), id).await;
        }
    }
    service.server.stop().await;
}

async fn remembers(caller: &Caller, id: &CallOptions) -> bool {
    caller.plan(&as_counters(4 * ROUND, &small()), id).await.stopped != Stopped::NeedsRates
}

#[tokio::test]
async fn plans_are_the_same_with_a_restart_after_every_round() {
    let (files, steady) = (Files::new(), Service::start(&[]).await);
    let (mut cluster, mut moves) = (small(), 0);
    for round in 1..=6 {
        let restarted = Service::start(&["--state", &files.path("")]).await;
        let snapshot = as_counters(round * ROUND, &cluster);
        let plan = restarted.plan(&snapshot, &named("c")).await;
        assert_eq!(plan, steady.plan(&snapshot, &named("c")).await, "round {round}");
        cluster.apply(&plan.moves).unwrap();
        moves += plan.moves.len();
        restarted.server.stop().await;
    }
    assert!(moves > 0);
}

/// Each round adds a table of one region, so a history's size tells the last round in it.
fn numbered(round: usize) -> Snapshot {
    let mut snapshot = at(round as i64 * ROUND, cluster(10, 5000));
    snapshot.regions.push(Region::new("r", format!("t{round}"), snapshot.servers[0].name.clone()));
    snapshot
}

#[tokio::test]
async fn a_kill_at_any_moment_loses_at_most_the_last_round() {
    let files = Files::new();
    let rounds_saved = || saved(&files).map_or(0, |history| history.regions() - 5000);
    let options =
        CallOptions { cluster_id: "c".into(), ..overriding(serde_json::json!({"scope": "drain"})) };
    let is_writing = || {
        let names = fs::read_dir(files.path("")).unwrap().map(|file| file.unwrap().file_name());
        names.into_iter().any(|name| balancer_io::is_draft(name.to_str().unwrap()))
    };
    for kill in 0..15 {
        let (process, caller) = Process::start(&["--state", &files.path("")]).await;
        assert!(!is_writing() && !process.log().contains("WARN"), "{}", process.log());
        let last = rounds_saved() + 1;
        caller.plan(&numbered(last), &options).await;
        // The time between two rounds.
        until(async || rounds_saved() == last).await;

        let call = caller.spawn(numbered(last + 1), options.clone());
        match kill % 3 {
            0 => sleep(Duration::from_millis(3 * kill)).await,
            1 => drop(call.await),
            _ => {
                let size = || fs::metadata(&histories(&files)[0]).unwrap().len();
                let before = size();
                while !is_writing() && size() == before {
                    tokio::task::yield_now().await;
                }
            }
        }
        drop(process);
        assert!((last..=last + 1).contains(&rounds_saved()), "kill {kill}");
    }
}

#[tokio::test]
async fn a_burst_in_the_first_interval_after_a_restart_starts_nothing() {
    // Four servers with ten regions each. Those of the first have served `burst` more reads.
    let even = |round: i64, burst: u64| {
        let region = |n: u64| Region {
            read_count: Some(30_000 * round as u64 + if n < 10 { burst } else { 0 }),
            ..Region::new(format!("r{n}"), "t", format!("s{}", n / 10))
        };
        let servers = (0..4).map(|n| Server::new(format!("s{n}"))).collect();
        let regions = (0..40).map(region).collect();
        at(round * ROUND, Snapshot { servers, regions, ..Snapshot::default() })
    };
    let files = Files::new();
    let service = Service::start(&["--state", &files.path("")]).await;
    for round in 1..=24 {
        service.plan(&even(round, 0), &named("c")).await;
    }
    service.server.stop().await;

    let (_process, caller) = Process::start(&["--state", &files.path("")]).await;
    let first = caller.plan(&even(25, 300_000), &named("c")).await;
    assert_eq!((first.moves, first.stopped), (vec![], Stopped::Balanced));
    let second = caller.plan(&even(26, 600_000), &named("c")).await;
    assert!(!second.moves.is_empty(), "a hot spot that lasts is followed");
}

#[tokio::test]
async fn a_damaged_or_newer_file_is_set_aside_and_the_others_open() {
    fn replace(bytes: &mut [u8], old: &[u8], new: &[u8]) {
        let at = bytes.windows(old.len()).position(|found| found == old).unwrap();
        bytes[at..at + new.len()].copy_from_slice(new);
    }
    type Damage = fn(&mut Vec<u8>);
    let cases: [(Damage, &str); 6] = [
        (Vec::clear, "first line"),
        (|bytes| bytes.truncate(1000), "cut off"),
        (|bytes| bytes[1000] ^= 1, "damaged"),
        (|bytes| replace(bytes, b"spoilt", b"spared"), "its name"),
        (|bytes| replace(bytes, b"\"version\":1", b"\"version\":2"), "version 2"),
        (|bytes| replace(bytes, b"history\n\x01", b"history\n\x03"), "version 3"),
    ];
    for (damage, cause) in cases {
        let files = Files::new();
        teach(&files, &[named("spoilt")]).await;
        let file = histories(&files).remove(0);
        teach(&files, &[named("spared")]).await;
        let mut bytes = fs::read(&file).unwrap();
        damage(&mut bytes);
        fs::write(&file, &bytes).unwrap();

        let (process, caller) = Process::start(&["--state", &files.path("")]).await;
        let warning = process.line("set a load history aside").await;
        assert!(warning["error"].as_str().unwrap().contains(cause), "{warning}");
        assert_eq!(fs::read(format!("{file}.set-aside")).unwrap(), bytes);
        assert!(remembers(&caller, &named("spared")).await);
        assert!(!remembers(&caller, &named("spoilt")).await);
    }
}

#[tokio::test]
async fn any_id_gets_a_file_of_its_own_inside_the_folder() {
    let long = "é".repeat(128);
    let ids = [
        ("../up", ""),
        ("/", "/.."),
        (".lock", ""),
        ("a\n\0\"", "\n"),
        ("ab", "c"),
        ("a", "bc"),
        ("A", "bc"),
        (&long, &long),
    ];
    let (files, ids) = (Files::new(), ids.map(|(cluster, group)| in_group(cluster, group)));
    teach(&files, &ids).await;
    assert_eq!(histories(&files).len(), ids.len());
    assert_eq!(fs::read_dir(files.path("")).unwrap().count(), ids.len() + 1, "and the lock");
    let service = Service::start(&["--state", &files.path("")]).await;
    for id in &ids {
        assert!(remembers(&service, id).await, "{id:?}");
    }
}

#[tokio::test]
async fn a_second_service_on_the_folder_is_refused_but_a_check_is_not() {
    let files = Files::new();
    let flags = ["--state", &files.path("")];
    let _first = Process::start(&flags).await;
    let second = Command::new(BINARY).args(FREE_PORTS).args(flags).output().unwrap();
    let complaint = String::from_utf8(second.stderr).unwrap();
    assert!(
        second.status.code() == Some(1) && complaint.contains("another service"),
        "{complaint}"
    );
    assert_eq!(check(&flags), (Some(0), "".into()));
}

#[tokio::test]
async fn a_forgotten_history_loses_its_file() {
    let files = Files::new();
    teach(&files, &[named("old")]).await;
    let two_days_ago = SystemTime::now() - Duration::from_hours(48);
    fs::File::open(&histories(&files)[0]).unwrap().set_modified(two_days_ago).unwrap();
    let service = Service::start(&["--state", &files.path(""), "--max-clusters", "1"]).await;
    until(async || histories(&files).is_empty()).await;

    service.plan(&as_counters(ROUND, &small()), &named("first")).await;
    until(async || histories(&files).len() == 1).await;
    let first = histories(&files);
    service.plan(&as_counters(ROUND, &small()), &named("second")).await;
    service.plan(&small(), &CallOptions::default()).await;
    service.server.stop().await;
    assert!(histories(&files).len() == 1 && histories(&files) != first);
}

#[tokio::test]
async fn a_disk_that_hangs_or_fails_holds_up_no_answer() {
    let files = Files::new();
    teach(&files, &[named("c")]).await;
    let (process, caller) = Process::start(&["--state", &files.path("")]).await;
    let file = histories(&files).remove(0);
    fs::remove_file(&file).unwrap();
    fs::create_dir(&file).unwrap();
    assert!(remembers(&caller, &named("c")).await);
    process.line("can't save a load history").await;

    // Opening a pipe waits for a reader, and none comes.
    fs::remove_dir(&file).unwrap();
    assert!(Command::new("mkfifo").arg(&file).status().unwrap().success());
    for _ in 0..20 {
        assert!(remembers(&caller, &named("c")).await);
    }
}

#[tokio::test]
async fn records_and_state_can_share_a_folder() {
    let files = Files::new();
    let flags = ["--state", &files.path(""), "--record", &files.path("")];
    for round in 1..=3 {
        let service = Service::start(&flags).await;
        let plan = service.plan(&as_counters(round * ROUND, &small()), &named("a.history")).await;
        assert_eq!(plan.stopped == Stopped::NeedsRates, round < 3);
        service.server.stop().await;
    }
    assert_eq!(recorded(&files.path("a.history"), ".plan.json").len(), 3);
}

/// Round `round` of the cluster whose first 12 rounds are in `fixtures/v1/state`.
///
/// `s0` is slow. In round 12, `r2` splits, and `r1` and `r3` move, which empties `s3`.
fn stored_cluster(round: u64) -> Snapshot {
    let server = |n: u64| Server {
        task_ms: Some(if n == 0 { 200.0 } else { 100.0 }),
        ..Server::new(format!("s{n},16020,1"))
    };
    let region = |name: &str, on: u64, reads: u64| Region {
        read_count: Some(reads * ROUND as u64),
        ..Region::new(name, "t", server(on).name)
    };
    let mut regions = vec![region("r0", 0, 100 * round), region("r4", 4, 400 * round)];
    regions.extend(match round.checked_sub(12) {
        None => (1..4).map(|n| region(&format!("r{n}"), n, 100 * round)).collect(),
        Some(since) => vec![
            region("r1", 4, 100 * since),
            region("r2a", 2, 10 * (since + 1)),
            region("r2b", 2, 90 * (since + 1)),
            region("r3", 1, 100 * since),
        ],
    });
    let servers = (0..5).map(server).collect();
    at(round as i64 * ROUND, Snapshot { servers, regions, ..Snapshot::default() })
}

#[tokio::test]
async fn a_history_of_version_1_opens_whole() {
    let files = Files::new();
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/v1/state");
    for file in recorded(stored, ".history") {
        let name = Path::new(&file).file_name().unwrap().to_str().unwrap();
        fs::write(files.path(name), fs::read(&file).unwrap()).unwrap();
    }
    let mut next = stored_cluster(13);
    saved(&files).unwrap().observe(&mut next, &Config::default());
    let rates = Vec::from_iter(next.regions.iter().map(|region| region.read_rate));
    assert_eq!(rates, [100.0, 400.0, 100.0, 10.0, 90.0, 100.0].map(Load::Known));
    assert_eq!(next.regions[4].split_share, Some(0.9));
    assert_eq!(next.servers[0].measured_capacity, Some(0.5));
    assert_eq!(next.servers[3].state, ServerState::Cordoned);

    // A grace period holds every region still, and so hides the cool-downs.
    let (mut next, mut config) = (stored_cluster(13), Config::default());
    config.history.grace = Duration::ZERO;
    saved(&files).unwrap().observe(&mut next, &config);
    let cooling = Vec::from_iter(next.regions.iter().map(|region| region.cooling_down));
    assert_eq!(cooling, [false, false, true, false, false, true]);

    let service = Service::start(&["--state", &files.path("")]).await;
    let regions = service.metric(r#"history_regions{cluster="prod",group="batch"}"#).await;
    assert_eq!(regions, Some(6.0));
}
