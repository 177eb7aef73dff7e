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
