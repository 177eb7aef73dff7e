use balancer_conditionals::kit::Kit;
use balancer_core::{Balancer, Cluster, Findings, Move, Placement, RegionPlanConditional, Tracker};

use crate::support::{EVERY_RULE, balancer};

const DATA_RULES: [&str; 14] = [
    "{rule: pin, tables: 'app:orders', labels: {disk: ssd}}",
    "{rule: keep-off, tables: 'app:*', labels: {disk: hdd}}",
    "{rule: isolate, tables: logs, servers: 2}",
    "{rule: max-per-server, tables: '*', regions: 2}",
    "{rule: max-per-rack, tables: 'app:*', regions: 2}",
    "{rule: apart, tables: 'app:orders', from: logs}",
    "{rule: freeze, tables: 'app:users', regions: [r1-0]}",
    "{rule: pin, key_prefix: a, hosts: 'host*'}",
    "{rule: keep-off, regions: [hot], racks: /zone1}",
    "{rule: isolate, regions: [hot]}",
    "{rule: spread, tables: '*', by_key_bytes: 1}",
    "{rule: spread, tables: 'app:*', over: hosts}",
    "{rule: spread, tables: '*', over: zones}",
    r#"{rule: forbid, when: "region.read_rate > 5000 && server.labels.tier == 'cold'"}"#,
];

#[track_caller]
fn assert_passes(config: &str) {
    let balancer = balancer(config);
    let coverage = Kit::for_config(balancer.config()).coverage(&balancer);
    for one in coverage.unwrap_or_else(|failure| panic!("under {config}: {failure}")) {
        let is_alone = balancer.config().conditionals.len() == 1 && config.contains(&one.rule);
        assert!(!is_alone || one.mended > 0 || one.rule == "freeze", "{config}: {one:?}");
    }
}

#[test]
fn each_rule_passes_alone() {
    for rule in
        ["", "distribute-replicas", "isolate-meta", "isolate-system"].iter().chain(&DATA_RULES)
    {
        assert_passes(&format!("conditionals: [{rule}]"));
    }
}

#[test]
fn the_rules_pass_together() {
    assert_passes(EVERY_RULE);
    assert_passes(&EVERY_RULE.replace(']', &format!(", {}]", DATA_RULES.join(", "))));
}

#[test]
fn every_cost_and_budget_passes() {
    for more in [
        "profile: hbase",
        "rack_first: true, weights: {moved_mb: 5, table_storefile_mb: 10, table_read_rate: 10}",
        "waves: {single: true}",
        "budget: {max_moves: 3, max_moved_mb: 400, max_moves_per_server: 2}",
        "scope: drain",
        "copy_blocks: true, servers: [{hosts: 'old*', state: draining}, {hosts: '*', limits: {iops: 900}}]",
    ] {
        assert_passes(&format!("{EVERY_RULE}, {more}"));
    }
}

/// Counts the pairs of regions on a server, but takes a swap for the sum of its moves.
struct NaivePairs;

impl RegionPlanConditional for NaivePairs {
    fn name(&self) -> &str {
        "naive-pairs"
    }

    fn start<'a>(&'a self, _: &'a Cluster, _: &Placement) -> Box<dyn Tracker<i64> + 'a> {
        Box::new(Self)
    }
}

impl Tracker<i64> for NaivePairs {
    fn delta(&self, now: &Placement, moves: &[Move]) -> i64 {
        let others = |step: &Move, server| {
            now.assigned().filter(|&(id, on)| id != step.region && Some(on) == server).count()
                as i64
        };
        moves.iter().map(|step| others(step, step.to) - others(step, step.from)).sum()
    }

    fn recount(&self, now: &Placement, findings: &mut Findings<i64>) {
        for (region, server) in now.assigned() {
            let later = now.assigned().filter(|&(other, on)| other > region && on == server);
            findings.add(later.count() as i64, String::new);
        }
    }
}

#[test]
fn a_wrong_delta_is_caught_on_a_shrunk_cluster() {
    let failure =
        Kit::default().check(&Balancer::builder().conditional(NaivePairs).build()).unwrap_err();
    assert!(failure.why.contains(r#"the deltas of rule "naive-pairs" add up to"#), "{failure}");
    assert!(
        failure.snapshot.regions.len() <= 3 && failure.snapshot.servers.len() <= 2,
        "{failure}"
    );
}
