//! One run: search, order, check and report.

use std::time::Instant;

use super::goal::{self, Baseline};
use super::{round, waves::Waves};
use crate::check::{Assessment, Checked, LoadView, WaveRules, unsafe_moves, usage};
use crate::control::Control;
use crate::error::Error;
use crate::evaluator::{Evaluator, Objective};
use crate::explain::{self, Outlook, advice, unmet};
use crate::model::Placement;
use crate::problem::{Budgets, Problem};
use crate::report::{Dedicated, Plan, RegionMove, Stopped, Usage, sentence};
use crate::search::{Clock, Decision, Intent, Search};
use crate::snapshot::Interner;

pub(crate) fn run(
    problem: &Problem,
    control: Control,
    began: Instant,
) -> Result<(Plan, Usage), Error> {
    let start = problem.cluster.start();
    let evaluator = Evaluator::new(problem, start.clone());
    let before = Assessment::new(problem, evaluator.costs(), start);
    let at_start = evaluator.objective();
    let mut search = Search::new(evaluator, Clock::new(problem, control, began))?;
    search.mark();
    search.place();
    // Placing is the one exception to the accept rule, so its result is what a plan must beat.
    let placed = Baseline::new(&search);
    let decision = search.open();
    let mut reasons = explain::reasons(&search.evaluator, &before, decision);
    tracing::info!(anneals = decision.anneals(), why = sentence(&reasons), "balancing decided");

    let (intents, counts_at_goal) = choose_moves(&mut search, decision, &at_start, placed);
    if let Some(fault) = search.fault.take() {
        return Err(fault);
    }
    if intents.is_empty() && matches!(decision, Decision::Gains(_)) && !search.is_held_back {
        reasons = explain::reasons(&search.evaluator, &before, Decision::Balanced);
    }
    let stopped = why_stopped(&search, decision, &intents);
    let Search { mut evaluator, clock, trace, .. } = search;
    let (waves, end) = check(&evaluator, &intents)?;
    let after = (!intents.is_empty()).then(|| Assessment::new(problem, evaluator.costs(), &end));
    let after = after.as_ref().unwrap_or(&before);
    evaluator.confirm(&after.counts())?;

    evaluator.enforce(Budgets::default());
    evaluator.free_moves();
    let outlook = match (&counts_at_goal, clock.cut) {
        (Some(counts), _) if intents.is_empty() => Outlook::Stalled(counts),
        (Some(counts), _) => Outlook::Goal(counts),
        (None, Some(_)) => Outlook::CutShort,
        (None, None) => Outlook::Unknown,
    };
    let moves = name_moves(problem, &intents, &waves);
    explain::keep_borne_out(&mut reasons, problem.cluster, &end, &moves);
    let plan = Plan {
        unmet: unmet(&evaluator, after, outlook),
        advice: advice(problem, &end, after),
        moves,
        after: after.score.clone(),
        before: before.score.clone(),
        dedicated: dedicated(problem),
        stopped,
        why: sentence(&reasons),
        reasons,
        seed: problem.config.seed,
        steps: clock.steps,
        trace,
        elapsed_ms: 0.0,
    };
    let violations = (plan.before.total_violations(), plan.after.total_violations());
    tracing::info!(moves = plan.moves.len(), %stopped, ?violations, "planned");
    Ok((plan, usage(problem, &before.loads, &after.loads)))
}

/// The plan's moves in order and, if they are only a part of the goal, the rules' counts there.
fn choose_moves(
    search: &mut Search,
    decision: Decision,
    start: &Objective,
    placed: Baseline,
) -> (Vec<Intent>, Option<Vec<i64>>) {
    let safety = &search.evaluator.problem().safety;
    // A total is to be put to the best use. Other caps only pace a change over several plans.
    let spends_a_total = safety.budgets.has_total() && !safety.is_one_wave && decision.anneals();
    let goal = goal::find(search, decision.anneals(), placed);
    let is_capped = safety.budgets.has_total() || safety.budgets.per_server.is_some();
    if !is_capped || round::fits(&search.evaluator, &goal) {
        return (goal, None);
    }
    search.is_held_back = true;
    let counts_at_goal = search.evaluator.violations().counts().to_vec();
    let mut intents = round::take(&mut search.evaluator, goal);
    if intents.is_empty() && search.evaluator.violations().any() {
        // The way to the goal starts with moves that only make room, which no plan may consist of.
        search.resume();
        search.take_direct_moves();
        let direct = search.intents();
        intents = round::take(&mut search.evaluator, direct);
    }
    if spends_a_total {
        intents = make_best_use(search, intents, start);
    }
    (intents, Some(counts_at_goal))
}

/// A search of its own can gain more from a budget than the goal's first moves do. But it strays
/// from the goal, which later rounds pay for in moves and locality. So the busiest servers must
/// clearly feel the difference.
fn make_best_use(search: &mut Search, of_goal: Vec<Intent>, start: &Objective) -> Vec<Intent> {
    const CLEARLY_BETTER: f64 = 0.97;
    let (objective, peak) = (search.evaluator.objective(), worst_peak(&search.evaluator));
    let own = spend_the_rest(search, of_goal.clone(), start);
    let is_better = || {
        search.evaluator.beats(&objective) && worst_peak(&search.evaluator) < CLEARLY_BETTER * peak
    };
    if of_goal.is_empty() || is_better() {
        return own;
    }
    search.evaluator.undo(own.iter().map(|intent| intent.step));
    for intent in &of_goal {
        search.evaluator.apply(&[intent.step]);
    }
    of_goal
}

/// The highest peak of traffic or, without any, of all loads.
fn worst_peak(evaluator: &Evaluator) -> f64 {
    let mut views = LoadView::all(evaluator.problem(), evaluator.now());
    if views.iter().any(|view| view.load.is_traffic()) {
        views.retain(|view| view.load.is_traffic());
    }
    let excess = |view: &LoadView| view.excess(evaluator.problem(), view.extremes?[0]);
    1.0 + views.iter().filter_map(excess).fold(0.0, f64::max)
}

/// Keeps the moves for rules, and searches for the best use of what the budget leaves.
fn spend_the_rest(search: &mut Search, mut intents: Vec<Intent>, start: &Objective) -> Vec<Intent> {
    let for_rules =
        intents.iter().rposition(|intent| intent.rule.is_some()).map_or(0, |last| last + 1);
    search.evaluator.undo(intents.drain(for_rules..).map(|intent| intent.step));
    // What only a guide asked for is acceptable only together with the gains in cost.
    let is_required = |intent: &Intent| intent.is_required(search.evaluator.problem());
    if !intents.iter().any(is_required) && !search.evaluator.beats(start) {
        search.evaluator.undo(intents.drain(..).map(|intent| intent.step));
    }
    search.evaluator.enforce(search.evaluator.problem().safety.budgets);
    if search.evaluator.spending().is_spent() {
        search.is_held_back = true;
        return intents;
    }
    search.resume();
    let baseline = Baseline::new(search);
    intents.extend(goal::find(search, true, baseline));
    intents
}

fn why_stopped(search: &Search, decision: Decision, intents: &[Intent]) -> Stopped {
    match (search.clock.cut, decision) {
        (Some(cut), _) => cut,
        _ if search.is_held_back => Stopped::MoveLimit,
        (_, Decision::OutOfScope) => Stopped::OutOfScope,
        (_, Decision::NeedsRates) => Stopped::NeedsRates,
        _ if !intents.is_empty() => Stopped::Converged,
        (_, Decision::Balanced) => Stopped::Balanced,
        _ => Stopped::NotWorthIt,
    }
}

/// Puts the moves in waves, and the result to the checker. Returns each move's wave and place among
/// the intents, in the plan's order, and where they end.
fn check(evaluator: &Evaluator, intents: &[Intent]) -> Result<(Vec<(u32, u32)>, Placement), Error> {
    let mut order = Vec::with_capacity(intents.len());
    if !intents.is_empty() {
        let mut waves = Waves::new(evaluator);
        order.extend(intents.iter().zip(0..).map(|(intent, place)| (waves.add(intent), place)));
        order.sort_unstable();
    }
    let entry = |&(wave, place): &(u32, u32)| {
        let Intent { step, rule, .. } = intents[place as usize];
        Checked { step, wave, is_for_a_rule: rule.is_some() }
    };
    let checked: Vec<_> = order.iter().map(entry).collect();
    let (end, unsafe_moves) =
        unsafe_moves(evaluator.problem(), &checked, WaveRules::All, Control::default())?;
    match unsafe_moves.first() {
        Some(first) => Err(Error::bug(format!("the checker refused the plan: {}", first.why))),
        None => Ok((order, end)),
    }
}

fn name_moves(problem: &Problem, intents: &[Intent], order: &[(u32, u32)]) -> Vec<RegionMove> {
    let (cluster, mut reasons) = (problem.cluster, Interner::default());
    let name = |server| cluster.server(server).name.clone();
    let named = |&(wave, place): &(u32, u32)| {
        let Intent { step, rule, cost, .. } = intents[place as usize];
        let reason = rule.map_or(problem.weights.all()[cost].0, |rule| problem.rules[rule].name());
        RegionMove {
            region: cluster.region(step.region).name.clone(),
            from: step.from.map(name),
            to: step.to.map(name).unwrap_or_default(),
            wave,
            reason: reasons.intern(reason),
        }
    };
    order.iter().map(named).collect()
}

fn dedicated(problem: &Problem) -> Vec<Dedicated> {
    let cluster = problem.cluster;
    let mut all = Vec::new();
    for dedication in &problem.dedications {
        let mut tables: Vec<_> =
            dedication.regions.iter().map(|region| cluster.table_of(region)).collect();
        tables.dedup();
        // A replica on a cordoned server stays there, but its table is dedicated all the same.
        let is_included = |region| {
            dedication.regions.contains(region) || cluster.is_cordoned(cluster.home(region))
        };
        tables.retain(|&table| cluster.regions_of(table).all(is_included));
        let single = dedication.regions.without(&cluster.regions_in(tables.iter().copied()));
        all.push(Dedicated {
            servers: dedication
                .servers
                .iter()
                .map(|&server| cluster.server(server).name.clone())
                .collect(),
            tables: tables.into_iter().map(|table| cluster.table_name(table).clone()).collect(),
            regions: single.iter().map(|region| cluster.region(region).name.clone()).collect(),
        });
    }
    all
}
