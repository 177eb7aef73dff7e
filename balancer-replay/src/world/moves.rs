//! Carries plans out: wave by wave, and not always with success.

use std::time::Duration;

use balancer_core::RegionMove;
use foldhash::HashSet;
use rand::RngExt;

use super::state::{PendingMove, World};

const BYTES_PER_MB: f64 = 1024.0 * 1024.0;

impl World<'_> {
    /// As in HBase, no plan is made while one is under way, unless regions are offline.
    pub(crate) fn wants_plan(&self) -> bool {
        self.pending.is_empty() || self.has_offline_regions()
    }

    /// Starts a plan in place of any earlier one. Offline regions open at once, and without fail.
    /// If it `copies_blocks`, the other regions are copied one after another, each before its move.
    pub(crate) fn start(&mut self, mut moves: Vec<RegionMove>, copies_blocks: bool) {
        let model = &self.scenario.model;
        self.pending.clear();
        moves.sort_by_key(|step| step.wave);
        let mut copied_mb = 0.0;
        for step in moves {
            if self.regions.get(&step.region).is_some_and(|region| self.serving(region).is_none()) {
                self.make(&step);
                continue;
            }
            if copies_blocks && let Some((region, to)) = self.resolve(&step) {
                copied_mb += self.regions[region].mb() * self.share_to_copy(region, to);
            }
            let copying =
                Duration::try_from_secs_f64(copied_mb * BYTES_PER_MB / model.copy_bytes_per_s);
            let moved = self.now + model.wave_time * (step.wave + 1);
            let done_at = moved.saturating_add(copying.unwrap_or(Duration::MAX));
            self.pending.push_back(PendingMove { step, done_at, copies_blocks });
        }
    }

    pub(super) fn make_moves(&mut self, end: Duration) {
        let mut copied = HashSet::default();
        while let Some(due) = self.pending.pop_front_if(|next| next.done_at <= end) {
            if due.copies_blocks
                && let Some((region, to)) = self.resolve(&due.step)
            {
                self.moved.copied_mb += self.copy_blocks(region, to);
                copied.insert(region);
            }
            match self.policy_random.random_bool(self.scenario.model.move_failures) {
                true => self.moved.failed += 1.0,
                false => self.make(&due.step),
            }
        }
        if !copied.is_empty() {
            self.update_secondaries(|primary| copied.contains(&primary));
        }
    }

    pub(crate) fn make(&mut self, step: &RegionMove) {
        match self.resolve(step) {
            Some((region, to)) => self.relocate(region, to),
            None => self.moved.failed += 1.0,
        }
    }

    /// The region and its target; `None` if the region has split or moved since the plan, or the
    /// target is not live.
    fn resolve(&self, step: &RegionMove) -> Option<(usize, usize)> {
        let from = step.from.as_ref().and_then(|from| self.servers.get_index_of(from));
        let region = self.regions.get_index_of(&step.region)?;
        let to = self.servers.get_index_of(&step.to)?;
        (self.regions[region].on == from && self.servers[to].is_live()).then_some((region, to))
    }

    pub(super) fn relocate(&mut self, region: usize, to: usize) {
        let region = &mut self.regions[region];
        let rack = |server: usize| self.hosts.rack(self.servers[server].host);
        if region.on != Some(to) {
            self.moved.moves += 1.0;
            self.moved.repeated += f64::from(region.has_moved);
            self.moved.mb += region.mb();
            if region.on.is_some_and(|from| rack(from) != rack(to)) {
                self.moved.cross_rack_mb += region.mb();
            }
            (region.on, region.has_moved, region.counts) = (Some(to), true, [0.0; 3]);
        }
    }
}
