//! What a plan promised, and what the next snapshot shows of it.

use std::hash::BuildHasher;

use balancer_core::{Region, SampledRates, Server, ServerState, Timestamp};
use foldhash::{HashMap, fast::FixedState};

use crate::{load::Load, plan::PlanView, server::When};

/// Of a larger plan, only the first moves are looked for.
const MOST_FOLLOWED_MOVES: usize = 5000;
const MOST_FOLLOWED_LOADS: usize = 4;

/// A name, in a size that does not depend on it.
pub(crate) type Key = u64;

pub(super) fn key(name: &str) -> Key {
    FixedState::default().hash_one(name)
}

/// What is needed of a plan to judge it by the next snapshot.
#[derive(Debug)]
pub struct Promise {
    at: Timestamp,
    /// A snapshot without this table is of another part of the cluster.
    table: Option<Key>,
    /// The address that each region is to move to.
    targets: HashMap<Key, Key>,
    has_every_move: bool,
}

/// What came of a plan.
#[derive(Debug)]
pub(super) struct Outcome {
    /// The time of that plan.
    pub(super) of: Timestamp,
    pub(super) made: Made,
    pub(super) peaks: Vec<Measured>,
}

/// How many of a plan's moves the next snapshot shows.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Made {
    pub(crate) made: u32,
    /// Those that were looked for.
    pub(crate) followed: u32,
}

/// The peak of one load between a plan and the next snapshot.
#[derive(Debug)]
pub(super) struct Measured {
    pub(super) load: Key,
    pub(super) actual: f64,
    /// The same traffic, with every move of the plan made.
    pub(super) with_moves: Option<f64>,
}

impl Made {
    /// Whether fewer than half of the moves were made.
    pub(crate) fn is_ignored(self) -> bool {
        2 * self.made < self.followed
    }
}

/// The loads whose peaks are followed over the day: the main one, traffic, and then the rest.
pub(super) fn followed_loads<'a>(view: &PlanView<'a>) -> Vec<Load<'a>> {
    let mut loads = view.loads_by_concern();
    loads.retain(|&load| Some(load) == view.main_load() || !load.is_minor());
    loads.truncate(MOST_FOLLOWED_LOADS);
    loads
}

impl Promise {
    pub(super) fn new(view: &PlanView<'_>, at: Timestamp) -> Self {
        let moves = view.plan.moves.iter().take(MOST_FOLLOWED_MOVES);
        Self {
            at,
            table: view.snapshot.regions.first().map(|region| key(&region.table)),
            targets: moves.map(|step| (key(&step.region), address(&step.to))).collect(),
            has_every_move: view.plan.moves.len() <= MOST_FOLLOWED_MOVES,
        }
    }

    /// `view` is of the next snapshot, taken `at`, and `rates` are those that it sampled.
    pub(super) fn outcome(
        &self,
        view: &PlanView<'_>,
        at: Timestamp,
        rates: &[SampledRates],
    ) -> Option<Outcome> {
        let regions = &view.snapshot.regions;
        if at <= self.at || !regions.iter().any(|region| Some(key(&region.table)) == self.table) {
            return None;
        }
        let mut loads = followed_loads(view);
        // A forecast is no measurement.
        loads.retain(|&load| {
            let samples = rates.iter().filter(|rates| sample(load, rates).is_some());
            !load.is_requests() || 2 * samples.count() >= regions.len()
        });
        let (made, sums) = self.sum_by_server(view, &loads, rates);
        let mut peaks = Vec::new();
        for (&load, [actual, with_moves]) in loads.iter().zip(sums) {
            let with_moves = peak(view, load, &with_moves).filter(|_| self.has_every_move);
            let measured = |actual| Measured { load: key(load.name), actual, with_moves };
            peaks.extend(peak(view, load, &actual).map(measured));
        }
        Some(Outcome { of: self.at, made, peaks })
    }

    /// For each load, what each server has: as the regions are, and as the plan would have them.
    fn sum_by_server(
        &self,
        view: &PlanView<'_>,
        loads: &[Load<'_>],
        rates: &[SampledRates],
    ) -> (Made, Vec<[Vec<f64>; 2]>) {
        let servers = &view.snapshot.servers;
        let by_name: HashMap<_, _> = servers.iter().map(|it| &it.name).zip(0..).collect();
        let mut by_address = HashMap::default();
        for (index, server) in view.servers.iter().enumerate() {
            if server.state != ServerState::Dead {
                by_address.insert(address(&server.server.name), index);
            }
        }
        let mut sums = vec![[vec![0.0; servers.len()], vec![0.0; servers.len()]]; loads.len()];
        let mut made = Made::default();
        for (index, region) in view.snapshot.regions.iter().enumerate() {
            let on = region.server.as_ref().and_then(|server| by_name.get(server).copied());
            let mut planned_on = on;
            if let Some(target) = self.target_of(region) {
                made.followed += 1;
                made.made += u32::from(region.server.as_deref().map(address) == Some(target));
                planned_on = by_address.get(&target).copied().or(on);
            }
            for (&load, sums) in loads.iter().zip(&mut sums) {
                let sampled = rates.get(index).and_then(|rates| sample(load, rates));
                let amount = sampled.or_else(|| load.of(region)).unwrap_or(0.0);
                for (sums, server) in sums.iter_mut().zip([on, planned_on]) {
                    if let Some(server) = server {
                        sums[server] += amount;
                    }
                }
            }
        }
        (made, sums)
    }

    fn target_of(&self, region: &Region) -> Option<Key> {
        if self.targets.is_empty() { None } else { self.targets.get(&key(&region.name)).copied() }
    }
}

/// It outlasts a restart.
fn address(server: &str) -> Key {
    key(Server::address_of(server))
}

fn sample(load: Load<'_>, rates: &SampledRates) -> Option<f64> {
    let rate = match load.name {
        "read_rate" => rates.read_rate,
        "write_rate" => rates.write_rate,
        "cp_rate" => rates.cp_rate,
        _ => None,
    };
    rate.map(f64::from)
}

/// The highest amount over a fair share. Each group's shares are scaled to its total of `amounts`.
fn peak<'a>(view: &PlanView<'a>, load: Load<'a>, amounts: &[f64]) -> Option<f64> {
    #[derive(Default)]
    struct Group {
        amount: f64,
        fair: f64,
        peak: f64,
    }
    let mut groups = HashMap::<&str, Group>::default();
    for (server, &amount) in view.servers.iter().zip(amounts) {
        if let Some(fair) = server.standing(load, When::Before).fair {
            let group = groups.entry(server.server.group_name()).or_default();
            (group.amount, group.fair) = (group.amount + amount, group.fair + fair);
            group.peak = group.peak.max(amount / fair);
        }
    }
    let busy = groups.values().filter(|group| group.amount > 0.0);
    busy.map(|group| group.peak * group.fair / group.amount).reduce(f64::max)
}
