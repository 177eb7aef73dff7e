//! The flag. What a reader sees on the page is tested in `browser-tests/`.

use crate::support::{Folder, assert_has, moves};

#[test]
fn a_report_has_every_section_and_comes_with_the_plan() {
    let folder = Folder::new();
    let plan = folder.run("plan cluster.yaml -c balancer.yaml --report page.html --format json");
    let (plan, page) = (plan.json(), folder.read("page.html"));
    assert_has(&page, &["by table", "fair share", "distribute-replicas", "away from their server"]);
    let peak = plan["before"]["peaks"]["read_rate"]["ratio"].as_f64().unwrap();
    assert_has(&page, &[&format!("Busiest before: rs1 at {peak:.2} times its share")]);
    for step in moves(&plan) {
        assert_has(&page, &[&step["region"].to_string()]);
    }
}

#[test]
fn a_report_replaces_neither_an_input_nor_the_output() {
    let folder = Folder::new();
    folder.run("plan cluster.yaml --report cluster.yaml").refused(&["this is an input"]);
    folder.run("plan cluster.yaml --report ./out -o out").refused(&["go to one place"]);
    folder.run("plan cluster.yaml --report -").refused(&["go to one place"]);
}

#[test]
fn a_start_key_shows_without_an_end_key() {
    let folder = Folder::new();
    let cluster = "{servers: [{name: a}, {name: b}], regions: [
        {name: r, table: t, server: a, read_rate: 9000, start_key: user-4},
        {name: s, table: t, server: b, read_rate: 100}]}";
    folder.write("giant.yaml", cluster);
    folder.run("plan giant.yaml --report page.html").ok();
    assert_has(
        &folder.read("page.html"),
        &[r#">user-4</td><td class="code">(unknown)<"#, ", from key "],
    );
}
