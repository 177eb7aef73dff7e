//! Each rule's violations in one placement, counted from scratch.

use crate::model::{
    Cluster, Crowding, IdMap, Lists, LoadId, Placement, RegionId, RegionSet, ServerId, SetId,
    UnitId,
};
use crate::problem::{Builtin, LIMIT_TOLERANCE, Problem};
use crate::rule::Confinement;
use crate::snapshot::ServerState;
use crate::tracker::Findings;

const EXAMPLES: usize = 5;

/// For each rule, its count and its first violations in words.
pub(super) fn violations(problem: &Problem, now: &Placement) -> Vec<Findings<i64>> {
    let cluster = problem.cluster;
    let mut all: Vec<_> = problem.rules.iter().map(|_| Findings::new(EXAMPLES)).collect();
    if all.is_empty() {
        return all;
    }
    let on_server = now.assigned().map(|(region, on)| (on.index() as u32, region)).collect();
    let census =
        Census { cluster, now, on_server: Lists::grouped(cluster.servers().len(), on_server) };
    for (rule, findings) in problem.rules.iter().zip(&mut all) {
        let setup = &rule.setup;
        match rule.builtin {
            Some(Builtin::Offline) => census.unassigned(findings),
            Some(Builtin::Limits) => census.over_limits(findings),
            _ => {}
        }
        for confinement in setup.confinements.iter().filter(|one| one.is_counted) {
            census.misplaced(confinement, findings);
        }
        // A rule that has stood down has no servers of its own, so what mixes is counted.
        if let Some(isolation) = setup.isolation.as_ref().filter(|_| !rule.is_in_force()) {
            census.strangers(&isolation.regions, findings);
        }
        if let Some(separation) = setup.separation.as_ref().filter(|_| !rule.is_in_force()) {
            census.minorities(&separation.sides, findings);
        }
        if setup.distributes_replicas {
            crowded_replicas(problem, now, findings);
        }
        census.thawed(&setup.frozen, findings);
        if let Some(own) = rule.own_count(cluster, now) {
            own.recount(now, findings);
        }
    }
    for ((unit, domain), count) in cap_counts(problem, now) {
        let excess = count.saturating_sub(problem.caps.ceiling(unit, domain));
        all[problem.caps.units[unit].rule]
            .add(excess.into(), || problem.caps.describe(cluster, unit, domain, count));
    }
    all
}

struct Census<'a> {
    cluster: &'a Cluster<'a>,
    now: &'a Placement,
    on_server: Lists<RegionId>,
}

impl Census<'_> {
    fn on(&self, server: ServerId) -> &[RegionId] {
        self.on_server.get(server.index())
    }

    fn name(&self, server: ServerId) -> &str {
        &self.cluster.server(server).name
    }

    fn unassigned(&self, findings: &mut Findings<i64>) {
        for region in self.cluster.regions().filter(|&region| self.now.server_of(region).is_none())
        {
            findings
                .add(1, || format!("region {:?} is unassigned", self.cluster.region(region).name));
        }
    }

    /// It walks the confined regions, or those of the barred servers, whichever are fewer.
    fn misplaced(&self, confinement: &Confinement, findings: &mut Findings<i64>) {
        let Confinement { regions, barred, why, .. } = confinement;
        let mut found =
            |region, on| findings.add(1, || self.cluster.describe_misplaced(region, on, why));
        if regions.len() <= barred.iter().map(|server| self.on(server).len()).sum() {
            for region in regions.iter() {
                if let Some(on) = self.now.server_of(region).filter(|&on| barred.contains(on)) {
                    found(region, on);
                }
            }
        } else {
            for server in barred.iter() {
                for &region in self.on(server).iter().filter(|&&region| regions.contains(region)) {
                    found(region, server);
                }
            }
        }
    }

    fn by_server(&self, regions: &RegionSet) -> IdMap<ServerId, i64> {
        let mut counts = IdMap::default();
        for server in regions.iter().filter_map(|region| self.now.server_of(region)) {
            *counts.entry(server).or_default() += 1;
        }
        counts
    }

    fn strangers(&self, isolated: &RegionSet, findings: &mut Findings<i64>) {
        for (server, own) in self.by_server(isolated) {
            let others = self.on(server).len() as i64 - own;
            findings.add(others, || {
                format!(
                    "server {:?} holds {others} other regions beside the isolated ones",
                    self.name(server)
                )
            });
        }
    }

    fn minorities(&self, [first, second]: &[RegionSet; 2], findings: &mut Findings<i64>) {
        let seconds = self.by_server(second);
        for (server, firsts) in self.by_server(first) {
            let fewer = seconds.get(&server).map_or(0, |&seconds| seconds.min(firsts));
            findings.add(fewer, || {
                format!("server {:?} holds regions of both sides", self.name(server))
            });
        }
    }

    fn thawed(&self, frozen: &RegionSet, findings: &mut Findings<i64>) {
        for region in frozen.iter().filter(|&region| !self.cluster.is_offline(region)) {
            if let Some(on) =
                self.now.server_of(region).filter(|&on| Some(on) != self.cluster.home(region))
            {
                findings.add(1, || {
                    self.cluster.describe_misplaced(region, on, "it is frozen on another server")
                });
            }
        }
    }

    fn over_limits(&self, findings: &mut Findings<i64>) {
        for &server in self.cluster.live_servers() {
            let mut worst = (0, LoadId::REGIONS, 0.0);
            for &(load, limit) in self.cluster.limits(server) {
                let mut holding = Holding::default();
                for &region in self.on(server) {
                    holding.add(self.cluster.load(region, load), 1);
                }
                if holding.must_leave(limit) > worst.0 {
                    worst = (holding.must_leave(limit), load, holding.amount);
                }
            }
            findings.add(worst.0, || self.cluster.describe_excess(server, worst.1, worst.2));
        }
    }
}

/// What one server has of one limited load.
#[derive(Clone, Copy, Default)]
pub(super) struct Holding {
    pub(super) amount: f64,
    /// The regions that have any of it.
    regions: i64,
}

impl Holding {
    pub(super) fn add(&mut self, amount: f64, sign: i64) {
        self.regions += sign * i64::from(amount > 0.0);
        // What rounding has left of departed regions must not count against a limit of 0.
        self.amount = if self.regions == 0 { 0.0 } else { self.amount + sign as f64 * amount };
    }

    pub(super) fn exceeds(self, limit: f64) -> bool {
        self.amount > limit * (1.0 + LIMIT_TOLERANCE)
    }

    /// How many of its regions, at their mean size, must leave for it to be within the limit.
    pub(super) fn must_leave(self, limit: f64) -> i64 {
        if !self.exceeds(limit) {
            return 0;
        }
        let may_stay = self.regions as f64 * limit * (1.0 + LIMIT_TOLERANCE) / self.amount;
        (self.regions - may_stay as i64).max(1)
    }
}

/// The pairs of a set's online replicas that share a domain, at each level.
pub(super) fn pairs(cluster: &Cluster, set: SetId, now: &Placement) -> Crowding {
    let servers = cluster.members(set).iter().filter_map(|&replica| now.server_of(replica));
    let online = servers.filter(|&server| cluster.state(server) != ServerState::Dead);
    let mut pairs = Crowding::default();
    for (pairs, domains) in pairs.iter_mut().zip(cluster.replica_levels()) {
        let mut places: smallvec::SmallVec<[usize; 8]> =
            online.clone().map(|server| domains.of(server)).collect();
        places.sort_unstable();
        *pairs = places
            .chunk_by(usize::eq)
            .map(|alike| (alike.len() * (alike.len() - 1) / 2) as u16)
            .sum();
    }
    pairs
}

/// How many of a set's pairs the cluster could avoid.
pub(super) fn needless_pairs(problem: &Problem, set: SetId, pairs: Crowding) -> Crowding {
    std::array::from_fn(|level| {
        pairs[level].saturating_sub(problem.safety.replicas.fewest(set)[level])
    })
}

fn crowded_replicas(problem: &Problem, now: &Placement, findings: &mut Findings<i64>) {
    let cluster = problem.cluster;
    for set in cluster.sets() {
        let needless = needless_pairs(problem, set, pairs(cluster, set, now));
        findings.add(needless.iter().copied().map(i64::from).sum(), || {
            let servers: Vec<_> =
                cluster.members(set).iter().filter_map(|&replica| now.server_of(replica)).collect();
            cluster.describe_crowding(
                set,
                needless.iter().position(|&count| count > 0).unwrap_or(0),
                &servers,
            )
        });
    }
}

/// The regions of each capped unit in each domain.
pub(super) fn cap_counts(problem: &Problem, now: &Placement) -> IdMap<(UnitId, usize), u32> {
    let mut counts = IdMap::default();
    for (region, on) in now.assigned().filter(|_| !problem.caps.units.is_empty()) {
        for cell in problem.cap_cells(region, on) {
            *counts.entry(cell).or_default() += 1;
        }
    }
    counts
}
