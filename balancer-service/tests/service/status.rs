//! The metrics port: who may read the status page, its bounds, and the metrics of rounds.
//! What a reader sees is tested in `browser-tests/`.

use balancer_core::{Region, Server, Snapshot};
use tonic::{Code, Request};

use crate::history::as_counters;
use crate::support::*;

/// `me:secret`.
const PASSWORD: &str = "Basic bWU6c2VjcmV0";

#[tokio::test]
async fn the_token_as_a_password_only_reads() {
    let files = Files::new();
    let service = Service::start(&["--token-file", &files.write("token", "secret")]).await;
    for (request, authorization, status) in [
        ("GET /", "Bearer secret", "200"),
        ("GET /", PASSWORD, "200"),
        ("GET /metrics", PASSWORD, "200"),
        ("POST /", PASSWORD, "405"),
        // `secret:`, `secret` and no Base64.
        ("GET /", "Basic c2VjcmV0Og==", "401"),
        ("GET /", "Basic c2VjcmV0", "401"),
        ("GET /", "Basic !", "401"),
    ] {
        let response = service.http(request, &format!("Authorization: {authorization}\r\n")).await;
        assert_eq!(&response[9..12], status, "{request} with {authorization}");
    }
    let mut call = Request::new(request(lopsided(2)));
    call.metadata_mut().insert("authorization", PASSWORD.parse().unwrap());
    assert_eq!(service.stock().plan(call).await.unwrap_err().code(), Code::Unauthenticated);
}

#[tokio::test]
async fn an_unguarded_page_opens_under_no_name_but_localhost() {
    let (plain, trusting) =
        (Service::start(&[]).await, Service::start(&["--trusted-network"]).await);
    for (service, host, status) in [
        (&plain, "localhost:7451", "200"),
        (&plain, "[::1]:7451", "200"),
        (&plain, "balancer.example.com", "403"),
        (&trusting, "balancer.example.com", "200"),
    ] {
        assert_eq!(&service.http("GET /", &format!("Host: {host}\r\n")).await[9..12], status);
    }
}

#[tokio::test]
async fn the_page_follows_200_groups_and_says_that_there_are_more() {
    let (service, snapshot) = (Service::start(&[]).await, cluster(2, 12));
    for group in 0..201 {
        service.plan(&snapshot, &in_group("c", &group.to_string())).await;
    }
    let page = service.http("GET /", "").await;
    assert_eq!(page.matches("href=\"?cluster=c").count(), 200);
    assert!(page.contains("leaves out the others"));
}

#[tokio::test]
async fn a_refused_round_shows_on_the_page() {
    let (service, mut snapshot) = (Service::start(&[]).await, small());
    service.plan(&snapshot, &named("c")).await;
    snapshot.regions[0].server = Some("unlisted".into());
    service.client.plan(&snapshot, &named("c")).await.unwrap_err();
    assert!(service.http("GET /", "").await.contains("The latest call failed: "));
}

#[tokio::test]
async fn clusters_that_only_get_refusals_need_attention_and_crowd_out_no_other() {
    let (service, good) = (Service::start(&[]).await, cluster(2, 12));
    let mut bad = good.clone();
    bad.regions[0].server = Some("unlisted".into());
    service.client.plan(&bad, &named("c")).await.unwrap_err();
    let page = service.http("GET /?cluster=c", "").await;
    assert!(page.contains("Needs attention</mark> The latest call failed: "), "{page}");
    assert!(page.contains("No call has got a plan yet") && !page.contains("no such cluster"));

    service.plan(&good, &named("c")).await;
    for group in 0..201 {
        service.client.plan(&bad, &in_group("bad", &group.to_string())).await.unwrap_err();
    }
    service.plan(&good, &named("late")).await;
    let page = service.http("GET /?cluster=c", "").await;
    assert_eq!(page.matches("href=\"?cluster=bad").count(), 198);
    assert!(page.contains("?cluster=late") && page.contains("The last rounds"));
}

/// Server `a` has nearly all reads, and most of them in one region.
fn with_a_giant() -> Snapshot {
    let region = |name: &str, server, reads: f64| Region {
        read_rate: reads.into(),
        start_key: Some(format!("key-of-{name}").into()),
        end_key: Some("key-z".into()),
        ..Region::new(name, "t", server)
    };
    let regions = vec![
        region("giant", "a", 9000.0),
        region("large", "a", 2500.0),
        region("small", "b", 250.0),
        region("tiny", "b", 250.0),
    ];
    Snapshot { servers: vec![Server::new("a"), Server::new("b")], regions, ..Snapshot::default() }
}

#[tokio::test]
async fn advice_and_outcomes_are_metrics_without_keys_and_the_alerts_use_only_real_ones() {
    let service = Service::start(&[]).await;
    for round in 1..=4 {
        service.plan(&as_counters(300 * round, &with_a_giant()), &named("c")).await;
    }
    for (series, expected) in [
        (r#"advice{cluster="c",kind="split"}"#, 1.0),
        (r#"advice{cluster="c",kind="add_servers"}"#, 0.0),
        (r#"hot_servers{cluster="c",when="before"}"#, 1.0),
        (r#"measured_peak{cluster="c",load="read_rate"}"#, 11_500.0 / 6000.0),
        (r#"moves_made_ratio{cluster="c"}"#, 0.0),
    ] {
        let value = service.metric(series).await;
        assert!(value.is_some_and(|value| (value - expected).abs() < 1e-4), "{series}: {value:?}");
    }
    service.plan(&with_a_giant(), &enabling("distribute-replicas")).await;
    let metrics = service.scrape("").await;
    assert!(!metrics.contains("key-") && !metrics.contains("giant"), "{metrics}");

    let is_in_name = |letter: char| letter.is_ascii_lowercase() || letter == '_';
    let words = include_str!("../../alerts.yaml").split(|letter| !is_in_name(letter));
    for name in words.filter(|word| word.starts_with("region_balancer_")) {
        assert!(metrics.contains(&format!("\n{name}{{")), "{name}");
    }
}
