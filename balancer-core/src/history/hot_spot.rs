//! Finds the server groups whose traffic is too uneven to wait for a restart to end.

use foldhash::HashSet;

use crate::config::Config;
use crate::model::{Cluster, LoadId};
use crate::problem::Problem;
use crate::snapshot::Snapshot;

/// A server is hot with more than this many times its share of one kind of request.
const HOT_SHARE: f64 = 2.0;

/// The groups with a hot server. `is_displaced` takes a region's index, and says whether it will
/// go back to an emptied server anyway.
pub(super) fn groups<'a>(
    snapshot: &'a Snapshot,
    is_displaced: impl Fn(usize) -> bool,
    config: &Config,
) -> HashSet<&'a str> {
    let mut hot = HashSet::default();
    // The history has no rules or costs of the caller's, so it leaves out what names those.
    let config = Config { weights: Default::default(), ..config.clone() };
    // The planner refuses a snapshot or a config that is wrong.
    let Ok(cluster) = Cluster::new(snapshot, &config) else { return hot };
    let Ok(problem) = Problem::new(&cluster, &config, &[], &[], cluster.start()) else {
        return hot;
    };
    for kind in LoadId::REQUESTS.into_iter().filter(|&kind| cluster.has_load(kind)) {
        // For each server, its own traffic, and that of its busiest region, which no move makes smaller.
        let mut traffic = vec![(0.0, 0.0f64); cluster.servers().len()];
        for (region, on) in cluster.start().assigned() {
            if !is_displaced(cluster.place_in_snapshot(region)) {
                let ((own, largest), rate) = (traffic[on], cluster.load(region, kind));
                traffic[on] = (own + rate, largest.max(rate));
            }
        }
        for &server in cluster.live_servers() {
            let (share, (own, largest)) = (problem.shares.fair(server, kind), traffic[server]);
            if own - largest
                > share + (HOT_SHARE - 1.0) * share.max(problem.least_scale(server, kind))
            {
                hot.insert(snapshot.servers[server].group_name());
            }
        }
    }
    hot
}
