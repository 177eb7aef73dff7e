//! Whether some servers are enough for some regions, and which to take so that they are.

use super::rules::Rule;
use crate::model::{Cluster, Domains, Level, RegionId, ServerId};
use crate::rule::Ceiling;

const CAPPED_LEVELS: [Level; 4] = [Level::Server, Level::Host, Level::Rack, Level::Zone];

/// The levels that replicas need, and then those that caps need.
fn levels<'a>(cluster: &'a Cluster) -> impl Iterator<Item = &'a Domains> {
    cluster.replica_levels().iter().chain(CAPPED_LEVELS.map(|level| cluster.domains(level)))
}

/// For each region, over how many domains of each level caps force its unit. Empty without caps.
pub(super) struct Breadths(Vec<[u32; CAPPED_LEVELS.len()]>);

impl Breadths {
    pub(super) fn new(cluster: &Cluster, rules: &[Rule]) -> Self {
        let mut breadths = Vec::new();
        for cap in rules.iter().filter(|rule| rule.is_in_force()).flat_map(|rule| &rule.setup.caps)
        {
            let Ceiling::Regions(most) = cap.ceiling else { continue };
            breadths.resize(cluster.regions().len(), [0; CAPPED_LEVELS.len()]);
            for unit in &cap.units {
                let domains = (unit.regions.len() as u32).div_ceil(most.max(1));
                for region in unit.regions.iter() {
                    let known = &mut breadths[region][cap.level as usize];
                    *known = domains.max(*known);
                }
            }
        }
        Self(breadths)
    }
}

/// What some regions need.
#[derive(Clone, Default)]
pub(super) struct Demand {
    pub(super) regions: usize,
    /// The most replicas that one of them has.
    pub(super) replicas: usize,
    /// The regions that have a sibling.
    pub(super) replicated: usize,
    breadth: [u32; CAPPED_LEVELS.len()],
    /// For each load. Empty if no server has a limit.
    loads: Vec<f64>,
}

impl Demand {
    pub(super) fn add_region(&mut self, cluster: &Cluster, breadths: &Breadths, region: RegionId) {
        let replicas = cluster.replicas_of(region).len();
        self.regions += 1;
        self.replicas = self.replicas.max(replicas).max(1);
        self.replicated += usize::from(replicas > 1);
        if let Some(own) = breadths.0.get(region.index()) {
            self.breadth = std::array::from_fn(|level| self.breadth[level].max(own[level]));
        }
        if cluster.has_limits() {
            self.loads.resize(cluster.loads().len(), 0.0);
            for load in cluster.loads() {
                self.loads[load] += cluster.load(region, load);
            }
        }
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.regions += other.regions;
        self.replicas = self.replicas.max(other.replicas);
        self.replicated += other.replicated;
        self.breadth = std::array::from_fn(|level| self.breadth[level].max(other.breadth[level]));
        self.loads.resize(self.loads.len().max(other.loads.len()), 0.0);
        for (sum, more) in self.loads.iter_mut().zip(&other.loads) {
            *sum += more;
        }
    }

    /// The domains that it needs at one of [`levels`], to be no worse off than on the whole group.
    fn domains(&self, level: usize, group: &Supply) -> usize {
        let wanted = match level.checked_sub(group.spanned.len() - CAPPED_LEVELS.len()) {
            None => self.replicas,
            Some(capped) => self.breadth[capped] as usize,
        };
        wanted.min(group.spanned[level])
    }
}

/// What some servers offer.
#[derive(Clone)]
pub(super) struct Supply {
    pub(super) servers: usize,
    /// For each of [`levels`], the servers in each domain.
    in_domain: Vec<Vec<u32>>,
    /// For each level, the domains that have a server.
    spanned: Vec<usize>,
    /// For each load, the sum of the limits, and the servers with such a limit.
    limits: Vec<(f64, usize)>,
}

/// What a supply lacks.
#[derive(Clone, Copy)]
pub(super) enum Lack {
    Servers,
    Domains { level: usize, needed: usize },
    Room { load: usize },
}

impl Supply {
    pub(super) fn of(cluster: &Cluster, servers: &[ServerId]) -> Self {
        let in_domain: Vec<_> = levels(cluster).map(|level| vec![0; level.count()]).collect();
        let (spanned, limits) = (vec![0; in_domain.len()], vec![(0.0, 0); cluster.loads().len()]);
        let mut supply = Self { servers: 0, in_domain, spanned, limits };
        for &server in servers {
            supply.change(cluster, server, 1);
        }
        supply
    }

    /// Adds a server, or takes one away.
    pub(super) fn change(&mut self, cluster: &Cluster, server: ServerId, by: isize) {
        self.servers = self.servers.saturating_add_signed(by);
        for (level, domains) in levels(cluster).enumerate() {
            let count = &mut self.in_domain[level][domains.of(server)];
            self.spanned[level] -= usize::from(*count > 0);
            *count = count.saturating_add_signed(by as i32);
            self.spanned[level] += usize::from(*count > 0);
        }
        for &(load, most) in cluster.limits(server) {
            let (sum, servers) = &mut self.limits[load];
            (*sum, *servers) = (*sum + most * by as f64, servers.saturating_add_signed(by));
        }
    }

    /// Its servers in the rack of this one, and its racks.
    pub(super) fn racks(&self, cluster: &Cluster, server: ServerId) -> (usize, usize) {
        let level = cluster.replica_levels().len() + Level::Rack as usize;
        (self.in_domain[level][cluster.rack_of(server)] as usize, self.spanned[level])
    }

    fn lack(&self, demand: &Demand, group: &Self) -> Option<Lack> {
        if demand.regions == 0 {
            return None;
        }
        if self.servers == 0 {
            return Some(Lack::Servers);
        }
        for (level, &offered) in self.spanned.iter().enumerate() {
            let needed = demand.domains(level, group);
            if offered < needed {
                return Some(Lack::Domains { level, needed });
            }
        }
        let is_short = |(&total, &(room, limited)): (&f64, &(f64, usize))| {
            limited == self.servers && total > room
        };
        demand.loads.iter().zip(&self.limits).position(is_short).map(|load| Lack::Room { load })
    }

    /// A bit for each level at which the server would add a domain that is needed. The narrowest
    /// level has the highest.
    fn widening(&self, cluster: &Cluster, server: ServerId, demand: &Demand, group: &Self) -> u32 {
        let mut bits = 0;
        for (level, domains) in levels(cluster).enumerate() {
            let is_needed = self.spanned[level] < demand.domains(level, group);
            bits =
                2 * bits + u32::from(is_needed && self.in_domain[level][domains.of(server)] == 0);
        }
        bits
    }
}

impl Lack {
    /// What the other tables would lack.
    pub(super) fn describe(self, cluster: &Cluster) -> String {
        match self {
            Self::Servers => "the other tables need the last server".into(),
            Self::Domains { level, needed } => {
                let word = levels(cluster).nth(level).map_or("", |domains| domains.level.word());
                if level < cluster.replica_levels().len() {
                    format!("the other tables' replicas need {needed} {word}s")
                } else {
                    format!("a cap on a table needs {needed} {word}s")
                }
            }
            Self::Room { load } => {
                let name = cluster.loads().nth(load).map_or("", |load| cluster.load_name(load));
                format!("the limits on {name:?} leave no room for the other tables")
            }
        }
    }
}

/// A division of a group's servers between some regions and the rest.
#[derive(Clone)]
pub(super) struct Division<'a> {
    pub(super) group: &'a Supply,
    pub(super) own: &'a Demand,
    pub(super) taken: Supply,
    pub(super) rest: &'a Demand,
    pub(super) left: Supply,
}

impl Division<'_> {
    /// Takes `ranked` servers, the best first, until the own regions have `wanted` and all that they
    /// need. It takes none that the rest needs, nor one that `can_spare` refuses, given what would
    /// be left and what has been taken.
    pub(super) fn take(
        &mut self,
        cluster: &Cluster,
        wanted: usize,
        ranked: &[ServerId],
        can_spare: impl Fn(ServerId, &Supply, &[ServerId]) -> bool,
    ) -> Result<Vec<ServerId>, Lack> {
        // The best is last, where it is cheap to remove.
        let mut free: Vec<_> = ranked.iter().rev().copied().collect();
        let (mut chosen, mut obstacle) = (Vec::new(), None);
        while self.taken.servers < wanted || self.taken.lack(self.own, self.group).is_some() {
            let Some(server) = self.next_best(cluster, &mut free) else {
                return Err(obstacle.unwrap_or(Lack::Servers));
            };
            self.left.change(cluster, server, -1);
            let lack = self.left.lack(self.rest, self.group);
            if lack.is_none() && can_spare(server, &self.left, &chosen) {
                self.taken.change(cluster, server, 1);
                chosen.push(server);
            } else {
                self.left.change(cluster, server, 1);
                obstacle = obstacle.or(lack);
            }
        }
        chosen.sort();
        Ok(chosen)
    }

    /// A server that adds a needed domain goes before better ones that add none.
    fn next_best(&self, cluster: &Cluster, free: &mut Vec<ServerId>) -> Option<ServerId> {
        if !matches!(self.taken.lack(self.own, self.group), Some(Lack::Domains { .. })) {
            return free.pop();
        }
        let widening =
            |&place: &usize| self.taken.widening(cluster, free[place], self.own, self.group);
        let place = (0..free.len()).max_by_key(widening)?;
        Some(free.remove(place))
    }
}
