//! What a step does to the rules' counts. Most steps touch few rules, so only those are listed.

use std::cmp::Ordering;

use smallvec::SmallVec;

/// A rule's count, or its guide. They sort as they are weighed: all counts, then all guides.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Counter {
    Count(u32),
    Guide(u32),
}

impl Counter {
    pub(crate) fn count(rule: usize) -> Self {
        Self::Count(rule as u32)
    }

    pub(crate) fn guide(rule: usize) -> Self {
        Self::Guide(rule as u32)
    }

    /// The rule's place in priority order.
    pub(crate) fn rule(self) -> usize {
        let (Self::Count(rule) | Self::Guide(rule)) = self;
        rule as usize
    }

    fn is_guide(self) -> bool {
        matches!(self, Self::Guide(_))
    }
}

/// What an allowed step does for the rules.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effect {
    /// Violations fall, first those of this rule.
    Mends(usize),
    /// They stay equal, but this rule gains: at the expense of a later one, or by its guide.
    Leads(usize),
    Neutral,
}

impl Effect {
    /// The rule that gains.
    pub(crate) fn rule(self) -> Option<usize> {
        match self {
            Self::Mends(rule) | Self::Leads(rule) => Some(rule),
            Self::Neutral => None,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Changes {
    /// In order, and none is 0.
    listed: SmallVec<[(Counter, i64); 4]>,
    /// A cap that a region enters past its ceiling, even if it leaves another such place.
    pub(super) overfilled_cap: Option<usize>,
}

impl Changes {
    #[inline]
    pub(crate) fn add(&mut self, counter: Counter, change: i64) {
        if change == 0 {
            return;
        }
        match self.listed.binary_search_by_key(&counter, |&(known, _)| known) {
            Ok(place) if self.listed[place].1 == -change => drop(self.listed.remove(place)),
            Ok(place) => self.listed[place].1 += change,
            Err(place) => self.listed.insert(place, (counter, change)),
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Counter, i64)> {
        self.listed.iter().copied()
    }

    /// The changes of the counts, by rule, without the guides.
    pub(crate) fn of_counts(&self) -> impl Iterator<Item = (usize, i64)> {
        self.iter()
            .filter(|(counter, _)| !counter.is_guide())
            .map(|(counter, change)| (counter.rule(), change))
    }

    pub(crate) fn get(&self, counter: Counter) -> i64 {
        self.iter().find(|&(known, _)| known == counter).map_or(0, |(_, change)| change)
    }

    /// The first rule whose count rises, or would in some subset of a wave.
    pub(crate) fn harmed_rule(&self) -> Option<usize> {
        self.of_counts()
            .find(|&(_, change)| change > 0)
            .map(|(rule, _)| rule)
            .or(self.overfilled_cap)
    }

    /// The first count or guide that falls, and by how much.
    pub(crate) fn first_relief(&self) -> Option<(Counter, i64)> {
        self.iter().find(|&(_, change)| change < 0).map(|(counter, change)| (counter, -change))
    }

    /// The effect, or the first counter at which the running total is positive: no rule is mended
    /// by breaking an earlier one. Guides decide only if no count changes.
    #[inline]
    pub(crate) fn effect(&self) -> Result<Effect, Counter> {
        let Some(&(first, _)) = self.listed.first() else { return Ok(Effect::Neutral) };
        let mut total = 0;
        for (counter, change) in
            self.iter().take_while(|(counter, _)| counter.is_guide() == first.is_guide())
        {
            total += change;
            if total > 0 {
                return Err(counter);
            }
        }
        Ok(if total < 0 && !first.is_guide() {
            Effect::Mends(first.rule())
        } else {
            Effect::Leads(first.rule())
        })
    }
}

/// The better for the earliest counter in which two differ is the less.
impl Ord for Changes {
    fn cmp(&self, other: &Self) -> Ordering {
        let first_difference = self.iter().zip(other.iter()).take_while(|(a, b)| a == b).count();
        match (self.listed.get(first_difference), other.listed.get(first_difference)) {
            (None, None) => Ordering::Equal,
            (Some(own), Some(theirs)) if own.0 == theirs.0 => own.1.cmp(&theirs.1),
            (Some(own), theirs) if theirs.is_none_or(|theirs| own.0 < theirs.0) => own.1.cmp(&0),
            (_, theirs) => 0.cmp(&theirs.map_or(0, |theirs| theirs.1)),
        }
    }
}

impl PartialOrd for Changes {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
