//! The requests that regions serve in a round.

use std::time::Duration;

use balancer_core::Load;
use rand::RngExt;

use super::state::World;

/// Requests beside a region's own.
#[derive(Clone, Copy, PartialEq)]
enum Extra {
    Burst,
    Stray,
}

impl World<'_> {
    /// Decides each region's rates for so much time from now on, and adds them to its counters.
    pub(crate) fn serve_requests(&mut self, elapsed: Duration) {
        let (model, seconds) = (&self.scenario.model, elapsed.as_secs_f64());
        let round = (self.now.as_nanos() / elapsed.as_nanos()) as usize;
        for region in self.regions.values_mut() {
            let traced = self.trace.zip(region.trace_row);
            let factor = traced.map_or(1.0, |(trace, row)| trace.factor(row, round));
            region.served = region.rates().map(|rate| {
                let noise = 1.0 + model.noise * self.traffic_random.random_range(-1.0..1.0);
                Load::known(rate).unwrap_or(0.0) * factor * noise
            });
        }

        let hours = elapsed.div_duration_f64(Duration::from_hours(1));
        self.scatter(model.bursts.per_hour * hours, model.bursts.rates(), Extra::Burst);
        for (kind, per_hour) in model.strays.per_hour().into_iter().enumerate() {
            let mut one_request = [0.0; 3];
            one_request[kind] = 1.0 / seconds;
            self.scatter(per_hour * hours, one_request, Extra::Stray);
        }

        for region in self.regions.values_mut() {
            for (count, rate) in region.counts.iter_mut().zip(region.served) {
                *count += rate * seconds;
            }
        }
    }

    /// Adds `rates` to random regions, `expected` times on average.
    fn scatter(&mut self, expected: f64, rates: [f64; 3], extra: Extra) {
        let regions = self.regions.len();
        if expected == 0.0 || regions == 0 {
            return;
        }
        // More than one for each region are shared out evenly, so that any number takes little time.
        let each = expected / regions as f64;
        for region in self.regions.values_mut() {
            let mut is_hit = self.traffic_random.random_bool(each.fract());
            if extra == Extra::Burst {
                // Two in a row would be a hot spot, which a policy is right to answer.
                is_hit &= !region.had_burst;
                region.had_burst = is_hit;
            }
            let times = each.floor() + f64::from(is_hit);
            for (served, rate) in region.served.iter_mut().zip(rates) {
                *served += times * rate;
            }
        }
    }
}
