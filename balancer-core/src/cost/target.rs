//! The shape of every cost of imbalance: nothing up to some point, and then a parabola.

use crate::problem::whole_bounds;

/// Just outside its band, a count costs this much more for each region. That pays for the move
/// which brings it back in.
const EDGE_SLOPE: f64 = 12.0;

/// With d the distance past `start`, it costs `factor` · d · (d + `linear`).
#[derive(Clone, Copy, Default)]
pub(super) struct Slope {
    pub(super) start: f64,
    pub(super) factor: f64,
    pub(super) linear: f64,
    /// How much further out the trigger lets it start.
    pub(super) tolerance: f64,
}

impl Slope {
    #[inline(always)]
    fn cost(&self, past_start: f64) -> f64 {
        let distance = past_start.max(0.0);
        self.factor * distance * (distance + self.linear)
    }
}

/// What one server or host should hold of one load.
#[derive(Clone, Copy, Default)]
pub(super) struct Target {
    /// It rises upwards if its lane is one-sided, and else downwards.
    pub(super) low: Slope,
    pub(super) high: Slope,
    pub(super) fair: f64,
}

impl Target {
    pub(super) fn cost(&self, held: f64, is_one_sided: bool) -> f64 {
        let low = if is_one_sided { held - self.low.start } else { self.low.start - held };
        self.low.cost(low) + self.high.cost(held - self.high.start)
    }
}

/// The counts that cost nothing.
#[derive(Clone, Copy)]
pub(super) struct Band {
    pub(super) low: f64,
    pub(super) high: f64,
}

impl Band {
    /// Within `drift` of the share, rounded inward, but at least the whole numbers around it.
    #[inline(always)]
    pub(super) fn new(share: f64, drift: f64) -> Self {
        let (low, high) = whole_bounds(share);
        if share * drift < 1.0 {
            return Self { low, high };
        }
        Self {
            low: low.min(whole_bounds(share * (1.0 - drift)).1),
            high: high.max(whole_bounds(share * (1.0 + drift)).0),
        }
    }

    #[inline(always)]
    fn linear(self) -> f64 {
        (self.high - self.low).min(EDGE_SLOPE)
    }

    #[inline(always)]
    pub(super) fn cost(self, count: f64) -> f64 {
        let distance = (count - self.high).max(self.low - count).max(0.0);
        distance * (distance + self.linear())
    }

    pub(super) fn target(self, fair: f64, factor: f64) -> Target {
        let slope = |start| Slope { start, factor, linear: self.linear(), tolerance: 0.0 };
        Target { low: slope(self.low), high: slope(self.high), fair }
    }
}
