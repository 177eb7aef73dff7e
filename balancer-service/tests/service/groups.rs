//! Server groups of one cluster, each with its own history, metrics and records.

use std::fs;

use balancer_core::{Plan, Region, Server, Snapshot, Stopped};

use crate::history::{as_counters, at};
use crate::{record::recorded, support::*};

/// At `minute`, each of `servers` with so many regions of `table`, numbered in that order.
fn group(minute: i64, table: &str, servers: &[(&str, usize)]) -> Snapshot {
    let mut snapshot = Snapshot::default();
    for &(server, regions) in servers {
        snapshot.servers.push(Server::new(server));
        for _ in 0..regions {
            let name = format!("{table}{}", snapshot.regions.len());
            snapshot.regions.push(Region::new(name, table, server));
        }
    }
    at(60 * minute, snapshot)
}

fn moves_to(plan: &Plan, server: &str) -> usize {
    plan.moves.iter().filter(|step| step.to == server).count()
}

#[tokio::test]
async fn a_restart_in_one_group_leaves_the_other_balancing() {
    let service = Service::start(&[]).await;
    let plan = async |name, minute, servers: &[(&str, usize)]| {
        service.plan(&group(minute, name, servers), &in_group("c", name)).await
    };
    plan("a", 0, &[("a1", 6), ("a2", 6), ("a3", 6)]).await;
    plan("b", 0, &[("b1", 6), ("b2", 6)]).await;
    assert_eq!(plan("a", 1, &[("a1", 6), ("a2", 12), ("a3", 0)]).await.moves, []);
    assert_eq!(moves_to(&plan("b", 1, &[("b1", 6), ("b2", 6), ("b3", 0)]).await, "b3"), 4);
}

#[tokio::test]
async fn a_server_that_changes_groups_pauses_neither() {
    let service = Service::start(&[]).await;
    let plan = async |name, minute, servers: &[(&str, usize)]| {
        service.plan(&group(minute, name, servers), &in_group("c", name)).await
    };
    plan("a", 0, &[("a1", 6), ("a2", 6), ("moved", 6)]).await;
    plan("b", 0, &[("b1", 6), ("b2", 6)]).await;
    assert_eq!(moves_to(&plan("a", 1, &[("a1", 6), ("a2", 12)]).await, "a1"), 3);
    assert_eq!(moves_to(&plan("b", 1, &[("b1", 6), ("b2", 6), ("moved", 0)]).await, "moved"), 4);
}

#[tokio::test]
async fn a_table_that_changes_groups_is_measured_anew() {
    let service = Service::start(&[]).await;
    let mut needs_rates = Vec::new();
    for (round, group) in (1..).zip(["a", "a", "a", "b", "b", "b"]) {
        let plan = service.plan(&as_counters(300 * round, &small()), &in_group("c", group)).await;
        needs_rates.push(plan.stopped == Stopped::NeedsRates);
    }
    assert_eq!(needs_rates, [true, true, false, true, true, false]);
}

#[tokio::test]
async fn a_cluster_counts_once_and_goes_with_all_its_groups() {
    let service = Service::start(&["--max-clusters", "2"]).await;
    let snapshot = group(0, "t", &[("a", 2)]);
    let remembered = async |cluster: &str| {
        let series = format!("region_balancer_history_regions{{cluster=\"{cluster}\"");
        service.scrape("").await.matches(&series).count()
    };
    for number in 0..100 {
        service.plan(&snapshot, &in_group("many", &number.to_string())).await;
    }
    service.plan(&snapshot, &named("second")).await;
    assert_eq!((remembered("many").await, remembered("second").await), (100, 1));
    service.plan(&snapshot, &in_group("many", "99")).await;
    service.plan(&snapshot, &named("third")).await;
    assert_eq!((remembered("many").await, remembered("second").await), (100, 0));
    service.plan(&snapshot, &named("fourth")).await;
    assert_eq!((remembered("many").await, remembered("third").await), (0, 1));
}

#[tokio::test]
async fn each_group_has_its_own_metrics() {
    let service = Service::start(&[]).await;
    for (name, regions) in [("a", 4), ("b\"", 8), ("", 2)] {
        service.plan(&group(0, "t", &[("s1", regions), ("s2", 0)]), &in_group("c", name)).await;
    }
    for (labels, moves) in [(r#",group="a""#, 2.0), (r#",group="b\"""#, 4.0), ("", 1.0)] {
        let series = format!("plan_moves{{cluster=\"c\"{labels}}}");
        assert_eq!(service.metric(&series).await, Some(moves), "{series}");
    }
}

#[tokio::test]
async fn each_group_has_a_folder_in_its_clusters_and_old_records_leave_it() {
    let files = Files::new();
    let service = Service::start(&["--record", &files.path("")]).await;
    for name in ["batch", "../up", ""] {
        service.plan(&small(), &in_group("c", name)).await;
    }
    service.server.stop().await;
    for folder in ["c", "c/group=batch", "c/group=%2E.%2Fup"] {
        assert_eq!(recorded(&files.path(folder), ".json").len(), 3, "{folder}");
    }
    let service = Service::start(&["--record", &files.path(""), "--record-max-age", "1ns"]).await;
    service.plan(&small(), &named("other")).await;
    service.server.stop().await;
    assert_eq!(fs::read_dir(files.path("")).unwrap().count(), 0);
}
