//! A region's past requests, merged into a few cases of what the next interval may bring.
//!
//! The samples take turns among the cases, and all regions of a snapshot use the same one. So
//! regions that burst together are busy in the same cases.

use serde::{Deserialize, Serialize};

use crate::snapshot::MAX_REQUEST_CASES as CASES;

/// Each is NaN until it has had a sample.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Cases([f32; CASES]);

impl Cases {
    pub(super) const UNKNOWN: Self = Self([f32::NAN; CASES]);

    /// `samples` is how many the region's mean rests on.
    pub(super) fn add(&mut self, turn: u32, requests: f32, samples: f32) {
        let case = &mut self.0[turn as usize % CASES];
        let weight = (CASES as f32 / samples).min(1.0);
        *case = if case.is_nan() { requests } else { *case + weight * (requests - *case) };
    }

    /// The cases around the forecast `mean`.
    pub(super) fn around(&self, mean: f32) -> [f32; CASES] {
        let filled = self.0.map(|case| if case.is_nan() { mean } else { case });
        let own_mean = filled.iter().sum::<f32>() / CASES as f32;
        filled.map(|case| (mean + (case - own_mean)).max(0.0))
    }
}
