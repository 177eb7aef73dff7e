//! Property tests for rule authors.
//!
//! ```
//! use balancer_conditionals::kit;
//! use balancer_core::forbid;
//!
//! kit::assert_sound(forbid("no-hdd", |cluster, _, server| {
//!     let disk = cluster.server(server).labels.get("disk")?;
//!     (disk == "hdd").then_some("it has spinning disks")
//! }));
//! ```

mod clusters;
mod of_config;
mod settings;

use std::{cell::RefCell, fmt};

use balancer_core::{
    Balancer, ErrorKind, Plan, RegionPlanConditional, Score, ServerState, Snapshot,
};
use indexmap::IndexMap;
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};
use serde::Serialize;

pub use settings::{Crowd, Kit};

/// Random moves and swaps for each cluster, each followed by a recount.
const AUDITED_STEPS: usize = 40;
/// A cluster that still moves after so many plans, and one for each region, is taken never to settle.
const MOST_ROUNDS: usize = 30;
/// Tiny clusters need few steps, and each is recounted.
const EFFORT: f64 = 0.02;

/// Panics, with the smallest cluster found, unless the rule passes [`Kit::check`].
#[track_caller]
pub fn assert_sound(rule: impl RegionPlanConditional + 'static) {
    if let Err(failure) = Kit::default().check(&Balancer::builder().conditional(rule).build()) {
        panic!("{failure}");
    }
}

/// How far the kit's clusters have put one rule to the test.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Coverage {
    /// The rule.
    pub rule: String,
    /// The clusters that broke it at first. With none, it may never apply to anything.
    pub broken: u32,
    /// Those of them in which it held in the end.
    pub mended: u32,
    /// Those of them in which it could not be met, and took no part.
    pub stood_down: u32,
}

/// A property that does not hold.
#[derive(Debug, Clone)]
pub struct Failure {
    /// What went wrong.
    pub why: String,
    /// The smallest cluster found on which it does.
    pub snapshot: Snapshot,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let snapshot = serde_json::to_string(&self.snapshot).map_err(|_| fmt::Error)?;
        write!(f, "{}\nThe smallest cluster found:\n{snapshot}", self.why)
    }
}

impl std::error::Error for Failure {}

impl Kit {
    /// Checks a balancer's rules and costs together: that their deltas equal recounts, that no plan
    /// raises the violations (placing homeless regions aside), and that planning ends.
    pub fn check(&self, balancer: &Balancer) -> Result<(), Box<Failure>> {
        self.coverage(balancer).map(drop)
    }

    /// As [`check`](Self::check), and says how often each rule came into play.
    pub fn coverage(&self, balancer: &Balancer) -> Result<Vec<Coverage>, Box<Failure>> {
        let mut config = balancer.config().clone();
        (config.search.verify, config.search.effort) = (true, EFFORT);
        let balancer = balancer.to_builder().config(config).build();
        let by_rule = RefCell::new(IndexMap::new());
        self.for_each_cluster(|snapshot| holds(&balancer, snapshot, &mut by_rule.borrow_mut()))?;
        Ok(by_rule.into_inner().into_values().collect())
    }

    /// Runs a property of your own on the kit's clusters, and shrinks the first that fails it.
    pub fn for_each_cluster(
        &self,
        property: impl Fn(Snapshot) -> Result<(), String>,
    ) -> Result<(), Box<Failure>> {
        let (cases, rng_seed) = (self.cases, RngSeed::Fixed(self.seed));
        let config = Config {
            cases,
            rng_seed,
            failure_persistence: None,
            max_shrink_iters: 2048,
            ..Config::default()
        };
        let test = |snapshot| property(snapshot).map_err(TestCaseError::fail);
        TestRunner::new(config).run(&self.clusters(), test).map_err(|error| match error {
            TestError::Fail(why, snapshot) => Box::new(Failure { why: why.to_string(), snapshot }),
            TestError::Abort(why) => {
                Box::new(Failure { why: why.to_string(), snapshot: Snapshot::default() })
            }
        })
    }
}

fn holds(
    balancer: &Balancer,
    mut snapshot: Snapshot,
    by_rule: &mut IndexMap<String, Coverage>,
) -> Result<(), String> {
    let mut at_first = None;
    let most_rounds = MOST_ROUNDS + snapshot.regions.len();
    for _ in 0..most_rounds {
        let plan = match balancer.plan(&snapshot) {
            // The config has taken the last server out of service.
            Err(error) if error.kind == ErrorKind::NoLiveServer => return Ok(()),
            plan => plan.map_err(|error| error.to_string())?,
        };
        if at_first.is_none() {
            balancer.audit(&snapshot, AUDITED_STEPS).map_err(|error| error.to_string())?;
        }
        let at_first = at_first.get_or_insert_with(|| plan.before.clone());
        if plan.moves.is_empty() {
            note_coverage(at_first, &plan, by_rule);
            return Ok(());
        }
        let (before, after) = (in_force(&plan, &plan.before), in_force(&plan, &plan.after));
        if after > before && !places_homeless(balancer, &snapshot, &plan) {
            return Err(format!("a plan raises the violations from {before} to {after}"));
        }
        snapshot.apply(&plan.moves).map_err(|error| error.to_string())?;
    }
    Err(format!("regions still move after {most_rounds} plans"))
}

fn note_coverage(at_first: &Score, at_rest: &Plan, by_rule: &mut IndexMap<String, Coverage>) {
    for (rule, &count) in &at_first.violations {
        let new = || Coverage { rule: rule.clone(), ..Coverage::default() };
        let coverage = by_rule.entry(rule.clone()).or_insert_with(new);
        if count > 0 {
            coverage.broken += 1;
            match at_rest.unmet.iter().find(|unmet| unmet.rule == *rule) {
                Some(unmet) => coverage.stood_down += u32::from(unmet.stood_down),
                None => coverage.mended += 1,
            }
        }
    }
}

/// The violations of the rules that have not stood down.
fn in_force(plan: &Plan, score: &Score) -> u64 {
    let stood_down =
        |rule: &str| plan.unmet.iter().any(|unmet| unmet.stood_down && unmet.rule == rule);
    score.violations.iter().filter(|(rule, _)| !stood_down(rule)).map(|(_, count)| count).sum()
}

fn places_homeless(balancer: &Balancer, snapshot: &Snapshot, plan: &Plan) -> bool {
    let servers = balancer.config().complete(&snapshot.servers).unwrap_or_default();
    let is_live = |name| servers.iter().any(|s| s.name == name && s.state == ServerState::Live);
    plan.moves.iter().any(|step| !step.from.as_deref().is_some_and(is_live))
}
