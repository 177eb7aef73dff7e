//! Learns from utilization or task times which servers are slower than their peers.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::key::{Key, address};
use super::{speed::Speed, track, track::Track};
use crate::config::{Config, HistorySettings};
use crate::snapshot::{Server, Snapshot};

/// With fewer, the median says nothing of which server is the odd one.
const FEWEST_PEERS: usize = 3;
/// Below this, utilization is mostly background work.
const TELLING_UTILIZATION: f64 = 0.2;
/// With a larger share of new regions, a server is slow because its cache is cold.
const MOST_NEWCOMERS: f64 = 0.1;

/// The speed of each server that reports measurements, by address.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Capacities(HashMap<Key, Speed>);

/// What one server has to do.
#[derive(Default)]
struct Work {
    regions: f64,
    newcomers: f64,
    requests: f64,
}

/// One server's measurement, comparable among its peers.
struct Reading {
    server: usize,
    speed: f64,
    /// Its utilization, if that is what was measured.
    busy: Option<f64>,
}

impl Capacities {
    /// Learns from the snapshot's measurements, and fills in `measured_capacity`.
    pub(super) fn observe(
        &mut self,
        snapshot: &mut Snapshot,
        tracks: &[&Track],
        now: f64,
        config: &Config,
    ) {
        let window = config.history.capacity_window.as_secs_f64();
        let reported = snapshot.servers.iter().any(reports);
        if window == 0.0 || (self.0.is_empty() && !reported) {
            return;
        }
        // The planner refuses a config that is wrong.
        let Ok(servers) = config.complete(&snapshot.servers) else { return };
        let stated: Vec<_> = servers.iter().map(|server| server.capacity.unwrap_or(1.0)).collect();
        let samples = samples(snapshot, &work(snapshot, tracks, now, &config.history), &stated);
        for ((server, sample), stated) in snapshot.servers.iter_mut().zip(samples).zip(stated) {
            let address = address(&server.name);
            if reports(server) {
                let speed = self.0.entry(address).or_insert_with(|| Speed::new(now));
                let seconds = now - speed.reported_at;
                if seconds > 0.0 && seconds >= config.history.min_interval.as_secs_f64() {
                    if let Some(sample) = sample {
                        speed.add(sample, seconds, window);
                    }
                    speed.reported_at = now;
                } else if seconds < -window {
                    // The clock was wrong or has been set.
                    speed.reported_at = now;
                }
            }
            let speed = self.0.get(&address).filter(|speed| now - speed.reported_at <= window);
            if let Some(speed) = speed.filter(|speed| speed.in_use < 1.0) {
                server.measured_capacity.get_or_insert(stated * speed.in_use);
            }
        }
    }

    pub(super) fn retain(&mut self, is_recent: impl Fn(f64) -> bool) {
        self.0.retain(|_, speed| is_recent(speed.reported_at));
    }
}

fn reports(server: &Server) -> bool {
    server.task_ms.or(server.utilization).is_some()
}

fn work<'a>(
    snapshot: &'a Snapshot,
    tracks: &[&Track],
    now: f64,
    settings: &HistorySettings,
) -> HashMap<&'a str, Work> {
    let mut servers = HashMap::<&str, Work>::default();
    for (region, track) in snapshot.regions.iter().zip(tracks) {
        let Some(server) = &region.server else { continue };
        let work = servers.entry(server).or_default();
        work.regions += 1.0;
        work.newcomers += f64::from(now - track.moved_at < settings.warm_up.as_secs_f64());
        work.requests += track::given_rates(region).into_iter().flatten().sum::<f64>();
    }
    servers
}

/// Each server's speed over the median of its peers, where the snapshot tells.
fn samples(snapshot: &Snapshot, work: &HashMap<&str, Work>, stated: &[f64]) -> Vec<Option<f64>> {
    let has_traffic = work.values().any(|work| work.requests > 0.0);
    let mut peers = HashMap::<(&str, Option<u64>), Vec<Reading>>::default();
    for (index, server) in snapshot.servers.iter().enumerate() {
        let Some(work) = work.get(server.name.as_str()) else { continue };
        let done = if has_traffic { work.requests } else { work.regions };
        let (class, speed, busy) = match (server.task_ms, server.utilization) {
            // A capacity may stand for more cores or for faster ones, so only equals compare.
            (Some(task_ms), _) => (Some(stated[index].to_bits()), 1.0 / task_ms, None),
            (None, Some(busy)) if busy >= TELLING_UTILIZATION => {
                (None, done / busy.min(1.0) / stated[index], Some(busy))
            }
            _ => continue,
        };
        if speed > 0.0 && speed.is_finite() && work.newcomers <= MOST_NEWCOMERS * work.regions {
            let reading = Reading { server: index, speed, busy };
            peers.entry((server.group_name(), class)).or_default().push(reading);
        }
    }
    let mut samples = vec![None; snapshot.servers.len()];
    for readings in peers.values().filter(|readings| readings.len() >= FEWEST_PEERS) {
        let usual_speed = median(readings.iter().map(|reading| reading.speed));
        let usual_busy = median(readings.iter().map(|reading| reading.busy.unwrap_or(0.0)));
        for reading in readings {
            // Background work makes a server look slower the less it gets, without end. So one
            // that is idler than its peers is credited with the speed that would level them.
            let busy = reading.busy.map_or(1.0, |busy| (usual_busy / busy).max(1.0));
            samples[reading.server] = Some(reading.speed * busy / usual_speed);
        }
    }
    samples
}

/// The lower median.
fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    let middle = (values.len() - 1) / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}
