//! Divides the servers between the two sides of `apart`, and turns that into confinements.

use std::{cmp::Reverse, collections::BTreeMap};

use indexmap::IndexSet;

use super::supply::{Breadths, Demand, Division, Supply};
use super::{
    eligibility::{Eligibility, Pool},
    rules::Rule,
};
use crate::model::{Cluster, GroupId, IdMap, Placement, PoolId, RegionSet, ServerId, ServerSet};
use crate::rule::{Confinement, Separation};
use crate::snapshot::ServerState;

pub(super) struct Separator<'a> {
    cluster: &'a Cluster<'a>,
    now: &'a Placement,
    breadths: &'a Breadths,
    /// Where regions may go, by the other rules and by the divisions so far.
    pools: IndexSet<ServerSet>,
    pool_of: Vec<PoolId>,
}

/// One side's regions in one group.
#[derive(Default)]
struct Side {
    demand: Demand,
    pools: foldhash::HashSet<PoolId>,
}

impl<'a> Separator<'a> {
    pub(super) fn new(
        cluster: &'a Cluster,
        now: &'a Placement,
        eligibility: &Eligibility,
        breadths: &'a Breadths,
    ) -> Self {
        let members =
            |pool: &Pool| ServerSet::new(cluster.servers().len(), pool.servers.iter().copied());
        let pools = eligibility.pools().iter().map(members).collect();
        let pool_of = cluster.regions().map(|region| eligibility.pool_id(region)).collect();
        Self { cluster, now, breadths, pools, pool_of }
    }

    /// Rules come in priority order, and each divides what the earlier ones leave to its sides.
    pub(super) fn separate(&mut self, rule: &mut Rule) {
        let Some(separation) = &rule.setup.separation else { return };
        let Some(given) = self.divide(separation) else {
            return rule.setup.stand_down("the two sides have only one server to share");
        };
        for (side, other) in [(0, 1), (1, 0)] {
            let barred = ServerSet::new(self.cluster.servers().len(), given[other].iter().copied());
            self.narrow(&separation.sides[side], &barred);
            rule.setup.confinements.push(Confinement {
                regions: separation.sides[side].clone(),
                barred,
                is_counted: true,
                why: format!("the server is kept for {}", separation.names[other]).into(),
            });
        }
    }

    /// As in `eligibility`, a rule that would leave a region no server gives way.
    fn narrow(&mut self, regions: &RegionSet, barred: &ServerSet) {
        let mut narrowed = IdMap::default();
        for region in regions.iter() {
            let pool = self.pool_of[region];
            self.pool_of[region] = *narrowed.entry(pool).or_insert_with(|| {
                let mut servers = self.pools[pool.index()].clone();
                if !servers.is_within(barred) {
                    servers.remove_all(barred);
                }
                PoolId::new(self.pools.insert_full(servers).0)
            });
        }
    }

    /// The servers of each side, or `None` if some group can't be divided.
    fn divide(&self, separation: &Separation) -> Option<[Vec<ServerId>; 2]> {
        let cluster = self.cluster;
        let mut held = vec![[0i64; 2]; cluster.servers().len()];
        let mut groups = BTreeMap::<Option<GroupId>, (&[ServerId], [Side; 2])>::new();
        for (number, regions) in separation.sides.iter().enumerate() {
            for region in regions.iter() {
                if let Some(server) = self.now.server_of(region) {
                    held[server][number] += 1;
                }
                if cluster.starts_on(region, ServerState::Cordoned) {
                    continue;
                }
                let (table, pool) = (cluster.table_of(region), self.pool_of[region]);
                let (servers, sides) = groups.entry(cluster.table_group(table)).or_default();
                *servers = cluster.servers_for(table);
                sides[number].demand.add_region(cluster, self.breadths, region);
                sides[number].pools.insert(pool);
            }
        }
        let mut owners = vec![None; held.len()];
        for (servers, sides) in groups.values() {
            for (server, side) in self.divide_group(servers, sides, &held)? {
                owners[server] = Some(side);
            }
        }
        let mut given = [Vec::new(), Vec::new()];
        for server in cluster.servers() {
            // No group deals out a cordoned server, or one to which regions have only strayed.
            let [first, second] = held[server];
            let keeps_regions =
                matches!(cluster.state(server), ServerState::Live | ServerState::Cordoned);
            let by_majority =
                (keeps_regions && first + second > 0).then_some(usize::from(second > first));
            if let Some(side) = owners[server].or(by_majority) {
                given[side].push(server);
            }
        }
        Some(given)
    }

    /// A server that holds one side only keeps it. The others are dealt out so that the sides get
    /// servers in proportion to their regions, with the fewest moves.
    fn divide_group(
        &self,
        servers: &[ServerId],
        [first, second]: &[Side; 2],
        held: &[[i64; 2]],
    ) -> Option<Vec<(ServerId, usize)>> {
        let cluster = self.cluster;
        if first.demand.regions == 0 || second.demand.regions == 0 {
            return Some(Vec::new());
        }
        let [for_first, for_second] = [first, second].map(|side| {
            let mut usable = ServerSet::new(held.len(), []);
            for pool in &side.pools {
                usable.add_all(&self.pools[pool.index()]);
            }
            usable
        });
        let (mut firsts, mut seconds, mut contested) = (Vec::new(), Vec::new(), Vec::new());
        for &server in servers {
            match (for_first.contains(server), for_second.contains(server)) {
                (true, false) => firsts.push(server),
                (false, true) => seconds.push(server),
                (true, true) => contested.push(server),
                (false, false) => {}
            }
        }
        let purity = |server: ServerId| {
            let [first, second] = held[server.index()];
            i32::from(second == 0) - i32::from(first == 0)
        };
        contested
            .sort_by_key(|&id| Reverse((purity(id), held[id.index()][0] - held[id.index()][1])));
        let pure = |side| contested.iter().filter(|&&server| purity(server) == side).count();
        let all = firsts.len() + seconds.len() + contested.len();
        if all < 2 {
            return None;
        }
        let share =
            first.demand.regions as f64 / (first.demand.regions + second.demand.regions) as f64;
        let wanted = ((share * all as f64).round() as usize)
            .clamp(firsts.len() + pure(1), all - seconds.len() - pure(-1))
            .clamp(1, all - 1);

        let division = Division {
            group: &Supply::of(cluster, servers),
            own: &first.demand,
            taken: Supply::of(cluster, &firsts),
            rest: &second.demand,
            left: Supply::of(cluster, &[&seconds[..], &contested].concat()),
        };
        // The second side may need more servers than its share, for its replicas or the limits.
        let can_spare = |server, _: &Supply, chosen: &[ServerId]| {
            let is_last = |pool: &ServerSet| {
                pool.contains(server)
                    && pool.iter().all(|own| own == server || chosen.contains(&own))
            };
            !second.pools.iter().any(|pool| is_last(&self.pools[pool.index()]))
        };
        let take = |wanted| division.clone().take(cluster, wanted, &contested, can_spare).ok();
        let fewer = std::iter::successors(Some(wanted), |&wanted| {
            (wanted > 1).then(|| wanted - wanted.div_ceil(8))
        });
        let mut chosen = fewer.into_iter().find_map(take).unwrap_or_else(|| {
            contested[..wanted.saturating_sub(firsts.len()).min(contested.len())].to_vec()
        });
        chosen.sort();
        let side_of = |server| (server, usize::from(chosen.binary_search(&server).is_err()));
        let uncontested = firsts.iter().map(|&id| (id, 0)).chain(seconds.iter().map(|&id| (id, 1)));
        Some(uncontested.chain(contested.iter().copied().map(side_of)).collect())
    }
}
