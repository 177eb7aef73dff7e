//! Deadlines, callers that leave, panics, and more calls than the service can take.
//!
//! How soon the service reacts is measured in `benches/service.rs`.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use balancer_core::{Control, ErrorKind, Stopped};
use balancer_service::CallOptions;
use serde_json::json;
use tokio::{task::JoinSet, time::timeout};
use tokio_stream::StreamExt;
use tonic::Code;

use crate::{process::Process, support::*};

#[tokio::test]
async fn a_deadline_yields_the_best_plan_so_far() {
    let (service, snapshot) = (Service::start(&[]).await, small());
    // The client gives up at the deadline, so an answer is an answer in time.
    let client = service.client.clone().with_timeout(Duration::from_secs(8));
    let answer = client.plan(&snapshot, &endless()).await.unwrap();
    let plan = answer.value;
    assert_eq!((plan.stopped, answer.warnings), (Stopped::TimeLimit, vec![]));
    assert!(plan.after.total_cost < plan.before.total_cost);
    assert_eq!(library(json!({})).check(&snapshot, &plan.moves).unwrap().unsafe_moves, []);
}

#[tokio::test]
async fn a_deadline_that_passes_in_the_queue_frees_the_place() {
    let service = Service::start(&["--concurrency", "1"]).await;
    let _held = service.hold_a_plan().await;
    let client = service.client.clone().with_timeout(Duration::from_millis(200));
    assert_fails(client.plan(&small(), &endless()).await, Code::DeadlineExceeded, "");
    service.until_metric("waiting_calls", 0.0).await;
}

#[tokio::test]
async fn a_check_and_a_question_about_a_region_keep_to_the_time_ceiling() {
    let (service, snapshot) = (Service::start(&["--max-time", "1ns"]).await, small());
    let (client, options) = (&service.client, CallOptions::default());
    assert_fails(
        client.check(&snapshot, &[], &options).await,
        Code::DeadlineExceeded,
        "--max-time",
    );
    let asked = client.explain_region(&snapshot, &snapshot.regions[0].name, None, &options).await;
    assert_fails(asked, Code::DeadlineExceeded, "--max-time");
}

#[test]
fn a_check_whose_caller_has_gone_stops_between_two_moves() {
    let snapshot = small();
    let moves = library_plan(&snapshot, json!({})).moves;
    let asked = AtomicUsize::new(0);
    let cancelled = || asked.fetch_add(1, SeqCst) >= 3;
    let control = Control { cancelled: Some(&cancelled), ..Control::default() };
    let error = library(json!({})).check_with(&snapshot, &moves, control).unwrap_err();
    assert!(moves.len() > 4 && error.kind == ErrorKind::CutShort, "{error}");
    assert_eq!(asked.into_inner(), 4);
}

#[tokio::test]
async fn a_caller_that_cancels_or_disconnects_stops_its_search() {
    let service = Service::start(&["--max-time", "1h"]).await;
    let cancelled = service.spawn(small(), endless());
    service.until_metric("running_calls", 1.0).await;
    cancelled.abort();
    service.until_metric(r#"runs_total{stopped="cancelled"}"#, 1.0).await;
    service.until_metric("running_calls", 0.0).await;

    // A runtime that ends closes its sockets without a word, as a process that dies does.
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build().unwrap();
    let _call = {
        let _inside = runtime.enter();
        service.another().spawn(small(), endless())
    };
    service.until_metric("running_calls", 1.0).await;
    runtime.shutdown_background();
    service.until_metric(r#"runs_total{stopped="cancelled"}"#, 2.0).await;
    service.until_metric("charged_bytes", 0.0).await;
}

#[tokio::test]
async fn beyond_the_queue_calls_are_refused_at_once() {
    let service = Service::start(&["--concurrency", "1", "--queue", "1"]).await;
    let running = service.hold_a_plan().await;
    let queued = service.spawn(small(), CallOptions::default());
    service.until_metric("waiting_calls", 1.0).await;
    // Nothing ends until the gate opens, so this refusal did not wait for room.
    let refused = service.client.plan(&cluster(20, 20_000), &CallOptions::default()).await;
    assert_fails(refused, Code::ResourceExhausted, "the service is full");
    assert!(!queued.is_finished());
    service.gate.0.open();
    running.await.unwrap().unwrap();
    assert_eq!(timeless(queued.await.unwrap().unwrap().value), library_plan(&small(), json!({})));
}

#[tokio::test]
async fn health_answers_under_full_load() {
    let service = Service::start(&["--concurrency", "3", "--queue", "2"]).await;
    let _calls = [(); 5].map(|()| service.spawn(small(), enabling("gate")));
    service.until_metric("running_calls", 3.0).await;
    service.until_metric("waiting_calls", 2.0).await;
    // No plan ends while the gate is shut, so this answer waited for none.
    assert!(service.is_healthy("").await);
}

#[tokio::test]
async fn memory_is_bounded_for_one_call_and_for_all() {
    let service = Service::start(&["--max-memory", "1MB"]).await;
    let (client, options) = (&service.client, CallOptions::default());
    let too_large = |outcome| assert_fails(outcome, Code::ResourceExhausted, "too large");
    too_large(client.plan(&cluster(6, 5000), &options).await.map(drop));
    too_large(client.check(&cluster(6, 5000), &[], &options).await.map(drop));
    // Few bytes on the wire can be many in memory.
    let status = service.stock().plan(request(lopsided(5000))).await.unwrap_err();
    too_large(Err(status.into()));

    service.until_metric("charged_bytes", 0.0).await;
    let held = service.spawn(cluster(6, 600), enabling("gate"));
    service.until_metric("running_calls", 1.0).await;
    assert_fails(
        client.plan(&cluster(6, 600), &options).await,
        Code::ResourceExhausted,
        "other calls",
    );
    service.gate.0.open();
    held.await.unwrap().unwrap();
    service.until_metric("charged_bytes", 0.0).await;
    client.plan(&cluster(6, 600), &options).await.unwrap();
}

#[tokio::test]
async fn a_stalled_upload_loses_its_place() {
    let service = Service::start(&["--upload-timeout", "100ms"]).await;
    let stalled = tokio_stream::once(part(lopsided(2), false)).chain(tokio_stream::pending());
    let status = service.stock().stream_plan(stalled).await.unwrap_err();
    assert_eq!(status.code(), Code::DeadlineExceeded);
    assert_eq!(service.metric("waiting_calls").await, Some(0.0));
}

#[tokio::test]
async fn a_panic_in_a_rule_fails_that_call_only() {
    let service = Service::start(&["--concurrency", "2", "--queue", "0"]).await;
    let beside = service.hold_a_plan().await;
    for _ in 0..3 {
        let outcome = service.client.plan(&small(), &enabling("panics")).await;
        assert_fails(outcome, Code::Internal, "the rule is broken");
        let outcome = service.client.explain(&small(), &enabling("panics")).await;
        assert_fails(outcome, Code::Internal, "the rule is broken");
    }
    assert_eq!(service.plan(&small(), &named("c")).await, library_plan(&small(), json!({})));
    service.gate.0.open();
    assert!(!beside.await.unwrap().unwrap().value.moves.is_empty());
}

/// One client's calls: a good, a bad, an oversized and a cancelled one, from the `first` of these.
async fn mix(caller: Caller, first: u64) {
    let (good, mut bad, mut oversized) = (cluster(6, 300), cluster(6, 300), cluster(6, 8000));
    bad.regions[7].server = Some(format!("lost-{first}").into());
    oversized.regions[7999].name = "x".repeat(1 << 20).into();
    let config = json!({"seed": first, "threads": 1});
    let options = CallOptions { cluster_id: first.to_string(), ..overriding(config.clone()) };
    let send = |snapshot| caller.client.plan(snapshot, &options);
    for kind in first..first + 4 {
        match kind % 4 {
            0 => {
                let plan = timeless(send(&good).await.unwrap().value);
                assert_eq!(plan, library_plan(&good, config.clone()));
            }
            1 => {
                assert_fails(send(&bad).await, Code::InvalidArgument, &format!("\"lost-{first}\""))
            }
            2 => {
                let outcome = match first % 2 {
                    0 => caller.client.plan(&oversized, &options).await.map(drop),
                    _ => caller.client.check(&oversized, &[], &options).await.map(drop),
                };
                assert_fails(outcome, Code::ResourceExhausted, "bytes in one server, region");
            }
            _ => {
                let patience = Duration::from_millis(first);
                timeout(patience, caller.client.plan(&good, &endless())).await.unwrap_err();
            }
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn thirty_two_mixed_clients_get_right_answers() {
    // There is room for every call, so none is turned away.
    let (_process, caller) = Process::start(&["--queue", "128"]).await;
    (0..32).map(|first| mix(caller.another(), first)).collect::<JoinSet<_>>().join_all().await;
    for gauge in ["running_calls", "waiting_calls", "charged_bytes"] {
        caller.until_metric(gauge, 0.0).await;
    }
}

#[tokio::test]
async fn memory_stays_flat_over_many_calls() {
    let (process, caller) = Process::start(&[]).await;
    let mut snapshot = small();
    for region in &mut snapshot.regions {
        region.name = format!("{:x<20000}", region.name).into();
    }
    let resident_kb_after_50_calls = async || {
        for _ in 0..50 {
            caller.client.check(&snapshot, &[], &named("c")).await.unwrap();
        }
        process.resident_kb()
    };
    // The first calls warm the allocator. The next send 120 MB, so a leak would show.
    let (warm, later) = (resident_kb_after_50_calls().await, resident_kb_after_50_calls().await);
    assert!(later < warm + 60_000, "{warm} kB, then {later} kB");
}
