//! The recent rounds of each cluster or server group, for the status page.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use balancer_core::{SampledRates, Timestamp};
use balancer_view::PlanView;
use balancer_view::html::{ListedGroup, status_page};
use balancer_view::status::{GroupStatus, Round};

use super::{admission::Limits, group_id::GroupId};

/// Each takes up to [`GroupStatus::MOST_BYTES`].
const MOST_GROUPS: usize = 200;

#[derive(Debug)]
pub(super) struct Board {
    /// Without a metrics port nobody could look, so nothing is kept.
    is_on: bool,
    max_age_seconds: u64,
    entries: Mutex<Entries>,
}

#[derive(Debug, Default)]
struct Entries {
    groups: BTreeMap<GroupId, GroupStatus>,
    /// A group was left out for lack of room, and there is still none.
    overflows: bool,
}

impl Board {
    pub(super) fn new(is_on: bool, limits: &Limits) -> Self {
        Self { is_on, max_age_seconds: limits.max_history_age.as_secs(), entries: Mutex::default() }
    }

    /// Takes in a plan that its caller gets. `rates` are those that its snapshot gave the history.
    pub(super) fn note_round(&self, id: &GroupId, view: &PlanView<'_>, rates: &[SampledRates]) {
        if !self.is_on {
            return;
        }
        let now = Timestamp::now();
        // Calls without an id may be for any cluster, so one says nothing of another.
        let last = self.pruned(now).groups.get(id).and_then(GroupStatus::promise);
        let last = last.filter(|_| !id.cluster.is_empty());
        let round = Round::new(view, rates, last.as_deref(), now);
        let mut entries = self.pruned(now);
        match entries.groups.get_mut(id) {
            Some(status) => status.add(round),
            None => entries.insert(id, GroupStatus::new(round), now),
        }
    }

    pub(super) fn note_failure(&self, id: &GroupId, message: &str) {
        if !self.is_on {
            return;
        }
        let now = Timestamp::now();
        let mut entries = self.pruned(now);
        match entries.groups.get_mut(id) {
            Some(status) if status.has_rounds() => status.note_failure(message),
            Some(status) => *status = GroupStatus::refused(message, now),
            None => entries.insert(id, GroupStatus::refused(message, now), now),
        }
    }

    /// The page, with the `chosen` cluster and group in full.
    pub(super) fn page(&self, chosen: Option<(&str, &str)>) -> String {
        let now = Timestamp::now();
        let entries = self.pruned(now);
        let mut groups = Vec::new();
        for (GroupId { cluster, group }, status) in &entries.groups {
            groups.push(ListedGroup { cluster, group, status });
        }
        let overflow = entries.overflows.then(|| {
            format!(
                "This page follows {MOST_GROUPS} clusters and groups, and leaves out the others."
            )
        });
        status_page(&groups, chosen, overflow.into_iter().collect(), now)
    }

    pub(super) fn for_each(&self, mut visit: impl FnMut(&GroupId, &GroupStatus)) {
        for (id, status) in &self.pruned(Timestamp::now()).groups {
            visit(id, status);
        }
    }

    fn pruned(&self, now: Timestamp) -> MutexGuard<'_, Entries> {
        let mut entries = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        entries.groups.retain(|_, status| status.age(now) as u64 <= self.max_age_seconds);
        entries.overflows &= entries.groups.len() == MOST_GROUPS;
        entries
    }
}

impl Entries {
    /// A new group takes only the place of one that is silent or has no rounds. If any could, too
    /// many groups that call in turn would push each other out, and none would have a past.
    fn insert(&mut self, id: &GroupId, status: GroupStatus, now: Timestamp) {
        if self.groups.len() == MOST_GROUPS {
            let spare = self.groups.iter().filter(|(_, it)| it.is_silent(now) || !it.has_rounds());
            let Some((oldest, leaving)) = spare.max_by_key(|(_, status)| status.age(now)) else {
                self.overflows = true;
                return;
            };
            self.overflows |= !leaving.is_silent(now);
            self.groups.remove(&oldest.clone());
        }
        self.groups.insert(id.clone(), status);
    }
}
