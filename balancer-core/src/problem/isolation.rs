//! Gives isolation rules their servers, and turns that into confinements.

use std::collections::BTreeMap;

use super::isolation_choice::{Census, Group, Isolator, Tenant};
use super::{mobility::Mobility, partition::Partition, rules::Rule, supply::Demand};
use crate::model::{ClassId, GroupId, IdMap, Placement, PoolId, RegionSet, ServerId, ServerSet};
use crate::rule::{Confinement, Priority};
use crate::snapshot::ServerState;
use crate::tracker::Tracker;

/// Rules with counts of their own are asked about so many of a tenant's regions.
const REGIONS_ASKED_ABOUT: usize = 8;

/// Servers that are kept for some regions.
pub(crate) struct Dedication {
    pub(crate) servers: Vec<ServerId>,
    pub(crate) regions: RegionSet,
    pub(super) rules: Vec<usize>,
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
