//! Each server's fair share of each load: by its capacity, as far as eligibility and limits allow.

use super::{eligibility::Eligibility, mobility::Mobility, water_fill::Filling};
use crate::model::{Cluster, LoadId, Placement, RegionId, ServerId, ServerMap, ServerSet};
use crate::threads;

/// The shares that a plan aims for: of every region that will be on a live server.
pub(crate) struct Shares {
    /// For each load. Empty for one that the cluster lacks.
    pub(crate) of_load: Vec<LoadShares>,
    /// For each pool, the part of its regions that each server should hold.
    pub(crate) fractions: Vec<ServerMap>,
}

#[derive(Default)]
pub(crate) struct LoadShares {
    /// For each server.
    pub(crate) fair: Vec<f64>,
    /// For each server, what it would hold if it were as busy as the largest region that it could
    /// get makes the best server for that region. No plan lowers the peak below that.
    pub(crate) forced_by_largest: Vec<f64>,
}

/// Who shares a region's load.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Owner {
    Nobody,
    /// One of [`Ledger::pools`].
    Pool(u32),
    /// It stays on this server.
    Server(ServerId),
}

/// Sums loads by owner, and shares them out.
struct Ledger<'a> {
    cluster: &'a Cluster<'a>,
    pools: Vec<&'a [ServerId]>,
}

/// One load, summed by owner.
struct Totals {
    of_pool: Vec<f64>,
    /// For each pool, its largest region.
    largest: Vec<(f64, Option<RegionId>)>,
    of_server: Vec<f64>,
}

impl<'a> Ledger<'a> {
    fn new(cluster: &'a Cluster, eligibility: &'a Eligibility) -> Self {
        Self { cluster, pools: eligibility.pools().iter().map(|pool| &pool.servers[..]).collect() }
    }

    fn totals(&self, load: LoadId, owners: impl Iterator<Item = (RegionId, Owner)>) -> Totals {
        let mut totals = Totals {
            of_pool: vec![0.0; self.pools.len()],
            largest: vec![(0.0, None); self.pools.len()],
            of_server: vec![0.0; self.cluster.servers().len()],
        };
        for (region, owner) in owners {
            let amount = self.cluster.load(region, load);
            match owner {
                Owner::Nobody => {}
                Owner::Server(server) => totals.of_server[server] += amount,
                Owner::Pool(pool) => {
                    totals.of_pool[pool as usize] += amount;
                    if amount > totals.largest[pool as usize].0 {
                        totals.largest[pool as usize] = (amount, Some(region));
                    }
                }
            }
        }
        totals
    }

    /// The shares, and each pool's flows. Servers are filled to `fullness` of their limits.
    fn share(&self, load: LoadId, totals: &Totals, fullness: f64) -> (Vec<f64>, Vec<Vec<f64>>) {
        let cluster = self.cluster;
        let ceiling =
            |server| cluster.limit(server, load).map_or(f64::INFINITY, |most| most * fullness);
        let ceilings = cluster.servers().map(ceiling).collect();
        let mut shares = totals.of_server.clone();
        let flows =
            Filling { cluster, pools: &self.pools, ceilings }.fill(&totals.of_pool, &mut shares);
        (shares, flows)
    }
}

impl Shares {
    pub(super) fn new(
        cluster: &Cluster,
        eligibility: &Eligibility,
        mobility: &[Mobility],
        limit_reserve: f64,
    ) -> Self {
        let owner = |region: RegionId| {
            let pool = Owner::Pool(eligibility.pool_id(region).index() as u32);
            let Some(home) = cluster.home(region) else { return pool };
            let is_frozen = mobility[region.index()] == Mobility::Never;
            let is_group_down = cluster.table_group(cluster.table_of(region)).is_none();
            match cluster.is_live(home) {
                false if is_frozen => Owner::Nobody,
                true if is_group_down => Owner::Server(home),
                true if is_frozen && !eligibility.pool_of(region).contains(home) => {
                    Owner::Server(home)
                }
                _ => pool,
            }
        };
        let owners: Vec<_> = cluster.regions().map(owner).collect();
        let ledger = Ledger::new(cluster, eligibility);
        let loads: Vec<_> = cluster.loads().collect();
        let mut shared = threads::map(true, &loads, |_, &load| {
            if !cluster.has_load(load) {
                return Default::default();
            }
            let totals = ledger.totals(load, cluster.regions().zip(owners.iter().copied()));
            let fullness = if load.is_count() { 1.0 } else { (1.0 - limit_reserve).max(1e-6) };
            let (fair, flows) = ledger.share(load, &totals, fullness);
            let forced_by_largest = forced_by_largest(&ledger, &totals);
            (
                LoadShares { fair, forced_by_largest },
                if load == LoadId::REGIONS { flows } else { vec![] },
            )
        });
        let mut flows = std::mem::take(&mut shared[LoadId::REGIONS].1);
        flows.resize(ledger.pools.len(), Vec::new());
        let fractions = ledger.pools.iter().zip(flows).map(|(servers, flows)| {
            let total: f64 = flows.iter().sum();
            let mut fractions = ServerMap::new(cluster.servers().len(), servers.len());
            for (&server, flow) in servers.iter().zip(flows) {
                fractions.add(server, (flow / total) as f32);
            }
            fractions
        });
        Self {
            fractions: fractions.collect(),
            of_load: shared.into_iter().map(|one| one.0).collect(),
        }
    }

    pub(crate) fn fair(&self, server: ServerId, load: LoadId) -> f64 {
        self.of_load[load].fair.get(server.index()).copied().unwrap_or(0.0)
    }
}

fn forced_by_largest(ledger: &Ledger, totals: &Totals) -> Vec<f64> {
    let cluster = ledger.cluster;
    let mut forced = vec![0.0f64; cluster.servers().len()];
    for (servers, &(largest, _)) in ledger.pools.iter().zip(&totals.largest) {
        let best = servers.iter().map(|&server| cluster.capacity(server)).fold(0.0, f64::max);
        for &server in *servers {
            forced[server] = forced[server].max(largest * cluster.capacity(server) / best);
        }
    }
    forced
}

/// The shares by which a placement is reported: of what the live servers hold in it.
pub(crate) struct Standings<'a> {
    ledger: Ledger<'a>,
    eligibility: &'a Eligibility,
    dedicated: &'a ServerSet,
    now: &'a Placement,
    owners: Vec<Owner>,
    /// The regions that are not in their pool yet, but could get there.
    unsettled: Vec<RegionId>,
}

/// The least peak of a load that any plan within the rules can reach.
pub(crate) struct Floor {
    pub(crate) ratio: f64,
    /// The largest region of each pool that is over a share by itself, the worst first, with its ratio.
    pub(crate) regions: Vec<(f64, RegionId)>,
}

impl<'a> Standings<'a> {
    /// `shared` has each group's live servers that are not dedicated, and that some region may use.
    pub(super) fn new(
        cluster: &'a Cluster,
        eligibility: &'a Eligibility,
        dedicated: &'a ServerSet,
        shared: &'a [Vec<ServerId>],
        now: &'a Placement,
    ) -> Self {
        let mut ledger = Ledger::new(cluster, eligibility);
        let first_group = ledger.pools.len();
        ledger.pools.extend(shared.iter().map(Vec::as_slice));
        let is_shared = ServerSet::new(cluster.servers().len(), shared.iter().flatten().copied());
        let (mut owners, mut unsettled) = (Vec::with_capacity(cluster.regions().len()), Vec::new());
        for region in cluster.regions() {
            let is_group_down = cluster.table_group(cluster.table_of(region)).is_none();
            let on = now.server_of(region).filter(|&server| cluster.is_live(server));
            let is_settled =
                !is_group_down && on.is_some_and(|on| eligibility.pool_of(region).contains(on));
            owners.push(match on {
                None => Owner::Nobody,
                Some(_) if is_settled => Owner::Pool(eligibility.pool_id(region).index() as u32),
                Some(on) if is_shared.contains(on) => {
                    Owner::Pool((first_group + cluster.group_of(on).index()) as u32)
                }
                Some(on) => Owner::Server(on),
            });
            if !is_settled && !cluster.is_cordoned(now.server_of(region)) {
                unsettled.push(region);
            }
        }
        Self { ledger, eligibility, dedicated, now, owners, unsettled }
    }

    fn totals(&self, load: LoadId) -> Totals {
        self.ledger.totals(load, self.ledger.cluster.regions().zip(self.owners.iter().copied()))
    }

    /// Each server's share, and the floor.
    pub(crate) fn fair_and_floor(&self, load: LoadId) -> (Vec<f64>, Floor) {
        let cluster = self.ledger.cluster;
        let mut totals = self.totals(load);
        let fair = self.ledger.share(load, &totals, 1.0).0;
        // No plan makes a share larger than this: an unsettled region counts both where it is and
        // where it belongs. Some plan leaves a draining one where it is, so that sets no floor.
        for &region in &self.unsettled {
            let (pool, amount) =
                (self.eligibility.pool_id(region).index(), cluster.load(region, load));
            totals.of_pool[pool] += amount;
            let is_offline = !cluster.is_serving(self.now.server_of(region));
            if is_offline && amount > totals.largest[pool].0 {
                totals.largest[pool] = (amount, Some(region));
            }
        }
        let widest = if self.unsettled.is_empty() {
            fair.clone()
        } else {
            self.ledger.share(load, &totals, 1.0).0
        };

        let mut floor = Floor { ratio: 1.0, regions: Vec::new() };
        if load.is_count() && self.unsettled.is_empty() {
            floor.ratio = self.rounding_floor(&fair);
        }
        for (servers, &(amount, region)) in self.ledger.pools.iter().zip(&totals.largest) {
            let own = region.map_or(&[][..], |region| &self.eligibility.pool_of(region).servers);
            let places = || servers.iter().chain(own);
            let ratio = amount / places().map(|&server| widest[server]).fold(0.0, f64::max);
            let is_reported = !places().any(|&server| self.dedicated.contains(server));
            if is_reported && ratio.is_finite() && ratio > 1.0 {
                floor.ratio = floor.ratio.max(ratio);
                floor.regions.extend(region.map(|region| (ratio, region)));
            }
        }
        floor.regions.sort_by(|a, b| b.0.total_cmp(&a.0));
        (fair, floor)
    }

    /// In each group, some server holds its share of a count, rounded up.
    fn rounding_floor(&self, fair: &[f64]) -> f64 {
        let mut floor = 1.0f64;
        for servers in &self.ledger.pools[self.eligibility.pools().len()..] {
            let shares =
                servers.iter().map(|server| fair[server.index()]).filter(|&share| share > 0.0);
            let rounded_up = shares.map(|share| (share * (1.0 - 1e-6)).ceil() / share);
            floor = floor.max(rounded_up.reduce(f64::min).unwrap_or(1.0));
        }
        floor
    }
}
