//! How full each server is: against its limits, and against the bound on small racks.

use smallvec::SmallVec;

use crate::model::{Cluster, LoadId, Move, Placement, RegionId, ServerId};
use crate::problem::{LIMIT_TOLERANCE, Problem};

/// The guide counts an excess in these parts of the mean region.
const GUIDE_STEPS_PER_REGION: i64 = 1024;

pub(crate) struct Room<'a> {
    cluster: &'a Cluster<'a>,
    /// One for each limited load, and then any for small racks.
    gauges: Vec<Gauge>,
    limits: usize,
}

/// One load, in fixed point, so that sums depend neither on the order of the moves nor on units.
struct Gauge {
    load: LoadId,
    ticks_per_unit: f64,
    ticks_per_guide_step: i64,
    ceilings: Vec<i64>,
    held: Vec<Held>,
}

#[derive(Clone, Copy, Default)]
struct Held {
    ticks: i64,
    /// The regions that have any of the load.
    regions: i64,
}

impl Gauge {
    fn new(
        cluster: &Cluster,
        load: LoadId,
        limit: impl Fn(ServerId) -> Option<f64>,
        now: &Placement,
    ) -> Self {
        let total = cluster.total_load(load).max(1e-30);
        let ticks_per_unit = (60.0 - total.log2().ceil()).exp2();
        let ceiling = |server| match limit(server) {
            Some(most) if cluster.is_live(server) => {
                (most * (1.0 + LIMIT_TOLERANCE) * ticks_per_unit) as i64
            }
            _ => i64::MAX,
        };
        let mean = (total * ticks_per_unit) as i64 / cluster.regions().len().max(1) as i64;
        let mut gauge = Self {
            load,
            ticks_per_unit,
            ticks_per_guide_step: (mean / GUIDE_STEPS_PER_REGION).max(1),
            ceilings: cluster.servers().map(ceiling).collect(),
            held: vec![Held::default(); cluster.servers().len()],
        };
        for (region, on) in now.assigned() {
            gauge.held[on] = gauge.after(cluster, on, &[Move { region, from: None, to: Some(on) }]);
        }
        gauge
    }

    #[inline]
    fn ticks(&self, cluster: &Cluster, region: RegionId) -> i64 {
        let amount = cluster.load(region, self.load);
        (amount * self.ticks_per_unit) as i64 + i64::from(amount > 0.0)
    }

    #[inline]
    fn after(&self, cluster: &Cluster, server: ServerId, moves: &[Move]) -> Held {
        let mut held = self.held[server];
        for step in moves {
            let sign = i64::from(step.to == Some(server)) - i64::from(step.from == Some(server));
            if sign != 0 {
                let ticks = self.ticks(cluster, step.region);
                held.ticks += sign * ticks;
                held.regions += sign * i64::from(ticks > 0);
            }
        }
        held
    }

    /// The regions that must leave, at the server's mean size; and the excess, for the guide.
    #[inline]
    fn violations(&self, server: ServerId, held: Held) -> (i64, i64) {
        let ceiling = self.ceilings[server];
        if held.ticks <= ceiling {
            return (0, 0);
        }
        let may_stay =
            (i128::from(held.regions) * i128::from(ceiling) / i128::from(held.ticks)) as i64;
        (held.regions - may_stay, 1 + (held.ticks - ceiling) / self.ticks_per_guide_step)
    }
}

impl<'a> Room<'a> {
    pub(crate) fn new(problem: &Problem<'a>, now: &Placement) -> Self {
        let (cluster, small_racks) = (problem.cluster, &problem.safety.replicas.ceilings);
        let mut gauges = Vec::new();
        for load in cluster.loads().filter(|_| cluster.has_limits()) {
            if cluster.servers().any(|server| cluster.limit(server, load).is_some()) {
                gauges.push(Gauge::new(cluster, load, |server| cluster.limit(server, load), now));
            }
        }
        let limits = gauges.len();
        if !small_racks.is_empty() {
            let ceiling = |server| small_racks.get(&server).map(|&most| f64::from(most));
            gauges.push(Gauge::new(cluster, LoadId::REGIONS, ceiling, now));
        }
        Self { cluster, gauges, limits }
    }

    pub(crate) fn is_unbounded(&self) -> bool {
        self.gauges.is_empty()
    }

    /// The first gauge that the step's region is past on its new server, once the moves are made.
    #[inline]
    pub(crate) fn overfilled(&self, step: Move, moves: &[Move]) -> Option<usize> {
        let to = step.to?;
        self.gauges.iter().position(|gauge| {
            gauge.after(self.cluster, to, moves).ticks > gauge.ceilings[to]
                && gauge.ticks(self.cluster, step.region) > 0
        })
    }

    #[inline]
    pub(crate) fn has_room(&self, step: Move) -> bool {
        self.overfilled(step, &[step]).is_none()
    }

    /// Whether a gauge is of a limit, and not of small racks.
    pub(crate) fn is_limit(&self, gauge: usize) -> bool {
        gauge < self.limits
    }

    pub(crate) fn is_over(&self, server: ServerId) -> bool {
        self.gauges.iter().any(|gauge| gauge.held[server].ticks > gauge.ceilings[server])
    }

    /// For each gauge, what the region has of it and what the server has free.
    pub(crate) fn needs(
        &self,
        region: RegionId,
        server: ServerId,
    ) -> impl Iterator<Item = (i64, i64)> {
        let free = move |gauge: &Gauge| gauge.ceilings[server] - gauge.held[server].ticks;
        self.gauges.iter().map(move |gauge| (gauge.ticks(self.cluster, region), free(gauge)))
    }

    /// The part of its tightest limit that the server would use, with the region.
    #[inline]
    pub(crate) fn fullness(&self, region: RegionId, server: ServerId) -> f64 {
        let part = |gauge: &Gauge| {
            (gauge.held[server].ticks + gauge.ticks(self.cluster, region)) as f64
                / gauge.ceilings[server].max(1) as f64
        };
        self.gauges[..self.limits].iter().map(part).fold(0.0, f64::max)
    }

    /// The count of `limits` on a server, and its guide, once the moves are made.
    #[inline]
    pub(super) fn violations(&self, server: ServerId, moves: &[Move]) -> (i64, i64) {
        let (mut count, mut guide) = (0, 0);
        for gauge in &self.gauges[..self.limits] {
            let (regions, excess) =
                gauge.violations(server, gauge.after(self.cluster, server, moves));
            (count, guide) = (regions.max(count), guide + excess);
        }
        (count, guide)
    }

    /// The change of [`violations`](Self::violations), over all servers.
    #[inline]
    pub(super) fn change(&self, moves: &[Move]) -> (i64, i64) {
        let (mut seen, mut count, mut guide) = (SmallVec::<[ServerId; 4]>::new(), 0, 0);
        for server in moves.iter().flat_map(|step| [step.from, step.to]).flatten() {
            if !seen.contains(&server) {
                seen.push(server);
                let (before, after) =
                    (self.violations(server, &[]), self.violations(server, moves));
                (count, guide) = (count + after.0 - before.0, guide + after.1 - before.1);
            }
        }
        (count, guide)
    }

    pub(crate) fn apply(&mut self, moves: &[Move]) {
        for gauge in &mut self.gauges {
            for step in moves {
                for server in [step.from, step.to].into_iter().flatten() {
                    gauge.held[server] = gauge.after(self.cluster, server, &[*step]);
                }
            }
        }
    }

    /// The limit that a move would break, in words.
    pub(super) fn objection(&self, step: Move) -> Option<String> {
        let gauge = self.gauges[..self.limits].get(self.overfilled(step, &[step])?)?;
        let amount =
            gauge.after(self.cluster, step.to?, &[step]).ticks as f64 / gauge.ticks_per_unit;
        Some(self.cluster.describe_excess(step.to?, gauge.load, amount))
    }
}
