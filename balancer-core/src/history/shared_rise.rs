//! Finds the servers whose regions have all become busier.
//!
//! Such a rise can be lost in each region's own noise, and still be plain in their sum.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::key::Key;
use super::track::{KINDS, Readings};

/// A server has risen if its regions grew by this factor more than the cluster's did,
const LEAST_GROWTH: f32 = 1.25;
/// and by so many standard errors.
const LEAST_ERRORS: f32 = 4.0;
const FEWEST_REGIONS: f32 = 5.0;

/// For each kind of request, the factor by which a server's regions have grown.
pub(super) type Growth = [Option<f32>; KINDS];

/// By address: the servers that had risen in their latest sample.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Rising(HashMap<Key, Growth>);

/// How the samples of one snapshot compare with their forecasts, by address.
#[derive(Default)]
pub(super) struct Contrasts(HashMap<Key, [Moments; KINDS]>);

/// Of (sample − forecast) / (sample + forecast), which no single region can dominate.
#[derive(Clone, Copy, Default)]
struct Moments {
    count: f32,
    sum: f32,
    squares: f32,
}

impl Moments {
    fn mean(&self) -> f32 {
        self.sum / self.count
    }

    fn growth(&self) -> f32 {
        (1.0 + self.mean()) / (1.0 - self.mean()).max(0.1)
    }

    fn has_risen_above(&self, cluster: &Self) -> bool {
        let variance = (self.squares - self.sum * self.mean()).max(0.0) / (self.count - 1.0);
        self.count >= FEWEST_REGIONS
            && self.growth() > LEAST_GROWTH * cluster.growth().max(1.0)
            && self.mean() - cluster.mean() > LEAST_ERRORS * (variance / self.count).sqrt()
    }
}

impl Contrasts {
    pub(super) fn add(&mut self, address: Key, readings: &Readings) {
        if readings.iter().all(Option::is_none) {
            return;
        }
        for (moments, reading) in self.0.entry(address).or_default().iter_mut().zip(readings) {
            if let Some(reading) =
                reading.filter(|one| one.forecast > 0.0 && one.seconds.is_finite())
            {
                let contrast =
                    (reading.sample - reading.forecast) / (reading.sample + reading.forecast);
                moments.count += 1.0;
                moments.sum += contrast;
                moments.squares += contrast * contrast;
            }
        }
    }

    /// The median server stands for the cluster, so that day and night are no rise.
    fn typical(&self, kind: usize) -> Moments {
        let mut all: Vec<_> =
            self.0.values().map(|of| of[kind]).filter(|one| one.count > 0.0).collect();
        all.sort_by(|a, b| a.mean().total_cmp(&b.mean()));
        all.get(all.len().saturating_sub(1) / 2).copied().unwrap_or_default()
    }
}

impl Rising {
    pub(super) fn contains(&self, address: Key) -> bool {
        self.0.contains_key(&address)
    }

    /// Returns the servers that have risen in two samples in a row, with the lower growth.
    pub(super) fn update(&mut self, contrasts: &Contrasts) -> HashMap<Key, Growth> {
        let typical: [_; KINDS] = std::array::from_fn(|kind| contrasts.typical(kind));
        let mut lasting = HashMap::<Key, Growth>::default();
        for (&address, moments) in &contrasts.0 {
            let earlier = self.0.remove(&address).unwrap_or_default();
            for kind in (0..KINDS).filter(|&kind| moments[kind].has_risen_above(&typical[kind])) {
                let growth = moments[kind].growth();
                match earlier[kind] {
                    Some(earlier) => {
                        lasting.entry(address).or_default()[kind] = Some(growth.min(earlier))
                    }
                    None => self.0.entry(address).or_default()[kind] = Some(growth),
                }
            }
        }
        lasting
    }

    pub(super) fn retain(&mut self, is_known: impl Fn(Key) -> bool) {
        self.0.retain(|&address, _| is_known(address));
    }
}
