use crate::support::{Folder, assert_has, moves};

#[test]
fn a_drain_alone_moves_that_servers_regions_and_no_others() {
    let line = "plan cluster.yaml --drain rs1 --scope drain --format json";
    let plan = Folder::new().run(line).json();
    assert_eq!(moves(&plan).len(), 8);
    assert!(moves(&plan).iter().all(|step| step["from"] == "rs1"));
}

#[test]
fn a_plan_for_a_lost_rack_and_new_servers_is_checked_under_the_same_flags() {
    let folder = Folder::new();
    let what_if = "--lose-rack /rack1 --add-servers 2 --like rs2";
    let text = folder.run(&format!("plan cluster.yaml {what_if}")).ok();
    assert_has(
        &text,
        &["8 servers (2 dead)", "rack \"/rack1\" is lost", "all rules and limits hold"],
    );
    folder.run(&format!("plan cluster.yaml {what_if} --output plan.json")).ok();
    folder.run(&format!("check cluster.yaml plan.json {what_if}")).ok();
    let after = folder.run(&format!("apply cluster.yaml plan.json {what_if}")).json();
    let regions = after["regions"].as_array().unwrap();
    let holds = |server| regions.iter().any(|region| region["server"] == server);
    assert_eq!(["rs1", "rs4", "added-1", "added-2"].map(holds), [false, false, true, true]);
    folder.run("apply cluster.yaml plan.json").refused(&["added-"]);
}

#[test]
fn losing_a_zone_loses_all_of_its_racks_and_no_other() {
    let folder = Folder::new();
    let cluster = "
servers: [{name: a, rack: /az1/r1}, {name: b, rack: /az1/r2}, {name: c, rack: /az10/r1}]
regions: [{name: r, table: t, server: a}, {name: s, table: t, server: b}]";
    folder.write("zones.yaml", cluster);
    let plan = folder.run("plan zones.yaml --lose-rack /az1 --format json").json();
    let targets: Vec<_> = moves(&plan).iter().map(|step| &step["to"]).collect();
    assert_eq!(targets, ["c", "c"]);
}

#[test]
fn it_says_when_a_limit_would_not_hold() {
    let cluster = "{servers: [{name: a}, {name: b, limits: {regions: 1}}],
        regions: [{name: r, table: t, server: a}, {name: s, table: t, server: b}]}";
    assert_has(&supposing(cluster, "--lose a"), &["some server is over its limits", "Not fixed"]);
    assert!(!supposing(cluster, "--drain a").contains("all rules and limits hold"));
    assert_has(&supposing(cluster, "--lose b"), &["all rules and limits hold"]);
}

#[test]
fn mistakes_name_their_flag() {
    let plan = |flags| Folder::new().run(&format!("plan cluster.yaml {flags}"));
    plan("--lose rs11").refused(&["--lose:", "Did you mean \"rs1\"?"]);
    plan("--drain-rack rack1").refused(&["--drain-rack:", "\"/rack1\""]);
    plan("--add-servers 2").refused(&["--like"]);
    plan("--add-servers 2 --add-servers 1 --like rs1").refused(&["its own --like"]);
    plan("--add-servers 100000 --like rs1").refused(&["limit of 100000"]);
    plan("--add-servers 1 --like rs1 --format hbase-shell").refused(&["supposed servers"]);
    plan("--lose-rack /rack1 --lose-rack /rack2 --lose-rack /rack3").refused(&["live"]);
}

/// The text for this cluster, on one line.
fn supposing(cluster: &str, flags: &str) -> String {
    let folder = Folder::new();
    folder.write("small.yaml", cluster);
    let text = folder.run(&format!("plan small.yaml {flags}")).ok();
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn the_busiest_server_is_named_both_before_and_after() {
    let cluster = "{servers: [{name: a}, {name: b}], regions: [
        {name: r, table: t, server: a, read_rate: 3000}, {name: s, table: t, server: b, read_rate: 1000}]}";
    let most = "from 3,000 a second on a to 4,000 a second on b (+33%).";
    assert_has(&supposing(cluster, "--lose a"), &[most]);
}

#[test]
fn it_says_what_stays_on_a_drained_server_and_which_loads_reach_a_new_high() {
    let cluster = "{servers: [{name: a}, {name: b}], regions: [{name: q, table: t, server: a, frozen: true},
        {name: r, table: t, server: a}, {name: s, table: t, server: b}, {name: u, table: t, server: b}]}";
    assert_has(
        &supposing(cluster, "--drain a"),
        &[
            "After this plan, 1 region is still on a draining server.",
            "than any has today of: regions.",
        ],
    );
}

#[test]
fn a_cool_down_that_blocks_relief_is_told_once() {
    let cluster = "{servers: [{name: a}, {name: b}], regions: [
        {name: q, table: t, server: a, read_rate: 9000, cooling_down: true},
        {name: r, table: t, server: a, read_rate: 9000, cooling_down: true},
        {name: s, table: t, server: b, read_rate: 100}, {name: u, table: t, server: b, read_rate: 100}]}";
    let text = supposing(cluster, "--seed 0");
    assert_has(&text, &["can't leave: 2 regions are cooling down"]);
    assert_eq!(text.to_lowercase().matches("cooling down").count(), 1, "{text}");
}
