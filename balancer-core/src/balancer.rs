use std::{fmt, sync::Arc, time::Instant};

use crate::check::{Assessment, Checked, LoadView, WaveRules, unsafe_moves, usage};
use crate::config::Config;
use crate::control::Control;
use crate::error::{Error, Path};
use crate::evaluator::Evaluator;
use crate::explain::{Outlook, explain_cluster, explain_region, unmet};
use crate::model::{Cluster, Move};
use crate::plan::run;
use crate::problem::Problem;
use crate::report::{ClusterExplanation, Plan, RegionExplanation, RegionMove, Usage, Verdict};
use crate::rule::RegionPlanConditional;
use crate::snapshot::Snapshot;
use crate::threads;
use crate::tracker::CostFunction;

/// Plans moves under a config, some conditionals and some costs. It keeps nothing between calls.
#[derive(Clone, Default)]
pub struct Balancer {
    config: Config,
    conditionals: Vec<Arc<dyn RegionPlanConditional>>,
    costs: Vec<Arc<dyn CostFunction>>,
}

/// Puts a [`Balancer`] together.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct BalancerBuilder(Balancer);

impl BalancerBuilder {
    /// Replaces the default config. The rules that it names need a registry to resolve them.
    pub fn config(mut self, config: Config) -> Self {
        self.0.config = config;
        self
    }

    /// Switches a rule on.
    pub fn conditional(mut self, rule: impl RegionPlanConditional + 'static) -> Self {
        self.0.conditionals.push(Arc::new(rule));
        self
    }

    /// Adds a cost to the profile's.
    pub fn cost(mut self, cost: impl CostFunction + 'static) -> Self {
        self.0.costs.push(Arc::new(cost));
        self
    }

    /// The balancer. A faulty config is reported when it is used, or by [`Config::validate`].
    pub fn build(self) -> Balancer {
        self.0
    }
}

impl Balancer {
    /// Starts from the default config, with no conditional.
    pub fn builder() -> BalancerBuilder {
        BalancerBuilder::default()
    }

    /// Starts from this balancer's config, rules and costs.
    pub fn to_builder(&self) -> BalancerBuilder {
        BalancerBuilder(self.clone())
    }

    /// The config in force.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// A checked plan. It has no moves if the cluster is best left alone.
    pub fn plan(&self, snapshot: &Snapshot) -> Result<Plan, Error> {
        self.plan_with(snapshot, Control::default())
    }

    /// As [`plan`](Self::plan), with a deadline, cancellation or progress.
    pub fn plan_with(&self, snapshot: &Snapshot, control: Control<'_>) -> Result<Plan, Error> {
        Ok(self.plan_with_usage(snapshot, control)?.0)
    }

    /// As [`plan_with`](Self::plan_with), and the plan's [`usage`](Self::usage) at no extra cost.
    pub fn plan_with_usage(
        &self,
        snapshot: &Snapshot,
        control: Control<'_>,
    ) -> Result<(Plan, Usage), Error> {
        let began = Instant::now();
        let (plan, usage) = self.solve(snapshot, |problem| run(problem, control, began))?;
        Ok((Plan { elapsed_ms: began.elapsed().as_secs_f64() * 1e3, ..plan }, usage))
    }

    /// Judges the snapshot, and the moves in order, from scratch. A plan that is stale, or can't be
    /// made, is an error; one that can be made but does harm has
    /// [`unsafe_moves`](Verdict::unsafe_moves).
    pub fn check(&self, snapshot: &Snapshot, moves: &[RegionMove]) -> Result<Verdict, Error> {
        self.check_with(snapshot, moves, Control::default())
    }

    /// As [`check`](Self::check). A deadline or cancellation ends it with an error of the kind
    /// [`CutShort`](crate::ErrorKind::CutShort).
    pub fn check_with(
        &self,
        snapshot: &Snapshot,
        moves: &[RegionMove],
        control: Control<'_>,
    ) -> Result<Verdict, Error> {
        self.solve(snapshot, |problem| {
            control.go_on()?;
            let (cluster, moves, rules) =
                (problem.cluster, checked(problem, moves)?, wave_rules(problem, moves));
            let (end, unsafe_moves) = unsafe_moves(problem, &moves, rules, control)?;
            let divided_anew;
            let mut evaluator = Evaluator::new(problem, cluster.start().clone());
            let before = Assessment::new(problem, evaluator.costs(), cluster.start());
            control.go_on()?;
            // A plan from elsewhere may have given isolation or `apart` other servers than we would.
            if problem.divides_servers() && !moves.is_empty() {
                divided_anew =
                    Problem::new(cluster, &self.config, &self.conditionals, &self.costs, &end)?;
                evaluator = Evaluator::new(&divided_anew, end.clone());
            } else {
                for checked in &moves {
                    control.go_on()?;
                    evaluator.apply(&[checked.step]);
                }
            }
            let after = (!moves.is_empty())
                .then(|| Assessment::new(evaluator.problem(), evaluator.costs(), &end));
            let after = after.as_ref().unwrap_or(&before);
            control.go_on()?;
            let unmet = unmet(&evaluator, after, Outlook::Unknown);
            Ok(Verdict {
                after: after.score.clone(),
                before: before.score.clone(),
                unmet,
                unsafe_moves,
            })
        })
    }

    /// Each server's loads before and after the moves.
    pub fn usage(&self, snapshot: &Snapshot, moves: &[RegionMove]) -> Result<Usage, Error> {
        self.solve(snapshot, |problem| {
            let mut end = problem.cluster.start().clone();
            end.apply(&resolve(problem.cluster, moves)?);
            let before = LoadView::all(problem, problem.cluster.start());
            Ok(usage(problem, &before, &LoadView::all(problem, &end)))
        })
    }

    /// Why a plan would or would not disturb the cluster.
    pub fn explain(&self, snapshot: &Snapshot) -> Result<ClusterExplanation, Error> {
        self.explain_with(snapshot, Control::default())
    }

    /// As [`explain`](Self::explain), with a deadline or cancellation.
    pub fn explain_with(
        &self,
        snapshot: &Snapshot,
        control: Control<'_>,
    ) -> Result<ClusterExplanation, Error> {
        let began = Instant::now();
        self.solve(snapshot, |problem| explain_cluster(problem, control, began))
    }

    /// What the search makes of moving one region to each other server, or to the one named.
    pub fn explain_region(
        &self,
        snapshot: &Snapshot,
        region: &str,
        to: Option<&str>,
    ) -> Result<RegionExplanation, Error> {
        self.explain_region_with(snapshot, region, to, Control::default())
    }

    /// As [`explain_region`](Self::explain_region). A deadline or cancellation ends it with an error
    /// of the kind [`CutShort`](crate::ErrorKind::CutShort).
    pub fn explain_region_with(
        &self,
        snapshot: &Snapshot,
        region: &str,
        to: Option<&str>,
        control: Control<'_>,
    ) -> Result<RegionExplanation, Error> {
        self.solve(snapshot, |problem| explain_region(problem, region, to, control))
    }

    /// Tests the deltas of the rules and costs against recounts, over random moves and swaps. The
    /// error names the first that is wrong. Each step recounts the cluster, so keep it small.
    pub fn audit(&self, snapshot: &Snapshot, steps: usize) -> Result<(), Error> {
        self.solve(snapshot, |problem| {
            Evaluator::new(problem, problem.cluster.start().clone()).audit(steps)
        })
    }

    fn solve<T: Send>(
        &self,
        snapshot: &Snapshot,
        answer: impl FnOnce(&Problem) -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        self.config.validate()?;
        for (index, name) in self.config.rule_names().enumerate() {
            if self.conditionals.iter().all(|rule| rule.name() != name) {
                let message = format!(
                    "rule {name:?} is not switched on. Build the balancer with `Registry::balancer`."
                );
                return Err(Error::config(Path::of("conditionals").index(index), message));
            }
        }
        self.config.warn_of_unknown_hosts(&snapshot.servers);
        threads::run(snapshot.regions.len(), self.config.threads, || {
            let cluster = Cluster::new(snapshot, &self.config)?;
            answer(&Problem::new(
                &cluster,
                &self.config,
                &self.conditionals,
                &self.costs,
                cluster.start(),
            )?)
        })
    }
}

fn resolve(cluster: &Cluster, moves: &[RegionMove]) -> Result<Vec<Move>, Error> {
    cluster.resolve(&Vec::from_iter(moves.iter().map(RegionMove::names)))
}

fn checked(problem: &Problem, moves: &[RegionMove]) -> Result<Vec<Checked>, Error> {
    let rules: foldhash::HashSet<_> = problem.rules.iter().map(|rule| rule.name()).collect();
    let entry = |(step, given): (Move, &RegionMove)| Checked {
        step,
        wave: given.wave,
        is_for_a_rule: rules.contains(given.reason.as_str()),
    };
    Ok(resolve(problem.cluster, moves)?.into_iter().zip(moves).map(entry).collect())
}

/// A bare list of moves, with no wave and no reason, is taken to be made one by one.
fn wave_rules(problem: &Problem, moves: &[RegionMove]) -> WaveRules {
    let has_waves = moves.iter().any(|step| step.wave > 0 || !step.reason.is_empty());
    if has_waves || problem.safety.is_one_wave { WaveRules::Safety } else { WaveRules::None }
}

impl Snapshot {
    /// Refuses a snapshot that no plan can be made for, naming the place and the fix.
    pub fn validate(&self) -> Result<(), Error> {
        threads::run(self.regions.len(), None, || Cluster::new(self, &Config::default()).map(drop))
    }

    /// Makes the moves: all of them or, if the plan is stale or invalid, none.
    pub fn apply(&mut self, moves: &[RegionMove]) -> Result<(), Error> {
        let cluster = Cluster::new(self, &Config::default())?;
        let place = |step: Move| cluster.place_in_snapshot(step.region);
        let places: Vec<_> = resolve(&cluster, moves)?.into_iter().map(place).collect();
        for (place, step) in places.into_iter().zip(moves) {
            self.regions[place].server = Some(step.to.clone());
        }
        Ok(())
    }
}

impl fmt::Debug for Balancer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Balancer")
            .field("config", &self.config)
            .field(
                "conditionals",
                &Vec::from_iter(self.conditionals.iter().map(|rule| rule.name())),
            )
            .field("costs", &Vec::from_iter(self.costs.iter().map(|cost| cost.name())))
            .finish()
    }
}
