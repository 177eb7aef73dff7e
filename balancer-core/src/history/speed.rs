//! One server's speed against its peers: smoothed, bounded, and changed only in rare steps.

use serde::{Deserialize, Serialize};

/// No server counts as slower than this, so it keeps enough work to be seen recovering.
const SLOWEST: f64 = 0.25;
/// A sample counts as at most this. It is above 1 so that noise does not drag the mean down.
const FASTEST_SAMPLE: f64 = 1.5;
/// The speed in use holds while the mean is within this ratio of it.
const DEAD_BAND: f64 = 1.2;
/// From this mean on, a slow server has recovered.
const RECOVERED: f64 = 0.92;
/// This many samples in a row must call for a change.
const AGREEING_SAMPLES: i32 = 3;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Speed {
    /// The share of its stated capacity that plans count on.
    pub(super) in_use: f64,
    /// When the server last gave a measurement, of use or not.
    pub(super) reported_at: f64,
    mean: f64,
    /// The time behind the mean, up to the window.
    seconds: f64,
    /// Samples in a row that call for a higher (positive) or a lower (negative) speed.
    streak: i32,
}

impl Speed {
    pub(super) fn new(now: f64) -> Self {
        Self { in_use: 1.0, reported_at: now, mean: 1.0, seconds: 0.0, streak: 0 }
    }

    /// Takes in that the server ran at `sample` times its peers' speed over the last `seconds`.
    pub(super) fn add(&mut self, sample: f64, seconds: f64, window: f64) {
        // However rare the samples, no single one makes up the mean.
        let seconds = seconds.min(window / f64::from(AGREEING_SAMPLES));
        let sample = sample.clamp(SLOWEST, FASTEST_SAMPLE);
        self.seconds = (self.seconds + seconds).min(window);
        self.mean += (sample - self.mean) * seconds / self.seconds;

        let call = self.call(sample);
        self.streak = if call == self.streak.signum() { self.streak + call } else { call };
        self.streak = self.streak.clamp(-AGREEING_SAMPLES, AGREEING_SAMPLES);
        if self.streak.abs() == AGREEING_SAMPLES && self.call(self.mean) == call {
            self.in_use = if self.mean >= RECOVERED { 1.0 } else { self.mean };
            self.streak = 0;
        }
    }

    /// The direction in which `speed` would have the speed in use change, or 0.
    fn call(&self, speed: f64) -> i32 {
        let higher = self.in_use < 1.0 && speed >= RECOVERED.min(self.in_use * DEAD_BAND);
        i32::from(higher) - i32::from(speed < self.in_use / DEAD_BAND)
    }
}
