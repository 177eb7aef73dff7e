use balancer_core::{ErrorKind, RegionMove, Snapshot, Subject};

use crate::support::{balancer, yaml};

fn snapshot() -> Snapshot {
    yaml(
        "servers:
  - {name: a, rack: /1}
  - {name: b, rack: /2}
  - {name: c, rack: /2, limits: {regions: 1}}
  - {name: gone, state: dead}
regions:
  - {name: p, table: t, server: a}
  - {name: s, table: t, server: b, replica_of: p}
  - {name: x, table: t, server: c}
  - {name: y, table: t, server: a}
  - {name: still, table: t, server: a, frozen: true}",
    )
}

fn moves(text: &str) -> Vec<RegionMove> {
    let step = |words: &str| {
        let words: Vec<_> = words.split_whitespace().chain(["0"]).collect();
        let [region, from, to, wave, ..] = words[..] else { panic!() };
        yaml(&format!("{{region: {region}, from: {from}, to: {to}, wave: {wave}}}"))
    };
    text.split(',').map(step).collect()
}

#[test]
fn a_move_is_judged_at_its_place_in_the_order() {
    for (plan, wanted) in [
        ("x c b, y a c", None),
        ("y a c, x c b", Some("over its limit of 1")),
        ("p a b, s b a", Some("more crowded than at the start")),
        ("still a b", Some("the region is frozen")),
    ] {
        let found = balancer("").check(&snapshot(), &moves(plan)).unwrap().unsafe_moves;
        assert_eq!(found.len(), usize::from(wanted.is_some()), "{plan}");
        assert!(
            found.iter().all(|one| one.index == 0 && one.why.contains(wanted.unwrap())),
            "{found:?}"
        );
    }
}

#[test]
fn a_plan_that_cannot_be_made_is_refused_and_changes_nothing() {
    for (bad, path, words) in [
        ("z a b", "moves[1].region", r#"there is no region "z""#),
        ("x c a", "moves[1].region", "also moves in moves[0]"),
        ("y b c", "moves[1].from", r#"region "y" is on "a", not on "b""#),
        ("y a a", "moves[1].to", "where it is"),
        ("y a gone", "moves[1].to", "which is not live"),
        ("y a nowhere", "moves[1].to", "which is not listed"),
    ] {
        let (mut changed, plan) = (snapshot(), moves(&format!("x c b, {bad}")));
        let error = changed.apply(&plan).unwrap_err();
        assert_eq!((error.subject, error.path.to_string().as_str()), (Subject::Plan, path));
        assert!(error.message.contains(words), "{error}");
        let is_invalid = words.contains("also") || words.contains("where it is");
        assert_eq!(error.kind, if is_invalid { ErrorKind::Invalid } else { ErrorKind::StalePlan });
        assert_eq!(balancer("").check(&changed, &plan).unwrap_err(), error);
        assert_eq!(changed, snapshot());
    }
}

/// Each is a plan that a search could be tempted to make. A move's fourth word is its wave.
#[test]
fn each_kind_of_unsafe_plan_is_caught() {
    let replicas = "{name: p, table: t, server: a}, {name: s, table: t, server: b, replica_of: p}";
    let three = format!("{replicas}, {{name: s2, table: t, server: c, replica_of: p}}");
    let two = "{name: x, table: t, server: a}, {name: y, table: t, server: b}";
    let plain = "{name: a}, {name: b}, {name: c}";
    let capped = "conditionals: [{rule: max-per-server, tables: t, regions: 1}]";
    for (servers, regions, config, plan, wanted) in [
        ("{name: a, host: h}, {name: b, host: h}, {name: c}", &*three, "", "p a b", "more crowded"),
        ("{name: a}, {name: b}, {name: c, state: cordoned}", &three, "", "p a b", "more crowded"),
        (
            "{name: a, rack: /1}, {name: b, rack: /2, state: cordoned}, {name: c, rack: /2}",
            replicas,
            "",
            "p a c",
            "more crowded",
        ),
        (plain, "{name: x, table: t, server: a, cooling_down: true}", "", "x a b", "cooling down"),
        (plain, two, capped, "x a b, y b a", r#"breaks rule "max-per-server""#),
        (plain, two, capped, "y b c 1, x a b 1", "if the wave's arrivals come first"),
        (
            "{name: a}, {name: b, limits: {regions: 1}}, {name: c}",
            two,
            "",
            "y b c 1, x a b 1",
            "if the wave's arrivals come first",
        ),
        (plain, replicas, "", "p a c 1, s b a 1", "another replica"),
        (
            plain,
            &two.replacen("table: t", "table: 'hbase:meta'", 1),
            "",
            "x a c 1, y b c 1",
            "meta",
        ),
        (plain, two, "", "x a c 2, y b c 1", "comes after wave 2"),
        (plain, two, "waves: {single: true}", "x a c 0, y b c 1", "one wave"),
        (plain, two, "budget: {max_moves: 1}", "x a c, y b c", "the 1 moves"),
        (plain, two, "budget: {max_moves_per_server: 1}", "x a c, y b c", "enter or leave"),
        (
            plain,
            "{name: x, table: t, server: a, storefile_mb: 9}",
            "budget: {max_moved_mb: 5}",
            "x a c",
            "5 MB",
        ),
    ] {
        let snapshot = yaml(&format!("{{servers: [{servers}], regions: [{regions}]}}"));
        let found = balancer(config).check(&snapshot, &moves(plan)).unwrap().unsafe_moves;
        assert!(found.iter().any(|one| one.why.contains(wanted)), "{plan}: {found:?}");
    }
}

#[test]
fn servers_with_ipv6_names_are_on_separate_hosts() {
    let snapshot: Snapshot = yaml(
        "servers: [{name: '2001:db8::1,16020,1'}, {name: '2001:db8::2,16020,1'}]
regions:
  - {name: p, table: t, server: '2001:db8::1,16020,1'}
  - {name: s, table: t, server: '2001:db8::1,16020,1', replica_of: p}",
    );
    assert_eq!(snapshot.servers[1].host_name(), "2001:db8::2");
    let plan = balancer("conditionals: [distribute-replicas]").plan(&snapshot).unwrap();
    assert_eq!((plan.moves.len(), plan.after.total_violations()), (1, 0));
}
