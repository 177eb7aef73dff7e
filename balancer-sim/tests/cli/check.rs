//! `check` and `apply`.

use std::process::ExitCode;

use balancer_conditionals::Registry;
use balancer_core::forbid;
use balancer_io::read_snapshot;

use crate::support::{Folder, assert_has};

/// A folder with a plan whose second move, on line 3, is `second`.
fn with_plan(second: &str) -> Folder {
    let folder = Folder::new();
    folder
        .write("plan.yaml", format!("moves:\n- {{region: quota, from: rs4, to: rs5}}\n- {second}"));
    folder
}

#[test]
fn violations_fail_the_check() {
    let folder = Folder::new();
    folder.run("plan cluster.yaml --output plan.json").ok();
    assert_has(&folder.run("check cluster.yaml plan.json").ok(), &["Passed", "none unsafe"]);
    let run = folder.run("check cluster.yaml --enable distribute-replicas");
    assert_eq!(run.status, Some(1));
    assert_has(&run.stdout, &["Failed", "distribute-replicas", "users-1"]);
}

#[test]
fn an_unsafe_move_fails_the_check_and_is_named() {
    let folder = with_plan("{region: users-2b, from: rs3, to: rs1}");
    let run = folder.run("check cluster.yaml plan.yaml");
    assert_eq!(run.status, Some(1));
    assert_has(&run.stdout, &["1 unsafe", "moves[1]", "users-2b"]);
}

#[test]
fn budgets_and_waves_are_judged_by_the_flags_or_the_config() {
    let folder = Folder::new();
    let cluster = "
servers: [{name: a}, {name: b, limits: {regions: 1}}, {name: c}]
regions:
- {name: r, table: t, server: a, storefile_mb: 60}
- {name: s, table: t, server: b, storefile_mb: 60}
- {name: u, table: t, server: a}";
    folder.write("c.yaml", cluster);
    // Safe in this order alone: the first move makes room for the second.
    let plan = "moves: [{region: s, from: b, to: c}, {region: r, from: a, to: b}, \
                {region: u, from: a, to: c}]";
    folder.write("p.yaml", plan);
    folder.run("check c.yaml p.yaml").ok();
    let enough = "--max-moves 3 --max-moved-mb 120 --max-moves-per-server 2";
    folder.run(&format!("check c.yaml p.yaml {enough}")).ok();
    for (flag, config, refused) in [
        ("--max-moves 2", "budget: {max_moves: 2}", 2),
        ("--max-moved-mb 100", "budget: {max_moved_mb: 100}", 1),
        ("--max-moves-per-server 1", "budget: {max_moves_per_server: 1}", 2),
        ("--single-wave", "waves: {single: true}", 1),
    ] {
        folder.write("config.yaml", config);
        for flags in [flag, "--config config.yaml"] {
            let run = folder.run(&format!("check c.yaml p.yaml --format json {flags}"));
            assert_eq!(run.status, Some(1), "{flag}: {run:?}");
            let verdict: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
            assert_eq!(verdict["unsafe_moves"][0]["index"], refused, "{flag}: {verdict}");
        }
    }
}

#[test]
fn a_stale_or_impossible_plan_is_refused_at_its_move() {
    let cases = [
        ("{region: meta, from: rs1, to: rs5}", "rs3"),
        ("{region: gone, from: rs1, to: rs5}", "gone"),
        ("{region: meta, from: rs3, to: rs9}", "rs9"),
        ("{region: meta, to: rs5}", "meta"),
        ("{region: quota, from: rs5, to: rs6}", "quota"),
        ("{region: meta, from: rs3, to: rs2}", "rs2"),
    ];
    for (step, name) in cases {
        let folder = with_plan(step);
        let checked = folder.run("check cluster.yaml plan.yaml --drain rs2");
        assert_eq!(checked.status, Some(1), "{step}");
        assert_has(&checked.stderr, &["plan.yaml:3:", name]);
        let applied = folder.run("apply cluster.yaml plan.yaml --drain rs2 --output after.json");
        applied.refused(&["plan.yaml:3:", name]);
        assert!(!folder.path("after.json").exists());
    }
}

#[test]
fn a_file_that_is_no_plan_is_bad_input() {
    let folder = with_plan("{region: meta, too: rs5}");
    folder.run("check cluster.yaml plan.yaml").refused(&["plan.yaml:3:", "Did you mean \"to\""]);
    folder.run("check cluster.yaml cluster.yaml").refused(&["`moves`"]);
    folder.run("plan cluster.yaml --output plan.txt").ok();
    folder.run("check cluster.yaml plan.txt").refused(&["plan.txt", "--format json"]);
}

#[test]
fn apply_changes_the_servers_of_the_moved_regions_and_nothing_else() {
    let folder = with_plan("{region: meta, from: rs3, to: rs6}");
    let read = || read_snapshot(&folder.path("cluster.yaml")).unwrap().0;
    let mut expected = read();
    expected.regions[0].server = Some("rs6".into());
    expected.regions[1].server = Some("rs5".into());
    folder.run("apply cluster.yaml plan.yaml --output cluster.yaml").ok();
    assert_eq!(read(), expected);
}

#[test]
fn a_users_own_build_knows_their_rule() {
    let folder = Folder::new();
    let rule = forbid("rs1-stays-empty", |cluster, _, server| {
        (cluster.server(server).name == "rs1").then_some("rs1 is on loan")
    });
    let [snapshot, output] = ["cluster.yaml", "verdict.txt"].map(|name| folder.path(name));
    let flags = ["own", "check", "-q", "--enable", "rs1-stays-empty", "--output"].map(Into::into);
    let words = flags.into_iter().chain([output, snapshot]);
    assert_eq!(balancer_sim::run(&Registry::builtin().with(rule), words), ExitCode::FAILURE);
    assert_has(&folder.read("verdict.txt"), &["rs1-stays-empty: 8 violations", "rs1 is on loan"]);
}
