//! Says which rules are broken, and what stands in the way of mending them.

use indexmap::{IndexMap, IndexSet};

use crate::check::Assessment;
use crate::evaluator::{Counter, Effect, Evaluator, Refusal, Spending};
use crate::model::{Move, RegionId};
use crate::problem::Builtin;
use crate::report::{Obstacle, Unmet, common_obstacle_words};
use crate::search::Need;

/// The obstacles are those that this many of a rule's culprits meet.
const CULPRITS_TRIED: usize = 16;
/// All broken rules share so many tries.
const MOST_TRIES: usize = 50_000;
const OBSTACLES_NAMED: usize = 3;

/// What is known of the moves that were not made.
#[derive(Clone, Copy)]
pub(crate) enum Outlook<'a> {
    Unknown,
    /// The search was cut short.
    CutShort,
    /// The rules' counts at the goal, of which the plan is the part that the budget allows.
    Goal(&'a [i64]),
    /// The same, where the caps allow no acceptable part of it.
    Stalled(&'a [i64]),
}

/// `found` is the assessment of the evaluator's placement.
pub(crate) fn unmet(evaluator: &Evaluator, found: &Assessment, outlook: Outlook) -> Vec<Unmet> {
    let rules = &evaluator.problem().rules;
    let broken: Vec<_> =
        (0..rules.len()).filter(|&rule| found.violations[rule].total > 0).collect();
    let culprits = if broken.is_empty() { Vec::new() } else { culprits(evaluator) };
    let tries = MOST_TRIES / broken.len().max(1);
    let describe = |rule: usize| {
        let stood_down = rules[rule].setup.stood_down.clone();
        Unmet {
            rule: rules[rule].name().to_owned(),
            count: found.violations[rule].total as u64,
            stood_down: stood_down.is_some(),
            why: stood_down
                .unwrap_or_else(|| diagnose(evaluator, rule, &culprits[rule], tries, outlook)),
            examples: found.violations[rule].examples.clone(),
        }
    };
    broken.into_iter().map(describe).collect()
}

/// For each rule, some of the regions that it blames, from all over the cluster.
fn culprits(evaluator: &Evaluator) -> Vec<Vec<RegionId>> {
    let (problem, now) = (evaluator.problem(), evaluator.now());
    let mut samples = vec![(Vec::new(), 0usize, 1usize); problem.rules.len()];
    let mut last: Option<RegionId> = None;
    for region in evaluator.cluster().regions() {
        // Under many rules a blame takes long, and neighbours on one server mostly share it.
        let is_like_last = last.is_some_and(|last| {
            now.server_of(last) == now.server_of(region)
                && problem.eligibility.are_alike(last, region)
        });
        if is_like_last && problem.rules.len() > CULPRITS_TRIED {
            continue;
        }
        last = Some(region);
        let lift = evaluator.rule_changes(&[now.moving(region, None)]);
        let relieved =
            lift.iter().filter(|&(_, change)| change < 0).map(|(counter, _)| counter.rule());
        // Only the first rule, that of offline regions, blames one that is unassigned.
        for rule in relieved.chain(now.server_of(region).is_none().then_some(0)) {
            let (sample, seen, stride) = &mut samples[rule];
            if *seen % *stride == 0 && sample.last() != Some(&region) {
                sample.push(region);
            }
            if sample.len() == 2 * CULPRITS_TRIED {
                *sample = sample.iter().copied().step_by(2).collect();
                *stride *= 2;
            }
            *seen += 1;
        }
    }
    samples.into_iter().map(|(sample, ..)| sample).collect()
}

/// Puts to the evaluator the moves that would lower a rule's count.
fn diagnose(
    evaluator: &Evaluator,
    rule: usize,
    culprits: &[RegionId],
    tries: usize,
    outlook: Outlook,
) -> String {
    let (cluster, now) = (evaluator.cluster(), evaluator.now());
    let mut refusals = IndexMap::<Refusal, usize>::new();
    let mut open = None;
    for &region in culprits {
        let steps = |servers: &[_]| -> Vec<Move> {
            let spaced =
                servers.iter().step_by((servers.len() * culprits.len()).div_ceil(tries).max(1));
            let steps =
                spaced.map(|&to| now.moving(region, to)).filter(|step| step.from != step.to);
            steps.filter(|&step| relieves(evaluator, rule, step)).collect()
        };
        let choices = [
            &evaluator.problem().eligibility.pool_of(region).servers,
            cluster.servers_for(cluster.table_of(region)),
            cluster.live_servers(),
        ];
        for step in
            choices.into_iter().map(steps).find(|steps| !steps.is_empty()).unwrap_or_default()
        {
            match refusal(evaluator, rule, step) {
                Some(refusal) => *refusals.entry(refusal).or_default() += 1,
                None if open.is_none_or(|known| !fits_alone(evaluator, known)) => open = Some(step),
                None => {}
            }
        }
    }
    let is_lower_at_goal = match outlook {
        Outlook::Goal(goal) | Outlook::Stalled(goal) => {
            goal[rule] < evaluator.violations().counts()[rule]
        }
        _ => false,
    };
    match (open, outlook) {
        (Some(step), _) if !fits_alone(evaluator, step) => {
            format!(
                "moving {} is by itself more than the budget allows",
                cluster.describe_moves(&[step])
            )
        }
        (_, Outlook::Stalled(_)) if is_lower_at_goal => {
            "it takes several moves in a row, and the budget or the single wave allows only the \
             first, which gains nothing by itself. Make one plan without them"
                .to_owned()
        }
        _ if is_lower_at_goal => {
            "the budget, or the single wave, leaves the rest to later plans".to_owned()
        }
        (Some(_), Outlook::CutShort) => "the search was cut short".to_owned(),
        (Some(step), _) => {
            format!("moving {} would lower the count", cluster.describe_moves(&[step]))
        }
        (None, _) => describe_refusals(evaluator, refusals),
    }
}

/// Whether the rule itself would gain, if the region's new server had no objection.
fn relieves(evaluator: &Evaluator, rule: usize, step: Move) -> bool {
    let is_limits = evaluator.problem().rules[rule].builtin == Some(Builtin::Limits);
    is_limits || evaluator.rule_changes(&[step]).get(Counter::count(rule)) < 0
}

fn refusal(evaluator: &Evaluator, rule: usize, step: Move) -> Option<Refusal> {
    if let Some(need) = Need::of_homeless(evaluator.cluster(), step.region)
        .filter(|_| !evaluator.has_moved(step.region))
    {
        return need.verdict(evaluator, step).err();
    }
    let changes = evaluator.rule_changes(&[step]);
    match evaluator.admit(&[step]) {
        Ok(Effect::Mends(_)) if changes.get(Counter::count(rule)) < 0 => None,
        Ok(_) => Some(changes.harmed_rule().map_or(Refusal::NoRoom, Refusal::Rule)),
        Err(refusal) => Some(refusal),
    }
}

fn fits_alone(evaluator: &Evaluator, step: Move) -> bool {
    let from_home = Move { from: evaluator.cluster().home(step.region), ..step };
    Spending::new(evaluator.cluster(), evaluator.problem().safety.budgets).allows(&[from_home])
}

fn describe_refusals(evaluator: &Evaluator, mut refusals: IndexMap<Refusal, usize>) -> String {
    refusals.sort_by(|_, a, _, b| b.cmp(a));
    let obstacles: Vec<Obstacle> =
        refusals.keys().map(|&refusal| evaluator.obstacle(refusal)).collect();
    let clauses: IndexSet<_> = obstacles.iter().map(common_obstacle_words).collect();
    match Vec::from_iter(clauses.into_iter().take(OBSTACLES_NAMED)).join(", or ").as_str() {
        "" => "no live server is a better place for the regions at fault".to_owned(),
        clauses => format!("the moves that would mend it are refused: {clauses}"),
    }
}
