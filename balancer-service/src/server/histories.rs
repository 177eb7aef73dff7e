//! What the service remembers of each cluster or server group, within bounds.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use balancer_core::{AdviceKind, Config, Error, History, SampledRates, Score, Snapshot, Timestamp};
use balancer_view::{PlanView, When};

use super::{admission::Limits, group_id::GroupId};

/// Far more than any cluster has. It bounds the metrics, and the time to look through all.
const MAX_GROUPS_PER_CLUSTER: usize = 1000;

#[derive(Debug)]
pub(super) struct Histories {
    limits: Limits,
    entries: Mutex<Entries>,
    /// If histories are saved: those that have changed or were forgotten since.
    unsaved: Option<Mutex<BTreeSet<GroupId>>>,
}

type Entries = BTreeMap<GroupId, Entry>;

#[derive(Debug)]
struct Entry {
    /// It has a lock of its own, so that a large cluster holds up no other.
    history: Arc<Mutex<History>>,
    regions: usize,
    used_at: Instant,
    latest: Option<LatestPlan>,
}

/// For the metrics.
#[derive(Debug, Clone)]
pub(super) struct LatestPlan {
    pub(super) at: Timestamp,
    pub(super) moves: usize,
    pub(super) before: Score,
    pub(super) after: Score,
    pub(super) advice: Vec<AdviceKind>,
    /// Before and after.
    pub(super) hot_servers: [usize; 2],
}

impl Histories {
    pub(super) fn new(limits: &Limits, are_saved: bool) -> Self {
        let unsaved = are_saved.then(Mutex::default);
        Self { limits: limits.clone(), entries: Mutex::default(), unsaved }
    }

    /// Learns from the snapshot, and fills in its rates and cool-downs. An invalid one is refused
    /// first, so that nothing is learned from it. Returns what it measured of each region.
    pub(super) fn observe(
        &self,
        id: &GroupId,
        snapshot: &mut Snapshot,
        config: &Config,
    ) -> Result<Vec<SampledRates>, Error> {
        snapshot.validate()?;
        let shared = mark_used(&mut self.pruned(), id).history.clone();
        let mut history = lock(&shared);
        let mut measured = Vec::with_capacity(snapshot.regions.len());
        history.observe_with(snapshot, config, &mut |rates| measured.push(rates));
        // Another call may have pruned the entry in the meantime.
        self.update(id, |entry| {
            (entry.history, entry.regions) = (shared.clone(), history.regions())
        });
        self.mark_unsaved(id);
        Ok(measured)
    }

    /// Fills in the snapshot likewise, and learns nothing.
    pub(super) fn fill_in(&self, id: &GroupId, snapshot: &mut Snapshot, config: &Config) {
        let mut copy = self.history(id).map(|shared| lock(&shared).clone()).unwrap_or_default();
        copy.observe(snapshot, config);
    }

    /// Tells the history and the metrics of a plan that its caller gets.
    pub(super) fn note_plan(&self, id: &GroupId, view: &PlanView<'_>) {
        let PlanView { snapshot, plan, .. } = view;
        if let Some(shared) = self.history(id) {
            lock(&shared).note_plan(snapshot, plan);
            self.mark_unsaved(id);
        }
        let latest = LatestPlan {
            at: Timestamp::now(),
            moves: plan.moves.len(),
            before: plan.before.clone(),
            after: plan.after.clone(),
            advice: plan.advice.iter().map(|advice| advice.kind).collect(),
            hot_servers: When::BOTH.map(|when| view.hot_servers(when)),
        };
        self.update(id, |entry| entry.latest = Some(latest));
    }

    /// Each id, the regions in its history, and its latest plan.
    pub(super) fn summaries(&self) -> Vec<(GroupId, usize, Option<LatestPlan>)> {
        let entries = self.pruned();
        entries.iter().map(|(id, it)| (id.clone(), it.regions, it.latest.clone())).collect()
    }

    /// Frees what is too old.
    pub(super) fn sweep(&self) {
        drop(self.pruned());
    }

    /// Takes in a saved history. The limits apply from the next use of any.
    pub(super) fn restore(&self, id: GroupId, history: History, unused_for: Duration) {
        let mut entries = lock(&self.entries);
        let entry = mark_used(&mut entries, &id);
        entry.used_at = entry.used_at.checked_sub(unused_for).unwrap_or(entry.used_at);
        (entry.regions, entry.history) = (history.regions(), Arc::new(Mutex::new(history)));
    }

    pub(super) fn mark_unsaved(&self, id: &GroupId) {
        if let Some(unsaved) = &self.unsaved {
            lock(unsaved).insert(id.clone());
        }
    }

    /// The ids that were marked since the last time.
    pub(super) fn take_unsaved(&self) -> BTreeSet<GroupId> {
        self.unsaved.as_ref().map(|ids| std::mem::take(&mut *lock(ids))).unwrap_or_default()
    }

    /// The history as bytes, unless it is forgotten or empty.
    pub(super) fn encode(&self, id: &GroupId) -> Option<Vec<u8>> {
        let shared = self.history(id)?;
        let history = lock(&shared);
        (history.regions() > 0).then(|| history.to_bytes())
    }

    fn history(&self, id: &GroupId) -> Option<Arc<Mutex<History>>> {
        self.pruned().get(id).map(|entry| entry.history.clone())
    }

    fn update(&self, id: &GroupId, change: impl FnOnce(&mut Entry)) {
        let mut entries = self.pruned();
        change(mark_used(&mut entries, id));
        self.prune(&mut entries);
    }

    fn pruned(&self) -> MutexGuard<'_, Entries> {
        let mut entries = lock(&self.entries);
        self.prune(&mut entries);
        entries
    }

    fn prune(&self, entries: &mut Entries) {
        let is_old =
            |_: &GroupId, entry: &mut Entry| entry.used_at.elapsed() > self.limits.max_history_age;
        for (id, entry) in entries.extract_if(.., is_old) {
            self.forgotten(&id, &entry, "--max-history-age");
        }
        while let Some((ids, limit)) = self.next_to_forget(entries) {
            for id in ids {
                if let Some(entry) = entries.remove(&id) {
                    self.forgotten(&id, &entry, limit);
                }
            }
        }
    }

    /// If a limit is passed: the entries of least use, and that limit.
    fn next_to_forget(&self, entries: &Entries) -> Option<(Vec<GroupId>, &'static str)> {
        let Limits { max_clusters, max_history_regions, .. } = self.limits;
        // One that is empty, or could never fit, must not push out a history that is of use.
        let worth = |(_, entry): &&(&GroupId, &Entry)| {
            ((1..=max_history_regions).contains(&entry.regions), entry.used_at)
        };
        let all: Vec<(&GroupId, &Entry)> = entries.iter().collect();
        if all.iter().map(|(_, entry)| entry.regions).sum::<usize>() > max_history_regions {
            let (id, _) = *all.iter().min_by_key(worth)?;
            return Some((vec![id.clone()], "--max-history-regions"));
        }
        let clusters: Vec<_> = all.chunk_by(|(a, _), (b, _)| a.cluster == b.cluster).collect();
        if clusters.len() > max_clusters {
            let groups =
                clusters.iter().min_by_key(|groups| groups.iter().map(|it| worth(&it)).max())?;
            return Some((groups.iter().map(|&(id, _)| id.clone()).collect(), "--max-clusters"));
        }
        let groups = clusters.iter().find(|groups| groups.len() > MAX_GROUPS_PER_CLUSTER)?;
        let (id, _) = *groups.iter().min_by_key(worth)?;
        Some((vec![id.clone()], "groups in one cluster"))
    }

    fn forgotten(&self, id: &GroupId, entry: &Entry, limit: &str) {
        if entry.regions > 0 {
            tracing::warn!(
                cluster = id.cluster,
                group = id.group(),
                limit,
                "forgot a load history"
            );
        }
        self.mark_unsaved(id);
    }
}

fn mark_used<'a>(entries: &'a mut Entries, id: &GroupId) -> &'a mut Entry {
    let used_at = Instant::now();
    let new = || Entry { history: Arc::default(), regions: 0, used_at, latest: None };
    entries.entry(id.clone()).and_modify(|entry| entry.used_at = used_at).or_insert_with(new)
}

/// A panic fails its own call only.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
