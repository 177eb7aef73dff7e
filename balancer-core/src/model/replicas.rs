//! How closely the replicas of a region sit together.

use super::cluster::Cluster;
use super::domains::{Domains, MAX_LEVELS};
use super::ids::{RegionId, ServerId, SetId};
use crate::snapshot::ServerState;

/// Pairs of replicas that share a domain, for each of [`Cluster::replica_levels`]. The narrowest
/// level comes first, so it decides a comparison.
pub(crate) type Crowding = [u16; MAX_LEVELS];

impl Cluster<'_> {
    /// All replicas of the region, itself included; empty if it has no sibling.
    #[inline]
    pub fn replicas_of(&self, region: RegionId) -> &[RegionId] {
        self.set_of(region).map_or(&[], |set| self.members(set))
    }

    #[inline]
    pub(crate) fn set_of(&self, region: RegionId) -> Option<SetId> {
        self.regions.info[region].set
    }

    #[inline]
    pub(crate) fn members(&self, set: SetId) -> &[RegionId] {
        self.regions.sets.get(set.index())
    }

    pub(crate) fn sets(&self) -> impl ExactSizeIterator<Item = SetId> + use<> {
        (0..self.regions.sets.len()).map(SetId::new)
    }

    pub(crate) fn has_replicas(&self) -> bool {
        self.regions.sets.has_items()
    }

    pub(crate) fn replica_levels(&self) -> &[Domains] {
        &self.servers.replica_levels
    }

    /// The pairs that a replica on `server` forms with siblings on `others`. One that is offline
    /// forms none.
    #[inline]
    pub(crate) fn pairs_with(
        &self,
        server: Option<ServerId>,
        others: impl Iterator<Item = ServerId>,
    ) -> Crowding {
        let mut pairs = Crowding::default();
        let is_up = |&server: &ServerId| self.state(server) != ServerState::Dead;
        let Some(server) = server.filter(is_up) else { return pairs };
        for other in others.filter(is_up) {
            for (pairs, domains) in pairs.iter_mut().zip(self.replica_levels()) {
                *pairs += u16::from(domains.of(other) == domains.of(server));
            }
        }
        pairs
    }

    /// The pairs among replicas on these servers.
    pub(crate) fn pairs_among(&self, servers: &[ServerId]) -> Crowding {
        let mut all = Crowding::default();
        for (index, &server) in servers.iter().enumerate() {
            let more = self.pairs_with(Some(server), servers[..index].iter().copied());
            all = std::array::from_fn(|level| all[level] + more[level]);
        }
        all
    }

    /// Such as `replicas of region "r" share a rack: they are on "rs1", "rs2"`.
    pub(crate) fn describe_crowding(&self, set: SetId, level: usize, on: &[ServerId]) -> String {
        let first = self.region(self.members(set)[0]);
        let primary = first.primary().unwrap_or(&first.name);
        let level = self.replica_levels()[level].level.word();
        let servers: Vec<_> = on.iter().map(|&id| format!("{:?}", self.server(id).name)).collect();
        format!(
            "replicas of region {primary:?} share a {level}: they are on {}",
            servers.join(", ")
        )
    }
}
