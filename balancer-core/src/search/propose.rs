//! Draws the steps that the annealing tries.

use std::ops::Range;

use rand_chacha::ChaCha8Rng;

use super::random::{below, pick};
use super::sampler::Target::{Any, Blocks, Home, Underloaded};
use super::selector::MoveKind::{
    self, Backfill, Go, Push, PushBusy, Swap, SwapInTable, SwapMoved, SwapSameTable,
};
use super::state::Search;
use crate::model::{Move, RegionId};

#[inline]
fn among(regions: Range<usize>, rng: &mut ChaCha8Rng) -> Option<RegionId> {
    (!regions.is_empty()).then(|| RegionId::new(regions.start + below(regions.len(), rng)))
}

impl Search<'_> {
    /// The region's move, and its partner's if the kind has one. `None` if nothing would change.
    #[inline(always)]
    pub(super) fn propose(
        &self,
        region: RegionId,
        kind: MoveKind,
        rng: &mut ChaCha8Rng,
    ) -> Option<(Move, Option<Move>)> {
        let (evaluator, index) = (&self.evaluator, &self.index);
        let (cluster, now) = (evaluator.cluster(), evaluator.now());
        let (here, table) = (now.server_of(region), cluster.table_of(region));
        let draw = |target, region, rng: &mut _| self.sampler.draw(evaluator, target, region, rng);
        let swap_with = |other| Some((now.server_of(other)?, Some(now.moving(other, here))));
        let (to, second) = match kind {
            Go(target) => (draw(target, region, rng)?, None),
            Swap(target) => swap_with(pick(index.on(draw(target, region, rng)?), rng)?)?,
            SwapSameTable(target) => {
                let to = draw(target, region, rng)?;
                (to, Some(now.moving(among(index.natives(cluster, table, to), rng)?, here)))
            }
            Backfill(target) => (
                draw(target, region, rng)?,
                Some(now.moving(among(cluster.table_range(table), rng)?, here)),
            ),
            Push(target) => {
                let to = draw(target, region, rng)?;
                let other = pick(index.on(to), rng)?;
                let onward = [Underloaded, Blocks, Home]
                    [below(2 + usize::from(evaluator.has_moved(other)), rng)];
                (to, Some(now.moving(other, draw(onward, other, rng)?)))
            }
            PushBusy(target) => {
                let to = draw(target, region, rng)?;
                let other = index.busy_on(to, rng)?;
                let onward = match below(3, rng) {
                    0 if here != cluster.start().server_of(region) => here?,
                    1 => draw(Any, other, rng)?,
                    _ => draw(Underloaded, other, rng)?,
                };
                (to, Some(now.moving(other, onward)))
            }
            SwapInTable => swap_with(among(cluster.table_range(table), rng)?)?,
            SwapMoved => swap_with(pick(index.moved(), rng)?)?,
        };
        let is_sound =
            second.is_none_or(|second| second.region != region && second.from != second.to);
        (Some(to) != here && is_sound)
            .then_some((Move { region, from: here, to: Some(to) }, second))
    }
}
