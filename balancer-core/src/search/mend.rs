//! Mends violations: by single moves, and then by making room for those that fit nowhere.

use std::cmp::Reverse;

use rand::seq::SliceRandom;

use super::{offer::Need, state::Search};
use crate::evaluator::Counter;
use crate::model::RegionId;
use crate::problem::Mobility;

/// One mend can clear the way for another.
const MOST_PASSES: usize = 12;

impl Search<'_> {
    pub(super) fn mend(&mut self) {
        if !self.evaluator.violations().any() {
            return;
        }
        let (objective, places) = (self.evaluator.objective(), self.evaluator.now().clone());
        self.mend_all();
        // A plan that followed the guides for nothing would be refused, and all its other moves too.
        if *self.evaluator.now() != places && !self.evaluator.beats(&objective) {
            for region in self.evaluator.cluster().regions() {
                let back = self.evaluator.now().moving(region, places.server_of(region));
                if back.from != back.to {
                    self.apply(&[back]);
                }
            }
            self.evaluator.drop_guides();
            self.mend_all();
        }
    }

    /// Makes only moves that mend something by themselves.
    pub(crate) fn take_direct_moves(&mut self) {
        self.place();
        if self.index.moved().is_empty() {
            self.evaluator.drop_guides();
            self.for_each_culprit(Self::move_alone);
        }
    }

    fn move_alone(&mut self, region: RegionId, rule: usize) -> bool {
        self.relocate(region, Need::Mend { except: None }, Some(rule))
    }

    fn mend_all(&mut self) {
        for _ in 0..MOST_PASSES {
            if !self.for_each_culprit(Self::move_alone)
                && !self.for_each_culprit(Self::move_and_make_room)
            {
                break;
            }
        }
    }

    /// Tries `mend` on each region that a rule blames, and says whether any try worked.
    fn for_each_culprit(&mut self, mend: impl Fn(&mut Self, RegionId, usize) -> bool) -> bool {
        if !self.evaluator.violations().any() || self.clock.is_over() {
            return false;
        }
        let mut has_mended = false;
        let suspects = self.regions_at_least(Mobility::ForRules);
        for (done, region) in self.culprits(&suspects).into_iter().enumerate() {
            self.catch_up(done);
            if self.clock.is_over() {
                break;
            }
            if let Some(counter) = self.blamed_by(region) {
                has_mended |= mend(self, region, counter.rule());
            }
        }
        has_mended
    }

    /// The first count or guide that would be better off without the region.
    pub(super) fn blamed_by(&self, region: RegionId) -> Option<Counter> {
        Some(self.evaluator.blame(region)?.first_relief()?.0)
    }

    /// The suspects that a rule blames: by the rule's priority, and the most to blame first.
    pub(super) fn culprits(&mut self, suspects: &[RegionId]) -> Vec<RegionId> {
        let mut culprits = Vec::new();
        for (done, &region) in suspects.iter().enumerate() {
            if done % 4096 == 4095 {
                self.clock.tick(&self.evaluator);
                if self.clock.is_over() {
                    return Vec::new();
                }
            }
            let Some(changes) = self.evaluator.blame(region) else { continue };
            let Some((counter, relief)) = changes.first_relief() else { continue };
            // Under limits, the guide tells a large region from a small one.
            let finer_relief = -changes.get(Counter::guide(counter.rule()));
            culprits.push(((counter.rule(), Reverse(finer_relief), Reverse(relief)), region));
        }
        culprits.shuffle(&mut self.rng);
        culprits.sort_by_key(|&(order, _)| order);
        culprits.into_iter().map(|(_, region)| region).collect()
    }
}
