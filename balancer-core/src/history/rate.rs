//! A forecast that is steady under noise and bursts, and still follows a clear change within two
//! samples.

use serde::{Deserialize, Serialize};

/// A sample is unusual if it is this many deviations from the mean, and at least this part of it.
const UNUSUAL_DEVIATIONS: f32 = 5.0;
const UNUSUAL_RISE: f32 = 0.3;
const UNUSUAL_FALL: f32 = 0.7;
/// An unusual sample counts as if it were this many times as far out as a usual one can be.
const BELIEVED_OF_A_BURST: f32 = 1.5;
/// A change must last this share of the time behind the mean: 30 s of two hours.
const LASTING_SHARE: f32 = 1.0 / 240.0;
/// A fall must also outlast a few heartbeats, between which counters stand still.
const LASTING_FALL_SECONDS: f32 = 10.0;
/// A mean of so few samples may be that of a burst. One unusual fall ends it.
const FEW_SAMPLES: f32 = 6.0;

/// One kind of request of one region. A cluster has millions of these, so they are `f32`.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Rate {
    /// NaN until there is an estimate.
    mean: f32,
    /// The time behind the mean, up to the window. With none, the mean is a guess.
    seconds: f32,
    /// The mean distance of samples from the mean.
    deviation: f32,
    /// The latest samples, while they are all unusual in one direction.
    streak_mean: f32,
    streak_seconds: f32,
}

/// What a sample turned out to be.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sample {
    /// It counts as this much.
    Believed(f32),
    /// The rate has changed, and the mean has started anew.
    Changed,
}

impl Rate {
    pub(super) const UNKNOWN: Self = Self::guess(f32::NAN);

    /// An estimate that the first sample replaces.
    pub(super) const fn guess(mean: f32) -> Self {
        Self { mean, seconds: 0.0, deviation: 0.0, streak_mean: 0.0, streak_seconds: 0.0 }
    }

    /// The rate of a region that has this `share` of the traffic of some `parents`.
    pub(super) fn inherited(parents: f32, share: f32, seconds: f32) -> Self {
        Self { seconds, ..Self::guess(parents * share) }
    }

    pub(super) fn get(&self) -> Option<f32> {
        (!self.mean.is_nan()).then_some(self.mean)
    }

    pub(super) fn deviation(&self) -> f32 {
        self.deviation
    }

    /// Takes in that the rate was `sample` over the last `seconds`. In a cluster whose regions
    /// have a large `typical_deviation`, a rise is no surprise, even in a quiet region.
    pub(super) fn add(
        &mut self,
        sample: f32,
        seconds: f32,
        window: f32,
        typical_deviation: f32,
    ) -> Sample {
        if self.seconds == 0.0 || window == 0.0 {
            *self = Self { seconds: seconds.min(window), ..Self::guess(sample) };
            return Sample::Changed;
        }
        // However rare the samples, no single one makes up the mean.
        let seconds = seconds.min(window / 2.0);
        let noise = UNUSUAL_DEVIATIONS * self.deviation.max(typical_deviation);
        let usual_rise = noise.max(UNUSUAL_RISE * self.mean);
        let usual_fall = (UNUSUAL_DEVIATIONS * self.deviation).max(UNUSUAL_FALL * self.mean);
        let error = sample - self.mean;
        if error > usual_rise {
            if self.rise_lasts(sample, seconds) {
                self.follow_rise(noise, window);
                return Sample::Changed;
            }
        } else if -error > usual_fall {
            if self.fall_lasts(sample, seconds) {
                let (seconds, deviation) =
                    (self.streak_seconds.min(window), self.deviation.min(sample));
                *self = Self { seconds, deviation, ..Self::guess(sample) };
                return Sample::Changed;
            }
        } else {
            self.streak_seconds = 0.0;
        }

        let believed = error.min(BELIEVED_OF_A_BURST * usual_rise);
        let counted = self.mean + believed;
        self.seconds = (self.seconds + seconds).min(window);
        let weight = seconds / self.seconds;
        self.deviation += weight * (believed.abs() - self.deviation);
        self.mean = (self.mean + weight * believed).max(0.0);
        Sample::Believed(counted)
    }

    /// Starts anew from the rate that its neighbours' rise leads one to `expect`, and from its own
    /// latest `sample`, which took `seconds`.
    pub(super) fn follow_others(&mut self, expect: f32, sample: f32, seconds: f32) {
        let mean = expect.midpoint(sample.min(2.0 * expect));
        if mean > self.mean && 2.0 * seconds >= LASTING_SHARE * self.seconds {
            let seconds = self.seconds.min(2.0 * seconds);
            *self = Self { seconds, deviation: self.deviation, ..Self::guess(mean) };
        }
    }

    fn rise_lasts(&mut self, sample: f32, seconds: f32) -> bool {
        let continues = self.streak_seconds > 0.0 && self.streak_mean > self.mean;
        // Of two high samples, the higher one may still be a burst.
        (self.streak_mean, self.streak_seconds) = if continues {
            (sample.min(self.streak_mean), self.streak_seconds + seconds)
        } else {
            (sample, seconds)
        };
        continues && self.streak_seconds >= LASTING_SHARE * self.seconds
    }

    fn fall_lasts(&mut self, sample: f32, seconds: f32) -> bool {
        let continues = self.streak_seconds > 0.0 && self.streak_mean <= self.mean;
        self.streak_mean = sample;
        self.streak_seconds = if continues { self.streak_seconds + seconds } else { seconds };
        let is_long = continues && self.streak_seconds >= LASTING_SHARE * self.seconds;
        self.streak_seconds >= LASTING_FALL_SECONDS
            && (is_long || self.seconds <= FEW_SAMPLES * seconds)
    }

    /// The less a rise stands out from the `noise`, the more of the old mean stays. The past keeps
    /// little weight unless the doubt is large, so that later samples soon settle it.
    fn follow_rise(&mut self, noise: f32, window: f32) {
        let rise = self.streak_mean - self.mean;
        let doubt = (noise / rise).powi(2).min(1.0);
        *self = Self {
            seconds: (self.streak_seconds + doubt.powi(3) * self.seconds).min(window),
            deviation: self.deviation,
            ..Self::guess(self.streak_mean - doubt * rise)
        };
    }
}
