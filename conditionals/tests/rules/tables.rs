//! What the rules as data do to a plan.

use balancer_core::{Snapshot, Stopped};

use crate::support::{balancer, cluster, counts, settle};

/// Six servers in two racks, of which the first two have SSDs, with two tables spread evenly.
fn site() -> Snapshot {
    let mut snapshot = cluster(6, &[("app:a", &[2; 6]), ("app:b", &[4; 6])]);
    for (n, server) in snapshot.servers.iter_mut().enumerate() {
        server.labels = [("disk", if n < 2 { "ssd" } else { "hdd" }.into())].into_iter().collect();
        server.rack = Some(if n < 4 { "/large" } else { "/small" }.into());
    }
    snapshot
}

fn settled_under(rules: &str) -> Snapshot {
    let (plan, after) = settle(&balancer(&format!("conditionals: [{rules}]")), &site());
    assert_eq!(plan.unmet, []);
    after
}

#[test]
fn pin_and_keep_off_follow_labels() {
    for rule in ["pin, labels: {disk: ssd}", "keep-off, labels: {disk: hdd}"] {
        let after = settled_under(&format!("{{rule: {rule}, tables: 'app:a'}}"));
        assert_eq!(counts(&after, "app:a"), [6, 6, 0, 0, 0, 0]);
        assert!(counts(&after, "").iter().all(|&count| (5..=8).contains(&count)));
    }
}

#[test]
fn isolate_takes_the_servers_that_it_is_given() {
    let balancer = balancer("conditionals: [{rule: isolate, tables: '*:a', servers: 2}]");
    let (plan, after) = settle(&balancer, &site());
    assert_eq!(counts(&after, "app:a"), [6, 6, 0, 0, 0, 0]);
    assert_eq!(counts(&after, "app:b"), [0, 0, 6, 6, 6, 6]);
    assert_eq!(plan.dedicated[0].servers, ["s0", "s1"]);
    assert!(plan.moves.iter().all(|step| step.reason == "isolate"));
}

#[test]
fn isolation_picks_a_server_that_a_pin_allows() {
    let after = settled_under(
        "{rule: isolate, tables: 'app:a'}, {rule: pin, tables: 'app:a', labels: {disk: hdd}}",
    );
    assert_eq!(counts(&after, "app:a"), [0, 0, 12, 0, 0, 0]);
}

#[test]
fn a_table_is_capped_in_a_rack_and_on_a_server() {
    let after = settled_under("{rule: max-per-rack, tables: 'app:a', regions: 6}");
    assert_eq!(counts(&after, "app:a")[4..], [3, 3]);
    let capped =
        balancer("scope: mend, conditionals: [{rule: max-per-server, tables: t, regions: 3}]");
    assert_eq!(counts(&settle(&capped, &cluster(2, &[("t", &[5])])).1, ""), [3, 2]);
}

#[test]
fn two_tables_are_kept_apart() {
    let after = settled_under("{rule: apart, tables: 'app:a', from: 'app:b'}");
    let mut sides: Vec<_> =
        counts(&after, "app:a").into_iter().zip(counts(&after, "app:b")).collect();
    sides.sort_unstable();
    assert_eq!(sides, [(0, 6), (0, 6), (0, 6), (0, 6), (6, 0), (6, 0)]);
}

#[test]
fn frozen_regions_stay_while_the_others_make_up_for_them() {
    let balancer = balancer("conditionals: [{rule: freeze, tables: ice, regions: [t-0]}]");
    let (plan, after) = settle(&balancer, &cluster(2, &[("ice", &[3]), ("t", &[5])]));
    assert_eq!((counts(&after, "ice"), counts(&after, "t")), (vec![3, 0], vec![2, 3]));
    assert!(plan.moves.iter().all(|step| step.region != "t-0"));
}

#[test]
fn rules_that_contradict_each_other_are_named() {
    let pin = "{rule: pin, name: fast-a, tables: 'app:a', labels: {disk: ssd}}";
    for (other, name) in [
        ("{rule: keep-off, name: spare-ssd, tables: 'app:*', labels: {disk: ssd}}", "spare-ssd"),
        ("{rule: freeze, tables: 'app:a'}", "freeze"),
        ("{rule: max-per-server, tables: 'app:a', regions: 2}", "max-per-server"),
    ] {
        let (plan, _) = settle(&balancer(&format!("conditionals: [{other}, {pin}]")), &site());
        let unmet = plan.unmet.iter().find(|unmet| unmet.rule == "fast-a").unwrap();
        assert!(unmet.why.contains(&format!("rule {name:?}")), "{unmet:?}");
    }
}

#[test]
fn a_rule_that_no_server_suits_stands_down() {
    let balancer = balancer("conditionals: [{rule: pin, tables: 'app:a', labels: {disk: nvme}}]");
    let (plan, _) = settle(&balancer, &site());
    assert_eq!(
        (plan.stopped, plan.unmet[0].stood_down, plan.unmet[0].count),
        (Stopped::Balanced, true, 12)
    );
    assert_eq!(plan.unmet[0].why, r#"no live server is one with the labels {"disk": "nvme"}"#);
}

#[test]
fn a_repeated_kind_of_rule_is_numbered_and_a_repeated_rule_counts_once() {
    let rules = "isolate-meta, {rule: freeze, tables: a}, isolate-meta, {rule: freeze, tables: b}";
    let plan = balancer(&format!("conditionals: [{rules}]")).plan(&site()).unwrap();
    assert_eq!(
        Vec::from_iter(plan.before.violations.keys()),
        ["freeze", "freeze-2", "isolate-meta"]
    );
}

#[test]
fn isolation_takes_as_many_servers_as_a_cap_needs() {
    let after = settled_under(
        "{rule: isolate, tables: 'app:a'}, {rule: max-per-server, tables: 'app:a', regions: 6}",
    );
    assert_eq!(counts(&after, "app:b"), [0, 0, 6, 6, 6, 6]);
}

#[test]
fn isolation_leaves_a_pinned_table_its_only_server() {
    let mut snapshot = cluster(3, &[("fast", &[2]), ("t", &[0, 5, 5]), ("hbase:meta", &[0, 1])]);
    snapshot.servers[0].labels = [("disk", "ssd".into())].into_iter().collect();
    let balancer =
        balancer("conditionals: [isolate-meta, {rule: pin, tables: fast, labels: {disk: ssd}}]");
    let (plan, _) = settle(&balancer, &snapshot);
    assert_eq!((plan.unmet.len(), plan.dedicated[0].servers[0].as_str()), (0, "s1"));
}

#[test]
fn one_plan_pins_many_small_tables_to_a_few_of_many_servers() {
    let mut snapshot = cluster(1000, &[("t", &[2; 1000])]);
    snapshot.regions.iter_mut().for_each(|region| region.table = region.name.clone());
    snapshot.servers[..5]
        .iter_mut()
        .for_each(|s| s.labels = [("disk", "ssd".into())].into_iter().collect());
    let balancer =
        balancer("scope: mend, conditionals: [{rule: pin, tables: '*', labels: {disk: ssd}}]");
    assert_eq!(balancer.plan(&snapshot).unwrap().unmet, []);
}

#[test]
fn a_pin_that_contradicts_the_groups_says_so() {
    let mut snapshot = site();
    snapshot.servers[..2].iter_mut().for_each(|server| server.group = Some("other".into()));
    let balancer = balancer("conditionals: [{rule: pin, tables: 'app:a', labels: {disk: ssd}}]");
    let (plan, _) = settle(&balancer, &snapshot);
    assert!(plan.unmet[0].why.contains(r#"rule "server-groups""#), "{:?}", plan.unmet);
}

#[test]
fn a_misplaced_region_is_told_where_it_belongs() {
    for (rule, words) in [
        ("pin, hosts: 'nowhere'", r#"the region must be on a server on host "nowhere""#),
        ("keep-off, hosts: '*'", r#"the region must not be on a server on host "*""#),
    ] {
        let balancer = balancer(&format!("conditionals: [{{tables: 'app:a', rule: {rule}}}]"));
        let unmet = &balancer.plan(&site()).unwrap().unmet[0];
        assert!(unmet.examples[0].ends_with(words), "{unmet:?}");
    }
}
