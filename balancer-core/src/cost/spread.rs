//! How far the units of `spread` rules are from even. The rules themselves leave some slack.

use crate::model::{Move, Placement, UnitId};
use crate::problem::{CapCounts, CellChange, Problem};
use crate::tracker::{Findings, Tracker};

pub(super) struct SpreadSkew<'a> {
    problem: &'a Problem<'a>,
    counts: CapCounts<'a>,
    per_region: f64,
}

impl<'a> SpreadSkew<'a> {
    pub(super) fn new(problem: &'a Problem, now: &Placement) -> Option<Self> {
        let per_region = (problem.cluster.regions().len() as f64).recip();
        let has_spread = problem.caps.ids().any(|unit| problem.caps.is_even(unit));
        has_spread.then(|| Self { problem, counts: CapCounts::new(problem, now), per_region })
    }

    #[inline]
    fn cell_change(&self, unit: UnitId, domain: usize, before: u32, after: u32) -> f64 {
        let caps = &self.problem.caps;
        (caps.unevenness(unit, domain, after) - caps.unevenness(unit, domain, before)) as f64
            * self.per_region
    }
}

impl Tracker<f64> for SpreadSkew<'_> {
    #[inline]
    fn delta(&self, _: &Placement, moves: &[Move]) -> f64 {
        let mut change = 0.0;
        for &CellChange { unit, domain, before, after } in &self.counts.changes(moves) {
            change += self.cell_change(unit, domain, before, after);
        }
        change
    }

    fn apply(&mut self, _: &Placement, moves: &[Move]) {
        self.counts.apply(moves);
    }

    fn recount(&self, now: &Placement, findings: &mut Findings<f64>) {
        let caps = &self.problem.caps;
        let empty: i64 = caps.ids().map(|unit| caps.unevenness_when_empty(unit)).sum();
        findings.add(empty as f64 * self.per_region, String::new);
        for (unit, domain, count) in CapCounts::new(self.problem, now).cells() {
            findings.add(self.cell_change(unit, domain, 0, count), String::new);
        }
    }
}
