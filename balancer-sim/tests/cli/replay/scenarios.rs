//! The planner over time: the small scenarios of `fixtures/scenarios/`, and what they don't cover.

use super::{CLUSTER, replay, series};
use crate::support::{Folder, assert_has};

/// Runs a fixture under the policies that its assertions name.
fn holds(name: &str, flags: &str) {
    let file = format!("{}/../fixtures/scenarios/{name}.yaml", env!("CARGO_MANIFEST_DIR"));
    let folder = Folder::new();
    folder.write("s.yaml", std::fs::read(file).unwrap());
    let text = folder.run(&format!("replay s.yaml {flags}")).ok();
    assert!(text.contains("\nok ") && !text.contains("Skipped"), "{text}");
}

#[test]
fn mixed_hardware_runs_jobs_twice_as_fast() {
    holds("mixed-hardware", "--repetitions 1 --policies even-counts,default,unmeasured");
}

#[test]
fn churn_beats_the_rings_and_rack_first_spares_the_network() {
    holds("churn-100", "--repetitions 1 --policies ring,plain-ring,default,rack-first");
}

#[test]
fn cache_aware_plans_keep_more_warm() {
    holds("object-store", "--repetitions 2 --policies default,cache-blind");
}

#[test]
fn a_join_costs_less_than_on_a_ring_and_pays_if_blocks_are_copied() {
    holds("jobs-at-the-data", "--policies none,ring,default,copying");
}

#[test]
fn a_rolling_restart_brings_regions_back() {
    holds("rolling-restart", "--repetitions 2 --policies default");
}

#[test]
fn a_restart_script_is_not_fought() {
    for seed in [0, 41] {
        let flags = format!("--seed {seed} --repetitions 1 --policies none,default");
        holds("rolling-restart-scripted", &flags);
    }
}

#[test]
fn bursts_that_have_ended_move_nothing() {
    holds("bursts", "--policies default");
}

#[test]
fn stray_requests_move_nothing() {
    holds("stray-traffic", "--repetitions 1 --policies default");
    holds("idle", "--repetitions 1 --policies default");
}

#[test]
fn splits_under_rising_keys_move_no_daughter_and_get_advice() {
    holds("rising-keys", "--policies none,default");
}

#[test]
fn a_rate_that_wavers_around_a_rules_threshold_sends_no_region_back() {
    holds("wavering-rate", "--repetitions 1");
}

#[test]
fn noise_moves_nothing_and_a_hot_spot_is_mended() {
    let folder = Folder::new();
    let scenario = "\
cluster: {servers: [{class: rs, count: 10}], regions: 2000}
model: {noise: 0.3}
rounds: 44
events: [{at: 200m, hot_spot: {servers: {count: 1}, factor: 3}}]
assert:
  - {measure: moved_percent, from: 55m, until: 200m, at_most: 0.02}
  - {measure: read_peak, take: max, from: 205m, at_least: 2}
  - {measure: read_peak_over_floor, from: 215m, at_most: 1.25}";
    folder.write("s.yaml", scenario);
    assert_has(&folder.run("replay s.yaml --policies default").ok(), &["\nok "]);
}

#[test]
fn utilization_finds_a_slow_server() {
    let folder = Folder::new();
    let scenario = "\
cluster: {servers: [{class: rs, count: 8}], regions: 800, traffic: jobs}
model: {measurements: utilization}
rounds: 48
events: [{at: 0s, slow: {servers: {count: 1}, speed: 0.5}}]";
    folder.write("s.yaml", scenario);
    let results = folder.run("replay s.yaml --policies default --format json").json();
    let (peak, moves) = (series(&results, "size_peak"), series(&results, "moves"));
    assert!(peak[1] > 1.7 && peak[48] < 1.3, "{peak:?}");
    assert_eq!(moves[30..], [0.0; 19]);
}

#[test]
fn the_config_and_flags_reach_the_planner() {
    let join = "rounds: 2\nevents: [{at: 0s, join: {count: 1}}]\nconfig: {budget: {max_moves: 3}}";
    let measured = |flags: &str, measure| {
        series(&replay(join, &format!("--policies default --format json {flags}")).json(), measure)
    };
    assert_eq!(measured("", "moves")[1], 3.0);
    assert_eq!(measured("--max-moves 5", "moves")[1], 5.0);
    let violations = measured("--max-moves 99 --enable isolate-meta", "violations");
    assert!(violations[0] > 0.0 && violations[2] == 0.0, "{violations:?}");
    replay("config: {conditionals: [isolate-mta]}", "").refused(&["s.yaml:2:", "isolate-meta"]);
}

#[test]
fn a_hot_spot_does_not_wait_for_a_rolling_restart_to_end() {
    let folder = Folder::new();
    let scenario = "\
cluster: {servers: [{class: rs, count: 20}], regions: 1000, settled: true}
rounds: 16
events:
  - {at: 10m, restart: {every: 10m, unload: script, reload: true}}
  - {at: 30m, hot_spot: {servers: {names: [rs-20]}, factor: 4}}
assert:
  - {measure: read_peak, take: max, at_least: 3}
  - {measure: read_peak, take: max, from: 50m, at_most: 2}";
    folder.write("s.yaml", scenario);
    assert_has(&folder.run("replay s.yaml --policies default").ok(), &["\nok "]);
}

#[test]
fn the_hour_of_the_day_changes_no_replay() {
    let moves = |start: u32, end: u32| {
        let folder = Folder::new();
        let property = |(name, value)| {
            format!("<property><name>hbase.{name}</name><value>{value}</value></property>")
        };
        let properties = [
            ("offpeak.start.hour", start),
            ("offpeak.end.hour", end),
            ("master.balancer.stochastic.moveCost.offpeak", 1_000_000),
        ];
        let properties = properties.map(property).concat();
        folder.write("site.xml", format!("<configuration>{properties}</configuration>"));
        folder.write(
            "s.yaml",
            format!("{CLUSTER}rounds: 1\nevents: [{{at: 0s, join: {{count: 1}}}}]"),
        );
        let flags = "--config site.xml --profile hbase --policies hbase --format json";
        series(&folder.run(&format!("replay s.yaml {flags}")).json(), "moves")[1]
    };
    // At any time, one of these is off-peak.
    assert_eq!(moves(0, 12), moves(12, 0));
}
