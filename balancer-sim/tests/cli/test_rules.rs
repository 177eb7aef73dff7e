use crate::support::{Folder, assert_has};

fn with_rule(rule: &str) -> Folder {
    let folder = Folder::new();
    folder.write("rules.yaml", format!("conditionals:\n  - {rule}\n"));
    folder
}

#[test]
fn the_clusters_have_the_names_that_an_expression_looks_for() {
    let when =
        "region.table == 'crm:leads' && region.write_rate > 9000 && server.labels.tier == 'cold'";
    let folder = with_rule(&format!("{{rule: forbid, name: cold, when: \"{when}\"}}"));
    let json = folder.run("test-rules --config rules.yaml --cases 200 --format json").ok();
    let rule = &serde_json::from_str::<serde_json::Value>(&json).unwrap()["rules"][0];
    assert!(rule["rule"] == "cold" && rule["mended"].as_u64() > Some(5), "{rule}");
}

#[test]
fn a_rule_that_never_applies_is_pointed_out() {
    let folder = with_rule("{rule: forbid, when: 'region.read_rate < 0'}");
    let text = folder.run("test-rules --config rules.yaml --cases 20").ok();
    assert_has(&text, &["Passed on 20 clusters", "may never apply"]);
}

#[test]
fn an_expression_that_fails_on_some_cluster_fails_the_test() {
    let folder = with_rule("{rule: forbid, when: '1 / (size(region.table) - 4) > 0'}");
    let run = folder.run("test-rules --config rules.yaml");
    assert_eq!(run.status, Some(1));
    assert_has(&run.stdout, &["Failed", "The smallest cluster found", "\"logs\""]);
}

#[test]
fn a_high_cap_and_a_spread_by_key_are_broken_and_mended() {
    for rule in [
        "{rule: max-per-rack, tables: 'app:orders', regions: 40}",
        "{rule: spread, tables: events, by_key_bytes: 2, over: host}",
    ] {
        let results =
            with_rule(rule).run("test-rules --config rules.yaml --cases 100 --format json").json();
        assert!(results["rules"][0]["mended"].as_u64() > Some(0), "{results}");
    }
}
