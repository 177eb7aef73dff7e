//! Loads from a trace file.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use serde_json::Value;

use super::series;
use crate::support::{Folder, assert_has};

fn trace(regions: usize, intervals: usize, load: impl Fn(usize, usize) -> usize) -> String {
    let row = |region| Vec::from_iter((0..intervals).map(|time| load(region, time).to_string()));
    (0..regions).map(|region| row(region).join(",") + "\n").collect()
}

/// In each interval, one region has all of the load; in the third, none has.
fn wandering() -> String {
    trace(8, 9, |region, time| usize::from(time != 2 && region == time - usize::from(time > 2)))
}

fn replayed(file: &str, content: impl AsRef<[u8]>, flags: &str) -> Value {
    let folder = Folder::new();
    folder.write(file, content);
    folder.run(&format!("replay {file} --format json {flags}")).json()
}

#[test]
fn each_column_is_the_load_after_one_plan_however_the_file_was_saved() {
    let policies = |file, content: &[u8]| replayed(file, content, "--servers 2")["policies"].take();
    let clean = policies("t.csv", wandering().as_bytes());
    let names: Vec<_> = clean.as_array().unwrap().iter().map(|policy| &policy["name"]).collect();
    assert_eq!(names, ["none", "hbase", "default"]);
    for policy in clean.as_array().unwrap() {
        let peaks = policy["series"]["read_peak"].as_array().unwrap().iter().map(Value::as_f64);
        let expected =
            [1, 2, 2, 0, 2, 2, 2, 2, 2, 2].map(|peak| (peak > 0).then_some(f64::from(peak)));
        assert_eq!(Vec::from_iter(peaks), expected);
    }
    let mut zipped = GzEncoder::new(Vec::new(), Compression::fast());
    zipped.write_all(wandering().as_bytes()).unwrap();
    assert_eq!(policies("t.csv.gz", &zipped.finish().unwrap()), clean);
    let untidy =
        format!("\u{feff}{}\n,,,\n", wandering().replace('1', "\"1.0\"").replace(",0", ", 0"));
    assert_eq!(policies("t.txt", untidy.replace('\n', ",\r\n").as_bytes()), clean);
    for separator in [";", "\t", ",\t"] {
        assert_eq!(policies("t.csv", wandering().replace(',', separator).as_bytes()), clean);
    }
}

#[test]
fn a_trace_runs_under_a_masters_caps_whatever_the_config() {
    let folder = Folder::new();
    folder.write("t.csv", trace(400, 6, |region, _| 1 + region % 7));
    let scenario = "cluster: {trace: t.csv, servers: [{class: a, count: 3}, {class: b, count: 1, empty: true}]}";
    folder.write("s.yaml", format!("{scenario}\ncapped: true"));
    for (flags, most) in
        [("", 10.0), ("--config balancer.yaml", 10.0), ("--max-moves-per-server 4", 4.0)]
    {
        let run = folder.run(&format!("replay s.yaml --policies default --format json {flags}"));
        assert_eq!(series(&run.json(), "moves")[1], most, "{flags}");
    }
    folder.run("replay s.yaml --output t.csv").refused(&["this is an input"]);
    folder.write("s.yaml", format!("{scenario}\nrounds: 7"));
    folder.run("replay s.yaml").refused(&["s.yaml:2:", "only 6 intervals"]);
}

#[test]
fn means_leave_out_the_first_hour_and_regions_that_need_a_split() {
    let load = |region, time| match (region, time) {
        (0, _) => 1000,
        (1, ..12) => 5,
        _ => 1,
    };
    let results = replayed("t.csv", trace(21, 24, load), "--servers 2 --policies none");
    let peaks = series(&results, "read_peak");
    assert!((peaks[12] - 14.0 / 12.0).abs() < 1e-9 && peaks[13] < 1.001, "{peaks:?}");
    assert!(results["policies"][0]["summary"]["read_peak"]["mean"].as_f64().unwrap() < 1.001);
    assert_has(&results["notes"].to_string(), &["Left out 1 of the trace's 21", "the first 1h"]);
}

#[test]
fn a_bad_trace_is_refused_with_its_line_and_cause() {
    let folder = Folder::new();
    for (file, content, cause) in [
        ("t.csv", "region,t0\nr1,5", "t.csv:1: \"region\" in column 1 is no number"),
        ("t.csv", "1,2\n\n3;4\n", "t.csv:3: \"3;4\" in column 1"),
        ("t.csv", "1,2\r\n3,-4\r\n", "t.csv:2: \"-4\" in column 2"),
        ("t.csv", "1,5;2\n3;4", "t.csv:1: \"1,5\" in column 1"),
        ("t.csv", "1,2\n3,NaN", "t.csv:2: \"NaN\""),
        ("t.csv", "1,2\n3", "t.csv:2: this row has 1 numbers, and the first has 2"),
        ("t.csv", "1,2\n#N/A,3", "t.csv:2: \"#N/A\""),
        ("t.csv", "0,0\n", "it has no load"),
        ("t.csv", "", "it has no load"),
        ("t.csv", "1,2\n3,4", "Use fewer servers"),
        ("t.csv.gz", "1,2\n3,4", "can't unzip it"),
    ] {
        folder.write(file, content);
        folder.run(&format!("replay {file} --servers 2")).refused(&[cause]);
    }
    folder.run("replay t.csv").refused(&["as in --servers 20"]);
    folder.run("replay cluster.yaml --servers 2").refused(&["it goes with one trace"]);
}
