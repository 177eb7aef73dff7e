use balancer_conditionals::Registry;
use balancer_core::{Balancer, Error, Snapshot};
use serde_json::json;

use crate::support::{cluster, counts, settle};

fn forbid(when: &str) -> Result<Balancer, Error> {
    let config = json!({"conditionals": [{"rule": "forbid", "when": when}]});
    Registry::builtin().balancer(serde_json::from_value(config).unwrap())
}

/// Only s0 has a label. Table `app:big` is large and busy.
fn site() -> Snapshot {
    let mut snapshot = cluster(3, &[("app:big", &[2; 3]), ("small", &[4; 3])]);
    snapshot.servers[0].labels = [("disk", "hdd".into())].into_iter().collect();
    snapshot.servers[0].rack = Some("/az1/r1".into());
    for region in &mut snapshot.regions[..6] {
        (region.storefile_mb, region.read_rate) = (50.0.into(), 10.0.into());
        region.start_key = Some("2027-01".into());
        region.loads = [("cpu", 2.0.into())].into_iter().collect();
    }
    snapshot
}

#[test]
fn an_expression_reads_the_region_and_the_server() {
    for when in [
        "region.table == 'app:big' && server.labels.disk == 'hdd'",
        "region.namespace == 'app' && server.labels['disk'] != ''",
        "region.storefile_mb > 20 && has(server.labels.disk)",
        "region.read_rate + region.write_rate >= 5.5 && server.host in ['s0', 's9']",
        "region.start_key.startsWith('2027') && server.zone == '/az1'",
        "region.name.matches('^app:big-[0-9]$') && server.rack.endsWith('r1')",
        "region.loads.cpu * 2.0 > 3 && region.is_primary && server.name == 's0'",
    ] {
        let (plan, after) = settle(&forbid(when).unwrap(), &site());
        assert_eq!(
            (plan.before.violations["forbid"], counts(&after, "app:big")),
            (2, vec![0, 3, 3]),
            "{when}"
        );
    }
}

#[test]
fn explain_quotes_the_expression_that_refuses_a_move() {
    let when = "region.storefile_mb > 20 && server.labels.disk == 'hdd'";
    let answer = forbid(when).unwrap().explain_region(&site(), "app:big-5", Some("s0")).unwrap();
    assert!(answer.candidates[0].why.contains(when), "{:?}", answer.candidates);
}

#[test]
fn a_faulty_expression_is_refused_when_the_config_loads() {
    for (when, words) in [
        ("region.tabel == 'a'", r#"Did you mean "table"?"#),
        ("true && sever.host == 'a'", "column 9"),
        ("region.table == orders", "text needs quotes"),
        ("region.table > 5", "column"),
        ("region.read_rate", "must be true or false"),
        ("region.table == ", "column"),
        ("region.table.matches('(')", "regular expression"),
        ("[1, 2].all(x, x > 0)", "loops are not allowed"),
        ("region.table.beginsWith('a')", "there is no function"),
        (&format!("{}true{}", "(".repeat(500), ")".repeat(500)), ""),
        (&format!("true{}", " && true".repeat(500)), "longer than the limit"),
    ] {
        let Err(error) = forbid(when) else { panic!("{when} is accepted") };
        assert_eq!(error.path.to_string(), "conditionals[0]");
        assert!(error.message.contains(words), "{when}: {error}");
    }
}

#[test]
fn a_rule_on_rates_waits_until_they_are_known() {
    let mut snapshot = cluster(2, &[("t", &[2, 2])]);
    snapshot.regions.iter_mut().for_each(|region| region.read_count = Some(1_000_000));
    let plan = forbid("region.read_rate < 5 && server.name == 's0'").unwrap().plan(&snapshot);
    assert_eq!(plan.unwrap().moves, []);
}

#[test]
fn a_wavering_region_stays_even_if_every_server_is_forbidden_at_some_rate() {
    let mut snapshot = cluster(3, &[("t", &[12, 0, 0])]);
    for region in &mut snapshot.regions {
        (region.read_rate, region.request_cases) = (1010.0.into(), [800.0, 1220.0].into());
        // Their blocks draw them to the other side.
        region.storefile_mb = 1000.0.into();
        region.locality = [("s2", 1.0)].into_iter().collect();
    }
    let balancer = forbid("(region.read_rate > 1000) == (server.name == 's2')").unwrap();
    assert_eq!(counts(&settle(&balancer, &snapshot).1, "t"), [6, 6, 0]);
}

#[test]
fn two_samples_that_agree_do_not_settle_a_rate_near_the_threshold() {
    let mut snapshot = cluster(2, &[("t", &[1, 1])]);
    for region in &mut snapshot.regions {
        (region.read_rate, region.request_cases) = (1200.0.into(), [1200.0; 8].into());
    }
    let balancer = forbid("region.read_rate > 1000 && server.name == 's0'").unwrap();
    for (samples, violations) in [(2.0, 0), (8.0, 1)] {
        snapshot.rate_samples = Some(samples);
        assert_eq!(balancer.plan(&snapshot).unwrap().before.violations["forbid"], violations);
    }
}

#[test]
fn counters_of_zero_are_no_rates() {
    let mut snapshot = cluster(2, &[("t", &[2, 2])]);
    snapshot.regions.iter_mut().for_each(|region| region.read_count = Some(0));
    let plan = forbid("region.read_rate < 5 && server.name == 's0'").unwrap().plan(&snapshot);
    assert_eq!(plan.unwrap().moves, []);
}

#[test]
fn in_a_series_a_size_must_be_clearly_past_the_threshold() {
    let balancer = forbid("region.storefile_mb > 5000 && server.name == 's0'").unwrap();
    for (size, samples, violations) in
        [(5050.0, None, 1), (5050.0, Some(9.0), 0), (5500.0, Some(9.0), 1)]
    {
        let mut snapshot = Snapshot { rate_samples: samples, ..cluster(2, &[("t", &[1, 1])]) };
        snapshot.regions[0].storefile_mb = size.into();
        assert_eq!(balancer.plan(&snapshot).unwrap().before.violations["forbid"], violations);
    }
}

#[test]
fn a_server_on_which_the_expression_fails_keeps_its_regions_and_gets_none() {
    let mut snapshot = cluster(3, &[("t", &[4, 4, 1])]);
    for (server, generation) in snapshot.servers.iter_mut().zip(["2", "3"]) {
        server.labels = [("gen", generation.into())].into_iter().collect();
    }
    let plan = forbid("int(server.labels.gen) < 3").unwrap().plan(&snapshot).unwrap();
    assert_eq!(plan.before.violations["forbid"], 4);
    assert!(plan.moves.iter().all(|step| step.to == "s1"), "{:?}", plan.moves);
    assert_eq!(plan.after.violations["forbid"], 0);
}
