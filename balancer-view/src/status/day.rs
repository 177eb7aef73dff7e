//! A few figures of each round of the last day, and the verdict on them.

use std::collections::VecDeque;

use balancer_core::Timestamp;

use super::promise::{Key, Made, Outcome, key};
use crate::words::{Count, Grouped, duration, times};

const SECONDS: i64 = 24 * 3600;
/// One a minute.
const MOST_ROUNDS: usize = 1440;
/// A smaller difference between two peaks is called none.
const NOTABLE_CHANGE: f64 = 0.02;

/// The oldest first.
#[derive(Debug, Default)]
pub(crate) struct Day(pub(crate) VecDeque<Point>);

/// One round.
#[derive(Debug)]
pub(crate) struct Point {
    pub(crate) at: Timestamp,
    pub(crate) moves: u32,
    /// Known once the next snapshot has come.
    pub(crate) made: Option<Made>,
    /// The main load is first.
    pub(crate) peaks: Box<[Peaks]>,
}

/// One load's peak after a plan.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Peaks {
    load: Key,
    pub(crate) promised: f32,
    pub(crate) measured: Option<f32>,
    /// The measured traffic, with every move of the plan made.
    pub(crate) with_moves: Option<f32>,
}

impl Peaks {
    pub(super) fn promised(load: &str, peak: f64) -> Self {
        Self { load: key(load), promised: peak as f32, measured: None, with_moves: None }
    }
}

impl Point {
    pub(crate) fn peaks_of(&self, load: Key) -> Option<Peaks> {
        self.peaks.iter().find(|peaks| peaks.load == load).copied()
    }

    pub(crate) fn is_ignored(&self) -> bool {
        self.made.is_some_and(Made::is_ignored)
    }
}

impl Day {
    pub(super) fn add(&mut self, point: Point) {
        // If the clock was set back, what seems to come later would never be forgotten.
        let now = point.at;
        self.0.retain(|old| old.at <= now && now.as_second() - old.at.as_second() < SECONDS);
        if self.0.len() == MOST_ROUNDS {
            self.0.pop_front();
        }
        self.0.push_back(point);
    }

    /// Notes what came of the latest round, and returns that round.
    pub(super) fn settle(&mut self, outcome: &Outcome) -> Option<&Point> {
        let point = self.0.back_mut().filter(|point| point.at == outcome.of)?;
        point.made = Some(outcome.made);
        for measured in &outcome.peaks {
            if let Some(peaks) = point.peaks.iter_mut().find(|peaks| peaks.load == measured.load) {
                peaks.measured = Some(measured.actual as f32);
                peaks.with_moves = measured.with_moves.map(|peak| peak as f32);
            }
        }
        Some(point)
    }

    /// The median time between rounds, in seconds.
    pub(super) fn usual_gap(&self) -> Option<i64> {
        let pairs = self.0.iter().zip(self.0.iter().skip(1));
        let mut gaps: Vec<_> = pairs.map(|(a, b)| b.at.as_second() - a.at.as_second()).collect();
        gaps.sort_unstable();
        gaps.get(gaps.len() / 2).copied()
    }

    /// How often `load` was the main one.
    pub(super) fn times_worst(&self, load: Key) -> usize {
        self.0.iter().filter(|point| point.peaks.first().is_some_and(|it| it.load == load)).count()
    }

    /// In sentences. `words` is what people call `load`.
    pub(crate) fn verdict(&self, load: Key, words: &str) -> Vec<String> {
        let (Some(first), Some(last)) = (self.0.front(), self.0.back()) else { return Vec::new() };
        let span = duration((last.at.as_second() - first.at.as_second()) as f64);
        let with_moves = self.0.iter().filter(|point| point.moves > 0).count();
        let rounds = Count(self.0.len(), "round");
        let mut lines = vec![format!("{rounds} in {span}, {} with moves.", Grouped(with_moves))];
        let judged = self.0.iter().filter(|point| point.made.is_some());
        let (ignored, followed): (Vec<_>, Vec<_>) = judged.partition(|point| point.is_ignored());
        lines.extend(verdict_on_ignored(&ignored, load, words));
        lines.extend(verdict_on_followed(&followed, load, words));
        if lines.len() == 1 {
            lines.push(
                "No plan has been measured yet. That takes the next snapshot's rates.".into(),
            );
        }
        lines
    }
}

/// What we would have done.
fn verdict_on_ignored(points: &[&Point], load: Key, words: &str) -> Vec<String> {
    let Some(last) = points.last() else { return Vec::new() };
    let largest = points.iter().map(|point| point.moves).max().unwrap_or(0);
    let mut lines = vec![format!(
        "Not carried out, as in shadow mode: {}. The latest had {}, and the largest {}. Each \
         starts from the cluster as it was, so their moves don't add up.",
        Count(points.len(), "plan"),
        Count(last.moves, "move"),
        Grouped(largest)
    )];
    let peaks = points.iter().filter_map(|point| point.peaks_of(load));
    let peaks: Vec<_> = peaks.filter(|peaks| peaks.with_moves.is_some()).collect();
    if let Some(actual) = Spread::of(&peaks, |peaks| peaks.measured)
        && let Some(ours) = Spread::of(&peaks, |peaks| peaks.with_moves)
        && let Some(promised) = Spread::of(&peaks, |peaks| Some(peaks.promised))
    {
        let effect = match ours.mean / actual.mean - 1.0 {
            change @ NOTABLE_CHANGE.. => {
                format!("raised the peak of {words} by {:.0}%", 100.0 * change)
            }
            change if change <= -NOTABLE_CHANGE => {
                format!("lowered the peak of {words} by {:.0}%", -100.0 * change)
            }
            _ => format!("left the peak of {words} as it was"),
        };
        lines.push(format!(
            "These plans would have {effect}. It was {actual}. With each plan's moves made, the \
             same traffic gives {ours}. The plans promised {}.",
            times(promised.mean)
        ));
    }
    lines
}

/// What we did, or left alone.
fn verdict_on_followed(points: &[&Point], load: Key, words: &str) -> Vec<String> {
    let mut lines = Vec::new();
    let counts = || points.iter().filter_map(|point| point.made);
    if let followed @ 1.. = counts().map(|count| u64::from(count.followed)).sum::<u64>() {
        let made: u64 = counts().map(|count| u64::from(count.made)).sum();
        let plans = Count(points.iter().filter(|point| point.moves > 0).count(), "plan");
        let (made, followed) = (Grouped(made), Count(followed, "move"));
        lines.push(format!("The master made {made} of the {followed} in {plans}."));
    }
    let peaks = points.iter().filter_map(|point| point.peaks_of(load));
    let peaks: Vec<_> = peaks.filter(|peaks| peaks.measured.is_some()).collect();
    if let Some(actual) = Spread::of(&peaks, |peaks| peaks.measured)
        && let Some(promised) = Spread::of(&peaks, |peaks| Some(peaks.promised))
    {
        lines.push(format!(
            "Measured after {} that the master carried out or that needed no moves, the peak of \
             {words} was {actual}. The plans promised {}.",
            Count(peaks.len(), "plan"),
            times(promised.mean)
        ));
    }
    lines
}

struct Spread {
    mean: f64,
    worst: f64,
}

impl Spread {
    fn of(peaks: &[Peaks], value: fn(&Peaks) -> Option<f32>) -> Option<Self> {
        let values: Vec<f64> = peaks.iter().filter_map(value).map(f64::from).collect();
        let worst = values.iter().copied().reduce(f64::max)?;
        Some(Self { mean: values.iter().sum::<f64>() / values.len() as f64, worst })
    }
}

impl std::fmt::Display for Spread {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} on average and {} at worst", times(self.mean), times(self.worst))
    }
}
