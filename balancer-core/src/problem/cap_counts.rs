//! How many regions of each capped unit each domain holds.

use smallvec::SmallVec;

use super::compiled::Problem;
use crate::model::{IdMap, Move, Placement, RegionId, ServerId, UnitId};

pub(crate) struct CapCounts<'a> {
    problem: &'a Problem<'a>,
    counts: IdMap<(UnitId, u32), u32>,
}

/// What one unit has in one domain, before and after some moves.
#[derive(Clone, Copy)]
pub(crate) struct CellChange {
    pub(crate) unit: UnitId,
    pub(crate) domain: usize,
    pub(crate) before: u32,
    pub(crate) after: u32,
}

impl<'a> CapCounts<'a> {
    pub(crate) fn new(problem: &'a Problem, now: &Placement) -> Self {
        let mut counts = IdMap::default();
        for (region, on) in now.assigned().filter(|_| !problem.caps.units.is_empty()) {
            for (unit, domain) in problem.cap_cells(region, on) {
                *counts.entry((unit, domain as u32)).or_default() += 1;
            }
        }
        Self { problem, counts }
    }

    #[inline]
    pub(crate) fn get(&self, unit: UnitId, domain: usize) -> u32 {
        self.counts.get(&(unit, domain as u32)).copied().unwrap_or(0)
    }

    /// The cells that hold a region.
    pub(crate) fn cells(&self) -> impl Iterator<Item = (UnitId, usize, u32)> {
        self.counts.iter().map(|(&(unit, domain), &count)| (unit, domain as usize, count))
    }

    #[inline]
    pub(crate) fn changes(&self, moves: &[Move]) -> SmallVec<[CellChange; 4]> {
        let mut changes = SmallVec::<[CellChange; 4]>::new();
        for step in moves {
            for (server, by) in [(step.to, 1), (step.from, -1)] {
                let Some(server) = server else { continue };
                for (unit, domain) in self.problem.cap_cells(step.region, server) {
                    match changes
                        .iter_mut()
                        .find(|known| (known.unit, known.domain) == (unit, domain))
                    {
                        Some(known) => known.after = known.after.wrapping_add_signed(by),
                        None => {
                            let before = self.get(unit, domain);
                            changes.push(CellChange {
                                unit,
                                domain,
                                before,
                                after: before.wrapping_add_signed(by),
                            });
                        }
                    }
                }
            }
        }
        changes
    }

    pub(crate) fn apply(&mut self, moves: &[Move]) {
        for CellChange { unit, domain, after, .. } in self.changes(moves) {
            match after {
                0 => self.counts.remove(&(unit, domain as u32)),
                _ => self.counts.insert((unit, domain as u32), after),
            };
        }
    }
}

impl Problem<'_> {
    /// The units in which a region on this server counts, each with the domain.
    #[inline]
    pub(crate) fn cap_cells(
        &self,
        region: RegionId,
        on: ServerId,
    ) -> impl Iterator<Item = (UnitId, usize)> {
        let domain = move |unit| self.caps.domain(self.cluster, &self.eligibility, unit, on);
        self.caps.units_of(region).iter().filter_map(move |&unit| Some((unit, domain(unit)?)))
    }
}
