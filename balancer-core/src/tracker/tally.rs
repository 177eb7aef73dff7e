use std::{
    hash::Hash,
    ops::{AddAssign, SubAssign},
};

use indexmap::IndexMap;
use smallvec::SmallVec;

use super::contract::{Amount, Findings, Tracker};
use crate::model::{IdMap, Move, Placement, RegionId, ServerId};

/// A rule or cost in which regions add into cells, and each cell has a score.
/// [`track`](Self::track) derives the [`Tracker`], so its deltas can't be wrong.
pub trait Tally<V: Amount>: Send + Sync + Sized {
    /// What is scored: a server, a table in a rack, and so on.
    type Cell: Copy + Eq + Hash + Send + Sync;
    /// What a cell holds. The default is the empty cell.
    type Sum: Copy + Default + PartialEq + AddAssign + SubAssign + Send + Sync;

    /// The cell that a region on a server adds to, and how much. `None` if it does not count.
    fn entry(&self, region: RegionId, on: ServerId) -> Option<(Self::Cell, Self::Sum)>;

    /// The cell's violations, or its cost. An empty cell must score 0.
    fn score(&self, cell: Self::Cell, sum: Self::Sum) -> V;

    /// What is wrong with a cell that has a score, in words.
    fn describe(&self, cell: Self::Cell, sum: Self::Sum) -> String;

    /// The tracker, starting from `now`.
    fn track<'a>(self, now: &Placement) -> Box<dyn Tracker<V> + 'a>
    where
        Self: 'a,
        V: 'a,
    {
        let sums = count(&self, now).into_iter().collect();
        Box::new(Tallied { tally: self, sums })
    }
}

struct Tallied<V: Amount, T: Tally<V>> {
    tally: T,
    sums: IdMap<T::Cell, T::Sum>,
}

/// A cell with what it holds before and after some moves.
type Change<V, T> = (<T as Tally<V>>::Cell, <T as Tally<V>>::Sum, <T as Tally<V>>::Sum);

fn count<V: Amount, T: Tally<V>>(
    tally: &T,
    now: &Placement,
) -> IndexMap<T::Cell, T::Sum, foldhash::fast::FixedState> {
    let mut sums = IndexMap::<T::Cell, T::Sum, _>::default();
    for (cell, amount) in now.assigned().filter_map(|(region, on)| tally.entry(region, on)) {
        *sums.entry(cell).or_default() += amount;
    }
    sums
}

impl<V: Amount, T: Tally<V>> Tallied<V, T> {
    #[inline]
    fn changes(&self, moves: &[Move]) -> SmallVec<[Change<V, T>; 4]> {
        let mut changes = SmallVec::<[Change<V, T>; 4]>::new();
        for step in moves {
            for (server, arrives) in [(step.from, false), (step.to, true)] {
                let Some((cell, amount)) = server.and_then(|on| self.tally.entry(step.region, on))
                else {
                    continue;
                };
                let place = changes.iter().position(|known| known.0 == cell).unwrap_or_else(|| {
                    let sum = self.sums.get(&cell).copied().unwrap_or_default();
                    changes.push((cell, sum, sum));
                    changes.len() - 1
                });
                if arrives { changes[place].2 += amount } else { changes[place].2 -= amount }
            }
        }
        changes
    }
}

impl<V: Amount, T: Tally<V>> Tracker<V> for Tallied<V, T> {
    fn delta(&self, _: &Placement, moves: &[Move]) -> V {
        let mut change = V::default();
        for &(cell, before, after) in &self.changes(moves) {
            change += self.tally.score(cell, after) - self.tally.score(cell, before);
        }
        change
    }

    fn apply(&mut self, _: &Placement, moves: &[Move]) {
        for (cell, _, after) in self.changes(moves) {
            if after == T::Sum::default() {
                self.sums.remove(&cell);
            } else {
                self.sums.insert(cell, after);
            }
        }
    }

    fn recount(&self, now: &Placement, findings: &mut Findings<V>) {
        for (cell, sum) in count(&self.tally, now) {
            findings.add(self.tally.score(cell, sum), || self.tally.describe(cell, sum));
        }
    }

    fn objection(&self, _: &Placement, step: Move) -> Option<String> {
        let worsens = |&(cell, before, after): &Change<V, T>| {
            self.tally.score(cell, after) > self.tally.score(cell, before)
        };
        let (cell, _, after) = self.changes(&[step]).into_iter().find(worsens)?;
        Some(self.tally.describe(cell, after))
    }
}
