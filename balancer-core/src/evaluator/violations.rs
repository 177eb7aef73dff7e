//! The running counts of the rules that are in force, and of their guides.

use super::changes::{Changes, Counter};
use super::room::Room;
use crate::cost::SiblingPairs;
use crate::model::{Move, Placement, RegionId, ServerId, UnitId};
use crate::problem::{Builtin, CapCounts, CellChange, Problem};
use crate::tracker::{Findings, Reach, Tracker};

pub(crate) struct Violations<'a> {
    problem: &'a Problem<'a>,
    /// For each rule.
    counts: Vec<i64>,
    guides: Vec<i64>,
    /// How many counts and guides are above 0.
    broken: usize,
    follows_guides: bool,
    offline_rule: Option<usize>,
    limits_rule: Option<usize>,
    room: Room<'a>,
    caps: CapCounts<'a>,
    /// For each unit of a spread, whether it starts past its slack. It is then led all the way to even.
    is_guided: Vec<bool>,
    trackers: Vec<(Counter, Box<dyn Tracker<i64> + 'a>)>,
    has_opaque_rule: bool,
}

impl<'a> Violations<'a> {
    /// Counts from scratch.
    pub(super) fn new(problem: &'a Problem<'a>, now: &Placement) -> Self {
        let cluster = problem.cluster;
        let (mut trackers, mut has_opaque_rule) = (Vec::<(_, Box<dyn Tracker<i64>>)>::new(), false);
        for (number, rule) in
            problem.rules.iter().enumerate().filter(|(_, rule)| rule.is_in_force())
        {
            if rule.setup.distributes_replicas && cluster.has_replicas() {
                trackers.push((
                    Counter::count(number),
                    Box::new(SiblingPairs::new(problem, |_| true, now)),
                ));
            }
            if let Some(own) = rule.own_count(cluster, now) {
                has_opaque_rule |= own.reach() == Reach::OtherRegions;
                trackers.push((Counter::count(number), own));
            }
            trackers
                .extend(rule.own_guide(cluster, now).map(|guide| (Counter::guide(number), guide)));
        }
        let mut is_guided = vec![false; problem.caps.units.len()];
        for (unit, domain, count) in CapCounts::new(problem, cluster.start()).cells() {
            is_guided[unit] |=
                problem.caps.is_even(unit) && count > problem.caps.ceiling(unit, domain);
        }
        let mut violations = Self {
            problem,
            counts: vec![0; problem.rules.len()],
            guides: vec![0; problem.rules.len()],
            broken: 0,
            follows_guides: true,
            offline_rule: problem.builtin(Builtin::Offline),
            limits_rule: problem.builtin(Builtin::Limits),
            room: Room::new(problem, now),
            caps: CapCounts::new(problem, now),
            is_guided,
            trackers,
            has_opaque_rule,
        };
        let found = violations.count(now);
        violations.record(&found);
        violations
    }

    fn count(&self, now: &Placement) -> Changes {
        let Problem { cluster, caps, .. } = self.problem;
        let mut found = Changes::default();
        // Neighbouring regions mostly have the same bars, so these are looked up once for each run.
        let regions: Vec<_> =
            cluster.regions().filter(|_| !self.problem.rules.is_empty()).collect();
        let eligibility = &self.problem.eligibility;
        let are_alike = |&a: &RegionId, &b: &RegionId| {
            now.server_of(a) == now.server_of(b) && eligibility.are_alike(a, b)
        };
        for run in regions.chunk_by(are_alike) {
            self.add_bars(run[0], now.server_of(run[0]), run.len() as i64, &mut found);
        }
        if let Some(rule) = self.limits_rule {
            for (count, guide) in cluster.servers().map(|server| self.room.violations(server, &[]))
            {
                found.add(Counter::count(rule), count);
                found.add(Counter::guide(rule), guide);
            }
        }
        for unit in caps.ids().filter(|&unit| self.is_guided[unit]) {
            found.add(Counter::guide(caps.units[unit].rule), caps.unevenness_when_empty(unit));
        }
        for (unit, domain, after) in self.caps.cells() {
            self.add_cap(CellChange { unit, domain, before: 0, after }, &mut found);
        }
        for (counter, tracker) in &self.trackers {
            found.add(*counter, Findings::of(&**tracker, now, 0).total);
        }
        found
    }

    #[inline]
    fn add_bars(&self, region: RegionId, on: Option<ServerId>, times: i64, changes: &mut Changes) {
        let eligibility = &self.problem.eligibility;
        match (on, self.offline_rule) {
            (None, Some(rule)) => changes.add(Counter::count(rule), times),
            (Some(server), _) if eligibility.is_barred(region, server) => {
                for bar in eligibility.bars(region, server).filter(|bar| bar.is_counted) {
                    changes.add(Counter::count(bar.rule), times);
                }
            }
            _ => {}
        }
    }

    #[inline]
    fn add_cap(
        &self,
        CellChange { unit, domain, before, after }: CellChange,
        changes: &mut Changes,
    ) {
        let caps = &self.problem.caps;
        let (rule, ceiling) = (caps.units[unit].rule, caps.ceiling(unit, domain));
        let excess = |count: u32| i64::from(count.saturating_sub(ceiling));
        changes.add(Counter::count(rule), excess(after) - excess(before));
        if after > before.max(ceiling) {
            changes.overfilled_cap.get_or_insert(rule);
        }
        if self.is_guided[unit] && self.follows_guides {
            let unevenness = |count| caps.unevenness(unit, domain, count);
            changes.add(Counter::guide(rule), unevenness(after) - unevenness(before));
        }
    }

    #[inline]
    pub(super) fn changes(&self, now: &Placement, moves: &[Move]) -> Changes {
        let mut changes = Changes::default();
        if self.counts.is_empty() {
            return changes;
        }
        for step in moves {
            self.add_bars(step.region, step.from, -1, &mut changes);
            self.add_bars(step.region, step.to, 1, &mut changes);
        }
        if let Some(rule) = self.limits_rule {
            let (count, guide) = self.room.change(moves);
            changes.add(Counter::count(rule), count);
            changes.add(Counter::guide(rule), guide * i64::from(self.follows_guides));
        }
        if !self.is_guided.is_empty() {
            for cell in self.caps.changes(moves) {
                self.add_cap(cell, &mut changes);
            }
        }
        for (counter, tracker) in &self.trackers {
            changes.add(*counter, tracker.delta(now, moves));
        }
        changes
    }

    pub(super) fn apply(&mut self, before: &Placement, moves: &[Move]) {
        let changes = self.changes(before, moves);
        self.record(&changes);
        self.room.apply(moves);
        if !self.is_guided.is_empty() {
            self.caps.apply(moves);
        }
        for (_, tracker) in &mut self.trackers {
            tracker.apply(before, moves);
        }
    }

    fn record(&mut self, changes: &Changes) {
        for (counter, change) in changes.iter() {
            let value = match counter {
                Counter::Count(_) => &mut self.counts[counter.rule()],
                Counter::Guide(_) => &mut self.guides[counter.rule()],
            };
            self.broken = self.broken + usize::from(*value + change > 0) - usize::from(*value > 0);
            *value += change;
        }
    }

    /// From now on only the counts decide.
    pub(super) fn drop_guides(&mut self) {
        self.follows_guides = false;
        self.trackers.retain(|(counter, _)| matches!(counter, Counter::Count(_)));
        self.guides.fill(0);
        self.broken = self.counts.iter().filter(|&&count| count > 0).count();
    }

    pub(crate) fn follows_guides(&self) -> bool {
        self.follows_guides
    }

    /// For each rule; 0 for one that has stood down.
    pub(crate) fn counts(&self) -> &[i64] {
        &self.counts
    }

    pub(crate) fn guides(&self) -> &[i64] {
        &self.guides
    }

    /// Whether any count or guide is above 0.
    #[inline]
    pub(crate) fn any(&self) -> bool {
        self.broken > 0
    }

    pub(crate) fn room(&self) -> &Room<'a> {
        &self.room
    }

    /// Whether some rule keeps a count of its own that depends on where several regions are.
    pub(crate) fn has_opaque_rule(&self) -> bool {
        self.has_opaque_rule
    }

    /// What a rule has against a move, in words.
    pub(crate) fn objection(&self, now: &Placement, rule: usize, step: Move) -> Option<String> {
        let Problem { cluster, eligibility, caps, .. } = self.problem;
        let to = step.to?;
        if let Some(bar) = eligibility.bars(step.region, to).find(|bar| bar.rule == rule) {
            return Some(cluster.describe_misplaced(step.region, to, &bar.why));
        }
        if self.limits_rule == Some(rule) {
            return self.room.objection(step);
        }
        let is_overfilled = |unit: UnitId, domain, after| {
            caps.units[unit].rule == rule && after > caps.ceiling(unit, domain)
        };
        for CellChange { unit, domain, before, after } in self.caps.changes(&[step]) {
            if after > before && is_overfilled(unit, domain, after) {
                return Some(caps.describe(cluster, unit, domain, after));
            }
        }
        let mut own = self
            .trackers
            .iter()
            .filter(|(counter, tracker)| counter.rule() == rule && tracker.delta(now, &[step]) > 0);
        own.find_map(|(_, tracker)| tracker.objection(now, step))
    }
}
