//! What must hold on the way. The search, the ordering and the waves keep to this list, and the
//! checker holds every plan to it.
//!
//! After every move:
//!
//! 1. The region was free to leave: not frozen, and not cooling down unless it moves for a rule.
//! 2. Its replicas are no more crowded than at the start. A region that has to move may crowd them
//!    as little as any server outside a small rack would.
//! 3. Its new server is within its limits, unless the region was offline.
//! 4. If it moved for cost, no rule's count has risen.
//! 5. The budgets hold, unless the region was offline.
//!
//! In every wave:
//!
//! 6. Points 2 to 4 hold for any subset of its moves. For a rule that keeps its own count, they
//!    hold in the plan's order.
//! 7. At most one replica of a region moves, and meta moves alone.
//! 8. At most `waves.per_server` regions enter a server, and as many leave it.

use super::replica_bounds::ReplicaBounds;
use crate::config::Config;
use crate::model::{Cluster, Crowding, Move, Placement, RegionId, ServerId};

/// A sum may pass its limit by this fraction: 0.1 + 0.2 fits under 0.3.
pub(crate) const LIMIT_TOLERANCE: f64 = 1e-9;
/// HBase never caps a plan below this by `maxMovePercent`.
const LEAST_CAP_BY_FRACTION: u64 = 600;

pub(crate) struct Safety {
    pub(crate) replicas: ReplicaBounds,
    pub(crate) budgets: Budgets,
    /// The most moves into a server in one wave, and out of it. In a single wave, a budget does this.
    pub(crate) wave_per_server: Option<u32>,
    pub(crate) is_one_wave: bool,
}

/// The most that one plan may move.
#[derive(Clone, Copy, Default)]
pub(crate) struct Budgets {
    pub(crate) moves: Option<u64>,
    pub(crate) megabytes: Option<f64>,
    /// Moves into any one server, and out of it.
    pub(crate) per_server: Option<u32>,
}

impl Budgets {
    pub(crate) fn has_total(&self) -> bool {
        self.moves.is_some() || self.megabytes.is_some()
    }
}

impl Safety {
    pub(super) fn new(cluster: &Cluster, config: &Config, replicas: ReplicaBounds) -> Self {
        let (given, waves, regions) = (&config.budget, &config.waves, cluster.regions().len());
        let by_fraction =
            |fraction| ((fraction * regions as f64) as u64).max(LEAST_CAP_BY_FRACTION);
        let caps = given.max_moves.into_iter().chain(given.max_move_fraction.map(by_fraction));
        let budgets = Budgets {
            moves: caps.min().filter(|&most| most < regions as u64),
            megabytes: given.max_moved_mb,
            per_server: given.max_moves_per_server.or(waves.single.then_some(waves.per_server)),
        };
        let wave_per_server = (!waves.single).then_some(waves.per_server);
        Self { replicas, budgets, wave_per_server, is_one_wave: waves.single }
    }

    /// Whether the move breaks point 2. The planner is stricter than that: it allows no more
    /// crowding than there is now, which takes no memory of the start.
    #[inline]
    pub(crate) fn crowds(&self, cluster: &Cluster, now: &Placement, step: Move) -> bool {
        if cluster.set_of(step.region).is_none() {
            return false;
        }
        let pairs = |server| cluster.pairs_with(server, siblings(cluster, now, step.region));
        let there = pairs(step.to);
        if there == Crowding::default() || there <= pairs(step.from) {
            return false;
        }
        let has_to_move = !step.from.is_some_and(|from| cluster.is_live(from));
        !has_to_move
            || self
                .least_crowding(cluster, now, step.region)
                .is_some_and(|(least, _)| least < there)
    }

    /// The fewest pairs that the region can form with its siblings, and a server on which it does.
    pub(crate) fn least_crowding(
        &self,
        cluster: &Cluster,
        now: &Placement,
        region: RegionId,
    ) -> Option<(Crowding, ServerId)> {
        let narrower = cluster.replica_levels().len().saturating_sub(1);
        let mut least = None;
        for servers in self.replicas.candidates(cluster, region) {
            for &server in servers {
                let pairs = cluster.pairs_with(Some(server), siblings(cluster, now, region));
                if least.is_none_or(|(known, _)| pairs < known) {
                    least = Some((pairs, server));
                }
                // No other server of this widest domain is better.
                if pairs[..narrower].iter().all(|&count| count == 0) {
                    break;
                }
            }
        }
        least
    }
}

/// The servers of the region's siblings.
#[inline]
fn siblings(
    cluster: &Cluster,
    now: &Placement,
    region: RegionId,
) -> impl Iterator<Item = ServerId> {
    let others = cluster.replicas_of(region).iter().filter(move |&&other| other != region);
    others.filter_map(|&other| now.server_of(other))
}
