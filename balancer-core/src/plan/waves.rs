//! Groups ordered moves into waves, of which any subset is safe in any order.
//!
//! Each move gets the earliest wave that keeps what its place in the order guaranteed.

use crate::evaluator::{Evaluator, Room};
use crate::model::{IdMap, Move, ServerId, UnitId};
use crate::problem::{CapCounts, Problem};
use crate::search::Intent;

pub(super) struct Waves<'a> {
    problem: &'a Problem<'a>,
    ceilings: Ceilings<'a>,
    arrivals: Traffic,
    departures: Traffic,
    /// For each replica set, the wave after its last move.
    after_sibling: Vec<u32>,
    /// The waves in which meta moves, in rising order.
    of_meta: Vec<u32>,
    /// The wave after the last one so far, and after the last with an online region.
    after_all: u32,
    after_online: u32,
    /// Some rule's count can't be looked into, so no move may overtake an earlier one.
    keeps_order: bool,
}

impl<'a> Waves<'a> {
    /// It starts from the snapshot's placement, wherever the evaluator is.
    pub(super) fn new(evaluator: &Evaluator<'a>) -> Self {
        let (problem, cluster) = (evaluator.problem(), evaluator.cluster());
        let most = problem.safety.wave_per_server.unwrap_or(u32::MAX);
        let traffic =
            || Traffic { most, servers: vec![Default::default(); cluster.servers().len()] };
        let start = cluster.start();
        Self {
            problem,
            ceilings: Ceilings {
                problem,
                room: Room::new(problem, start),
                caps: CapCounts::new(problem, start),
                cells: IdMap::default(),
            },
            arrivals: traffic(),
            departures: traffic(),
            after_sibling: vec![0; cluster.sets().len()],
            of_meta: Vec::new(),
            after_all: 0,
            after_online: 0,
            keeps_order: evaluator.violations().has_opaque_rule(),
        }
    }

    /// The wave that the move would get if it came next.
    pub(super) fn earliest(&self, intent: &Intent) -> u32 {
        let (cluster, step) = (self.problem.cluster, intent.step);
        if cluster.is_meta(step.region) {
            return self.after_all;
        }
        let source = self.source(step);
        let mut wave = [
            self.ceilings.earliest(step),
            self.arrivals.first_open(step.to),
            self.departures.first_open(source),
            cluster.set_of(step.region).map_or(0, |set| self.after_sibling[set]),
            if intent.is_last_resort { self.after_online } else { 0 },
            if self.keeps_order { self.after_all.saturating_sub(1) } else { 0 },
        ]
        .into_iter()
        .fold(0, u32::max);
        while self.of_meta.binary_search(&wave).is_ok() {
            wave += 1;
        }
        wave
    }

    /// Gives the next move its wave.
    pub(super) fn add(&mut self, intent: &Intent) -> u32 {
        let (cluster, step, wave) = (self.problem.cluster, intent.step, self.earliest(intent));
        self.ceilings.add(step, wave);
        self.arrivals.add(step.to, wave);
        self.departures.add(self.source(step), wave);
        if let Some(set) = cluster.set_of(step.region) {
            self.after_sibling[set] = wave + 1;
        }
        if cluster.is_meta(step.region) {
            self.of_meta.push(wave);
        }
        self.after_all = self.after_all.max(wave + 1);
        if self.source(step).is_some() {
            self.after_online = self.after_online.max(wave + 1);
        }
        wave
    }

    /// A dead server has no work to do for a region that leaves it.
    fn source(&self, step: Move) -> Option<ServerId> {
        step.from.filter(|_| self.problem.cluster.is_serving(step.from))
    }
}

/// Moves into each server, or out of it.
struct Traffic {
    most: u32,
    servers: Vec<ServerTraffic>,
}

#[derive(Clone, Default)]
struct ServerTraffic {
    /// The wave after its last full one. Earlier gaps are given up, or a busy server's waves would
    /// be searched again and again.
    first_open: u32,
    /// Its moves in each wave from that one on, of those that have any.
    moves: smallvec::SmallVec<[(u32, u32); 2]>,
}

impl Traffic {
    fn first_open(&self, server: Option<ServerId>) -> u32 {
        server.map_or(0, |server| self.servers[server].first_open)
    }

    fn add(&mut self, server: Option<ServerId>, wave: u32) {
        let Some(ServerTraffic { first_open, moves }) =
            server.map(|server| &mut self.servers[server])
        else {
            return;
        };
        let place = moves.binary_search_by_key(&wave, |&(wave, _)| wave).unwrap_or_else(|place| {
            moves.insert(place, (wave, 0));
            place
        });
        moves[place].1 += 1;
        if moves[place].1 >= self.most {
            *first_open = wave + 1;
            moves.drain(..=place);
        }
    }
}

/// Limits and caps. A departure makes room only for the waves after its own, as it may be the last
/// of its wave to be made.
struct Ceilings<'a> {
    problem: &'a Problem<'a>,
    /// As they are after the moves so far, in their order.
    room: Room<'a>,
    caps: CapCounts<'a>,
    cells: IdMap<Ceiling, Cell>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Ceiling {
    /// One of the room's gauges, on a server.
    Limit(usize, ServerId),
    Cap(UnitId, usize),
}

#[derive(Clone, Copy, Default)]
struct Cell {
    /// What has left, but may not be counted on before `settled_from`.
    leaving: i64,
    /// The wave after the last departure, or arrival of an online region.
    settled_from: u32,
    /// Arrivals before this wave would lack room.
    open_from: u32,
}

/// What one move adds under a ceiling, or takes away, and what was free there.
struct Use {
    ceiling: Ceiling,
    amount: i64,
    free: i64,
}

impl Ceilings<'_> {
    fn uses(&self, step: Move) -> Vec<Use> {
        let mut uses = Vec::new();
        if self.room.is_unbounded() && self.problem.caps.units.is_empty() {
            return uses;
        }
        for (server, sign) in [(step.to, 1), (step.from, -1)] {
            let Some(server) = server else { continue };
            for (gauge, (amount, free)) in self.room.needs(step.region, server).enumerate() {
                uses.push(Use {
                    ceiling: Ceiling::Limit(gauge, server),
                    amount: sign * amount,
                    free,
                });
            }
        }
        for change in self.caps.changes(&[step]) {
            let (before, after) = (i64::from(change.before), i64::from(change.after));
            let free = i64::from(self.problem.caps.ceiling(change.unit, change.domain)) - before;
            uses.push(Use {
                ceiling: Ceiling::Cap(change.unit, change.domain),
                amount: after - before,
                free,
            });
        }
        uses.retain(|one| one.amount != 0);
        uses
    }

    fn earliest(&self, step: Move) -> u32 {
        let mut wave = 0;
        for arrival in self.uses(step).iter().filter(|one| one.amount > 0) {
            let cell = self.cells.get(&arrival.ceiling).copied().unwrap_or_default();
            wave = wave.max(if arrival.amount + cell.leaving > arrival.free {
                cell.settled_from
            } else {
                cell.open_from
            });
        }
        wave
    }

    fn add(&mut self, step: Move, wave: u32) {
        for Use { ceiling, amount, free } in self.uses(step) {
            let cell = self.cells.entry(ceiling).or_default();
            if amount < 0 {
                cell.leaving -= amount;
            } else if amount + cell.leaving > free {
                (cell.leaving, cell.open_from) = (0, cell.settled_from);
            }
            // An offline region too counts in its old rack, until it has left.
            if amount < 0 || self.problem.cluster.is_serving(step.from) {
                cell.settled_from = cell.settled_from.max(wave + 1);
            }
        }
        self.room.apply(&[step]);
        self.caps.apply(&[step]);
    }
}
