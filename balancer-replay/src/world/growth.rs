//! Regions grow and split.

use std::time::Duration;

use balancer_core::{Error, Load, Name, Path};
use thousands::Separable;

use super::state::{SimRegion, World, scaled};
use crate::scenario::MAX_REGIONS;

/// Of a split region's keys.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Half {
    Lower,
    Upper,
}

impl World<'_> {
    pub(super) fn grow(&mut self, elapsed: Duration) -> Result<(), Error> {
        if !self.regions.values().any(SimRegion::is_growing) {
            return Ok(());
        }
        let hours = elapsed.div_duration_f64(Duration::from_hours(1));
        let split_mb = self.scenario.model.split_mb;
        let growing = self.regions.values().filter(|region| region.is_growing());
        let splits: f64 = growing.map(|region| (region.mb_after(hours) / split_mb).floor()).sum();
        if self.regions.len() as f64 + splits > MAX_REGIONS as f64 || splits.is_nan() {
            let limit = MAX_REGIONS.separate_with_commas();
            let message = format!("the regions grow past the limit of {limit}");
            return Err(Error::config(Path::of("events"), message));
        }
        for mut region in std::mem::take(&mut self.regions).into_values() {
            if !region.is_growing() {
                self.add_region(region);
                continue;
            }
            let (before, after) = (region.mb(), region.mb_after(hours));
            region.base.storefile_mb = Load::Known(after);
            // Daughters count from their split on, which is within the round.
            let since_split =
                if before < split_mb { (after - split_mb) / (after - before) } else { 1.0 };
            self.add_split(region, since_split * elapsed.as_secs_f64());
        }
        Ok(())
    }

    /// Adds the region, or its daughters if it is too large. They have been open for `seconds`.
    fn add_split(&mut self, region: SimRegion, seconds: f64) {
        if region.mb() < self.scenario.model.split_mb {
            return self.add_region(region);
        }
        for half in [Half::Lower, Half::Upper] {
            self.add_split(region.daughter(half, seconds), seconds);
        }
    }
}

impl SimRegion {
    fn is_growing(&self) -> bool {
        self.percent_per_hour > 0.0 || self.rising.is_some()
    }

    fn mb_after(&self, hours: f64) -> f64 {
        let appended = self.rising.map_or(0.0, |rising| rising.mb_per_hour * hours);
        self.mb() * (1.0 + self.percent_per_hour / 100.0).powf(hours) + appended
    }

    /// Half of the region, on the same server and in the same files. Rising keys all go to the upper.
    fn daughter(&self, half: Half, open_for_seconds: f64) -> Self {
        let mut daughter = Self { has_moved: false, ..self.clone() };
        let base = &mut daughter.base;
        let suffix = if half == Half::Lower { "a" } else { "b" };
        let renamed = |name: &Name| Name::from(format!("{name}/{suffix}"));
        (base.name, base.replica_of) = (renamed(&base.name), base.replica_of.as_ref().map(renamed));
        // The model has no key to split at.
        match half {
            Half::Lower => (base.end_key, daughter.rising) = (None, None),
            Half::Upper => base.start_key = None,
        }
        let sizes = [&mut base.storefile_mb, &mut base.memstore_mb];
        let rates = [&mut base.read_rate, &mut base.write_rate, &mut base.cp_rate];
        let named = base.loads.0.iter_mut().map(|(_, load)| load);
        for load in sizes.into_iter().chain(rates).chain(named) {
            *load = scaled(*load, 0.5);
        }
        let (parents, own) = (self.rates(), daughter.rates());
        for kind in 0..own.len() {
            let [own, parents] = [own[kind], parents[kind]].map(|rate| rate.known().unwrap_or(0.0));
            daughter.served[kind] *= if parents > 0.0 { own / parents } else { 0.5 };
        }
        daughter.counts = daughter.served.map(|rate| rate * open_for_seconds);
        daughter
    }
}

#[test]
fn the_daughters_counters_show_where_rising_keys_went() {
    use balancer_core::{Region, Server, Snapshot};

    let scenario = crate::scenario::Scenario::default();
    let region = Region {
        storefile_mb: 10_140.0.into(),
        write_rate: 2.0.into(),
        ..Region::new("r", "t", "a")
    };
    let snapshot =
        Snapshot { servers: vec![Server::new("a")], regions: vec![region], ..Snapshot::default() };
    let mut world = World::of_snapshot(
        &scenario,
        0,
        &super::follow::Recorded { snapshot, capacities: vec![1.0] },
    );
    world.regions[0].rising = Some(super::state::Rising { write_rate: 100.0, mb_per_hour: 400.0 });
    world.advance(Duration::from_hours(1), None).unwrap();
    // It split after a quarter of the hour.
    let counts: Vec<_> = world.snapshot().regions.iter().map(|region| region.write_count).collect();
    assert_eq!(counts, [Some(2700), Some(101 * 2700)]);
}
