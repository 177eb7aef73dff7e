//! All that is kept of one round, in words and figures of a bounded size.

use balancer_core::{SampledRates, Timestamp};

use super::day::{Peaks, Point};
use super::health::{Health, judge};
use super::promise::{Key, Outcome, Promise, followed_loads, key};
use super::waits::{Wait, waits};
use crate::words::{Count, Sentence, name, percent, shortened};
use crate::{busy::BusyServer, notes::Note, plan::PlanView, server::When};

const BUSY_SERVERS: usize = 5;
const BUSY_REGIONS: usize = 5;
const MOVES_NAMED: usize = 5;
pub(super) const TEXT_BYTES: usize = 1000;

/// One round, ready for a [`GroupStatus`](super::GroupStatus). Making it reads every region, and
/// adding it takes no time, so only that needs a lock.
#[derive(Debug)]
pub struct Round {
    pub(super) state: State,
    pub(super) report: Report,
    pub(super) point: Point,
    pub(super) promise: Promise,
    /// Of the round before.
    pub(super) outcome: Option<Outcome>,
}

/// The cluster as the round found it.
#[derive(Debug)]
pub(crate) struct State {
    /// By the cluster's clock.
    pub(crate) at: Timestamp,
    /// By the service's clock.
    pub(super) received_at: Timestamp,
    pub(super) health: (Health, String),
    pub(crate) size: String,
    pub(crate) hot_servers: usize,
    pub(crate) violations: u64,
    pub(crate) locality: Option<String>,
    /// The main one first.
    pub(crate) loads: Vec<LoadState>,
    pub(crate) busy: Vec<BusyServer>,
    pub(crate) notes: Vec<Note>,
    pub(crate) waits: Vec<Wait>,
}

impl State {
    /// Of a cluster of which nothing is known but that it called.
    pub(super) fn unknown(now: Timestamp) -> Self {
        Self {
            at: now,
            received_at: now,
            health: (Health::NeedsAttention, String::new()),
            size: String::new(),
            hot_servers: 0,
            violations: 0,
            locality: None,
            loads: Vec::new(),
            busy: Vec::new(),
            notes: Vec::new(),
            waits: Vec::new(),
        }
    }
}

#[derive(Debug)]
pub(crate) struct LoadState {
    pub(crate) key: Key,
    /// As in a snapshot.
    pub(super) name: String,
    /// What people call it.
    pub(crate) words: String,
    pub(crate) peak: f64,
    /// The busiest server and its amount.
    pub(crate) busiest: String,
}

/// What the round's plan moves, and why.
#[derive(Debug)]
pub(crate) struct Report {
    pub(crate) moves: usize,
    pub(crate) summary: String,
    pub(crate) why: String,
    pub(crate) first_moves: Vec<String>,
    /// What people call the main load.
    pub(crate) load: String,
}

impl Round {
    /// `rates` are those that the history sampled from the snapshot, or none. `last` is the
    /// [promise](super::GroupStatus::promise) of the round before.
    pub fn new(
        view: &PlanView<'_>,
        rates: &[SampledRates],
        last: Option<&Promise>,
        now: Timestamp,
    ) -> Self {
        let (plan, snapshot) = (view.plan, view.snapshot);
        let at = snapshot.taken_at.unwrap_or(now);
        let outcome = last.and_then(|promise| promise.outcome(view, at, rates));
        let (mut loads, mut peaks) = (Vec::new(), Vec::new());
        for load in followed_loads(view) {
            let [Some(was), Some(is)] = When::BOTH.map(|when| view.peak(load, when)) else {
                continue;
            };
            peaks.push(Peaks::promised(load.name, is.ratio));
            let server = name(view.names.short(&was.server));
            loads.push(LoadState {
                key: key(load.name),
                name: name(load.name),
                words: load.to_string(),
                peak: was.ratio,
                busiest: format!("{server} has {}", load.amount(was.amount)),
            });
        }
        let (health, cause) = judge(view, outcome.as_ref().is_some_and(|it| it.made.is_ignored()));
        let (servers, regions) = (snapshot.servers.len(), snapshot.regions.len());
        let report = Report::new(view, loads.first());
        let state = State {
            at,
            received_at: now,
            health: (health, shortened(&cause, TEXT_BYTES)),
            size: format!("{}, {}", Count(servers, "server"), Count(regions, "region")),
            hot_servers: view.hot_servers(When::Before),
            violations: plan.before.total_violations(),
            locality: plan.before.locality.map(percent),
            loads,
            busy: view.busy_servers(BUSY_SERVERS, BUSY_REGIONS),
            notes: [view.draining(), view.advice(), view.idle(), view.dedicated()]
                .into_iter()
                .flatten()
                .collect(),
            waits: waits(view, at),
        };
        let point = Point { at, moves: plan.moves.len() as u32, made: None, peaks: peaks.into() };
        Self { state, report, point, promise: Promise::new(view, at), outcome }
    }
}

impl Report {
    fn new(view: &PlanView<'_>, main_load: Option<&LoadState>) -> Self {
        let mut first_moves = Vec::new();
        for step in view.plan.moves.iter().take(MOVES_NAMED) {
            let table = view.moved(&step.region).map_or("", |region| &region.table);
            let from = step.from.as_deref().map_or("(unassigned)", |from| view.names.short(from));
            let [region, table, from, to] =
                [&step.region, table, from, view.names.short(&step.to)].map(name);
            first_moves.push(format!("{region} of {table}: {from} → {to}"));
        }
        let summary = match view.has_moves() {
            true => format!("{}. Tables: {}.", view.purposes(), view.tables_moved()),
            false => String::new(),
        };
        Self {
            moves: view.plan.moves.len(),
            summary: shortened(&summary, TEXT_BYTES),
            why: shortened(&Sentence(&view.plan.why).to_string(), TEXT_BYTES),
            first_moves,
            load: main_load.map(|load| load.words.clone()).unwrap_or_default(),
        }
    }
}
