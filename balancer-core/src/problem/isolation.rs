//! Chooses the servers that isolation rules get, and turns that choice into confinements.
//!
//! The choice is the one with the fewest moves from here. Every move towards it makes it cheaper
//! still, so capped rounds keep to it.

use std::{cmp::Reverse, collections::BTreeMap};

use super::supply::{Breadths, Demand, Division, Lack, Supply};
use super::{eligibility::Eligibility, mobility::Mobility, partition::Partition, rules::Rule};
use crate::model::{ClassId, Cluster, GroupId, IdMap, Placement, PoolId, RegionId, RegionSet};
use crate::model::{ServerId, ServerSet};
use crate::rule::{Confinement, Priority};
use crate::snapshot::ServerState;
use crate::tracker::Tracker;

/// A server with some of a tenant's regions stays its own while the others on it are at most this
/// part of a usual server's. Strays don't make meta move to a server that happens to be empty.
const MOST_STRAYS: f64 = 0.25;
/// Rules with counts of their own are asked about so many of a tenant's regions.
const REGIONS_ASKED_ABOUT: usize = 8;

/// Servers that are kept for some regions.
pub(crate) struct Dedication {
    pub(crate) servers: Vec<ServerId>,
    pub(crate) regions: RegionSet,
    rules: Vec<usize>,
}

/// Regions of one group that the same rules isolate, and that so may share servers.
#[derive(Default)]
struct Tenant {
    rules: Vec<usize>,
    regions: Vec<RegionId>,
    demand: Demand,
}

/// How well a server suits a tenant. Lower is better, field by field.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Fitness {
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
struct Group<'a> {
    isolator: &'a Isolator<'a>,
    census: &'a Census,
    whole: Supply,
    left: Supply,
    free: Vec<ServerId>,
    /// For each pool, its free servers, and its regions that have no dedicated server.
    pools: IdMap<PoolId, (usize, usize)>,
}

/// What all groups share.
struct Census {
    /// For each server, its regions, and those of them that can't move.
    held: Vec<(i64, i64)>,
    /// For each isolated region that was asked about, how much other rules object to each server.
    objections: IdMap<RegionId, Vec<i64>>,
}

/// The regions of one group.
#[derive(Default)]
struct Residents {
    tenants: Vec<Tenant>,
    others: Demand,
    in_pool: IdMap<PoolId, usize>,
}

impl Isolator<'_> {
    /// Dedicates servers, and adds to each rule the confinements that follow. A rule for which
    /// the servers are too few stands down, the latest first.
    pub(super) fn dedicate(&self, rules: &mut [Rule]) -> Vec<Dedication> {
        let census = self.census(rules);
        // What stands down must not depend on where regions are, or plans could undo each other.
        let feasible = loop {
            let (dedications, failures) = self.deal(rules, &census, false);
            if failures.is_empty() {
                break dedications;
            }
            for (rule, why) in failures {
                rules[rule].setup.stand_down(why);
            }
        };
        let (cheapest, failures) = self.deal(rules, &census, true);
        let dedications = if failures.is_empty() { cheapest } else { feasible };
        self.confine(rules, &dedications, &census);
        dedications
    }

    fn census(&self, rules: &[Rule]) -> Census {
        let cluster = self.cluster;
        let mut held = vec![(0, 0); cluster.servers().len()];
        for (region, on) in self.now.assigned() {
            held[on].0 += 1;
            held[on].1 += i64::from(self.mobility[region.index()] == Mobility::Never);
        }
        // What rules say of an empty cluster stays the same from plan to plan.
        let empty = &Placement::empty(cluster.regions().len());
        let higher =
            rules.iter().filter(|rule| rule.is_in_force() && rule.priority() < Priority::Isolation);
        let trackers: Vec<_> = higher.filter_map(|rule| rule.own_count(cluster, empty)).collect();
        let mut objections = IdMap::default();
        let isolated = rules.iter().filter_map(|rule| rule.setup.isolation.as_ref());
        for isolation in isolated.filter(|_| !trackers.is_empty()) {
            let stride = isolation.regions.len().div_ceil(REGIONS_ASKED_ABOUT).max(1);
            for region in isolation.regions.iter().step_by(stride) {
                let against = |server| {
                    trackers
                        .iter()
                        .map(|rule| rule.delta(empty, &[empty.moving(region, server)]))
                        .sum()
                };
                objections.insert(region, cluster.servers().map(against).collect());
            }
        }
        Census { held, objections }
    }

    fn residents(&self, rules: &[Rule]) -> BTreeMap<GroupId, Residents> {
        let cluster = self.cluster;
        let (mut numbers, mut sets) = (Vec::new(), Vec::new());
        for (number, rule) in rules.iter().enumerate().filter(|(_, rule)| rule.is_in_force()) {
            if let Some(isolation) = &rule.setup.isolation {
                numbers.push(number);
                sets.push(&isolation.regions);
            }
        }
        let Partition { class_of, sets_of } = Partition::new(cluster.regions().len(), &sets);
        let mut groups = BTreeMap::<GroupId, Residents>::new();
        let mut tenants = IdMap::<(GroupId, ClassId), Tenant>::default();
        for table in cluster.tables() {
            // A table whose group is down takes no server from another group.
            let Some(group) = cluster.table_group(table) else { continue };
            let residents = groups.entry(group).or_default();
            for region in cluster.regions_of(table) {
                if cluster.starts_on(region, ServerState::Cordoned) {
                    continue;
                }
                *residents.in_pool.entry(self.eligibility.pool_id(region)).or_default() += 1;
                let class = class_of[region];
                if sets_of[class].is_empty() {
                    residents.others.add_region(cluster, self.breadths, region);
                } else {
                    let tenant = tenants.entry((group, class)).or_default();
                    tenant.regions.push(region);
                    tenant.demand.add_region(cluster, self.breadths, region);
                }
            }
        }
        for ((group, class), tenant) in tenants {
            let rules = sets_of[class].iter().map(|&set| numbers[set]).collect();
            groups.entry(group).or_default().tenants.push(Tenant { rules, ..tenant });
        }
        for residents in groups.values_mut() {
            residents.tenants.sort_by(|a, b| a.rules.cmp(&b.rules));
        }
        groups
    }

    /// The dedications, and the rules that got none, with why.
    fn deal(
        &self,
        rules: &[Rule],
        census: &Census,
        saves_moves: bool,
    ) -> (Vec<Dedication>, Vec<(usize, String)>) {
        let cluster = self.cluster;
        let (mut dedications, mut failures) = (Vec::new(), Vec::new());
        for Residents { tenants, others, in_pool } in self.residents(rules).into_values() {
            let Some(first) = tenants.first() else { continue };
            let servers = cluster.servers_for(cluster.table_of(first.regions[0]));
            let mut group = Group::new(self, census, servers, in_pool);
            let wanted = |tenant: &Tenant| {
                let isolations =
                    tenant.rules.iter().filter_map(|&rule| rules[rule].setup.isolation.as_ref());
                isolations.map(|isolation| isolation.servers).fold(1, usize::max)
            };
            let claims = saves_moves.then(|| group.claims(&tenants, wanted));
            let mut homeless = others;
            for (index, tenant) in tenants.iter().enumerate() {
                let mut rest = homeless.clone();
                for later in &tenants[index + 1..] {
                    rest.add(&later.demand);
                }
                let ranked = group.rank(tenant, index, claims.as_ref(), &rest);
                match group.take(tenant, wanted(tenant), &rest, &ranked) {
                    Ok(servers) => dedications.push(Dedication {
                        servers,
                        regions: tenant.regions.iter().copied().collect(),
                        rules: tenant.rules.clone(),
                    }),
                    Err(lack) => {
                        homeless.add(&tenant.demand);
                        let table = cluster.table_name(cluster.table_of(tenant.regions[0]));
                        let lack = match ranked.len() {
                            0 => "other rules keep it off every free server".to_owned(),
                            _ => lack.describe(cluster),
                        };
                        let why =
                            format!("{lack}, so too few servers can be dedicated to {table:?}");
                        failures.push((tenant.rules[tenant.rules.len() - 1], why));
                    }
                }
            }
        }
        (dedications, failures)
    }

    fn confine(&self, rules: &mut [Rule], dedications: &[Dedication], census: &Census) {
        let cluster = self.cluster;
        let all = cluster.regions_in(cluster.tables());
        let guests =
            cluster.regions_in(cluster.tables().filter(|&id| cluster.table_group(id).is_none()));
        let live = cluster.servers_where(|server| cluster.is_live(server));
        for (number, rule) in rules.iter_mut().enumerate().filter(|(_, rule)| rule.is_in_force()) {
            let Some(isolation) = &rule.setup.isolation else { continue };
            let (own, others) =
                (isolation.regions.without(&guests), all.without(&isolation.regions));
            let given = dedications.iter().filter(|one| one.rules.contains(&number));
            let dedicated =
                ServerSet::new(census.held.len(), given.flat_map(|one| one.servers.clone()));

            // A cordoned server keeps its regions, so it is at fault only if it holds both kinds.
            let mut cordoned = IdMap::<ServerId, i64>::default();
            for server in own.iter().filter_map(|region| self.now.server_of(region)) {
                if cluster.state(server) == ServerState::Cordoned {
                    *cordoned.entry(server).or_default() += 1;
                }
            }
            let mixed = cordoned.into_iter().filter(|&(id, own)| census.held[id].0 > own);
            let mut shared = ServerSet::new(census.held.len(), mixed.map(|(id, _)| id));
            shared.add_all(&live);
            shared.remove_all(&dedicated);

            for (regions, barred, why) in [
                (own, shared, "isolation keeps it on dedicated servers"),
                (others, dedicated, "the server is dedicated to other regions"),
            ] {
                let why = why.into();
                rule.setup.confinements.push(Confinement {
                    regions,
                    barred,
                    is_counted: true,
                    why,
                });
            }
        }
    }
}

impl<'a> Group<'a> {
    fn new(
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
    fn claims(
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

    fn rank(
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

    fn take(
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
