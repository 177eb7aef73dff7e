//! Rules on a real cluster, from a capture of its shell and a config alone.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::{Folder, moves};

/// `status 'detailed'` of four servers. Each has 8 regions of `table_of` it, whose keys start with
/// its own two letters.
fn capture(table_of: [&str; 4]) -> String {
    let mut text = "version 2.6.4\n0 regionsInTransition\n\
                    active master:  m1.example.com:16000 1734282270001\n0 backup masters\n\
                    master coprocessors: []\n4 live servers\n"
        .to_owned();
    for (server, (table, prefix)) in table_of.iter().zip(["aa", "bb", "cc", "dd"]).enumerate() {
        text += &format!("    rs{server}.example.com:16020 1734282276573\n");
        text += "        requestsPerSecond=0.0, numberOfOnlineRegions=8\n";
        for region in 0..8 {
            let encoded = format!("{:032x}", 8 * server + region);
            text += &format!("        \"{table},{prefix}{region},1734000000000.{encoded}.\"\n");
            text += "            storeCount=1, storeFileSize=100.0MB, memStoreSize=0.0MB, \
                     readRequestCount=0, writeRequestCount=0, dataLocality=1.0\n";
        }
    }
    text + "0 dead servers\n"
}

/// The number of moves, and the regions afterwards.
fn planned(table_of: [&str; 4], rule: &str) -> (usize, Vec<Value>) {
    let folder = Folder::new();
    folder.write("capture.txt", capture(table_of));
    folder.write("rules.yaml", format!("conditionals: [{rule}]"));
    folder.run("import capture.txt -o now.json").ok();
    let plan = folder.run("plan now.json --config rules.yaml --format json").json();
    folder.write("plan.json", plan.to_string());
    folder.run("check now.json plan.json --config rules.yaml").ok();
    let after = folder.run("apply now.json plan.json").json();
    (moves(&plan).len(), after["regions"].as_array().unwrap().clone())
}

/// How many regions have each start of `key`, on each host.
fn counts<'a>(regions: &'a [Value], key: &str) -> BTreeMap<(&'a str, &'a str), usize> {
    let mut counts = BTreeMap::new();
    for region in regions {
        let [start, server] = [key, "server"].map(|key| region[key].as_str().unwrap());
        *counts.entry((&start[..2], &server[..3])).or_default() += 1;
    }
    counts
}

#[test]
fn each_key_prefix_is_spread_over_the_servers() {
    let (moves, regions) =
        planned(["events"; 4], "{rule: spread, tables: events, by_key_bytes: 2}");
    let counts: Vec<_> = counts(&regions, "start_key").into_values().collect();
    assert_eq!((moves, counts), (24, vec![2; 16]));
}

#[test]
fn a_table_is_pinned_to_two_hosts() {
    let rule = "{rule: pin, tables: tree, hosts: [rs0.example.com, rs1.example.com]}";
    let (_, regions) = planned(["logs", "logs", "logs", "tree"], rule);
    let counts = counts(&regions, "table");
    assert_eq!([counts[&("tr", "rs0")], counts[&("tr", "rs1")]], [4, 4], "{counts:?}");
}
