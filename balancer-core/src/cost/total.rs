//! Every cost of one run, kept up to date.

use super::balance::{Balance, Cost};
use super::bulk::{self, Bulk};
use super::{default, hbase, loads, next_peak::next_peak};
use crate::config::Profile;
use crate::model::{Move, Placement, RegionId, ServerId};
use crate::problem::{Mobility, Problem};
use crate::threads;
use crate::tracker::Findings;

pub(crate) struct Costs<'a> {
    problem: &'a Problem<'a>,
    /// The first is that of the servers. It tells where there is room under every profile.
    balances: Vec<Balance<'a>>,
    /// How many of the first balances are no part of the cost.
    uncounted: usize,
    /// Those with a weight first.
    terms: Vec<Term<'a>>,
    weighted_terms: usize,
}

struct Term<'a> {
    cost: Cost<'a>,
    ramp: Ramp,
    tracker: Box<dyn Bulk + 'a>,
}

/// Which factor of a [`WeightRamp`] applies to a cost.
#[derive(Clone, Copy)]
enum Ramp {
    None,
    Loads,
    Tables,
}

/// Factors on the costs of imbalance, against those of moving. They rise to 1 during a search.
#[derive(Debug, Clone, Copy)]
pub(crate) struct WeightRamp {
    pub(crate) loads: f64,
    pub(crate) tables: f64,
}

impl Default for WeightRamp {
    fn default() -> Self {
        Self { loads: 1.0, tables: 1.0 }
    }
}

impl Term<'_> {
    #[inline]
    fn weight(&self, ramp: WeightRamp) -> f64 {
        match self.ramp {
            Ramp::None => self.cost.weight,
            Ramp::Loads => self.cost.weight * ramp.loads,
            Ramp::Tables => self.cost.weight * ramp.tables,
        }
    }
}

impl<'a> Costs<'a> {
    /// A region that has to move counts towards the shares of where it is going.
    pub(crate) fn new(problem: &'a Problem, now: &Placement) -> Self {
        let cluster = problem.cluster;
        Self::seeing(problem, now, |region| {
            problem.mobility[region] > Mobility::Never
                || cluster.home(region).is_some_and(|home| cluster.is_live(home))
        })
    }

    fn seeing(
        problem: &'a Problem,
        now: &Placement,
        hbase_sees: impl Fn(RegionId) -> bool,
    ) -> Self {
        let view = match problem.config.profile {
            Profile::Default => None,
            Profile::Hbase => Some(hbase::View::new(problem, hbase_sees)),
        };
        let start_term = |&(name, weight): &(&'a str, f64)| {
            let tracker = match problem.costs.iter().find(|cost| cost.name() == name) {
                Some(own) => Box::new(own.start(problem.cluster, now)),
                None => match view.as_ref().and_then(|view| view.start(name, now)) {
                    Some(tracker) => tracker?,
                    None => default::start(name, problem, now)?,
                },
            };
            let ramp = match name {
                "region_count" | "primary_count" => Ramp::Loads,
                _ if problem.cluster.find_load(name).is_some() => Ramp::Loads,
                _ if name.starts_with("table_") => Ramp::Tables,
                _ => Ramp::None,
            };
            let value = Findings::of(&*tracker, now, 0).total;
            Some(Term { cost: Cost { name, weight, value }, ramp, tracker })
        };
        let start_balances = || {
            let next = next_peak(problem, now);
            let mut balances = loads::balances(problem, next.noise, now);
            balances.extend(next.balance);
            balances
        };
        let (balances, terms) = threads::join(start_balances, || {
            threads::map(true, problem.weights.all(), |_, cost| start_term(cost))
        });
        let mut terms: Vec<_> = terms.into_iter().flatten().collect();
        terms.sort_by_key(|term| term.cost.weight == 0.0);
        let weighted_terms = terms.partition_point(|term| term.cost.weight != 0.0);
        Self { problem, balances, uncounted: usize::from(view.is_some()), terms, weighted_terms }
    }

    #[inline]
    fn counted(&self) -> &[Balance<'a>] {
        &self.balances[self.uncounted..]
    }

    /// The change of the total.
    #[inline]
    pub(crate) fn change(&self, now: &Placement, moves: &[Move], ramp: WeightRamp) -> f64 {
        let mut change = 0.0;
        for balance in self.counted() {
            change += ramp.loads * balance.change::<false>(moves);
        }
        for term in &self.terms[..self.weighted_terms] {
            change += term.weight(ramp) * term.tracker.delta(now, moves);
        }
        change
    }

    /// The [`change`](Self::change) by each of many steps, of `width` moves each.
    pub(crate) fn changes(
        &self,
        now: &Placement,
        moves: &[Move],
        width: usize,
        ramp: WeightRamp,
        changes: &mut Vec<f64>,
    ) {
        changes.clear();
        changes.resize(moves.len() / width, 0.0);
        for balance in self.counted() {
            bulk::add_each(
                moves,
                width,
                changes,
                #[inline(always)]
                |step| ramp.loads * balance.change::<false>(step),
            );
        }
        for term in &self.terms[..self.weighted_terms] {
            term.tracker.add_deltas(now, moves, width, term.weight(ramp), changes);
        }
    }

    /// The change of the balances by each of many moves.
    pub(crate) fn changes_of_imbalance(&self, moves: &[Move], changes: &mut Vec<f64>) {
        changes.clear();
        changes.resize(moves.len(), 0.0);
        for balance in &self.balances {
            bulk::add_each(moves, 1, changes, |step| balance.change::<false>(step));
        }
    }

    /// The part of a step's gain that lies within the trigger's tolerance.
    pub(crate) fn gain_within_tolerance(&self, moves: &[Move]) -> f64 {
        let overlooked =
            |balance: &Balance| balance.change::<true>(moves) - balance.change::<false>(moves);
        self.counted().iter().map(overlooked).sum::<f64>().max(0.0)
    }

    /// The weighted cost of the servers' uneven loads.
    pub(crate) fn imbalance(&self) -> f64 {
        let of_servers = self.balances[self.uncounted..1].iter().flat_map(|it| it.costs(None));
        of_servers.map(|cost| cost.weight * cost.value).sum()
    }

    /// The weighted change of each cost.
    pub(crate) fn itemize(
        &self,
        now: &Placement,
        moves: &[Move],
        mut item: impl FnMut(&'a str, f64),
    ) {
        for balance in self.counted() {
            balance.itemize(moves, &mut item);
        }
        for Term { cost, tracker, .. } in &self.terms[..self.weighted_terms] {
            item(cost.name, cost.weight * tracker.delta(now, moves));
        }
    }

    /// What a server lacks of its fair shares, as a cost.
    pub(crate) fn lack(&self, server: ServerId) -> f64 {
        self.balances[0].lack(server.index())
    }

    pub(crate) fn apply(&mut self, before: &Placement, moves: &[Move]) {
        for balance in &mut self.balances {
            balance.apply(moves);
        }
        for Term { cost, tracker, .. } in &mut self.terms[..self.weighted_terms] {
            cost.value += tracker.delta(before, moves);
            tracker.apply(before, moves);
        }
    }

    /// The costs that have a weight, as they have been tracked.
    pub(crate) fn tracked(&self) -> Vec<Cost<'a>> {
        let balances = self.counted().iter().flat_map(|balance| balance.costs(None));
        balances.chain(self.terms[..self.weighted_terms].iter().map(|term| term.cost)).collect()
    }

    pub(crate) fn total(&self) -> f64 {
        self.tracked().iter().map(|cost| cost.weight * cost.value).sum()
    }

    /// Every cost of a placement, counted from scratch.
    pub(crate) fn recount(&self, now: &Placement) -> Vec<Cost<'a>> {
        let recount = |_, term: &Term<'a>| Cost {
            value: Findings::of(&*term.tracker, now, 0).total,
            ..term.cost
        };
        let (mut costs, terms): (Vec<_>, _) = threads::join(
            || self.counted().iter().flat_map(|balance| balance.costs(Some(now))).collect(),
            || threads::map(true, &self.terms, recount),
        );
        costs.extend(terms);
        costs
    }

    /// The costs as a plan reports them. HBase sees only the regions on live servers.
    pub(crate) fn reported(&self, now: &Placement) -> Vec<Cost<'a>> {
        let cluster = self.problem.cluster;
        let is_live = |region| now.server_of(region).is_some_and(|on| cluster.is_live(on));
        let costs = match self.problem.config.profile {
            Profile::Hbase if !cluster.regions().all(is_live) => {
                Self::seeing(self.problem, now, is_live).recount(now)
            }
            _ => self.recount(now),
        };
        costs.into_iter().map(|cost| Cost { value: cost.value.max(0.0), ..cost }).collect()
    }
}
