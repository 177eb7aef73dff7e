//! What each region may leave its server for.

use super::rules::Rule;
use crate::config::{Config, Scope};
use crate::model::{Cluster, RegionSet};
use crate::snapshot::ServerState;

/// What a region may leave its server for. Each level includes those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mobility {
    Never,
    /// To make room for a region that has to move.
    ForRoom,
    ForRules,
    Free,
}

pub(super) fn of_regions(cluster: &Cluster, config: &Config, rules: &[Rule]) -> Vec<Mobility> {
    let mut mobility = vec![Mobility::Free; cluster.regions().len()];
    for (id, region) in cluster.listed_regions() {
        if region.frozen {
            mobility[id] = Mobility::Never;
        } else if region.cooling_down {
            mobility[id] = Mobility::ForRules;
        }
    }
    let frozen = rules.iter().flat_map(|rule| rule.setup.frozen.ranges().iter().cloned());
    for region in RegionSet::of_ranges(frozen).iter() {
        mobility[region] = Mobility::Never;
    }
    for region in cluster.regions() {
        let is_group_down = cluster.table_group(cluster.table_of(region)).is_none();
        // Meta moves alone, so in a plan of one wave it would keep all others waiting.
        let fills_the_wave = config.waves.single && cluster.is_meta(region);
        let own = mobility[region];
        mobility[region] = match cluster.home(region).map(|home| cluster.state(home)) {
            None | Some(ServerState::Dead) => Mobility::Free,
            Some(ServerState::Cordoned) => Mobility::Never,
            _ if own == Mobility::Never => own,
            Some(ServerState::Draining) => Mobility::Free,
            _ if config.scope == Scope::Drain => Mobility::ForRoom,
            _ if is_group_down || fills_the_wave => Mobility::ForRules,
            _ => own,
        };
    }
    mobility
}
