//! Finds a server for one region, and so places those that have no live one.

use rand::seq::SliceRandom;

use super::offer::{Need, Offer, least};
use super::random::{below, pick};
use super::sampler::Target::{self, Any, Blocks, Home, Rack, Underloaded};
use super::state::Search;
use crate::evaluator::Refusal;
use crate::model::{RegionId, ServerId};
use crate::problem::{Builtin, Mobility};

#[rustfmt::skip]
const SAMPLE: [Target; 12] = [
    Underloaded, Underloaded, Any, Any, Underloaded, Underloaded, Any, Blocks, Blocks, Rack, Rack, Home,
];
/// In a hurry, only so many of the sample are tried.
const HASTY_SAMPLE: usize = 3;
const SERVERS_REMEMBERED: usize = 64;
/// Looking at all servers is charged this much less if it finds one.
const FRUITFUL_DISCOUNT: usize = 16;
/// Under tight limits, so many servers are compared by how full they would be, and the emptiest few
/// join the sample.
const SERVERS_GAUGED: usize = 256;
const EMPTIEST: usize = 4;

impl Search<'_> {
    /// Places offline regions, always, and then draining ones, where they can go.
    pub(crate) fn place(&mut self) {
        let (problem, cluster) = (self.evaluator.problem(), self.evaluator.cluster());
        let mut homeless = self.regions_at_least(Mobility::Free);
        homeless.retain(|&region| cluster.is_homeless(region));
        // Or the first table would get the underloaded servers to itself.
        homeless.shuffle(&mut self.rng);
        self.sort_largest_first(&mut homeless);
        for (need, rule) in [(Need::Assign, Builtin::Offline), (Need::Drain, Builtin::Drain)] {
            let rule = problem.builtin(rule);
            let regions =
                homeless.iter().filter(|&&region| Need::of_homeless(cluster, region) == Some(need));
            for (done, &region) in regions.enumerate() {
                self.catch_up(done);
                self.relocate(region, need, rule);
            }
        }
    }

    /// By their part of the limited loads: small regions still fit where large ones no longer do.
    fn sort_largest_first(&self, regions: &mut [RegionId]) {
        let cluster = self.evaluator.cluster();
        let mut scales = Vec::new();
        for load in cluster.present_loads().filter(|load| !load.is_count() && !regions.is_empty()) {
            let limits: Vec<_> =
                cluster.live_servers().iter().filter_map(|&id| cluster.limit(id, load)).collect();
            if !limits.is_empty() {
                scales.push((load, limits.len() as f64 / limits.iter().sum::<f64>().max(1e-100)));
            }
        }
        if !scales.is_empty() {
            let size = |&region: &RegionId| {
                scales
                    .iter()
                    .map(|&(load, scale)| cluster.load(region, load) * scale)
                    .fold(0.0, f64::max)
            };
            // The bits of numbers that are not negative sort as the numbers do.
            regions.sort_by_cached_key(|region| std::cmp::Reverse(size(region).to_bits()));
        }
    }

    /// Moves a region to the best of a few servers, or of all if those few won't do.
    pub(super) fn relocate(&mut self, region: RegionId, need: Need, rule: Option<usize>) -> bool {
        let (problem, cluster) = (self.evaluator.problem(), self.evaluator.cluster());
        let sample = self.sample(region);
        let mut best = least(self.offers(region, need, &sample));
        if best.as_ref().is_none_or(Offer::harms) && self.is_worth_a_scan(region, need) {
            best = least(self.scan(region, need).into_iter().chain(best));
        }
        if need == Need::Assign && best.as_ref().is_none_or(|best| best.crowds) {
            // Whatever the hurry, it gets a server, and a safe one.
            let safest = problem.safety.least_crowding(cluster, self.evaluator.now(), region);
            let safest =
                safest.map_or(problem.eligibility.pool_of(region).servers[0], |(_, server)| server);
            best = least(self.offers(region, need, &[safest]).into_iter().chain(best));
        }
        let Some(Offer { to, .. }) = best else { return false };
        self.apply_for(rule, &[self.evaluator.now().moving(region, to)]);
        true
    }

    fn sample(&mut self, region: RegionId) -> Vec<ServerId> {
        let Self { evaluator, sampler, scans, rng, clock, .. } = self;
        let (cluster, eligibility) = (evaluator.cluster(), &evaluator.problem().eligibility);
        let (table, pool) = (cluster.table_of(region), &eligibility.pool_of(region).servers);
        if cluster.servers_for(table).len() <= SAMPLE.len() {
            return cluster.servers_for(table).to_vec();
        }
        if pool.len() <= SAMPLE.len() {
            return pool.clone();
        }
        let remembered =
            scans.suitable.get(&(table, eligibility.pool_id(region))).unwrap_or(&scans.latest);
        let mut servers = Vec::with_capacity(SAMPLE.len());
        for &target in &SAMPLE[..if clock.is_over() { HASTY_SAMPLE } else { SAMPLE.len() }] {
            servers.extend(match target {
                Any if !remembered.is_empty() => pick(remembered, rng),
                _ => sampler.draw(evaluator, target, region, rng),
            });
        }
        if scans.is_tight && !clock.is_over() {
            let gauged = pool
                .iter()
                .cycle()
                .skip(below(pool.len(), rng))
                .take(SERVERS_GAUGED.min(pool.len()));
            let room = evaluator.violations().room();
            let mut gauged: Vec<_> =
                gauged.map(|&id| (room.fullness(region, id).to_bits(), id)).collect();
            gauged.select_nth_unstable(EMPTIEST);
            servers.extend(gauged[..EMPTIEST].iter().map(|&(_, server)| server));
        }
        servers
    }

    /// The offers of those servers on which the region's need is met.
    fn offers(&mut self, region: RegionId, need: Need, servers: &[ServerId]) -> Vec<Offer> {
        let (evaluator, mut offers, mut is_over_budget) = (&self.evaluator, Vec::new(), false);
        for &to in servers.iter().filter(|&&to| Some(to) != evaluator.now().server_of(region)) {
            match need.verdict(evaluator, evaluator.now().moving(region, to)) {
                Ok(true) => offers.push(Offer::new(evaluator, region, to, self.scans.is_tight)),
                verdict => is_over_budget |= verdict == Err(Refusal::OverBudget),
            }
        }
        self.is_held_back |= is_over_budget && offers.is_empty();
        offers
    }

    fn is_worth_a_scan(&mut self, region: RegionId, need: Need) -> bool {
        let (evaluator, cluster) = (&self.evaluator, self.evaluator.cluster());
        let is_hopeless =
            need != Need::Assign && evaluator.spending().is_spent() && !evaluator.has_moved(region);
        let has_seen_all = cluster.servers_for(cluster.table_of(region)).len() <= SAMPLE.len();
        !is_hopeless && !has_seen_all && !self.clock.is_over() && self.scans.spend(0)
    }

    /// The best of the servers of the region's group, until enough of them do no harm. It
    /// remembers those.
    fn scan(&mut self, region: RegionId, need: Need) -> Option<Offer> {
        let (problem, cluster) = (self.evaluator.problem(), self.evaluator.cluster());
        let table = cluster.table_of(region);
        let all = cluster.servers_for(table);
        // With many siblings an offer takes long, and tells little about the next region.
        let enough = SERVERS_REMEMBERED / (cluster.replicas_of(region).len() / 4).max(1);
        let (mut offers, mut harmless, mut seen) = (Vec::new(), Vec::new(), 0);
        let stride = all.len().div_ceil(4 * enough).max(1);
        let first = below(stride, &mut self.rng);
        for turn in 0..stride {
            let servers: Vec<_> =
                all.iter().skip((first + turn) % stride).step_by(stride).copied().collect();
            let more = self.offers(region, need, &servers);
            harmless.extend(more.iter().filter(|offer| !offer.harms()).map(|offer| offer.to));
            offers.extend(more);
            seen += servers.len();
            if harmless.len() >= enough {
                break;
            }
        }
        let kept = harmless.partial_shuffle(&mut self.rng, SERVERS_REMEMBERED).0.to_vec();
        if kept.is_empty() {
            self.scans.spend(seen);
        } else {
            self.scans.spend(seen / FRUITFUL_DISCOUNT);
            self.scans.latest.clone_from(&kept);
        }
        self.scans.suitable.insert((table, problem.eligibility.pool_id(region)), kept);
        self.clock.tick(&self.evaluator);
        least(offers)
    }
}
