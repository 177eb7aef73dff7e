use std::time::Instant;

use super::unmet::{Outlook, unmet};
use super::{advice::advice, reasons::reasons};
use crate::check::Assessment;
use crate::control::Control;
use crate::error::Error;
use crate::evaluator::Evaluator;
use crate::problem::Problem;
use crate::report::{AdviceKind, ClusterExplanation, sentence};
use crate::search::{Clock, Search};

const GROUPS_NAMED: usize = 10;

/// It runs the search up to its decision, so that it gives the same reasons as a plan.
pub(crate) fn explain_cluster(
    problem: &Problem,
    control: Control,
    began: Instant,
) -> Result<ClusterExplanation, Error> {
    let start = problem.cluster.start();
    let evaluator = Evaluator::new(problem, start.clone());
    let found = Assessment::new(problem, evaluator.costs(), start);
    let violations = unmet(&evaluator, &found, Outlook::Unknown);
    let mut search = Search::new(evaluator, Clock::new(problem, control, began))?;
    search.place();
    let decision = search.open();
    let reasons = reasons(&search.evaluator, &found, decision);
    let mut weighted: Vec<_> =
        found.costs.iter().map(|cost| (cost.name.to_owned(), cost.weight * cost.value)).collect();
    weighted.sort_by(|a, b| b.1.total_cmp(&a.1));
    Ok(ClusterExplanation {
        runs: decision.anneals() || search.evaluator.spending().moves() > 0,
        why: sentence(&reasons),
        reasons,
        weighted_costs: weighted.into_iter().collect(),
        violations,
        bounds: bounds(problem, &found),
        score: found.score,
    })
}

fn bounds(problem: &Problem, found: &Assessment) -> Vec<String> {
    let cluster = problem.cluster;
    let advice = advice(problem, cluster.start(), found).into_iter();
    let mut bounds: Vec<_> =
        advice.filter(|one| one.kind != AdviceKind::Compact).map(|one| one.text).collect();
    let down = cluster.tables().filter(|&table| cluster.table_group(table).is_none());
    let down: indexmap::IndexSet<_> = down.map(|table| cluster.table_group_name(table)).collect();
    for group in down.into_iter().take(GROUPS_NAMED) {
        bounds.push(format!(
            "Group {group:?} has no live server, so its tables stay where they are."
        ));
    }
    bounds
}
