//! Sets of regions and of servers.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use super::ids::{RegionId, ServerId};

/// Some regions of a cluster. Whole tables take hardly any room.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct RegionSet {
    /// In order, and none is empty or touches the next.
    ranges: Vec<Range<usize>>,
}

impl RegionSet {
    pub(crate) fn of_ranges(given: impl IntoIterator<Item = Range<usize>>) -> Self {
        let mut given: Vec<_> = given.into_iter().filter(|range| !range.is_empty()).collect();
        given.sort_unstable_by_key(|range| range.start);
        let mut ranges = Vec::<Range<usize>>::new();
        for range in given {
            match ranges.last_mut() {
                Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
                _ => ranges.push(range),
            }
        }
        Self { ranges }
    }

    /// The regions, in the order of their ids.
    pub fn iter(&self) -> impl Iterator<Item = RegionId> + Clone {
        self.ranges.iter().cloned().flatten().map(RegionId::new)
    }

    /// How many regions it has.
    pub fn len(&self) -> usize {
        self.ranges.iter().map(ExactSizeIterator::len).sum()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.ranges.is_empty()
    }

    /// Whether it has this one.
    pub fn contains(&self, region: RegionId) -> bool {
        let place = self.ranges.partition_point(|range| range.end <= region.index());
        self.ranges.get(place).is_some_and(|range| range.contains(&region.index()))
    }

    /// The regions of either set.
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        Self::of_ranges(self.ranges.iter().chain(&other.ranges).cloned())
    }

    /// The regions of this set that the other lacks.
    #[must_use]
    pub fn without(&self, other: &Self) -> Self {
        let mut kept = Vec::new();
        for Range { mut start, end } in self.ranges.iter().cloned() {
            let first = other.ranges.partition_point(|hole| hole.end <= start);
            for hole in other.ranges[first..].iter().take_while(|hole| hole.start < end) {
                kept.push(start..hole.start.max(start));
                start = hole.end.min(end);
            }
            kept.push(start..end);
        }
        Self::of_ranges(kept)
    }

    pub(crate) fn ranges(&self) -> &[Range<usize>] {
        &self.ranges
    }
}

impl FromIterator<RegionId> for RegionSet {
    fn from_iter<I: IntoIterator<Item = RegionId>>(regions: I) -> Self {
        Self::of_ranges(regions.into_iter().map(|region| region.index()..region.index() + 1))
    }
}

/// Some servers of a cluster.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct ServerSet(FixedBitSet);

impl ServerSet {
    pub(crate) fn new(count: usize, members: impl IntoIterator<Item = ServerId>) -> Self {
        let mut bits = FixedBitSet::with_capacity(count);
        bits.extend(members.into_iter().map(ServerId::index));
        Self(bits)
    }

    #[inline]
    pub(crate) fn contains(&self, server: ServerId) -> bool {
        self.0.contains(server.index())
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = ServerId> {
        self.0.ones().map(ServerId::new)
    }

    pub(crate) fn is_within(&self, other: &Self) -> bool {
        self.0.is_subset(&other.0)
    }

    pub(crate) fn remove_all(&mut self, other: &Self) {
        self.0.difference_with(&other.0);
    }

    pub(crate) fn add_all(&mut self, other: &Self) {
        self.0.union_with(&other.0);
    }

    /// The cluster's other servers.
    pub(crate) fn complement(mut self) -> Self {
        self.0.toggle_range(..);
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sets_of_regions_agree_with_sets_of_bits() {
        let set = |bits: u32| -> RegionSet {
            (0..6).filter(|bit| bits >> bit & 1 == 1).map(RegionId::new).collect()
        };
        for (a, b) in (0..64).flat_map(|a| (0..64).map(move |b| (a, b))) {
            assert_eq!(set(a).union(&set(b)), set(a | b));
            assert_eq!(set(a).without(&set(b)), set(a & !b));
            assert_eq!(set(a).contains(RegionId::new(b as usize % 6)), a >> (b % 6) & 1 == 1);
        }
    }
}
