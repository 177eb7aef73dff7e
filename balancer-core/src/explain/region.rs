use indexmap::IndexMap;

use crate::control::Control;
use crate::error::{Error, ErrorKind, Path, Subject, did_you_mean};
use crate::evaluator::{Counter, Effect, Evaluator};
use crate::model::{Move, ServerId};
use crate::problem::Problem;
use crate::report::{Candidate, Obstacle, Outcome, RegionExplanation, RuleVerdict, cost_words};
use crate::search::Need;

/// With more verdicts than this in all, each server lists only the rules whose count it changes.
const MOST_VERDICTS: usize = 100_000;

pub(crate) fn explain_region(
    problem: &Problem,
    name: &str,
    to: Option<&str>,
    control: Control,
) -> Result<RegionExplanation, Error> {
    let (cluster, snapshot) = (problem.cluster, problem.cluster.snapshot());
    let Some((id, region)) = cluster.listed_regions().find(|(_, region)| region.name == name)
    else {
        return Err(unknown(
            "region",
            name,
            snapshot.regions.iter().map(|known| known.name.as_str()),
        ));
    };
    let mut servers: Vec<_> =
        cluster.servers().filter(|&server| Some(server) != cluster.home(id)).collect();
    if let Some(to) = to {
        let known = snapshot.servers.iter().map(|known| known.name.as_str());
        let asked = cluster.find_server(to).ok_or_else(|| unknown("server", to, known))?;
        if Some(asked) == cluster.home(id) {
            let message = format!("region {name:?} is on that server already. Name another.");
            return Err(Error::new(Subject::Question, Path::default(), message));
        }
        servers = vec![asked];
    }
    control.go_on()?;
    let mut evaluator = Evaluator::new(problem, cluster.start().clone());
    evaluator.limit_mobility(problem.most_mobility());
    evaluator.enforce(problem.safety.budgets);
    let lists_every_rule = servers.len() * problem.rules.len() <= MOST_VERDICTS;
    let mut candidates = Vec::new();
    for to in servers {
        control.go_on()?;
        let step = evaluator.now().moving(id, to);
        candidates.push(candidate(&evaluator, step, to, lists_every_rule));
    }
    candidates
        .sort_by(|a, b| a.outcome.cmp(&b.outcome).then(a.cost_change.total_cmp(&b.cost_change)));
    let (table, server) = (region.table.clone(), region.server.clone());
    Ok(RegionExplanation { region: region.name.clone(), table, server, candidates })
}

fn unknown<'a>(kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Error {
    let fix = did_you_mean(name, known).unwrap_or_else(|| "Name it as the snapshot does.".into());
    Error::new(Subject::Question, Path::default(), format!("there is no {kind} {name:?}. {fix}"))
        .of_kind(ErrorKind::NotFound)
}

fn candidate(evaluator: &Evaluator, step: Move, to: ServerId, lists_every_rule: bool) -> Candidate {
    let (problem, now) = (evaluator.problem(), evaluator.now());
    let changes = evaluator.rule_changes(&[step]);
    let verdict = match Need::of_homeless(problem.cluster, step.region) {
        Some(need) => need.verdict(evaluator, step).map(|_| {
            Effect::Mends(changes.first_relief().map_or(0, |(counter, _)| counter.rule()))
        }),
        None => evaluator.admit(&[step]),
    };
    let mut costs = IndexMap::new();
    evaluator.costs().itemize(now, &[step], |name, change| {
        costs.extend((change != 0.0).then(|| (name.to_owned(), change)));
    });
    let cost_change: f64 = costs.values().sum();
    let most = |sign: f64| {
        let largest = costs.iter().max_by(|a, b| (sign * a.1).total_cmp(&(sign * b.1)));
        largest.map_or("nothing".into(), |(name, _)| cost_words(name))
    };
    let (outcome, why) = match verdict {
        Err(refusal) => {
            let obstacle = evaluator.obstacle(refusal);
            let why = match (&obstacle, evaluator.objection(refusal, step)) {
                (Obstacle::NoRoom, Some(words)) => format!("{obstacle}: after the move, {words}"),
                (_, Some(words)) => format!("{obstacle}: {words}"),
                (_, None) => obstacle.to_string(),
            };
            (Outcome::Refused, why)
        }
        Ok(Effect::Mends(rule)) => {
            (Outcome::Mends, format!("it serves rule {:?}", problem.rules[rule].name()))
        }
        Ok(_) if cost_change < 0.0 => {
            (Outcome::Improves, format!("its largest gain is in {}", most(-1.0)))
        }
        Ok(_) => (Outcome::Costs, format!("its largest loss is in {}", most(1.0))),
    };
    let mut rules = Vec::new();
    for (number, rule) in problem.rules.iter().enumerate().filter(|(_, rule)| rule.is_in_force()) {
        let change = changes.get(Counter::count(number));
        if change != 0 || lists_every_rule {
            let objection =
                (change > 0).then(|| evaluator.violations().objection(now, number, step)).flatten();
            rules.push(RuleVerdict { rule: rule.name().to_owned(), change, objection });
        }
    }
    Candidate {
        server: problem.cluster.server(to).name.clone(),
        outcome,
        why,
        rules,
        costs,
        cost_change,
    }
}
