//! Runs every policy through the same rounds.

use std::time::Duration;

use balancer_conditionals::Registry;
use balancer_core::{Balancer, Config, Error as CoreError, Path, Snapshot, Timestamp};
use indexmap::IndexSet;
use rayon::prelude::*;

use crate::error::Error;
use crate::input::{Input, Origin};
use crate::measure::{Measure, PolicySamples, Sample};
use crate::policy::Policy;
use crate::recording;
use crate::results::Results;
use crate::scenario::{MAX_REPETITIONS, affordable};
use crate::world::{Recorded, World};

/// A policy that still finds moves after this many plans is taken as settled.
const SETTLING_PLANS: usize = 5;
/// The balancer has watched so many rounds before the first, so that its first plan may balance.
const WATCHED_ROUNDS: u32 = 2;

/// What to run in place of the scenario's own choices. Errors name these as the command's flags.
#[derive(Default)]
pub struct Options<'a> {
    /// The config that every policy starts from. Its seed decides the cluster and the events too.
    pub config: Option<Config>,
    /// The policies and variants to run.
    pub policies: Vec<String>,
    /// How often to run each, with the seeds from the config's on.
    pub repetitions: Option<u32>,
    /// Told after each round how much is done, from 0 to 1.
    pub progress: Option<&'a (dyn Fn(f64) + Sync)>,
}

/// Runs the policies side by side. The results don't depend on the number of threads.
pub fn replay(input: &Input, registry: &Registry, options: &Options<'_>) -> Result<Results, Error> {
    let config = match &options.config {
        Some(config) => config.clone(),
        None => input.config(registry)?,
    };
    let checker = (config.validate().and_then(|()| registry.balancer(config.clone())))
        .map_err(|error| Error::Option(format!("--config: {error}")))?;
    let repetitions = options.repetitions.or(input.scenario.repetitions).unwrap_or(1);
    if !(1..=MAX_REPETITIONS).contains(&repetitions) {
        return Err(Error::Option(format!("--repetitions: use 1 to {MAX_REPETITIONS}")));
    }
    let policies = chosen_policies(input, &options.policies)?;
    let replay =
        Replay { input, checker, policies, repetitions, registry, progress: options.progress };
    let threads = rayon::ThreadPoolBuilder::new().num_threads(config.threads.unwrap_or(0)).build();
    let threads = threads.map_err(|cause| Error::Option(format!("--threads: {cause}")))?;
    let measured = threads.install(|| replay.run())?;
    Ok(Results::new(input, config.seed, repetitions, &measured))
}

/// Those that were asked for, or else those of the scenario; each once.
fn chosen_policies<'a>(input: &'a Input, asked: &'a [String]) -> Result<Vec<&'a str>, Error> {
    let mut names: IndexSet<&str> =
        asked.iter().map(|name| name.trim()).filter(|name| !name.is_empty()).collect();
    for name in &names {
        let refusal = |message| Error::Option(format!("--policies: {message}"));
        input.scenario.has_policy(name).map_err(refusal)?;
    }
    match &input.scenario.policies {
        _ if !names.is_empty() => {}
        Some(chosen) => names.extend(chosen.iter().map(String::as_str)),
        None => names.extend(input.scenario.known_policies()),
    }
    Ok(names.into_iter().collect())
}

struct Replay<'a> {
    input: &'a Input,
    /// It has the config that the policies start from, and counts violations for all of them.
    checker: Balancer,
    policies: Vec<&'a str>,
    repetitions: u32,
    registry: &'a Registry,
    progress: Option<&'a (dyn Fn(f64) + Sync)>,
}

/// One policy in one repetition.
struct Run<'a> {
    name: &'a str,
    policy: Policy,
    world: World<'a>,
    samples: Vec<Sample>,
}

impl Replay<'_> {
    fn run(&self) -> Result<Vec<PolicySamples>, Error> {
        let unmeasured = |&name: &&str| PolicySamples { policy: name.into(), repetitions: vec![] };
        let mut measured: Vec<PolicySamples> = self.policies.iter().map(unmeasured).collect();
        for repetition in 0..self.repetitions {
            for (all, run) in measured.iter_mut().zip(self.repeat(repetition)?) {
                all.repetitions.push(run.samples);
            }
        }
        Ok(measured)
    }

    /// The policies go in step, so that a recording is read once and never held whole.
    fn repeat(&self, repetition: u32) -> Result<Vec<Run<'_>>, Error> {
        let Input { scenario, origin, times, .. } = self.input;
        let mut config = self.checker.config().clone();
        config.seed = config.seed.wrapping_add(repetition.into());
        let mut played = match origin {
            Origin::Recording(recording) => Some(recording.play(&config)),
            _ => None,
        };
        let mut next_recorded = || match played.as_mut().and_then(Iterator::next) {
            Some(snapshot) => self.with_capacities(snapshot?).map(Some),
            None => Ok(None),
        };

        let world = self.first_world(config.seed, next_recorded()?)?;
        let capped = scenario.within_caps(&config);
        let mut runs = Vec::new();
        for (&name, world) in self.policies.iter().zip(vec![world; self.policies.len()]) {
            let policy = Policy::new(name, scenario, &capped, self.registry);
            let policy = policy.map_err(|error| self.input.blame(error))?;
            runs.push(Run { name, policy, world, samples: Vec::new() });
        }
        self.step_all(&mut runs, |run| run.begin(self, &config))?;

        for (round, &end) in times.iter().enumerate().skip(1) {
            let at_end = next_recorded()?;
            self.step_all(&mut runs, |run| run.round(end, at_end.as_ref(), &self.checker))?;
            if let Some(progress) = self.progress {
                let done = f64::from(repetition) + round as f64 / (times.len() - 1) as f64;
                progress(done / f64::from(self.repetitions));
            }
        }
        Ok(runs)
    }

    fn first_world(&self, seed: u64, recorded: Option<Recorded>) -> Result<World<'_>, Error> {
        let scenario = &self.input.scenario;
        match (&self.input.origin, recorded) {
            (_, Some(first)) => Ok(World::of_recording(scenario, seed, &first)),
            (Origin::Snapshot(file), _) => {
                let start = self.with_capacities(recording::read_start(file)?)?;
                Ok(World::of_snapshot(scenario, seed, &start))
            }
            (Origin::Trace(trace), _) => {
                self.afford(trace.regions())?;
                Ok(World::of_trace(scenario, seed, trace))
            }
            _ => {
                self.afford(scenario.cluster.regions.unwrap_or(0))?;
                World::generated(scenario, seed).map_err(|error| self.input.blame(error))
            }
        }
    }

    fn with_capacities(&self, snapshot: Snapshot) -> Result<Recorded, Error> {
        self.afford(snapshot.regions.len())?;
        let capacities = self.checker.config().stated_capacities(&snapshot.servers);
        Ok(Recorded { capacities: capacities.map_err(|error| self.input.blame(error))?, snapshot })
    }

    fn afford(&self, regions: usize) -> Result<(), Error> {
        affordable(regions, self.input.times.len() - 1, self.policies.len(), self.repetitions)
            .map_err(|error| self.input.blame(error))
    }

    /// Takes one step of every run. Of several errors it returns the first policy's.
    fn step_all<'a>(
        &self,
        runs: &mut [Run<'a>],
        step: impl Fn(&mut Run<'a>) -> Result<(), CoreError> + Sync,
    ) -> Result<(), Error> {
        let step = |run: &mut Run<'a>| {
            let (policy, round) = (run.name, run.samples.len());
            let outcome = tracing::info_span!("replay", policy, round).in_scope(|| step(run));
            outcome.map_err(|mut error| {
                error.message = format!("in round {round} under {policy:?}, {}", error.message);
                self.input.blame(error)
            })
        };
        let outcomes: Vec<_> = runs.par_iter_mut().map(step).collect();
        outcomes.into_iter().collect()
    }
}

impl Run<'_> {
    /// `config` is without a master's caps, which would only make settling take longer.
    fn begin(&mut self, replay: &Replay<'_>, config: &Config) -> Result<(), CoreError> {
        let Input { scenario, origin, .. } = replay.input;
        if scenario.cluster.settled && self.world.has_live_server() {
            self.settle(Policy::new(self.name, scenario, config, replay.registry)?)?;
        }
        self.measure(&replay.checker)?;
        if matches!(origin, Origin::Generated | Origin::Snapshot(_)) {
            for rounds_ago in (1..=WATCHED_ROUNDS).rev() {
                let taken_at = Timestamp::UNIX_EPOCH.checked_sub(scenario.interval() * rounds_ago);
                let taken_at = taken_at.ok();
                self.policy.observe(&mut Snapshot { taken_at, ..self.world.snapshot() });
                self.world.serve_requests(scenario.interval());
            }
        }
        Ok(())
    }

    fn settle(&mut self, mut policy: Policy) -> Result<(), CoreError> {
        for _ in 0..SETTLING_PLANS {
            let moves = policy.plan(&self.world.truth())?;
            for step in &moves {
                self.world.make(step);
            }
            self.world.settle();
            if moves.is_empty() {
                break;
            }
        }
        Ok(())
    }

    /// The policy plans on the past, and is measured on what follows. In a recording, the snapshot
    /// `at_end` shows what that was.
    fn round(
        &mut self,
        end: Duration,
        at_end: Option<&Recorded>,
        checker: &Balancer,
    ) -> Result<(), CoreError> {
        self.world.run_due_events()?;
        let mut snapshot = self.world.snapshot();
        self.policy.observe(&mut snapshot);
        if self.world.has_live_server() && self.world.wants_plan() {
            self.world.start(self.policy.plan(&snapshot)?, self.policy.copies_blocks);
        }
        if self.world.has_offline_regions() {
            let message = "regions are offline, and no server is live to take them";
            return Err(CoreError::config(Path::default(), message));
        }
        self.world.advance(end, at_end)?;
        self.measure(checker)?;
        if let Some(recorded) = at_end {
            self.world.follow(recorded);
        }
        Ok(())
    }

    fn measure(&mut self, checker: &Balancer) -> Result<(), CoreError> {
        let mut sample = self.world.sample();
        sample[Measure::HotKeys] = self.policy.hot_keys.map(|count| count as f64);
        if !self.policy.copies_blocks {
            sample[Measure::CopiedGb] = None;
        }
        if !checker.config().conditionals.is_empty() && self.world.has_live_server() {
            let verdict = checker.check(&self.world.truth(), &[])?;
            sample[Measure::Violations] = Some(verdict.before.total_violations() as f64);
        }
        self.samples.push(sample);
        Ok(())
    }
}
