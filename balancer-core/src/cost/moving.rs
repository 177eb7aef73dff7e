//! The costs of moving itself, which every profile shares.

use super::bulk::Bulk;
use crate::model::{Cluster, LoadId, RegionId, ServerId};
use crate::tracker::PerRegion;

/// `None` for another name, and for a cost that the cluster gives no data for. Each is the mean
/// over so many `regions` of what those pay that have left home.
pub(super) fn start<'a>(
    name: &str,
    cluster: &'a Cluster,
    regions: usize,
) -> Option<Box<dyn Bulk + 'a>> {
    let per_region = (regions.max(1) as f64).recip();
    let size = || {
        let mean = cluster.total_load(LoadId::STOREFILE_MB) * per_region;
        move |region| {
            if mean > 0.0 { cluster.load(region, LoadId::STOREFILE_MB) / mean } else { 1.0 }
        }
    };
    Some(match name {
        "moves" => moving(cluster, move |_, _| per_region),
        "moved_mb" => {
            let size = size();
            moving(cluster, move |region, _| per_region * size(region))
        }
        "moved_requests" => {
            let total: f64 = LoadId::REQUESTS.iter().map(|&kind| cluster.total_load(kind)).sum();
            let share = |region| (cluster.requests(region) / total) as f32;
            let shares: Vec<_> = (total > 0.0).then(|| cluster.regions().map(share).collect())?;
            moving(cluster, move |region, _| shares[region].into())
        }
        "copied_mb" => {
            let size = size();
            moving(cluster, move |region, to| {
                per_region * size(region) * (1.0 - cluster.share_on(cluster.locality(), region, to))
            })
        }
        "cross_rack" => {
            let size = size();
            moving(cluster, move |region, to| {
                let crosses = cluster
                    .home(region)
                    .is_some_and(|home| cluster.rack_of(home) != cluster.rack_of(to));
                // Half by count, so that empty regions don't cross for nothing.
                per_region * f64::from(crosses) * size(region).midpoint(1.0)
            })
        }
        _ => return None,
    })
}

fn moving<'a>(
    cluster: &'a Cluster,
    price: impl Fn(RegionId, ServerId) -> f64 + Send + Sync + 'a,
) -> Box<dyn Bulk + 'a> {
    let start = cluster.start();
    let score = move |region, on: Option<ServerId>| {
        on.map_or(0.0, |to| f64::from(on != start.server_of(region)) * price(region, to))
    };
    Box::new(PerRegion { cluster, score, describe: |_, _| String::new() })
}
