//! Chooses a group's dedicated servers.
//!
//! The choice is the one with the fewest moves from here. Every move towards it makes it cheaper
//! still, so capped rounds keep to it.

use std::{cmp::Reverse, collections::BTreeMap};

use super::supply::{Breadths, Demand, Division, Lack, Supply};
use super::{eligibility::Eligibility, mobility::Mobility};
use crate::model::{Cluster, IdMap, Placement, PoolId, RegionId, ServerId};

/// A server with some of a tenant's regions stays its own while the others on it are at most this
/// part of a usual server's. Strays don't make meta move to a server that happens to be empty.
const MOST_STRAYS: f64 = 0.25;

/// Regions of one group that the same rules isolate, and that so may share servers.
#[derive(Default)]
pub(super) struct Tenant {
    pub(super) rules: Vec<usize>,
    pub(super) regions: Vec<RegionId>,
    pub(super) demand: Demand,
}

/// How well a server suits a tenant. Lower is better, field by field.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fitness {
    /// Regions that could not get to this server, or off it.
    stuck: i64,
    suits_another_better: bool,
    is_not_its_own_yet: bool,
    moves: i64,
    /// Where replicas need every rack, the largest misses a server least.
    rack_size: Reverse<usize>,
}

/// What the choice depends on.
pub(super) struct Isolator<'a> {
    pub(super) cluster: &'a Cluster<'a>,
    /// Where the regions are.
    pub(super) now: &'a Placement,
    /// By the rules other than isolation and `apart`.
    pub(super) eligibility: &'a Eligibility,
    pub(super) mobility: &'a [Mobility],
    pub(super) breadths: &'a Breadths,
    pub(super) small_rack_share: f64,
}

/// The servers and regions of one group, as they are dealt out.
pub(super) struct Group<'a> {
    isolator: &'a Isolator<'a>,
    census: &'a Census,
    whole: Supply,
    left: Supply,
    free: Vec<ServerId>,
    /// For each pool, its free servers, and its regions that have no dedicated server.
    pools: IdMap<PoolId, (usize, usize)>,
}

/// What all groups share.
pub(super) struct Census {
    /// For each server, its regions, and those of them that can't move.
    pub(super) held: Vec<(i64, i64)>,
    /// For each isolated region that was asked about, how much other rules object to each server.
    pub(super) objections: IdMap<RegionId, Vec<i64>>,
}

impl<'a> Group<'a> {
    pub(super) fn new(
        isolator: &'a Isolator,
        census: &'a Census,
        servers: &[ServerId],
        in_pool: IdMap<PoolId, usize>,
    ) -> Self {
        let whole = Supply::of(isolator.cluster, servers);
        let size = |pool: PoolId| isolator.eligibility.pools()[pool.index()].servers.len();
        let pools =
            in_pool.into_iter().map(|(pool, regions)| (pool, (size(pool), regions))).collect();
        Self { isolator, census, left: whole.clone(), whole, free: servers.to_vec(), pools }
    }

    /// The free servers that other rules allow to some of the tenant's regions.
    fn fitness(&self, tenant: &Tenant, saves_moves: bool) -> Vec<(Fitness, ServerId)> {
        let Isolator { now, eligibility, mobility, .. } = self.isolator;
        let (mut in_pool, mut own) =
            (BTreeMap::<PoolId, i64>::new(), IdMap::<_, (i64, i64)>::default());
        for &region in &tenant.regions {
            *in_pool.entry(eligibility.pool_id(region)).or_default() += 1;
            let (count, frozen) = own.entry(now.server_of(region)).or_default();
            *count += 1;
            *frozen += i64::from(mobility[region.index()] == Mobility::Never);
        }
        let asked: Vec<_> =
            tenant.regions.iter().filter_map(|id| self.census.objections.get(id)).collect();
        let usual = self.free.iter().map(|&id| self.census.held[id].0).sum::<i64>() as f64
            / self.free.len() as f64;
        let mut all = Vec::with_capacity(self.free.len());
        for &server in &self.free {
            let is_out = |pool: &PoolId| !eligibility.pools()[pool.index()].contains(server);
            let barred: i64 = in_pool.iter().filter(|(pool, _)| is_out(pool)).map(|(_, n)| n).sum();
            if barred == tenant.regions.len() as i64 {
                continue;
            }
            let objections: i64 = asked.iter().map(|by_server| by_server[server]).sum();
            let mut fitness = Fitness { stuck: barred + objections, ..Fitness::default() };
            if saves_moves {
                let (held, frozen) = self.census.held[server];
                let (own, own_frozen) = own.get(&Some(server)).copied().unwrap_or_default();
                let strays = held - own;
                fitness.stuck += (frozen - own_frozen) - own_frozen;
                fitness.is_not_its_own_yet = own == 0 || strays as f64 > MOST_STRAYS * usual;
                fitness.moves = strays - own;
            }
            all.push((fitness, server));
        }
        all
    }

    /// For each server that is some tenant's first choice, the tenant that it suits best. Without
    /// this, an earlier tenant would take the server that a later one has nearly emptied.
    pub(super) fn claims(
        &self,
        tenants: &[Tenant],
        wanted: impl Fn(&Tenant) -> usize,
    ) -> IdMap<ServerId, (Fitness, usize)> {
        let mut claims = IdMap::default();
        for (index, tenant) in tenants.iter().enumerate() {
            let mut best = self.fitness(tenant, true);
            let count = wanted(tenant).max(tenant.demand.replicas);
            if count < best.len() {
                best.select_nth_unstable(count);
                best.truncate(count);
            }
            for (fitness, server) in best {
                let claim = claims.entry(server).or_insert((fitness, index));
                *claim = (fitness, index).min(*claim);
            }
        }
        claims
    }

    pub(super) fn rank(
        &self,
        tenant: &Tenant,
        index: usize,
        claims: Option<&IdMap<ServerId, (Fitness, usize)>>,
        rest: &Demand,
    ) -> Vec<ServerId> {
        let mut all = self.fitness(tenant, claims.is_some());
        for (fitness, server) in &mut all {
            let claim = claims.and_then(|claims| claims.get(server));
            fitness.suits_another_better =
                claim.is_some_and(|&(best, by)| by > index && best < *fitness);
            if rest.replicas > 1 {
                fitness.rack_size = Reverse(self.left.racks(self.isolator.cluster, *server).0);
            }
        }
        all.sort_unstable();
        all.into_iter().map(|(_, server)| server).collect()
    }

    pub(super) fn take(
        &mut self,
        tenant: &Tenant,
        wanted: usize,
        rest: &Demand,
        ranked: &[ServerId],
    ) -> Result<Vec<ServerId>, Lack> {
        let Isolator { cluster, eligibility, .. } = *self.isolator;
        for &region in &tenant.regions {
            self.pools.entry(eligibility.pool_id(region)).or_default().1 -= 1;
        }
        let (own, taken, left) = (&tenant.demand, Supply::of(cluster, &[]), self.left.clone());
        let mut division = Division { group: &self.whole, own, taken, rest, left };
        let is_not_missed = |server, left: &Supply, chosen: &[ServerId]| {
            !self.is_last_of_a_pool(server, chosen) && !self.strains_its_rack(server, left, rest)
        };
        let servers = (division.clone().take(cluster, wanted, ranked, is_not_missed))
            .or_else(|_| division.take(cluster, wanted, ranked, |_, _, _| true))?;
        for &server in &servers {
            self.left.change(cluster, server, -1);
            for (pool, (free, _)) in &mut self.pools {
                *free -= usize::from(eligibility.pools()[pool.index()].contains(server));
            }
        }
        self.free.retain(|server| servers.binary_search(server).is_err());
        Ok(servers)
    }

    /// Whether it is the only server left that a pin allows to some regions.
    fn is_last_of_a_pool(&self, server: ServerId, chosen: &[ServerId]) -> bool {
        self.pools.iter().any(|(pool, &(free, regions))| {
            let pool = &self.isolator.eligibility.pools()[pool.index()];
            let taken = || chosen.iter().filter(|&&other| pool.contains(other)).count();
            regions > 0 && free <= chosen.len() + 1 && pool.contains(server) && free == taken() + 1
        })
    }

    /// Whether replicas that need every rack would overload what is `left` of this server's.
    fn strains_its_rack(&self, server: ServerId, left: &Supply, rest: &Demand) -> bool {
        let (neighbours, racks) = left.racks(self.isolator.cluster, server);
        let room = self.isolator.small_rack_share * (rest.regions * neighbours) as f64
            / left.servers as f64;
        rest.replicas >= racks && neighbours > 0 && rest.replicated as f64 / racks as f64 > room
    }
}
