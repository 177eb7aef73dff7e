use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::key::{Key, key};
use super::shared_rise::{Contrasts, Rising};
use super::track::{self, KINDS, Moment, SampledRates, Track};
use super::{capacity::Capacities, grace::Grace, table::Table};
use crate::balancer::Balancer;
use crate::config::{Config, HistorySettings};
use crate::control::Control;
use crate::error::Error;
use crate::report::Plan;
use crate::snapshot::{Load, Region, Snapshot};

/// What the snapshots of one cluster have shown so far.
///
/// It learns of moves from snapshots alone, so one that was planned but not made leaves no trace.
/// A snapshot may hold any part of the cluster.
///
/// ```
/// # use balancer_core::*;
/// let (balancer, mut history) = (Balancer::builder().build(), History::default());
/// for round in 0..3 {
///     let mut snapshot = Snapshot {
///         taken_at: Timestamp::from_second(300 * round as i64).ok(),
///         servers: vec![Server::new("rs1")],
///         regions: vec![Region { read_count: Some(30_000 * round), ..Region::new("r", "t", "rs1") }],
///         ..Snapshot::default()
///     };
///     let plan = history.plan(&balancer, &mut snapshot)?;
///     assert_eq!(snapshot.regions[0].read_rate.known(), (round > 0).then_some(100.0));
/// }
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct History(pub(super) Memory);

/// What is saved. A change of its fields, or of theirs, needs a new version in `saved`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Memory {
    tables: HashMap<Key, Table>,
    grace: Grace,
    capacities: Capacities,
    /// The number of the latest snapshot.
    number: u32,
    /// The turn of the table that was sampled last. A new table starts from there.
    turn: u32,
    typical_deviations: [f32; KINDS],
    swept_at: f64,
    rising: Rising,
}

impl History {
    /// One round of a master: [`observe`](Self::observe), plan, and [`note_plan`](Self::note_plan).
    pub fn plan(&mut self, balancer: &Balancer, snapshot: &mut Snapshot) -> Result<Plan, Error> {
        self.plan_with(balancer, snapshot, Control::default())
    }

    /// As [`plan`](Self::plan), with a deadline, cancellation or progress.
    pub fn plan_with(
        &mut self,
        balancer: &Balancer,
        snapshot: &mut Snapshot,
        control: Control<'_>,
    ) -> Result<Plan, Error> {
        self.observe(snapshot, balancer.config());
        let plan = balancer.plan_with(snapshot, control)?;
        self.note_plan(snapshot, &plan);
        Ok(plan)
    }

    /// Learns from `snapshot`, then fills in its forecasts, `cooling_down` and `measured_capacity`,
    /// and cordons the servers that were just emptied.
    ///
    /// A snapshot without `taken_at` is left as it is. To learn nothing, observe with a clone.
    pub fn observe(&mut self, snapshot: &mut Snapshot, config: &Config) {
        self.observe_with(snapshot, config, &mut |_| {});
    }

    /// As [`observe`](Self::observe). It also gives `measured` the latest sample of each region,
    /// in the snapshot's order.
    pub fn observe_with(
        &mut self,
        snapshot: &mut Snapshot,
        config: &Config,
        measured: &mut dyn FnMut(SampledRates),
    ) {
        let Some(taken_at) = snapshot.taken_at else { return };
        let (now, settings, memory) =
            (taken_at.as_duration().as_secs_f64(), &config.history, &mut self.0);
        memory.learn(snapshot, now, settings, measured);
        let mut tracks = Vec::with_capacity(snapshot.regions.len());
        for region in &mut snapshot.regions {
            let (table, name) = (&memory.tables[&key(&region.table)], key(&region.name));
            let track = &table.tracks[&name];
            region.split_share = region.split_share.or_else(|| table.split_share(name, track));
            tracks.push(track);
        }
        fill_rates(snapshot, &tracks, settings);
        memory.capacities.observe(snapshot, &tracks, now, config);
        memory.grace.fill(snapshot, &tracks, now, config);
        memory.sweep(now, settings);
    }

    /// Takes in the plan that was made for an observed `snapshot`. Call it after each plan.
    ///
    /// Otherwise a server that plans empty, as for isolation, is taken for one that is about to
    /// be restarted. It would be cordoned, and the next plans would empty another.
    pub fn note_plan(&mut self, snapshot: &Snapshot, plan: &Plan) {
        self.0.grace.note(snapshot, plan);
    }

    /// How many regions it remembers. Each takes about 230 bytes.
    pub fn regions(&self) -> usize {
        self.0.tables.values().map(|table| table.tracks.len()).sum()
    }
}

impl Memory {
    fn learn(
        &mut self,
        snapshot: &Snapshot,
        now: f64,
        settings: &HistorySettings,
        measured: &mut dyn FnMut(SampledRates),
    ) {
        self.number = self.number.wrapping_add(1);
        let (mut new, mut departures) = (HashMap::<Key, Vec<&Region>>::default(), Vec::new());
        let (first_turn, mut deviations) = (self.turn, [0.0; KINDS]);
        let (mut contrasts, mut on_rising) = (Contrasts::default(), Vec::new());
        for region in &snapshot.regions {
            let table_key = key(&region.table);
            let table = self
                .tables
                .entry(table_key)
                .or_insert_with(|| Table { turn: first_turn, ..Table::default() });
            if (now - table.turned_at).abs()
                >= settings.min_interval.as_secs_f64().max(f64::MIN_POSITIVE)
            {
                (table.turn, table.turned_at) = (table.turn.wrapping_add(1), now);
                self.turn = table.turn;
            }
            let track = table.tracks.entry(key(&region.name)).or_insert_with(|| {
                new.entry(table_key).or_default().push(region);
                Track::NEW
            });
            track.listed_in = self.number;
            let moment =
                Moment { now, turn: table.turn, typical_deviations: self.typical_deviations };
            let (departure, readings) = track.observe(region, &moment, settings);
            departures.extend(departure);
            measured(SampledRates::of(&readings));
            for (sum, rate) in deviations.iter_mut().zip(&track.rates) {
                *sum += f64::from(rate.deviation()).powi(2);
            }
            if let Some(address) = track.address.filter(|_| track.seen_at == now) {
                self.grace.occupy(address, region.server.is_some(), self.number, now);
                contrasts.add(address, &readings);
                if self.rising.contains(address) {
                    on_rising.push((region, address, readings));
                }
            }
        }
        let risen = self.rising.update(&contrasts);
        for (region, address, readings) in on_rising {
            let table = self.tables.get_mut(&key(&region.table));
            let track = table.and_then(|table| table.tracks.get_mut(&key(&region.name)));
            if let Some((track, growth)) = track.zip(risen.get(&address)) {
                track.follow_server(&readings, growth);
            }
        }
        let regions = snapshot.regions.len().max(1) as f64;
        self.typical_deviations = deviations.map(|sum| (sum / regions).sqrt() as f32);
        self.grace.depart(&snapshot.servers, &departures, self.number, now);
        for (table, new) in new {
            self.tables.entry(table).and_modify(|table| table.inherit(&new, self.number, now));
        }
    }

    /// Forgets regions and servers that are gone. It reads all, so it runs rarely: a snapshot may be tiny.
    fn sweep(&mut self, now: f64, settings: &HistorySettings) {
        let kept_for = settings.forget_after.as_secs_f64();
        if (now - self.swept_at).abs() < kept_for / 8.0 {
            return;
        }
        self.swept_at = now;
        self.rising.retain(|address| self.grace.knows(address));
        let is_recent = |time: f64| (now - time).abs() <= kept_for;
        self.grace.retain(is_recent);
        self.capacities.retain(is_recent);
        self.tables.retain(|_, table| {
            table
                .tracks
                .retain(|_, track| track.listed_in == self.number || is_recent(track.seen_at));
            table.sisters.retain(|_, &mut (_, split_at)| is_recent(split_at));
            !table.tracks.is_empty()
        });
    }
}

fn fill_rates(snapshot: &mut Snapshot, tracks: &[&Track], settings: &HistorySettings) {
    let is_mostly_rated = is_mostly_rated(&snapshot.regions, tracks);
    let (mut forecasts, mut samples) = (0.0, 0.0);
    for (region, track) in snapshot.regions.iter_mut().zip(tracks) {
        let (counts, given) = (track::counts(region), track::given_rates(region));
        let (mut is_forecast, mut is_given) = (false, false);
        for (kind, load) in track::rates_mut(region).into_iter().enumerate() {
            let is_smoothed = settings.smooth_given_rates && given[kind].is_some();
            if is_smoothed || (is_mostly_rated && load.known().is_none()) {
                let without = if counts[kind].is_some() { Load::Unknown } else { *load };
                *load = track.rates[kind].get().map_or(without, |rate| Load::Known(rate.into()));
                is_forecast |= load.known().is_some();
            } else {
                is_given |= load.known().is_some();
            }
        }
        if is_forecast && !is_given {
            region.request_cases = track.cases.around(track.requests()).into();
            (forecasts, samples) = (forecasts + 1.0, samples + f64::from(track.samples));
        }
    }
    // A few forecasts among given rates don't make the whole uncertain.
    if 2.0 * forecasts >= snapshot.regions.len().max(1) as f64 {
        snapshot.rate_samples.get_or_insert(samples / forecasts);
    }
}

/// Whether at least half of the regions with counters have a rate. With fewer, the rest would be
/// guessed from too little, and it is better that the planner waits for rates.
fn is_mostly_rated(regions: &[Region], tracks: &[&Track]) -> bool {
    let (mut counted, mut rated) = (0, 0);
    for (region, track) in regions.iter().zip(tracks) {
        if track::counts(region).iter().any(Option::is_some) {
            counted += 1;
            rated += usize::from(track.rates.iter().any(|rate| rate.get().is_some()));
        }
    }
    2 * rated >= counted
}
