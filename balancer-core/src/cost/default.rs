//! The default profile's costs, other than those of balance, by name.

use super::replicas::{CrowdingCost, SiblingPairs};
use super::{affinity::Affinity, bulk::Bulk, moving, spread::SpreadSkew, tables::TableSpread};
use crate::model::{ByteShares, Level, LoadId, Placement};
use crate::problem::{Mobility, Problem};

/// `None` for a cost of balance, and for one that the cluster gives no data for.
pub(super) fn start<'a>(
    name: &str,
    problem: &'a Problem,
    now: &Placement,
) -> Option<Box<dyn Bulk + 'a>> {
    let cluster = problem.cluster;
    let tables = |load| Box::new(TableSpread::new(problem, load, now));
    let at_hand = |shares, level| Box::new(affinity(problem, shares, level, now));
    let crowding =
        |counts: fn(Level) -> bool| Box::new(CrowdingCost(SiblingPairs::new(problem, counts, now)));
    let (locality, cached) = (cluster.locality(), cluster.cached());
    Some(match name {
        "table_skew" => tables(LoadId::REGIONS),
        "table_storefile_mb" => tables(LoadId::STOREFILE_MB),
        "table_read_rate" => tables(LoadId::READ_RATE),
        "table_write_rate" => tables(LoadId::WRITE_RATE),
        "spread_skew" => Box::new(SpreadSkew::new(problem, now)?),
        "server_locality" if locality.has_items() => at_hand(locality, Level::Host),
        "rack_locality" if locality.has_items() => at_hand(locality, Level::Rack),
        "cached" if cached.has_items() => at_hand(cached, Level::Host),
        "replica_host" if cluster.has_replicas() => crowding(|level| level <= Level::Host),
        "replica_rack" if cluster.has_replicas() => crowding(|level| level >= Level::Rack),
        _ => return moving::start(name, cluster, cluster.regions().len()),
    })
}

fn affinity(problem: &Problem, shares: &ByteShares, level: Level, now: &Placement) -> Affinity {
    let cluster = problem.cluster;
    let mut domain_of_host = vec![0; cluster.domains(Level::Host).count()];
    for server in cluster.servers() {
        domain_of_host[cluster.host_of(server)] = cluster.domains(level).of(server) as u32;
    }
    let size_load = cluster.size_load();
    Affinity::new(cluster, level, now, |region, found| {
        let is_stuck = problem.mobility[region] == Mobility::Never
            && !cluster.home(region).is_some_and(|id| cluster.is_live(id));
        let size = if is_stuck { 0.0 } else { cluster.load(region, size_load) };
        for &(host, share) in shares.get(region.index()) {
            match found.iter_mut().find(|known| known.0 == domain_of_host[host]) {
                // Two hosts of a rack may hold the same blocks.
                Some(known) => known.1 = known.1.max(size * share),
                None => found.push((domain_of_host[host], size * share)),
            }
        }
        size
    })
}
