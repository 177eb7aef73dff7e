use std::fs;

use serde_json::json;

use crate::support::{Folder, assert_has};

fn with_captures() -> Folder {
    let folder = Folder::new();
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/hbase")).unwrap() {
        let file = file.unwrap();
        folder.write(file.file_name().to_str().unwrap(), fs::read(file.path()).unwrap());
    }
    folder
}

#[test]
fn flags_bring_rates_racks_groups_and_cordons() {
    let snapshot = with_captures()
        .run(
            "import status.txt status-later.txt --interval 1m --topology topology.txt \
             --rsgroups rsgroups.txt --decommissioned decommissioned.txt",
        )
        .json();
    let expected = json!({
        "name": "rs3.example.com,16020,1734282277102",
        "rack": "/dc1/rack2",
        "state": "cordoned",
        "group": "analytics",
    });
    assert_eq!(snapshot["servers"][2], expected);
    assert_eq!(snapshot["regions"][1]["read_rate"], 200);
}

#[test]
fn two_captures_are_enough_to_balance() {
    let folder = with_captures();
    folder.run("import status.txt status-later.txt --interval 10s -o now.json").ok();
    let plan = folder.run("plan now.json --format json").json();
    let peak = |when: &str| plan[when]["peaks"]["read_rate"]["ratio"].as_f64().unwrap();
    assert!(plan["stopped"] == "converged" && peak("after") < peak("before"), "{plan}");
}

#[test]
fn it_says_what_it_could_not_know() {
    let folder = with_captures();
    let run = folder.pipe(&folder.read("status.json"), "import -");
    assert_has(
        &run.stderr,
        &["Rates are not", "Racks are not", "Decommissioned", "Locality is not"],
    );
    assert_eq!(run.json()["regions"][0]["name"], "1588230740");
}

#[test]
fn a_refusal_names_the_place_and_writes_nothing() {
    let folder = with_captures();
    let cut: String = folder.read("status.txt").split_inclusive('\n').take(15).collect();
    folder.write("cut.txt", cut);
    folder.run("import cut.txt -o out.json").refused(&["cut.txt:15: it is cut off", "4 regions"]);
    assert!(!folder.path("out.json").exists());
    folder.run("import status.txt --topology rsgroups.txt").refused(&["-printTopology"]);
    folder.run("import status.txt -o status.txt").refused(&["this is an input"]);
}

#[test]
fn a_capture_and_the_site_file_give_commands_for_the_shell() {
    let folder = with_captures();
    folder.run("import status.txt --topology topology.txt -o now.json").ok();
    let run = folder.run("plan now.json --config hbase-site.xml --format hbase-shell");
    assert_has(&run.stderr, &["only under the hbase profile", "readRequestCost", "maxSteps"]);
    let script = run.ok();
    let plan = folder.run("plan now.json --enable distribute-replicas,isolate-meta --format json");
    let command = |step: &serde_json::Value| {
        format!("move {}, {}", step["region"], step["to"]).replace('"', "'")
    };
    let expected: Vec<_> = plan.json()["moves"].as_array().unwrap().iter().map(command).collect();
    let commands: Vec<_> = script.lines().filter(|line| line.starts_with("move")).collect();
    assert!(!commands.is_empty() && commands == expected, "{script}");

    let under_hbase = folder.run("plan now.json --config hbase-site.xml --profile hbase");
    assert!(!under_hbase.stderr.contains("readRequestCost"), "{under_hbase:?}");
    under_hbase.ok();
}
