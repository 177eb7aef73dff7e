//! Plans every case of fixtures/cases.yaml, under several seeds.

use std::collections::BTreeMap;

use balancer_conditionals::Registry;
use balancer_core::{Config, Snapshot};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::support::{applied, counts, yaml};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    name: String,
    servers: Vec<Batch>,
    tables: Vec<Table>,
    #[serde(default)]
    config: Config,
    expect: Expect,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Batch {
    count: usize,
    racks: Option<usize>,
    each: Map<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Table {
    name: String,
    group: Option<String>,
    regions: Vec<usize>,
    replicas: Vec<Vec<usize>>,
    times: Option<usize>,
    unassigned: usize,
    each: Map<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Expect {
    counts: Option<Vec<usize>>,
    moves: Option<usize>,
    violations: u64,
    peaks: BTreeMap<String, f64>,
    free_of: Vec<String>,
    settles: Option<bool>,
}

fn with(mut fields: Value, more: &Map<String, Value>) -> Value {
    fields.as_object_mut().unwrap().extend(more.clone());
    fields
}

impl Table {
    fn regions(&self, batch: usize) -> Vec<Value> {
        let single = self.regions.iter().enumerate().flat_map(|(on, &n)| vec![vec![Some(on)]; n]);
        let replicated =
            self.replicas.iter().map(|homes| homes.iter().copied().map(Some).collect());
        let replicated = replicated.cycle().take(self.replicas.len() * self.times.unwrap_or(1));
        let families = single.chain(replicated).chain(vec![vec![None]; self.unassigned]);
        let mut regions = Vec::new();
        for (number, homes) in families.enumerate() {
            let name = |copy| format!("{}-{batch}-{number}-{copy}", self.name);
            for (copy, home) in homes.into_iter().enumerate() {
                let (server, primary) =
                    (home.map(|on| format!("s{on}")), (copy > 0).then(|| name(0)));
                let fields = json!({"name": name(copy), "table": self.name, "server": server, "replica_of": primary});
                regions.push(with(fields, &self.each));
            }
        }
        regions
    }
}

impl Case {
    fn snapshot(&self) -> Snapshot {
        let batches = self.servers.iter().flat_map(|batch| vec![batch; batch.count]);
        let server = |(n, batch): (usize, &Batch)| {
            let rack = format!("/r{}", n % batch.racks.unwrap_or(1));
            with(json!({"name": format!("s{n}"), "rack": rack}), &batch.each)
        };
        let groups =
            self.tables.iter().filter_map(|table| Some((&table.name, table.group.as_ref()?)));
        serde_json::from_value(json!({
            "servers": Vec::from_iter(batches.enumerate().map(server)),
            "regions": Vec::from_iter(self.tables.iter().zip(0..).flat_map(|(table, batch)| table.regions(batch))),
            "table_groups": BTreeMap::from_iter(groups),
        }))
        .unwrap()
    }

    fn run(&self, seed: u64) {
        let (snapshot, expect, name) =
            (self.snapshot(), &self.expect, format!("{}, seed {seed}", self.name));
        let balancer =
            Registry::builtin().balancer(Config { seed, ..self.config.clone() }).unwrap();
        let plan = balancer.plan(&snapshot).unwrap();
        let after = applied(&snapshot, &plan);
        if let Some(wanted) = &expect.counts {
            let mut counts = counts(&after, "");
            counts.sort_unstable();
            assert_eq!(&counts, wanted, "{name}");
        }
        assert!(
            expect.moves.is_none_or(|most| plan.moves.len() <= most),
            "{name}: {:?}",
            plan.moves
        );
        assert_eq!(plan.after.total_violations(), expect.violations, "{name}");
        for (load, most) in &expect.peaks {
            assert!(plan.after.peaks[load].ratio <= most + 1e-9, "{name}: {:?}", plan.after.peaks);
        }
        for cost in &expect.free_of {
            assert!(
                plan.before.costs[cost] > 1e-9 && plan.after.costs[cost] < 1e-9,
                "{name}: {cost}"
            );
        }
        assert_eq!(balancer.check(&snapshot, &plan.moves).unwrap().unsafe_moves, [], "{name}");
        assert_eq!(balancer.plan(&snapshot).unwrap().moves, plan.moves, "{name}: a second run");
        let is_settled = balancer.plan(&after).unwrap().moves.is_empty();
        assert_eq!(is_settled, expect.settles.unwrap_or(true), "{name}: the next plan");
    }
}

#[test]
fn every_case_has_its_known_outcome() {
    let cases: Vec<Case> = yaml(include_str!("../../../fixtures/cases.yaml"));
    for case in &cases {
        (0..4).for_each(|seed| case.run(seed));
    }
}
