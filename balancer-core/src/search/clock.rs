//! The search's steps and time: how far it has come, and when it must stop.

use std::time::{Duration, Instant};

use crate::control::{Control, Progress};
use crate::evaluator::Evaluator;
use crate::problem::Problem;
use crate::report::Stopped;

/// Finishing recounts everything, which takes about as long as this many set-ups...
const FINISH_IN_SETUPS: f64 = 0.5;
/// ...and orders each move, which takes about as long as setting up this many regions.
const FINISH_PER_MOVE: f64 = 5.5;

pub(crate) struct Clock<'a> {
    control: Control<'a>,
    /// Annealing steps so far.
    pub(crate) steps: u64,
    pub(super) most_steps: u64,
    /// What has cut the search short, or hurried it.
    pub(crate) cut: Option<Stopped>,
    /// How far the annealing has come, for the caller to show.
    pub(super) fraction: f64,
    setup: Duration,
    /// The time for searching, as of the last tick.
    time_left: Option<Duration>,
    last_tick: Instant,
    last_report: Instant,
}

impl<'a> Clock<'a> {
    pub(crate) fn new(problem: &Problem, control: Control<'a>, began: Instant) -> Self {
        let (budget, now) = (&problem.config.budget, Instant::now());
        let by_config = budget.time_limit.and_then(|limit| began.checked_add(limit));
        let deadline = control.deadline.into_iter().chain(by_config).min();
        Self {
            control: Control { deadline, ..control },
            steps: 0,
            most_steps: budget.steps.unwrap_or(u64::MAX),
            cut: None,
            fraction: 0.0,
            setup: now - began,
            time_left: None,
            last_tick: now,
            last_report: began,
        }
    }

    /// Looks at the clock, and tells and asks the caller.
    pub(crate) fn tick(&mut self, evaluator: &Evaluator) {
        let Control { deadline, cancelled, progress } = self.control;
        if deadline.is_none() && cancelled.is_none() && progress.is_none() {
            return;
        }
        self.last_tick = Instant::now();
        let moves = evaluator.spending().moves();
        let moved = moves as f64 / evaluator.cluster().regions().len().max(1) as f64;
        let finish = self.setup.mul_f64(FINISH_IN_SETUPS + FINISH_PER_MOVE * moved);
        self.time_left = deadline.map(|end| end.saturating_duration_since(self.last_tick + finish));
        if cancelled.is_some_and(|is_cancelled| is_cancelled()) {
            self.cut = Some(Stopped::Cancelled);
        } else if self.time_left == Some(Duration::ZERO) {
            self.cut.get_or_insert(Stopped::TimeLimit);
        }
        if let Some(tell) = progress
            && self.last_tick - self.last_report >= Duration::from_millis(1)
        {
            self.last_report = self.last_tick;
            tell(Progress { fraction: self.fraction, steps: self.steps, moves });
        }
    }

    pub(crate) fn is_over(&self) -> bool {
        self.cut == Some(Stopped::Cancelled) || self.time_left == Some(Duration::ZERO)
    }

    /// How far a schedule that began at `began` must have come, to end in time. It is hurried in
    /// the second half of its time only, so that an ample limit leaves the plan as it is.
    pub(super) fn due(&self, began: Instant) -> f64 {
        let Some(left) = self.time_left else { return 0.0 };
        let spent = self.last_tick.saturating_duration_since(began).as_secs_f64();
        ((spent - left.as_secs_f64()) / (spent + left.as_secs_f64())).max(0.0)
    }
}
