//! Random clusters for properties, with judges of their own. Nothing here shares code with the
//! planner, its kit or the benchmarks' generator.

use std::collections::BTreeSet;

use balancer_core::{Balancer, Region, RegionMove, Server, ServerState, Snapshot};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestRunner};
use proptest::{bool::weighted, collection::vec, option};

use crate::support::balancer;

pub(crate) const TABLES: [&str; 4] = ["t", "u", "hbase:meta", "hbase:acl"];
const RULES: [&str; 7] = [
    "distribute-replicas",
    "isolate-meta",
    "isolate-system",
    "{rule: pin, tables: u, labels: {disk: ssd}}",
    "{rule: max-per-server, tables: t, regions: CAP}",
    "{rule: apart, tables: t, from: u}",
    "{rule: spread, tables: u, over: racks}",
];

#[derive(Debug, Clone)]
pub(crate) struct Machine {
    pub(crate) rack: usize,
    /// The host within its rack, if it may share one.
    pub(crate) host: Option<usize>,
    pub(crate) state: ServerState,
    pub(crate) limit: Option<usize>,
    pub(crate) has_ssd: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Replica {
    pub(crate) table: usize,
    pub(crate) set: usize,
    pub(crate) home: usize,
    pub(crate) reads: u32,
    pub(crate) is_cooling_down: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct World {
    pub(crate) servers: Vec<Machine>,
    pub(crate) regions: Vec<Replica>,
    /// Places in `RULES`.
    pub(crate) rules: Vec<usize>,
}

/// Worlds of up to so many servers and regions, under up to three of the first `rules`.
pub(crate) fn worlds(servers: usize, regions: usize, rules: usize) -> impl Strategy<Value = World> {
    let state = prop_oneof![
        10 => Just(ServerState::Live),
        1 => Just(ServerState::Cordoned),
        1 => Just(ServerState::Draining),
    ];
    let limit = option::weighted(0.2, 1..=2 * regions / servers + 1);
    let machine = (0..3usize, option::weighted(0.4, 0..2usize), state, limit, weighted(0.5));
    let machine = machine.prop_map(|(rack, host, state, limit, has_ssd)| Machine {
        rack,
        host,
        state,
        limit,
        has_ssd,
    });
    let system = if regions > 10 { 1 } else { 20 };
    let table = prop_oneof![40 => Just(0), 20 => Just(1), system => Just(2), system => Just(3)];
    let homes = prop_oneof![vec(0..840usize, 1), vec(0..840usize, 1..=3)];
    let family = (table, homes, 0..12u32, weighted(0.1));
    let rules = prop::sample::subsequence(Vec::from_iter(0..rules), 0..=3);
    let parts = (vec(machine, 2..=servers), vec(family, 1..=regions), rules);
    parts.prop_map(move |(mut servers, families, rules)| {
        servers[0].state = ServerState::Live;
        let mut all = Vec::new();
        for (set, (table, homes, heat, is_cooling_down)) in families.into_iter().enumerate() {
            for home in homes {
                let (home, reads) = (home % servers.len(), 10 * heat.pow(3));
                all.push(Replica { table, set, home, reads, is_cooling_down });
            }
        }
        all.truncate(regions);
        World { servers, regions: all, rules }
    })
}

/// Runs a property on seeded values, and panics with the smallest one that fails it.
#[track_caller]
pub(crate) fn for_all<S: Strategy>(
    cases: u32,
    values: S,
    property: impl Fn(S::Value) -> Result<(), String>,
) {
    let seed = std::env::var("TEST_SEED").map_or(0, |seed| seed.parse().unwrap());
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        ..Config::default()
    };
    let result =
        TestRunner::new(config).run(&values, |value| property(value).map_err(TestCaseError::fail));
    result.unwrap_or_else(|failure| panic!("{failure}"));
}

impl World {
    pub(crate) fn start(&self) -> Vec<usize> {
        self.regions.iter().map(|region| region.home).collect()
    }

    fn cap(&self) -> usize {
        self.regions.len().div_ceil(self.servers.len())
    }

    pub(crate) fn balancer(&self, more: &str) -> Balancer {
        let rules: Vec<_> = self.rules.iter().map(|&rule| RULES[rule]).collect();
        let rules = rules.join(", ").replace("CAP", &self.cap().to_string());
        balancer(&format!("conditionals: [{rules}], search: {{effort: 0.1}}, {more}"))
    }

    pub(crate) fn snapshot(&self, at: &[usize]) -> Snapshot {
        let server = |(n, machine): (usize, &Machine)| Server {
            rack: Some(format!("/r{}", machine.rack).into()),
            host: Some(format!("h{:?}", self.domain(n, 1)).into()),
            state: machine.state,
            limits: machine.limit.map(|most| ("regions", most as f64)).into_iter().collect(),
            labels: machine.has_ssd.then(|| ("disk", "ssd".into())).into_iter().collect(),
            ..Server::new(format!("s{n}"))
        };
        let region = |(n, replica): (usize, &Replica)| {
            let first = self.regions.iter().position(|other| other.set == replica.set).unwrap();
            Region {
                replica_of: (first != n).then(|| format!("r{first}").into()),
                read_rate: f64::from(replica.reads).into(),
                cooling_down: replica.is_cooling_down,
                ..Region::new(format!("r{n}"), TABLES[replica.table], format!("s{}", at[n]))
            }
        };
        Snapshot {
            servers: self.servers.iter().enumerate().map(server).collect(),
            regions: self.regions.iter().enumerate().map(region).collect(),
            ..Snapshot::default()
        }
    }

    /// A move's region and new server.
    pub(crate) fn numbers(step: &RegionMove) -> (usize, usize) {
        (step.region[1..].parse().unwrap(), step.to[1..].parse().unwrap())
    }

    /// Level 0 is the server, 1 its host and 2 its rack.
    fn domain(&self, server: usize, level: usize) -> usize {
        let Machine { rack, host, .. } = self.servers[server];
        [server, host.map_or(server, |host| 100 + 2 * rack + host), rack][level]
    }

    /// The pairs of one replica set that share a server, a host and a rack.
    pub(crate) fn pairs(&self, at: &[usize], set: usize) -> [usize; 3] {
        let members = || (0..at.len()).filter(|&n| self.regions[n].set == set);
        [0, 1, 2].map(|level| {
            let domain = |region: usize| self.domain(at[region], level);
            members().map(|a| members().filter(|&b| b < a && domain(a) == domain(b)).count()).sum()
        })
    }

    pub(crate) fn held(at: &[usize], server: usize) -> usize {
        at.iter().filter(|&&on| on == server).count()
    }

    fn is_live(&self, server: usize) -> bool {
        self.servers[server].state == ServerState::Live
    }

    /// What is wrong with a move from the placement `at`, in a plan that began at `start`.
    pub(crate) fn harm(
        &self,
        start: &[usize],
        at: &[usize],
        region: usize,
        to: usize,
    ) -> Option<&str> {
        let (mut next, set) = (at.to_vec(), self.regions[region].set);
        next[region] = to;
        let is_forced =
            |n: usize| self.regions[n].set == set && next[n] != start[n] && !self.is_live(start[n]);
        if !self.is_live(to) || at[region] != start[region] {
            Some("it goes to no live server, or moves twice")
        } else if self.servers[at[region]].state == ServerState::Cordoned {
            Some("it leaves a cordoned server")
        } else if self.servers[to].limit.is_some_and(|most| Self::held(&next, to) > most) {
            Some("it overfills a server")
        } else if self.pairs(&next, set) > self.pairs(start, set) && !(0..at.len()).any(is_forced) {
            Some("it crowds replicas")
        } else {
            None
        }
    }

    /// Whether a rule holds, by its name in a plan. Replicas need only be on separate servers.
    pub(crate) fn holds(&self, at: &[usize], rule: &str) -> bool {
        let regions = || 0..at.len();
        let table = |n: usize| TABLES[self.regions[n].table];
        let servers_of = |is_chosen: &dyn Fn(&str) -> bool| -> BTreeSet<usize> {
            regions()
                .filter(|&n| is_chosen(table(n)) && self.is_live(at[n]))
                .map(|n| at[n])
                .collect()
        };
        let is_isolated = |prefix: &str| {
            servers_of(&|table| table.starts_with(prefix))
                .is_disjoint(&servers_of(&|table| !table.starts_with(prefix)))
        };
        let mut live = (0..self.servers.len()).filter(|&server| self.is_live(server));
        match rule {
            "drain" => at.iter().all(|&on| self.servers[on].state != ServerState::Draining),
            "limits" => {
                live.all(|on| self.servers[on].limit.is_none_or(|most| Self::held(at, on) <= most))
            }
            "distribute-replicas" => regions().all(|n| self.pairs(at, self.regions[n].set)[0] == 0),
            "isolate-meta" => is_isolated("hbase:meta"),
            "isolate-system" => is_isolated("hbase:"),
            "pin" => servers_of(&|table| table == "u").iter().all(|&on| self.servers[on].has_ssd),
            "max-per-server" => live.all(|on| {
                regions().filter(|&n| at[n] == on && table(n) == "t").count() <= self.cap()
            }),
            "apart" => {
                servers_of(&|table| table == "t").is_disjoint(&servers_of(&|table| table == "u"))
            }
            _ => true,
        }
    }
}
