//! A plan, joined with its snapshot and with each server's loads.

use std::cmp::{Ordering, Reverse};

use balancer_core::{Config, Name, Peak, Plan, Region, ServerState, Snapshot, Usage};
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
    pub(crate) config: &'a Config,
    main_load: Option<Load<'a>>,
    moved: HashMap<&'a str, &'a Region>,
}

impl<'a> PlanView<'a> {
    /// `usage` is that of the snapshot and the plan's moves, under `config`.
    pub fn new(
        snapshot: &'a Snapshot,
        config: &'a Config,
        plan: &'a Plan,
        usage: &'a Usage,
    ) -> Self {
        let names = ServerNames::of(snapshot);
        // A faulty config gives no usage, so the fallback is never a wrong answer.
        let completed = config.complete(&snapshot.servers).unwrap_or((&snapshot.servers).into());
        // The plan may come from a service, with rules that the usage was not counted under.
        let dedicated: HashSet<_> = plan.dedicated.iter().flat_map(|pool| &pool.servers).collect();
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
                is_dedicated: dedicated.contains(&server.name),
                tolerance: config.trigger.load_tolerance,
            });
        }
        let loads = usage.loads.iter().enumerate().map(|(index, name)| Load { name, index });
        let moved = moved_regions(snapshot, plan);
        let loads = loads.collect();
        let view = Self { snapshot, plan, names, loads, servers, config, main_load: None, moved };
        Self { main_load: view.worst(When::Before).map(|(_, standing)| standing.load), ..view }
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
        self.main_load
    }

    /// The main load, then other traffic, then the rest.
    pub fn loads_by_concern(&self) -> Vec<Load<'a>> {
        let mut loads = self.loads.clone();
        loads.sort_by_key(|&load| (Some(load) != self.main_load, !load.is_traffic()));
        loads
    }

    /// The servers, those that need a look first. Dead ones without regions are left out, as a
    /// master remembers every past run of a server.
    pub fn ranked_servers(&self) -> Vec<&ServerView<'a>> {
        let mut ranked = Vec::new();
        for server in &self.servers {
            let holds_any = |&load: &Load<'a>| server.standing(load, When::Before).amount > 0.0;
            if server.state != ServerState::Dead || self.loads.iter().any(holds_any) {
                ranked.push((server, server.worst_ever(&self.loads)));
            }
        }
        ranked.sort_by(|a, b| match (a.1, b.1) {
            (Some((_, a)), Some((_, b))) => b.by_concern(&a),
            _ => Ordering::Equal,
        });
        ranked.into_iter().map(|(server, _)| server).collect()
    }

    /// How many servers traffic overloads.
    pub fn hot_servers(&self, when: When) -> usize {
        let worst = self.servers.iter().filter_map(|server| server.worst(&self.loads, when));
        worst.filter(Standing::is_hot).count()
    }

    /// Whether the plan moves any region. If not, before and after are the same.
    pub fn has_moves(&self) -> bool {
        !self.plan.moves.is_empty()
    }

    /// The sides of the plan that are worth showing.
    pub fn sides(&self) -> &'static [When] {
        if self.has_moves() { &When::BOTH } else { &[When::Before] }
    }

    /// What to call a side of this plan.
    pub fn side_words(&self, when: When) -> &'static str {
        match when {
            _ if !self.has_moves() => "now",
            When::Before => "before",
            When::After => "after",
        }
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
