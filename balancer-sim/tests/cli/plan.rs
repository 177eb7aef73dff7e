use std::collections::HashMap;

use serde_json::Value;

use crate::support::{Folder, assert_has, moves};

const RULES: &str = "--enable distribute-replicas,isolate-meta,isolate-system";

fn plan(flags: &str) -> Value {
    Folder::new().run(&format!("plan cluster.yaml --format json {flags}")).json()
}

/// The most moves into one server or out of one.
fn busiest<'a>(moves: impl IntoIterator<Item = &'a Value>) -> usize {
    let mut counts = HashMap::<_, usize>::new();
    for step in moves {
        for end in ["from", "to"] {
            *counts.entry((end, step[end].as_str())).or_default() += 1;
        }
    }
    counts.into_values().max().unwrap_or(0)
}

#[test]
fn a_plan_passes_the_check_and_settles_the_cluster() {
    for flags in ["", RULES, "--config balancer.yaml", "--profile hbase", "--rack-first"] {
        let folder = Folder::new();
        folder.run(&format!("plan cluster.yaml --output plan.json {flags}")).ok();
        assert!(!moves(&serde_json::from_str(&folder.read("plan.json")).unwrap()).is_empty());
        folder.run(&format!("check cluster.yaml plan.json {flags}")).ok();
        folder.run("apply cluster.yaml plan.json --output after.yaml").ok();
        assert_has(&folder.run(&format!("plan after.yaml {flags}")).ok(), &["No moves."]);
    }
}

#[test]
fn no_seed_loses_its_result_to_replicas_that_trade_racks() {
    for seed in 0..20 {
        let after = &plan(&format!("--seed {seed}"))["after"];
        assert!(after["peaks"]["read_rate"]["ratio"].as_f64() < Some(1.15), "{seed}: {after}");
    }
}

#[test]
fn the_text_shows_what_an_operator_needs() {
    let folder = Folder::new();
    let run = folder.run("plan cluster.yaml --config balancer.yaml --show 2");
    assert_eq!(run.stderr, "");
    let text = run.ok();
    assert_has(&text, &["cluster.yaml: 6 servers in 3 racks, 36 regions of 5 tables"]);
    assert_has(&text, &["before", "after", "reads", "░█", "Locality", "distribute-replicas"]);
    assert_has(&text, &["Dedicated servers", "hbase:meta", "more: see --show all"]);
    assert_has(&text, &["Hot servers rs1, reads: 2.18× (3,260 a second)", "orders-01 orders 900"]);
    assert!(!folder.run("plan cluster.yaml --show all").ok().contains("more: see"));
}

#[test]
fn what_can_not_be_fixed_is_reported_and_is_no_error() {
    let one_server = "{servers: [{name: a, limits: {regions: 1}}],
        regions: [{name: r, table: t, server: a}, {name: s, table: t, server: a}]}";
    let folder = Folder::new();
    folder.write("full.yaml", one_server);
    assert_has(
        &folder.run("plan full.yaml").ok(),
        &["No moves.", "Not fixed", "limits: 1 violation"],
    );
}

#[test]
fn the_seed_decides_the_plan_and_the_threads_do_not() {
    let seeded = plan("--seed 7 --threads 1");
    assert_eq!(seeded["seed"], 7);
    assert_eq!(moves(&seeded), moves(&plan("--seed 7 --threads 3")));
}

#[test]
fn budgets_hold() {
    assert_eq!(moves(&plan("--max-moves 3")).len(), 3);
    assert_eq!(busiest(moves(&plan("--max-moves-per-server 1"))), 1);
    assert!(plan("--steps 100")["steps"].as_u64().unwrap() <= 100);
    assert_eq!(plan("--time-limit 0s")["stopped"], "time_limit");
    let small = plan("--max-moved-mb 3000");
    let large = |step: &&Value| ["orders", "events"].iter().any(|t| step.to_string().contains(t));
    assert!(!moves(&small).is_empty() && !moves(&small).iter().any(|step| large(&step)));
}

#[test]
fn waves_are_as_wide_as_asked() {
    let narrow = plan("--wave-per-server 1");
    let waves: Vec<_> = moves(&narrow).chunk_by(|a, b| a["wave"] == b["wave"]).collect();
    assert!(waves.len() > 1 && waves.into_iter().all(|wave| busiest(wave) == 1));
    let single = plan(&format!("--single-wave {RULES}"));
    assert!(!moves(&single).is_empty() && moves(&single).iter().all(|step| step["wave"] == 0));
}

#[test]
fn flags_win_over_the_file() {
    let folder = Folder::new();
    folder.write("c.yaml", "seed: 4\nbudget: {max_moves: 2}\nconditionals: [isolate-meta]");
    let plan = |flags| folder.run(&format!("plan cluster.yaml -c c.yaml --format json {flags}"));
    let rules = |plan: &Value| {
        ["isolate-meta", "isolate-system"].map(|rule| plan["after"]["violations"][rule].is_u64())
    };
    let filed = plan("").json();
    assert_eq!((moves(&filed).len(), &filed["seed"], rules(&filed)), (2, &4.into(), [true, false]));
    let flagged = plan("--max-moves 3 --enable isolate-system --disable isolate-meta").json();
    assert_eq!((moves(&flagged).len(), rules(&flagged)), (3, [false, true]));
    assert_eq!(rules(&plan("--enable isolate-system,isolate-meta,").json()), [true, true]);
}

/// Two servers with two regions each. The reads of those on `a` are `count`.
fn counted(minute: u32, count: u64) -> String {
    let region = |name: &str, count| {
        format!("- {{name: {name}, table: t, server: {}, read_count: {count}}}\n", &name[..1])
    };
    let regions = [region("a1", count), region("a2", count), region("b1", 9), region("b2", 9)];
    let head =
        format!("taken_at: 2027-01-02T10:{minute:02}:00Z\nservers: [{{name: a}}, {{name: b}}]");
    format!("{head}\nregions:\n{}", regions.concat())
}

#[test]
fn earlier_snapshots_supply_rates() {
    let folder = Folder::new();
    folder.write("0.yaml", counted(0, 9));
    folder.write("5.yaml", counted(5, 300_009));
    assert_has(&folder.run("plan 5.yaml").ok(), &["No moves.", "earlier snapshot"]);
    assert_has(&folder.run("plan 5.yaml --format json").stderr, &["warning", "earlier snapshot"]);
    assert_eq!(folder.run("plan 5.yaml --format json --quiet").stderr, "");
    let plan = folder.run("plan 0.yaml 5.yaml --format json").json();
    let peak = |when: &str| plan[when]["peaks"]["read_rate"]["ratio"].as_f64().unwrap();
    assert_eq!([peak("before"), peak("after")], [2.0, 1.0]);

    folder.run("plan 5.yaml 0.yaml").refused(&["0.yaml:1:", "5.yaml", "oldest first"]);
    folder.run("plan cluster.yaml 5.yaml").refused(&["cluster.yaml", "no `taken_at`"]);
}

#[test]
fn a_cluster_without_regions_needs_no_moves() {
    let text = Folder::new().pipe(r#"{"servers": []}"#, "plan -").ok();
    assert_has(&text, &["<stdin>: 0 servers", "No moves."]);
}

#[test]
fn logs_go_to_standard_error() {
    let run = Folder::new().run("plan cluster.yaml --format json -v");
    assert_has(&run.stderr, &["INFO"]);
    assert!(!moves(&run.json()).is_empty());
}
