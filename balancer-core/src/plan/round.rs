//! The part of a goal that one capped plan takes.
//!
//! A search under caps would take whatever lowers the count soonest, which often leads away from
//! the goal. So the goal is found without them, and each round takes the most useful moves of it.

use super::order::{Gate, order, place_regardless};
use super::waves::Waves;
use crate::evaluator::{Changes, Counter, Evaluator, Spending};
use crate::model::{Cluster, LoadId, ServerId};
use crate::problem::Problem;
use crate::search::Intent;

/// On the way, a server may hold this part more regions than its share, or than it will in the end.
/// It may always hold one more.
const OVERFILL: f64 = 0.05;
/// A move that gains this many prices of a move does not wait for a later round.
const URGENT_GAIN: f64 = 20.0;
/// A budget is spent in so many parts, or in fewer if the goal's moves would be ranked too often.
const MOST_PASSES: usize = 64;
const MOST_RANKINGS: usize = 200_000;

struct Caps<'a> {
    cluster: &'a Cluster<'a>,
    spending: Spending<'a>,
    /// If the plan is to be one wave.
    wave: Option<Waves<'a>>,
    /// For each server, how many more regions it may take before one leaves.
    free_places: Vec<f64>,
    /// For each server, whether the goal needs it for several rounds. `None` if no server sets the pace.
    is_bottleneck: Option<Vec<bool>>,
    made: usize,
    /// The longest prefix that the accept rule allows, and the changes after it.
    accepted: usize,
    changes_since: Changes,
    cost_since: f64,
}

/// Whether the whole goal is within the budgets and, if need be, one wave.
pub(super) fn fits(evaluator: &Evaluator, goal: &[Intent]) -> bool {
    let mut caps = Caps::new(evaluator, goal);
    goal.iter().all(|intent| {
        let is_open = caps.is_open_to(intent);
        caps.spend(intent);
        is_open
    })
}

/// Takes the evaluator from the end of the goal to the end of the round, and returns its moves.
pub(super) fn take(evaluator: &mut Evaluator, goal: Vec<Intent>) -> Vec<Intent> {
    let mut caps = Caps::new(evaluator, &goal);
    evaluator.undo(goal.iter().map(|intent| intent.step));
    let goal = goal.into_iter().map(|intent| Intent { is_last_resort: false, ..intent }).collect();
    let (mut made, left) = order(evaluator, goal, &mut caps);
    evaluator.undo(made.drain(caps.accepted..).map(|intent| intent.step));
    made.extend(place_regardless(evaluator, &left));
    made
}

impl<'a> Caps<'a> {
    /// The evaluator is at the end of the goal.
    fn new(evaluator: &Evaluator<'a>, goal: &[Intent]) -> Self {
        let (problem, cluster) = (evaluator.problem(), evaluator.cluster());
        let mut spending = Spending::new(cluster, problem.safety.budgets);
        // They are placed whatever the budget, so they use it up first.
        for intent in goal.iter().filter(|intent| cluster.is_offline(intent.step.region)) {
            spending.record(&intent.step);
        }
        let [start, end] = [cluster.start(), evaluator.now()]
            .map(|at| cluster.load_by_server(LoadId::REGIONS, at));
        let free_places = |server: ServerId| {
            let usual = end[server].max(problem.shares.fair(server, LoadId::REGIONS));
            (usual + (OVERFILL * usual).max(1.0) - start[server]).max(0.0)
        };
        Self {
            is_bottleneck: bottlenecks(problem, goal),
            cluster,
            spending,
            wave: problem.safety.is_one_wave.then(|| Waves::new(evaluator)),
            free_places: cluster.servers().map(free_places).collect(),
            made: 0,
            accepted: 0,
            changes_since: Changes::default(),
            cost_since: 0.0,
        }
    }

    /// A small gain away from the bottlenecks is left to the last round. That takes no longer, and
    /// the rounds before it may well make the move needless.
    fn can_wait(&self, evaluator: &Evaluator, intent: &Intent) -> bool {
        let (Some(is_bottleneck), step) = (&self.is_bottleneck, intent.step) else { return false };
        intent.rule.is_none()
            && self.accepted > 0
            && ![step.from, step.to].into_iter().flatten().any(|server| is_bottleneck[server])
            && -evaluator.cost_change(&[step]) < URGENT_GAIN * evaluator.problem().move_price()
    }

    fn spend(&mut self, intent: &Intent) {
        if !self.cluster.is_offline(intent.step.region) {
            self.spending.record(&intent.step);
        }
        if let Some(wave) = &mut self.wave {
            wave.add(intent);
        }
    }
}

fn bottlenecks(problem: &Problem, goal: &[Intent]) -> Option<Vec<bool>> {
    let budgets = problem.safety.budgets;
    let most = f64::from(budgets.per_server?);
    let mut out_and_in = vec![[0.0f64; 2]; problem.cluster.servers().len()];
    for Intent { step, .. } in goal {
        for (side, server) in [step.from, step.to].into_iter().enumerate() {
            if let Some(server) = server {
                out_and_in[server][side] += 1.0;
            }
        }
    }
    let rounds: Vec<_> = out_and_in.iter().map(|&[out, into]| out.max(into) / most).collect();
    let rounds_for_total = budgets.moves.map_or(0.0, |most| goal.len() as f64 / most as f64);
    let sets_the_pace = rounds.iter().any(|&rounds| rounds > rounds_for_total.max(1.0));
    sets_the_pace.then(|| rounds.iter().map(|&rounds| rounds > 1.0).collect())
}

impl Gate for Caps<'_> {
    fn is_open_to(&self, intent: &Intent) -> bool {
        self.cluster.is_offline(intent.step.region)
            || (self.spending.allows(&[intent.step])
                && self.wave.as_ref().is_none_or(|wave| wave.earliest(intent) == 0))
    }

    fn holds_back(&self, evaluator: &Evaluator, intent: &Intent) -> bool {
        let step = intent.step;
        let overfills = !self.cluster.is_homeless(step.region)
            && step.to.is_some_and(|to| self.free_places[to] < 1.0);
        overfills || self.can_wait(evaluator, intent)
    }

    /// Each move changes what the others gain, and only the first get into the plan.
    fn most_in_a_pass(&self, open: usize) -> usize {
        let passes = (MOST_RANKINGS / open.max(1)).clamp(1, MOST_PASSES);
        let budget = self.spending.budgets.moves.map_or(open, |most| most as usize);
        budget.div_ceil(passes).max(1)
    }

    fn pass(&mut self, evaluator: &Evaluator, intent: &Intent) {
        let step = intent.step;
        self.spend(intent);
        for (server, change) in [(step.from, 1.0), (step.to, -1.0)] {
            if let Some(server) = server {
                self.free_places[server] += change;
            }
        }
        self.made += 1;
        for (rule, change) in evaluator.rule_changes(&[step]).of_counts() {
            self.changes_since.add(Counter::count(rule), change);
        }
        self.cost_since += evaluator.cost_change(&[step]);
        if intent.is_required(evaluator.problem())
            || evaluator.is_acceptable(&self.changes_since, || self.cost_since)
        {
            (self.accepted, self.changes_since, self.cost_since) =
                (self.made, Changes::default(), 0.0);
        }
    }
}
