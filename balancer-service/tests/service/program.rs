//! Starting, reloading, logging and stopping.

use std::process::Command;

use balancer_core::{Snapshot, Stopped};
use balancer_service::CallOptions;
use serde_json::json;
use tonic::Code;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use crate::process::{BINARY, Process};
use crate::support::*;

/// The exit status and the complaint of `--check`, which never listens.
pub(crate) fn check(flags: &[&str]) -> (Option<i32>, String) {
    let output = Command::new(BINARY).arg("--check").args(flags).output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn bad_flags_and_files_are_refused_with_their_cause() {
    let files = Files::new();
    assert_eq!(check(&["--config", &files.write("good.yaml", "seed: 1")]), (Some(0), "".into()));
    for (flag, value, cause) in [
        ("--config", &*files.write("a.yaml", "seed: 1\nconditionals: [isolate-mta]"), "a.yaml:2: "),
        ("--config", &files.path("none.yaml"), "none.yaml: can't read it"),
        ("--token-file", &files.write("token", "\n"), "a token is one word"),
        ("--record", &files.path("good.yaml"), "can't record in"),
        ("--record", &files.path("good.yaml/records"), "can't record in"),
        ("--state", &files.path("good.yaml"), "can't keep state in"),
        ("--max-memory", "512", "with its unit"),
        ("--concurrency", "0", "--concurrency"),
        ("--listen", "7450", "HOST:PORT"),
    ] {
        let (status, complaint) = check(&[flag, value]);
        assert!(status == Some(2) && complaint.contains(cause), "{complaint}");
    }
}

#[test]
fn a_check_makes_no_folder() {
    let files = Files::new();
    for flag in ["--record", "--state"] {
        assert_eq!(check(&[flag, &files.path("new/folder")]), (Some(0), "".into()));
    }
    assert_eq!(std::fs::read_dir(files.path("")).unwrap().count(), 0);
}

#[test]
fn a_port_that_is_taken_is_named_and_is_worth_a_restart() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    for (grpc, metrics) in [(&*address, "127.0.0.1:0"), ("127.0.0.1:0", &address)] {
        let flags = ["--listen", grpc, "--metrics-listen", metrics];
        let output = Command::new(BINARY).args(flags).output().unwrap();
        let complaint = String::from_utf8(output.stderr).unwrap();
        assert!(complaint.starts_with(&format!("can't listen on {address}")), "{complaint}");
        assert_eq!(output.status.code(), Some(1), "the unit does not restart after status 2");
    }
}

#[tokio::test]
async fn a_file_that_is_being_written_drops_no_rule() {
    let key = "hbase.master.balancer.stochastic.conditionals.isolateMetaTable";
    let property = format!("<property><name>{key}</name><value>true</value></property>");
    let site = format!("<configuration>{property}</configuration>");
    for (name, whole, starts, defaults) in [
        ("c.yaml", "conditionals: [isolate-meta]", ["# Ours.\n", "---\n"], "{}"),
        ("site.xml", &site, ["<?xml version=\"1.0\"?>\n", "<!-- Ours. -->\n"], "<configuration/>"),
    ] {
        let files = Files::new();
        let service = Service::start(&["--config", &files.write(name, whole)]).await;
        let has_rule = async || {
            let plan = service.plan(&small(), &CallOptions::default()).await;
            plan.before.violations.contains_key("isolate-meta")
        };
        for start in ["", " \n", "\u{feff}"].into_iter().chain(starts) {
            files.write(name, start);
            assert!(service.server.reload().is_err() && has_rule().await, "{name}: {start:?}");
        }
        files.write(name, defaults);
        service.server.reload().unwrap();
        assert!(!has_rule().await);
    }
}

#[tokio::test]
async fn a_config_that_was_always_empty_holds_up_no_reload() {
    let files = Files::new();
    let service = Service::start(&["--config", &files.write("c.yaml", "# Nothing yet.")]).await;
    assert_eq!(service.server.reload(), Ok(()));
}

#[tokio::test]
async fn sighup_reloads_and_a_bad_file_keeps_the_old_config() {
    let files = Files::new();
    let (process, caller) = Process::start(&["--config", &files.write("c.yaml", "seed: 1")]).await;
    let seed = async || caller.plan(&small(), &CallOptions::default()).await.seed;
    assert_eq!(seed().await, 1);

    files.write("c.yaml", "seed: 2");
    process.signal("HUP");
    process.line("reloaded").await;
    assert_eq!(seed().await, 2);

    files.write("c.yaml", "seed: 3\nprofil: hbase");
    process.signal("HUP");
    let why = process.line("kept the old config").await["error"].to_string();
    assert!(why.contains("c.yaml:2: ") && why.contains("Did you mean"), "{why}");
    assert_eq!(seed().await, 2);
    assert_eq!(caller.metric(r#"reloads_total{result="failed"}"#).await, Some(1.0));
}

#[tokio::test]
async fn one_line_and_a_sighup_drain_a_host() {
    let files = Files::new();
    let (process, caller) = Process::start(&["--config", &files.write("c.yaml", "{}")]).await;
    let mut cluster = small();
    cluster.apply(&caller.plan(&cluster, &named("c")).await.moves).unwrap();
    let server = cluster.servers[0].clone();
    let held = |cluster: &Snapshot| {
        cluster.regions.iter().filter(|region| region.server.as_ref() == Some(&server.name)).count()
    };
    assert!(held(&cluster) > 0);

    files
        .write("c.yaml", &format!("servers: [{{hosts: {}, state: draining}}]", server.host_name()));
    process.signal("HUP");
    process.line("reloaded").await;
    cluster.apply(&caller.plan(&cluster, &named("c")).await.moves).unwrap();
    assert_eq!(held(&cluster), 0);

    files.write("c.yaml", "{}");
    process.signal("HUP");
    until(async || process.lines("reloaded").len() == 2).await;
    cluster.apply(&caller.plan(&cluster, &named("c")).await.moves).unwrap();
    assert!(held(&cluster) > 0);
}

#[tokio::test]
async fn a_reload_neither_waits_for_a_running_plan_nor_changes_it() {
    let files = Files::new();
    let service = Service::start(&["--config", &files.write("c.yaml", "seed: 1")]).await;
    let running = service.hold_a_plan().await;
    files.write("c.yaml", "seed: 2");
    service.server.reload().unwrap();
    assert_eq!(service.plan(&small(), &CallOptions::default()).await.seed, 2);
    service.gate.0.open();
    assert_eq!(running.await.unwrap().unwrap().value.seed, 1);
}

#[tokio::test]
async fn stopping_finishes_running_plans_and_turns_away_the_rest() {
    let service = Service::start(&["--concurrency", "1", "--shutdown-grace", "1h"]).await;
    let running = service.hold_a_plan().await;
    let queued = service.spawn(small(), CallOptions::default());
    service.until_metric("waiting_calls", 1.0).await;
    let watch = HealthClient::new(service.channel()).watch(HealthCheckRequest::default()).await;
    let mut watch = watch.unwrap().into_inner();
    let mut health = async || watch.message().await.unwrap().unwrap().status().as_str_name();
    assert_eq!(health().await, "SERVING");

    let stopping = tokio::spawn(service.server.stop());
    assert_eq!(health().await, "NOT_SERVING");
    assert_fails(queued.await.unwrap(), Code::Unavailable, "shutting down");
    assert!(!stopping.is_finished());
    service.gate.0.open();
    assert_eq!(running.await.unwrap().unwrap().value.stopped, Stopped::Converged);
    stopping.await.unwrap();
}

#[tokio::test]
async fn sigterm_cuts_a_long_plan_short_and_exits() {
    let (mut process, caller) = Process::start(&["--shutdown-grace", "100ms"]).await;
    let running = caller.spawn(small(), endless());
    caller.until_metric("running_calls", 1.0).await;
    process.signal("TERM");
    let plan = running.await.unwrap().unwrap().value;
    assert_eq!(plan.stopped, Stopped::Cancelled);
    assert_eq!(library(json!({})).check(&small(), &plan.moves).unwrap().unsafe_moves, []);
    assert_eq!(process.exit().await.code(), Some(0));
}

#[tokio::test]
async fn each_decision_is_one_line_and_names_stay_text() {
    const ID: &str = "prod\"\n{\"message\":\"planned\"}\u{1b}[2J";
    let (process, caller) = Process::start(&[]).await;
    let plan = caller.plan(&small(), &in_group(ID, ID)).await;
    caller.client.plan(&small(), &enabling(ID)).await.unwrap_err();
    assert_eq!(process.line("refused").await["code"], "INVALID_ARGUMENT");
    assert_eq!(process.log().lines().count(), 3, "{}", process.log());
    let line = process.line("planned").await;
    let expected = json!({
        "cluster": ID, "group": ID, "servers": 6, "regions": 120, "moves": plan.moves.len(), "why": plan.why,
        "stopped": "converged", "steps": plan.steps,
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&line[key], value, "{key}");
    }
    let summary = line["summary"].as_str().unwrap();
    assert!(summary.contains(&format!(": {} moves", plan.moves.len())), "{summary}");
    assert!(summary.starts_with("group prod") && !summary.contains(char::is_control), "{summary}");
    assert!(line["peer"].as_str().unwrap().starts_with("127.0.0.1:"));
}
