//! What is remembered of one region.

use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};

use super::cases::Cases;
use super::key::{Key, address, key};
use super::rate::{Rate, Sample};
use crate::amount::MAX_AMOUNT;
use crate::config::HistorySettings;
use crate::snapshot::{Load, Region};

/// Reads, writes and coprocessor calls.
pub(super) const KINDS: usize = 3;
/// A change in one kind of request outdates the cases if that kind is this part of all.
const NOTABLE_PART: f32 = 0.25;

/// Times are in seconds since the Unix epoch.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Track {
    pub(super) rates: [Rate; KINDS],
    pub(super) cases: Cases,
    /// How many samples the rates rest on, at most those of one window.
    pub(super) samples: f32,
    /// The last server that it was seen on.
    pub(super) server: Option<Key>,
    /// That server's address, which outlasts a restart.
    pub(super) address: Option<Key>,
    /// The address before that one.
    pub(super) came_from: Option<Key>,
    /// The number of the last snapshot that showed it on a server.
    placed_in: u32,
    pub(super) seen_at: f64,
    /// The number of the last snapshot that listed it.
    pub(super) listed_in: u32,
    /// It has opened on another server since `counts` were read.
    reopened: bool,
    /// It comes from a split, and nothing has told yet how much of the load it got.
    pub(super) is_unmeasured: bool,
    pub(super) moved_at: f64,
    sampled_at: f64,
    /// Each count plus 1, so that a missing one takes no room.
    counts: [Option<NonZeroU64>; KINDS],
}

/// A region's requests a second since the snapshot before, as measured and not smoothed. A rate is
/// `None` if that interval does not show it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct SampledRates {
    /// Reads.
    pub read_rate: Option<f32>,
    /// Writes.
    pub write_rate: Option<f32>,
    /// Coprocessor calls.
    pub cp_rate: Option<f32>,
}

impl SampledRates {
    pub(super) fn of(readings: &Readings) -> Self {
        let [read_rate, write_rate, cp_rate] = readings.map(|reading| Some(reading?.sample));
        Self { read_rate, write_rate, cp_rate }
    }
}

/// When a sample was taken, and among what.
pub(super) struct Moment {
    pub(super) now: f64,
    /// The case that it goes into.
    pub(super) turn: u32,
    /// How much the rates of the cluster's regions vary, on average.
    pub(super) typical_deviations: [f32; KINDS],
}

/// One sample of one kind of request.
#[derive(Clone, Copy)]
pub(super) struct Reading {
    /// What the rate was thought to be before.
    pub(super) forecast: f32,
    pub(super) sample: f32,
    pub(super) seconds: f32,
}

pub(super) type Readings = [Option<Reading>; KINDS];

/// A region that is now seen on another server.
pub(super) struct Departure {
    /// The address that it left.
    pub(super) from: Key,
    /// That server, with the start code that it had.
    pub(super) server: Option<Key>,
    /// The number of the last snapshot that showed it there.
    pub(super) last_there_in: u32,
}

impl Track {
    pub(super) const NEW: Self = Self {
        rates: [Rate::UNKNOWN; KINDS],
        cases: Cases::UNKNOWN,
        samples: 0.0,
        server: None,
        address: None,
        came_from: None,
        placed_in: 0,
        seen_at: f64::NEG_INFINITY,
        listed_in: 0,
        reopened: false,
        is_unmeasured: false,
        moved_at: f64::NEG_INFINITY,
        sampled_at: f64::NEG_INFINITY,
        counts: [None; KINDS],
    };

    /// The forecast of all kinds together.
    pub(super) fn requests(&self) -> f32 {
        self.rates.iter().filter_map(Rate::get).sum()
    }

    /// What the region has served since it opened.
    pub(super) fn count(&self, kind: usize) -> u64 {
        self.counts[kind].map_or(0, |count| count.get() - 1)
    }

    /// Takes in the region as it was at `now`. A late sample teaches nothing.
    pub(super) fn observe(
        &mut self,
        region: &Region,
        moment: &Moment,
        settings: &HistorySettings,
    ) -> (Option<Departure>, Readings) {
        let now = moment.now;
        // So far back, the clock was wrong or has been set: waiting for it could take years.
        if now < self.seen_at - settings.window.max(settings.cool_down).as_secs_f64() {
            let Self { rates, cases, samples, server, address, listed_in, .. } = *self;
            *self = Self { rates, cases, samples, server, address, listed_in, ..Self::NEW };
        }
        if now < self.seen_at {
            return Default::default();
        }
        self.seen_at = now;
        let departure = region.server.as_deref().and_then(|server| self.place(server, now));
        (departure, self.sample(region, moment, settings))
    }

    /// Takes in that the regions of its server have lastingly become busier.
    pub(super) fn follow_server(&mut self, readings: &Readings, growth: &[Option<f32>; KINDS]) {
        let before = self.requests();
        for ((rate, reading), growth) in self.rates.iter_mut().zip(readings).zip(growth) {
            if let (Some(reading), Some(growth)) = (reading, growth) {
                rate.follow_others(reading.forecast * growth, reading.sample, reading.seconds);
            }
        }
        if self.requests() - before > NOTABLE_PART * self.requests() {
            self.cases = Cases::UNKNOWN;
        }
    }

    fn place(&mut self, server: &str, now: f64) -> Option<Departure> {
        let last_there_in = std::mem::replace(&mut self.placed_in, self.listed_in);
        let earlier = self.server.replace(key(server));
        if earlier == self.server {
            return None;
        }
        let from = self.address.replace(address(server))?;
        (self.moved_at, self.reopened, self.came_from) = (now, true, Some(from));
        Some(Departure { from, server: earlier, last_there_in })
    }

    fn sample(&mut self, region: &Region, moment: &Moment, settings: &HistorySettings) -> Readings {
        let &Moment { now, turn, typical_deviations } = moment;
        let (counts, given) = (counts(region), given_rates(region));
        let seconds = now - self.sampled_at;
        let is_silent = counts == [None; KINDS] && given == [None; KINDS];
        if is_silent || seconds <= 0.0 || seconds < settings.min_interval.as_secs_f64() {
            return [None; KINDS];
        }
        let mut readings = [None; KINDS];
        let (window, before) = (settings.window.as_secs_f32(), self.requests());
        let (mut requests, mut change, mut has_sample) = (0.0, 0.0, false);
        for kind in 0..KINDS {
            let counted = self.counted_rate(kind, counts[kind], seconds);
            let (was, rate) = (self.requests_of(kind), &mut self.rates[kind]);
            let sample = given[kind].or(counted).map(|sample| sample as f32);
            readings[kind] =
                sample.map(|sample| Reading { forecast: was, sample, seconds: seconds as f32 });
            match sample {
                Some(sample) if seconds.is_finite() => {
                    has_sample = true;
                    match rate.add(sample, seconds as f32, window, typical_deviations[kind]) {
                        Sample::Believed(sample) => requests += sample,
                        Sample::Changed => {
                            (requests, change) = (
                                requests + sample,
                                change + (rate.get().unwrap_or(0.0) - was).abs(),
                            )
                        }
                    }
                }
                Some(sample) => *rate = Rate::guess(sample),
                None => requests += was,
            }
        }
        if has_sample {
            self.samples = (self.samples + 1.0).min((window / seconds as f32).max(2.0));
            if change > NOTABLE_PART * before.max(self.requests()) {
                self.cases = Cases::UNKNOWN;
            } else {
                self.cases.add(turn, requests, self.samples);
            }
            self.is_unmeasured = false;
        }
        (self.sampled_at, self.reopened) = (now, false);
        readings
    }

    fn requests_of(&self, kind: usize) -> f32 {
        self.rates[kind].get().unwrap_or(0.0)
    }

    /// Remembers the count, and returns the rate that it shows, if it shows one.
    fn counted_rate(&mut self, kind: usize, count: Option<u64>, seconds: f64) -> Option<f64> {
        // A larger count is a negative one of Java's, which stands for none.
        let count = count.filter(|&count| i64::try_from(count).is_ok());
        let before = std::mem::replace(
            &mut self.counts[kind],
            count.and_then(|count| NonZeroU64::new(count + 1)),
        );
        let (before, count) = (before?.get() - 1, count?);
        let rate = if count >= before && !self.reopened {
            (count - before) as f64 / seconds
        } else if count <= before / 2 {
            // It has restarted from 0 at some time in the interval, so the rate is at least this.
            (count as f64 / seconds).max(self.requests_of(kind).into())
        } else {
            // It may have restarted or not: a count can also be a little out of date.
            return None;
        };
        Some(rate).filter(is_possible)
    }
}

pub(super) fn counts(region: &Region) -> [Option<u64>; KINDS] {
    [region.read_count, region.write_count, region.cp_count]
}

/// Leaves out impossible rates: the planner refuses those, and they must not be remembered.
pub(super) fn given_rates(region: &Region) -> [Option<f64>; KINDS] {
    [region.read_rate, region.write_rate, region.cp_rate]
        .map(|load| load.known().filter(is_possible))
}

/// With room for the sum of all kinds, and for rounding.
fn is_possible(rate: &f64) -> bool {
    (0.0..=MAX_AMOUNT / 100.0).contains(rate)
}

pub(super) fn rates_mut(region: &mut Region) -> [&mut Load; KINDS] {
    [&mut region.read_rate, &mut region.write_rate, &mut region.cp_rate]
}
