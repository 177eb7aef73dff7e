//! A replay summed up.

use std::time::Duration;

use indexmap::IndexMap;
use serde::Serialize;

use crate::input::Input;
use crate::judgement::Judgement;
use crate::measure::{Estimate, Measure, PolicySamples, Take};

/// What came of a replay.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Results {
    /// The name of the scenario's file, or else of the first that was given.
    pub input: String,
    /// The scenario's own words.
    pub about: String,
    /// What the figures leave out, in sentences.
    pub notes: Vec<String>,
    /// Of the first repetition.
    pub seed: u64,
    /// How often each policy ran.
    pub repetitions: u32,
    /// Whether every assertion that was judged holds.
    pub passed: bool,
    /// In the scenario's order.
    pub assertions: Vec<Judgement>,
    /// Assertions about a policy that did not run.
    pub skipped_assertions: usize,
    /// Those assertions, in words.
    pub skipped_claims: Vec<String>,
    /// The start, then the end of each round.
    pub seconds: Vec<f64>,
    /// In the order that they were asked for.
    pub policies: Vec<PolicyResults>,
}

/// What came of one policy. It has only the measures that the cluster has.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PolicyResults {
    /// The policy or variant.
    pub name: String,
    /// Over the rounds, by each measure's [usual take](Measure::usual_take).
    pub summary: IndexMap<Measure, Estimate>,
    /// At each of the [`seconds`](Results::seconds), the mean over the repetitions.
    pub series: IndexMap<Measure, Vec<Option<f64>>>,
}

impl Results {
    pub(crate) fn new(
        input: &Input,
        seed: u64,
        repetitions: u32,
        measured: &[PolicySamples],
    ) -> Self {
        let Input { scenario, times, .. } = input;
        let (mut assertions, mut skipped_claims) = (Vec::new(), Vec::new());
        for assertion in &scenario.assertions {
            match Judgement::of(assertion, measured, times, scenario.warm_up) {
                Some(judgement) => assertions.push(judgement),
                None => skipped_claims.push(assertion.claim()),
            }
        }
        Self {
            input: input.source().to_string(),
            about: scenario.about.trim().to_owned(),
            notes: input.notes.clone(),
            seed,
            repetitions,
            passed: assertions.iter().all(|judgement| judgement.passed),
            skipped_assertions: skipped_claims.len(),
            skipped_claims,
            assertions,
            seconds: times.iter().map(Duration::as_secs_f64).collect(),
            policies: measured.iter().map(|policy| PolicyResults::new(policy, input)).collect(),
        }
    }

    /// The measures that some policy has.
    pub fn measures(&self) -> Vec<Measure> {
        let is_had =
            |measure: &Measure| self.policies.iter().any(|it| it.summary.contains_key(measure));
        Measure::ALL.into_iter().filter(is_had).collect()
    }
}

impl PolicyResults {
    fn new(measured: &PolicySamples, input: &Input) -> Self {
        let (mut summary, mut series) = (IndexMap::new(), IndexMap::new());
        let samples = input.times.len();
        for measure in Measure::ALL {
            let take = measure.usual_take();
            let first = take.first_sample(&input.times, input.scenario.warm_up);
            let Some(figure) = Estimate::of(&measured.figures(measure, take, first..samples))
            else {
                continue;
            };
            let at = |time| Estimate::of(&measured.figures(measure, Take::Last, time..time + 1));
            summary.insert(measure, figure);
            series.insert(measure, (0..samples).map(|time| Some(at(time)?.mean)).collect());
        }
        Self { name: measured.policy.clone(), summary, series }
    }
}
