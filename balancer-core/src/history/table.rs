//! What is remembered of one table's regions, and how splits and merges pass it on.

use foldhash::{HashMap, fast::RandomState};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::key::{Key, key};
use super::rate::Rate;
use super::track::{KINDS, Track};
use crate::snapshot::{Region, key_bytes};

/// Fewer requests than this since a split don't tell where the load went.
const TELLING_COUNT: u64 = 20;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Table {
    pub(super) tracks: IndexMap<Key, Track, RandomState>,
    /// Which of the cases the next sample goes to, and when that last changed.
    pub(super) turn: u32,
    pub(super) turned_at: f64,
    /// For each daughter of a split, the other one and the time.
    pub(super) sisters: HashMap<Key, (Key, f64)>,
}

/// The regions of a table that appeared on one server, and those that vanished there.
#[derive(Default)]
struct Succession<'a> {
    new: Vec<&'a Region>,
    vanished: usize,
    rates: [Option<f32>; KINDS],
    samples: f32,
    last_seen_at: f64,
}

impl Table {
    /// After a split or a merge, the traffic is still there. So the `new` regions share the rates of
    /// those that snapshot `number` no longer lists on their server, by what they have served so far.
    pub(super) fn inherit(&mut self, new: &[&Region], number: u32, now: f64) {
        let mut successions = HashMap::<Key, Succession>::default();
        for &region in new {
            if let Some(server) = &region.server {
                successions.entry(key(server)).or_default().new.push(region);
            }
        }
        self.tracks.retain(|_, track| {
            let vanished =
                track.server.filter(|_| track.listed_in != number && track.seen_at <= now);
            let Some(succession) = vanished.and_then(|server| successions.get_mut(&server)) else {
                return true;
            };
            for (sum, rate) in succession.rates.iter_mut().zip(&track.rates) {
                *sum = sum.iter().copied().chain(rate.get()).reduce(|a, b| a + b);
            }
            succession.vanished += 1;
            succession.samples = succession.samples.max(track.samples);
            succession.last_seen_at = track.seen_at;
            false
        });
        self.tracks.shrink_to_fit();
        for succession in successions.values().filter(|succession| succession.vanished > 0) {
            self.share_out(succession, now);
            self.pair_up(succession, now);
        }
    }

    fn share_out(&mut self, succession: &Succession, now: f64) {
        let heirs: Vec<_> = succession.new.iter().map(|region| key(&region.name)).collect();
        let served: [u64; KINDS] = std::array::from_fn(|kind| {
            heirs.iter().fold(0, |sum, heir| self.tracks[heir].count(kind).saturating_add(sum))
        });
        for heir in &heirs {
            let track = &mut self.tracks[heir];
            for (kind, parents) in succession.rates.into_iter().enumerate() {
                let Some(parents) = parents.filter(|_| track.rates[kind].get().is_none()) else {
                    continue;
                };
                track.rates[kind] = if served[kind] >= TELLING_COUNT {
                    let share = track.count(kind) as f32 / served[kind] as f32;
                    Rate::inherited(parents, share, (now - succession.last_seen_at) as f32)
                } else {
                    Rate::guess(parents / heirs.len() as f32)
                };
            }
            track.samples = succession.samples;
            track.is_unmeasured = heirs.len() > 1
                && track.requests() > 0.0
                && served.iter().all(|&count| count < TELLING_COUNT);
        }
    }

    /// Two daughters meet at a key. Without keys, they are known only if they are the only new ones.
    fn pair_up(&mut self, succession: &Succession, now: f64) {
        let mut new: Vec<_> =
            succession.new.iter().filter(|region| region.primary().is_none()).collect();
        if new.len() != 2 * succession.vanished && new.len() != 2 {
            return;
        }
        new.sort_by_cached_key(|region| {
            region.start_key.as_deref().map(|text| Vec::from_iter(key_bytes(text)))
        });
        for [first, second] in new.as_chunks().0 {
            if first.end_key == second.start_key && (new.len() == 2 || first.end_key.is_some()) {
                let (first, second) = (key(&first.name), key(&second.name));
                self.sisters.extend([(first, (second, now)), (second, (first, now))]);
            }
        }
    }

    /// If the region is a daughter of a split, its share of the two daughters' requests.
    pub(super) fn split_share(&self, region: Key, track: &Track) -> Option<f32> {
        let sister = self.tracks.get(&self.sisters.get(&region)?.0)?;
        let both = track.requests() + sister.requests();
        (both > 0.0 && !track.is_unmeasured).then(|| track.requests() / both)
    }
}
