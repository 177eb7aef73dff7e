//! Bad input gets one message with the file, the place and the fix, and exit status 2.

use crate::support::Folder;

/// Every command that reads a snapshot refuses it alike.
#[track_caller]
fn refuses_snapshot(name: &str, text: &str, parts: &[&str]) {
    let folder = Folder::new();
    folder.write(name, text);
    folder.write("plan.json", r#"{"moves": []}"#);
    for line in ["plan {}", "check {}", "explain {}", "apply {} plan.json"] {
        folder.run(&line.replace("{}", name)).refused(parts);
    }
}

#[test]
fn a_wrong_region_is_named_with_its_line() {
    let cases = [
        (
            "{name: s, table: t, server: rs7.example.com}",
            "Did you mean \"rs7.example.com,16020,17\"?",
        ),
        ("{name: r, table: t}", "\"r\""),
        ("{name: s, table: t, read_rate: -1}", "-1"),
        ("{name: s, table: t, read_rate: .nan}", "NaN"),
        ("{name: s, table: t, storefile_mb: .inf}", "inf"),
        ("{name: s, table: t, locality: {a: -0.5}}", "-0.5"),
        ("{name: s, table: t, storefile_mb: 4GB}", "4GB"),
        ("{name: s, table: t, storefile_mb: 4,096}", "comma"),
        ("{name: s, table: t, loads: {cpu: 1,500}}", "comma"),
        ("{name: s, table: t, read_rat: 1}", "Did you mean \"read_rate\"?"),
        ("{name: s}", "\"table\" is missing"),
        ("{name: '', table: t}", "empty"),
    ];
    let head = "servers:\n- name: rs7.example.com,16020,17\nregions:\n- {name: r, table: t}";
    for (region, part) in cases {
        refuses_snapshot("bad.yaml", &format!("{head}\n- {region}"), &["bad.yaml:5: ", part]);
    }
}

#[test]
fn a_wrong_server_is_named_with_its_line() {
    let cases = [
        (r#"{"name": "a"}"#, "\"a\""),
        (r#"{"name": "b", "capacity": 0}"#, "capacity"),
        (r#"{"name": "b", "capacity": 1e999}"#, "out of range"),
        (r#"{"name": "b", "state": "down"}"#, "draining"),
        (r#"{"name": "b", "limits": {"region": 3}}"#, "Did you mean \"regions\"?"),
        (r#"{"name": "b", "limits": {"regions": 3, "regions": 4}}"#, "twice"),
    ];
    for (server, part) in cases {
        let regions = r#""regions": [{"name": "r", "table": "t"}]"#;
        let text = format!("{{\"servers\": [\n{{\"name\": \"a\"}},\n{server}],\n{regions}}}");
        refuses_snapshot("bad.json", &text, &["bad.json:3: ", part]);
    }
}

#[test]
fn a_file_that_is_no_snapshot_is_refused() {
    refuses_snapshot("empty.json", "", &["empty.json: it is empty"]);
    refuses_snapshot("cut.json", r#"{"servers": [{"na"#, &["cut.json:1: ", "cut off"]);
    refuses_snapshot("status.txt", "version 2.6.4\n3 live servers", &["balancer-sim import"]);
    let folder = Folder::new();
    folder.run("plan missing.yaml").refused(&["missing.yaml: can't read it"]);
    folder.run("plan .").refused(&["can't read it"]);
    folder.pipe("{", "plan -").refused(&["<stdin>:1: "]);
    folder.run("check - -").refused(&["only one input"]);
}

#[test]
fn regions_with_no_live_server_are_refused() {
    let cluster = r#"{"servers": [], "regions": [{"name": "r", "table": "t"}]}"#;
    Folder::new().pipe(cluster, "plan -").refused(&["<stdin>", "live"]);
}

#[test]
fn a_snapshot_past_a_limit_is_refused() {
    let list = |count, item: fn(usize) -> String| Vec::from_iter((0..count).map(item)).join(",");
    let refuses = |servers: &str, regions: &str, limit| {
        let text = format!(r#"{{"servers": [{servers}], "regions": [{regions}]}}"#);
        Folder::new().pipe(&text, "plan -").refused(&[limit]);
    };
    refuses(&list(100_001, |n| format!(r#"{{"name": "s{n}"}}"#)), "", "100000");
    let replica = |n| format!(r#"{{"name": "r{n}", "table": "t", "replica_of": "p"}}"#);
    refuses(r#"{"name": "s"}"#, &list(65, replica), "64");
    let loaded = |n| format!(r#"{{"name": "r{n}", "table": "t", "loads": {{"l{n}": 1}}}}"#);
    refuses(r#"{"name": "s"}"#, &list(33, loaded), "32");
}

#[test]
fn a_wrong_config_is_named_with_its_line() {
    let cases = [
        ("budget: {max_move: 3}", "Did you mean \"max_moves\"?"),
        ("budget: {time_limit: 30}", "duration"),
        ("budget: {max_moved_mb: -1}", "-1"),
        ("profile: HBase", "Did you mean \"hbase\"?"),
        ("conditionals: [isolate_meta]", "Did you mean \"isolate-meta\"?"),
        ("weights: {raed_rate: 1}", "Did you mean \"read_rate\"?"),
        ("seed: 2", "twice"),
    ];
    let folder = Folder::new();
    for (line, part) in cases {
        folder.write("c.yaml", format!("seed: 1\n{line}"));
        folder.run("plan cluster.yaml --config c.yaml").refused(&["c.yaml:2: ", part]);
    }
    folder.write("c.yaml", "conditionals:\n- isolate-meta\n- wrong");
    folder.run("plan cluster.yaml -c c.yaml --disable isolate-meta").refused(&["c.yaml:3: "]);
}

#[test]
fn a_wrong_flag_is_named_and_the_file_is_not_blamed() {
    let cases = [
        ("--enable isolate_meta", "Did you mean \"isolate-meta\"?"),
        ("--disable isolate-sytem", "Did you mean \"isolate-system\"?"),
        ("--weight write_rate=-1", "-1"),
        ("--weight raed_rate=1", "Did you mean \"read_rate\"?"),
        ("--weight moves", "moved_mb=10"),
        ("--max-moved-mb NaN", "NaN"),
        ("--max-moves -1", "-1"),
        ("--effort inf", "inf"),
        ("--time-limit 30", "unit"),
        ("--threads 0", "zero"),
        ("--threads 100000", "--threads: use 1 to"),
        ("--profile fast", "hbase"),
    ];
    let folder = Folder::new();
    for (flags, part) in cases {
        let run = folder.run(&format!("plan cluster.yaml --config balancer.yaml {flags}"));
        assert!(!run.stderr.contains("balancer.yaml"), "{run:#?}");
        run.refused(&[flags.split(' ').next().unwrap(), part]);
    }
}

#[test]
fn a_faulty_expression_is_named_with_its_line_and_column() {
    let folder = Folder::new();
    for (when, parts) in [
        ("true && region.tabel == 'a'", ["column", "Did you mean \"table\"?"]),
        ("true && region.table > 5", ["column", "string"]),
    ] {
        let config =
            format!("seed: 1\nconditionals:\n- isolate-meta\n- {{rule: forbid, when: \"{when}\"}}");
        folder.write("c.yaml", config);
        for command in ["plan cluster.yaml", "check cluster.yaml", "test-rules"] {
            let run = folder.run(&format!("{command} --config c.yaml"));
            run.refused(&["c.yaml:4: ", parts[0], parts[1]]);
        }
    }
}
