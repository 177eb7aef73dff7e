//! A plan, joined with its snapshot and with each server's loads.

use std::cmp::Reverse;

use balancer_core::{Config, Name, Peak, Plan, Region, Snapshot, Usage};
use foldhash::{HashMap, HashSet};

use crate::load::Load;
use crate::names::ServerNames;
use crate::server::{ServerView, Standing, When};

/// What every text and page about a plan is made from.
#[derive(Debug)]
pub struct PlanView<'a> {
    /// The cluster before the plan.
    pub snapshot: &'a Snapshot,
    /// The plan.
    pub plan: &'a Plan,
    /// What to call each server.
    pub names: ServerNames<'a>,
    /// `regions`, then each load that the cluster has.
    pub loads: Vec<Load<'a>>,
    /// In the snapshot's order.
    pub servers: Vec<ServerView<'a>>,
    moved: HashMap<&'a str, &'a Region>,
}

impl<'a> PlanView<'a> {
    /// `usage` is that of the snapshot and the plan's moves, under `config`.
    pub fn new(snapshot: &'a Snapshot, config: &Config, plan: &'a Plan, usage: &'a Usage) -> Self {
        let names = ServerNames::of(snapshot);
        // A faulty config gives no usage, so the fallback is never a wrong answer.
        let completed = config.complete(&snapshot.servers).unwrap_or((&snapshot.servers).into());
        let mut servers = Vec::with_capacity(snapshot.servers.len());
        for ((server, completed), usage) in
            snapshot.servers.iter().zip(completed.iter()).zip(&usage.servers)
        {
            servers.push(ServerView {
                server,
                label: names.short(&server.name),
                state: completed.state,
                limits: completed.limits.clone(),
                usage,
                tolerance: config.trigger.load_tolerance,
            });
        }
        let loads = usage.loads.iter().enumerate().map(|(index, name)| Load { name, index });
        let moved = moved_regions(snapshot, plan);
        Self { snapshot, plan, names, loads: loads.collect(), servers, moved }
    }

    /// The region of this name, if the plan moves it.
    pub fn moved(&self, region: &str) -> Option<&'a Region> {
        self.moved.get(region).copied()
    }

    /// The store files of the regions that move.
    pub fn moved_megabytes(&self) -> f64 {
        let regions = self.plan.moves.iter().filter_map(|step| self.moved(&step.region));
        regions.filter_map(|region| region.storefile_mb.known()).sum()
    }

    /// The number of moves in each table, the largest first.
    pub fn moves_by_table(&self) -> Vec<(&'a Name, usize)> {
        tally(self.moved.values().map(|region| &region.table))
    }

    /// The number of moves for each rule or cost, the largest first.
    pub fn moves_by_reason(&self) -> Vec<(&'a Name, usize)> {
        tally(self.plan.moves.iter().map(|step| &step.reason))
    }

    /// The server and the load that an operator should look at first.
    pub fn worst(&self, when: When) -> Option<(&ServerView<'a>, Standing<'a>)> {
        let each =
            self.servers.iter().rev().filter_map(|it| Some((it, it.worst(&self.loads, when)?)));
        each.max_by(|a, b| a.1.by_concern(&b.1))
    }

    /// The load that is worst before the plan. Headlines are about it.
    pub fn main_load(&self) -> Option<Load<'a>> {
        self.worst(When::Before).map(|(_, standing)| standing.load)
    }

    /// The busiest server for `load`.
    pub fn peak(&self, load: Load<'_>, when: When) -> Option<&'a Peak> {
        match when {
            When::Before => self.plan.before.peaks.get(load.name),
            When::After => self.plan.after.peaks.get(load.name),
        }
    }
}

fn moved_regions<'a>(snapshot: &'a Snapshot, plan: &Plan) -> HashMap<&'a str, &'a Region> {
    if plan.moves.is_empty() {
        return HashMap::default();
    }
    let moving: HashSet<&str> = plan.moves.iter().map(|step| &*step.region).collect();
    let regions = snapshot.regions.iter().map(|region| (&*region.name, region));
    regions.filter(|(name, _)| moving.contains(name)).collect()
}

fn tally<'a>(names: impl Iterator<Item = &'a Name>) -> Vec<(&'a Name, usize)> {
    let mut counts = HashMap::<&Name, usize>::default();
    for name in names {
        *counts.entry(name).or_default() += 1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|&(name, count)| (Reverse(count), name));
    counts
}
