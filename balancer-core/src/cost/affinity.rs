//! The bytes that are not stored, or cached, where their region is served.

use wide::{f32x4, i32x4};

use crate::model::{Cluster, Level, Lists, Move, Placement, RegionId, ServerId};
use crate::tracker::{Findings, Reach, Tracker};

pub(super) struct Affinity {
    /// For each server, its host or rack.
    domains: Vec<i32>,
    /// For each region, the megabytes that it finds in its first four domains, and in any others.
    near: Vec<Near>,
    further: Lists<Near>,
    /// What `f32` loses of the first placement's megabytes, so that its cost is reported exactly.
    rounding: f64,
    per_megabyte: f64,
}

/// Up to four domains with their megabytes, compared at once and without a branch.
#[repr(align(32))]
struct Near {
    domains: i32x4,
    megabytes: f32x4,
}

impl Near {
    fn new(found: &[(u32, f64)]) -> Self {
        let lanes: [_; 4] =
            std::array::from_fn(|lane| found.get(lane).copied().unwrap_or_default());
        Self {
            domains: lanes.map(|lane| lane.0 as i32).into(),
            megabytes: lanes.map(|lane| lane.1 as f32).into(),
        }
    }

    /// The megabytes in one domain, or in each.
    #[inline(always)]
    fn at(&self, domain: Option<i32>) -> f32x4 {
        let Some(domain) = domain else { return self.megabytes };
        self.megabytes & bytemuck::cast::<_, f32x4>(self.domains.simd_eq(i32x4::splat(domain)))
    }
}

impl Affinity {
    /// `find` lists the megabytes that a region finds in each domain, and returns what the region
    /// adds to the whole that the cost is a part of.
    pub(super) fn new(
        cluster: &Cluster,
        level: Level,
        now: &Placement,
        find: impl Fn(RegionId, &mut Vec<(u32, f64)>) -> f64,
    ) -> Self {
        let domains = cluster.domains(level);
        let mut near = Vec::with_capacity(cluster.regions().len());
        let (mut further, mut found) = (Lists::default(), Vec::new());
        let (mut whole, mut rounding) = (0.0, 0.0);
        for region in cluster.regions() {
            found.clear();
            whole += find(region, &mut found);
            if let Some(on) = now.server_of(region).map(|on| domains.of(on) as u32) {
                let most = found.iter().map(|one| one.1).fold(0.0, f64::max);
                let here = found.iter().find(|one| one.0 == on).map_or(0.0, |one| one.1);
                rounding += (most - here) - f64::from(most as f32 - here as f32);
            }
            near.push(Near::new(&found));
            further.push(found.chunks(4).skip(1).map(Near::new));
        }
        Self {
            domains: cluster.servers().map(|server| domains.of(server) as i32).collect(),
            near,
            further,
            rounding,
            per_megabyte: if whole > 0.0 { whole.recip() } else { 0.0 },
        }
    }

    /// The megabytes that a move leaves behind. A region without a server has lost nothing yet.
    #[inline(always)]
    fn lost(&self, step: &Move) -> f32 {
        self.found(step.region, step.from) - self.found(step.region, step.to)
    }

    #[inline(always)]
    fn found(&self, region: RegionId, on: Option<ServerId>) -> f32 {
        let here = on.map(|server| self.domains[server]);
        let mut most = self.near[region].at(here);
        if self.further.has_items() {
            for near in self.further.get(region.index()) {
                most = most.fast_max(near.at(here));
            }
        }
        let [a, b, c, d] = most.to_array();
        let larger = |x: f32, y: f32| if x > y { x } else { y };
        larger(larger(a, c), larger(b, d))
    }
}

impl Tracker<f64> for Affinity {
    #[inline(always)]
    fn delta(&self, _: &Placement, moves: &[Move]) -> f64 {
        let mut lost = 0.0;
        for step in moves {
            lost += f64::from(self.lost(step));
        }
        lost * self.per_megabyte
    }

    fn recount(&self, now: &Placement, findings: &mut Findings<f64>) {
        findings.add(self.rounding * self.per_megabyte, String::new);
        for (region, on) in now.assigned() {
            let lost = self.lost(&Move { region, from: None, to: Some(on) });
            findings.add(f64::from(lost) * self.per_megabyte, String::new);
        }
    }

    fn reach(&self) -> Reach {
        Reach::OwnRegion
    }
}
