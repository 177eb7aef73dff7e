//! The rounds of one cluster or server group.

use std::{collections::VecDeque, sync::Arc};

use balancer_core::Timestamp;

use super::day::{Day, Peaks};
use super::health::Health;
use super::promise::{Made, Promise};
use super::round::{LoadState, Report, Round, State, TEXT_BYTES};
use crate::words::{duration, shortened};

const MOST_RECORDS: usize = 20;
/// A master is silent after so many of its usual gaps between rounds, and at least so long.
const SILENT_GAPS: i64 = 3;
const SILENT_SECONDS: i64 = 15 * 60;

/// The latest state of a cluster or server group, its last rounds, and figures of its last day.
/// It takes less than [`MOST_BYTES`](Self::MOST_BYTES), whatever the cluster's size and names.
#[derive(Debug)]
pub struct GroupStatus {
    pub(crate) state: State,
    /// The latest first.
    pub(crate) records: VecDeque<Record>,
    pub(crate) day: Day,
    /// `None` until a call gets a plan.
    promise: Option<Arc<Promise>>,
    /// Why the latest call got no plan, if it got none.
    failure: Option<String>,
}

/// A round with moves, or the latest of some rounds in a row without.
#[derive(Debug)]
pub(crate) struct Record {
    pub(crate) at: Timestamp,
    pub(crate) rounds: u64,
    pub(crate) report: Report,
    pub(crate) made: Option<Made>,
    /// Of the main load.
    pub(crate) peaks: Option<Peaks>,
}

impl GroupStatus {
    /// The most memory that one takes.
    pub const MOST_BYTES: usize = 750_000;

    /// With its first round.
    pub fn new(Round { state, report, point, promise, .. }: Round) -> Self {
        let (records, day) = Default::default();
        let mut status = Self { state, records, day, promise: Some(promise.into()), failure: None };
        status.record(report, point.peaks.first().copied());
        status.day.add(point);
        status
    }

    /// Of a cluster whose first call has failed.
    pub fn refused(message: &str, now: Timestamp) -> Self {
        let (records, day) = Default::default();
        let failure = Some(shortened(message, TEXT_BYTES));
        Self { state: State::unknown(now), records, day, promise: None, failure }
    }

    /// Whether any call has got a plan.
    pub fn has_rounds(&self) -> bool {
        self.promise.is_some()
    }

    /// Takes in a later round.
    pub fn add(&mut self, Round { mut state, report, point, promise, outcome }: Round) {
        if let Some(settled) = outcome.and_then(|outcome| self.day.settle(&outcome))
            && let Some(record) = self.records.front_mut()
        {
            (record.made, record.peaks) = (settled.made, settled.peaks.first().copied());
        }
        for wait in &mut state.waits {
            if let Some(old) = self.state.waits.iter().find(|old| old.key == wait.key) {
                wait.since = wait.since.min(old.since);
            }
        }
        (self.state, self.promise, self.failure) = (state, Some(promise.into()), None);
        self.record(report, point.peaks.first().copied());
        self.day.add(point);
    }

    fn record(&mut self, report: Report, peaks: Option<Peaks>) {
        let quiet = self.records.pop_front_if(|last| last.report.moves == 0 && report.moves == 0);
        let rounds = 1 + quiet.map_or(0, |last| last.rounds);
        self.records.truncate(MOST_RECORDS - 1);
        self.records.push_front(Record { at: self.state.at, rounds, report, made: None, peaks });
    }

    /// Notes that a call for a plan has failed. The next round ends that.
    pub fn note_failure(&mut self, message: &str) {
        self.failure = Some(shortened(message, TEXT_BYTES));
    }

    /// What the next [`Round`] needs of the latest.
    pub fn promise(&self) -> Option<Arc<Promise>> {
        self.promise.clone()
    }

    /// The seconds since the latest round came.
    pub fn age(&self, now: Timestamp) -> i64 {
        (now.as_second() - self.state.received_at.as_second()).max(0)
    }

    /// Whether its next round is long overdue.
    pub fn is_silent(&self, now: Timestamp) -> bool {
        let age = self.age(now);
        age > SILENT_SECONDS && age > SILENT_GAPS * self.day.usual_gap().unwrap_or(0)
    }

    /// Whether it is well, and why in a sentence.
    pub fn health(&self, now: Timestamp) -> (Health, String) {
        match &self.failure {
            Some(failure) => (Health::NeedsAttention, format!("The latest call failed: {failure}")),
            None if self.is_silent(now) => {
                let age = duration(self.age(now) as f64);
                (Health::Silent, format!("No call for {age}. The figures here are that old."))
            }
            None => self.state.health.clone(),
        }
    }

    /// For each followed load: its name, and the peak that was measured since the plan before the
    /// latest.
    pub fn measured_peaks(&self) -> Vec<(&str, f64)> {
        let mut all = Vec::new();
        for load in &self.state.loads {
            let last = self.day.0.iter().nth_back(1).and_then(|point| point.peaks_of(load.key));
            all.extend(last.and_then(|peaks| Some((&*load.name, peaks.measured?.into()))));
        }
        all
    }

    /// The share of the moves of the plan before the latest that were made, if it had any.
    pub fn share_made(&self) -> Option<f64> {
        let made = self.day.0.iter().nth_back(1)?.made.filter(|made| made.followed > 0)?;
        Some(f64::from(made.made) / f64::from(made.followed))
    }

    /// The load that was most often the worst.
    pub(crate) fn load_of_the_day(&self) -> Option<&LoadState> {
        self.state.loads.iter().rev().max_by_key(|load| self.day.times_worst(load.key))
    }
}
