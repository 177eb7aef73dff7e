//! What each server and each host should hold of each load, under the default profile.

use super::balance::{Amounts, Balance, Lane};
use super::target::{Band, Slope, Target};
use crate::model::{Level, LoadId, Placement};
use crate::problem::Problem;

/// Traffic between its share and its ceiling weighs this little. It chooses among servers with room.
const BELOW_THE_CEILING: f64 = 0.3;
/// Traffic above its ceiling weighs this many times more, to flatten the peak.
const OVERSHOOT: f64 = 100.0;
/// The overshoot starts with the slope that a parabola has this far out, so that a server ends
/// at its ceiling and not somewhat above.
const OVERSHOOT_LEAD: f64 = 0.17;
/// Beside a region that nearly fills a server, each swap sheds little, so the overshoot weighs up to
/// this many times more again.
const EXTRA_URGENCY: f64 = 4.0;
/// Counts only stand in for load, so keeping them raises a ceiling by at most this fraction.
const MOST_FOR_COUNTS: f64 = 0.05;

/// A server or a host, as one load sees it.
#[derive(Clone, Copy, Default)]
struct Place {
    /// Its part of the cluster's regions. A place that serves more of them matters more.
    importance: f64,
    /// Against the mean server of its group.
    capacity: f64,
    fair: f64,
    /// It can't hold less without another server holding more.
    unavoidable: f64,
    /// What it would hold with the largest region that it could get, and only light ones beside it.
    forced: f64,
    /// What a region that fills it by itself has of the load.
    filled_by: f64,
    /// A smaller amount is not felt.
    least_scale: f64,
    /// What it should stay under, to keep a reserve below its limit.
    reserve_line: f64,
}

/// How far counts may be from even. They stand in for load, so they matter less once that is known.
pub(super) fn count_drift(problem: &Problem) -> f64 {
    let cluster = problem.cluster;
    let knows_traffic = cluster.loads().any(|load| load.is_traffic() && cluster.reports(load));
    if knows_traffic { problem.config.balance.count_drift } else { 0.0 }
}

/// For each server, its capacity against the mean of the live ones of its group.
pub(super) fn relative_capacities(problem: &Problem) -> Vec<f64> {
    let cluster = problem.cluster;
    let mut relative = vec![0.0; cluster.servers().len()];
    for servers in cluster.groups() {
        let mean =
            servers.iter().map(|&id| cluster.capacity(id)).sum::<f64>() / servers.len() as f64;
        for &server in servers {
            relative[server] = cluster.capacity(server) / mean;
        }
    }
    relative
}

/// The balance of the servers and, if some share a host, of the hosts. `noise` is how much a
/// server's traffic varies, as a fraction: a smaller difference is no reason to move.
pub(super) fn balances<'a>(problem: &'a Problem, noise: f64, now: &Placement) -> Vec<Balance<'a>> {
    let cluster = problem.cluster;
    let mut weighted = Vec::new();
    for load in cluster.loads().filter(|&load| load == LoadId::REGIONS || cluster.has_load(load)) {
        let name = problem.cost_of(load);
        weighted.extend(problem.weights.get(name).map(|weight| (load, name, weight)));
    }
    let regions = cluster.regions().len();
    let unit = |load: LoadId| match load.is_count() {
        true => 1.0,
        false => (cluster.total_load(load) / regions as f64).max(1e-100),
    };
    let units: Vec<_> = weighted.iter().map(|&(load, ..)| unit(load)).collect();
    let amounts =
        Amounts::new(regions, &units, |region, lane| cluster.load(region, weighted[lane].0));

    let hosts = cluster.domains(Level::Host);
    let live_hosts = hosts.spanned_by(cluster.live_servers());
    let host_weight = problem.weights.get("host_balance");
    let host_weight =
        host_weight.filter(|_| (2..cluster.live_servers().len()).contains(&live_hosts));
    let shape = Shape {
        problem,
        noise,
        drift: count_drift(problem),
        capacities: relative_capacities(problem),
    };
    let (mut of_servers, mut of_hosts) = (Vec::new(), Vec::new());
    for (&(load, name, weight), &unit) in weighted.iter().zip(&units) {
        let (places, is_one_sided) = (shape.servers(load), load.is_traffic());
        let targets = places.iter().map(|place| shape.target(load, place)).collect();
        of_servers.push(Lane { name, weight, unit, is_one_sided, targets });
        if let Some(host_weight) = host_weight {
            let targets = shape.host_targets(load, weight, &places);
            of_hosts.push(Lane {
                name: "host_balance",
                weight: host_weight,
                unit,
                is_one_sided,
                targets,
            });
        }
    }
    let mut balances = vec![Balance::new(of_servers, amounts.clone(), None, now)];
    if !of_hosts.is_empty() {
        let host_of = cluster.servers().map(|server| hosts.of(server) as u32).collect();
        balances.push(Balance::new(of_hosts, amounts, Some(host_of), now));
    }
    balances
}

struct Shape<'a> {
    problem: &'a Problem<'a>,
    noise: f64,
    drift: f64,
    capacities: Vec<f64>,
}

impl Shape<'_> {
    fn servers(&self, load: LoadId) -> Vec<Place> {
        let Problem { cluster, shares, config, .. } = self.problem;
        let mut places = vec![Place::default(); cluster.servers().len()];
        let light = if load.is_traffic() { self.light_amount(load) } else { 0.0 };
        for &server in cluster.live_servers() {
            let limit = cluster.limit(server, load).unwrap_or(f64::INFINITY);
            let fair = shares.fair(server, load);
            let largest =
                shares.of_load[load].forced_by_largest.get(server.index()).copied().unwrap_or(0.0);
            let fewest = Band::new(shares.fair(server, LoadId::REGIONS), self.drift).low;
            let neighbours = (fewest - 1.0).max(0.0);
            let forced = largest + neighbours * light;
            let least = fair.max(largest);
            places[server] = Place {
                importance: shares.fair(server, LoadId::REGIONS)
                    / cluster.regions().len().max(1) as f64,
                capacity: self.capacities[server],
                fair,
                unavoidable: (forced / (1.0 + config.balance.headroom))
                    .clamp(least, least * (1.0 + MOST_FOR_COUNTS)),
                forced,
                filled_by: 0.0,
                least_scale: self.problem.least_scale(server, load),
                // Where the whole cluster is past the reserve, the line is halfway to the limit.
                reserve_line: (limit * (1.0 - config.balance.limit_reserve))
                    .max(fair.midpoint(limit)),
            };
        }
        if load.is_traffic() {
            self.note_filling_regions(load, &mut places);
        }
        places
    }

    /// The mean of the lightest regions that would fill one server. To keep its count, the server
    /// of the largest region needs at least such regions.
    fn light_amount(&self, load: LoadId) -> f64 {
        let cluster = self.problem.cluster;
        let mut amounts: Vec<_> =
            cluster.regions().map(|region| cluster.load(region, load)).collect();
        let count = amounts.len() / cluster.live_servers().len().max(2);
        if count == 0 {
            return 0.0;
        }
        let (lightest, ..) = amounts.select_nth_unstable_by(count, f64::total_cmp);
        lightest.iter().sum::<f64>() / count as f64
    }

    /// Notes the regions that fill a server by themselves, where that server is about as light as
    /// it can be. So such a region is not bounced, and its neighbours count for little.
    fn note_filling_regions(&self, load: LoadId, places: &mut [Place]) {
        let Problem { cluster, eligibility, config, .. } = self.problem;
        let held = cluster.load_by_server(load, cluster.start());
        let tolerated = 1.0 + config.trigger.load_tolerance + self.noise;
        for (region, server) in cluster.start().assigned() {
            let (amount, place) = (cluster.load(region, load), &mut places[server.index()]);
            if amount > place.fair.max(place.filled_by)
                && held[server] <= tolerated * place.unavoidable
                && held[server] - amount <= tolerated * place.fair
                && eligibility.pool_of(region).contains(server)
            {
                place.filled_by = amount;
            }
        }
    }

    fn target(&self, load: LoadId, place: &Place) -> Target {
        if place.capacity == 0.0 {
            Target::default()
        } else if load.is_count() {
            let regions = self.problem.cluster.regions().len().max(1) as f64;
            Band::new(place.fair, self.drift).target(place.fair, (regions * place.capacity).recip())
        } else if load.is_size() {
            self.size_target(place)
        } else {
            self.traffic_target(place)
        }
    }

    fn size_target(&self, place: &Place) -> Target {
        let scale = place.fair.max(place.least_scale);
        let tolerance = self.problem.config.trigger.load_tolerance * scale;
        let slope =
            Slope { start: place.fair, factor: per_square(place, scale), linear: 0.0, tolerance };
        let mut target = Target { low: slope, high: slope, fair: place.fair };
        if place.reserve_line < place.fair + tolerance {
            target.high = self.overshoot(place, place.reserve_line, scale, 0.0);
        }
        target
    }

    fn traffic_target(&self, place: &Place) -> Target {
        let config = self.problem.config;
        let (tolerance, noise) = (config.trigger.load_tolerance, self.noise);
        let own = place.fair.max(place.filled_by);
        let scale = own.max(place.least_scale);
        let low = Slope {
            start: own + noise * scale,
            factor: per_square(place, scale) * BELOW_THE_CEILING,
            linear: 0.0,
            tolerance: tolerance * scale,
        };
        let scale = place.unavoidable.max(place.least_scale);
        let ceiling = place.unavoidable + (config.balance.headroom + noise) * scale;
        let high = if place.reserve_line < ceiling {
            self.overshoot(place, place.reserve_line, place.fair.max(place.least_scale), 0.0)
        } else {
            self.overshoot(
                place,
                ceiling,
                scale,
                (tolerance - config.balance.headroom).max(0.0) * scale,
            )
        };
        Target { low, high, fair: place.fair }
    }

    fn overshoot(&self, place: &Place, start: f64, scale: f64, tolerance: f64) -> Slope {
        let urgency = 1.0 + EXTRA_URGENCY * (place.forced / scale).min(1.0).powi(4);
        let factor = OVERSHOOT * urgency * per_square(place, scale);
        Slope { start, factor, linear: 2.0 * OVERSHOOT_LEAD * scale, tolerance }
    }

    /// A host is judged by the sums of its servers. Of traffic, only the overshoot counts.
    fn host_targets(&self, load: LoadId, weight: f64, servers: &[Place]) -> Vec<Target> {
        let cluster = self.problem.cluster;
        let hosts = cluster.domains(Level::Host);
        let mut places =
            vec![Place { reserve_line: f64::INFINITY, ..Place::default() }; hosts.count()];
        for &id in cluster.live_servers() {
            let (host, server) = (&mut places[hosts.of(id)], &servers[id.index()]);
            host.importance += server.importance;
            host.capacity += server.capacity;
            host.fair += server.fair;
            host.unavoidable = host.unavoidable.max(server.unavoidable).max(host.fair);
            host.least_scale = host.least_scale.max(server.least_scale);
        }
        let target = |place| {
            let mut target = self.target(load, place);
            target.low.factor *= if load.is_traffic() { 0.0 } else { weight };
            target.high.factor *= weight;
            target
        };
        places.iter().map(target).collect()
    }
}

fn per_square(place: &Place, scale: f64) -> f64 {
    if scale > 1e-100 { place.importance / (scale * scale) } else { 0.0 }
}
