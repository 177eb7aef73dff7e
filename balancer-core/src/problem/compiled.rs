use std::sync::Arc;

use super::mobility::{self, Mobility};
use super::rules::{self, Builtin, Rule};
use super::shares::{Shares, Standings};
use super::{caps::Caps, eligibility::Eligibility, replica_bounds::ReplicaBounds, safety::Safety};
use super::{isolation::Dedication, isolation_choice::Isolator};
use super::{separation::Separator, supply::Breadths, weights::Weights};
use crate::config::{Config, Scope};
use crate::error::Error;
use crate::model::{Cluster, IdMap, LoadId, Placement, RegionId, ServerId, ServerSet};
use crate::report::Obstacle;
use crate::rule::RegionPlanConditional;
use crate::tracker::CostFunction;

/// One kind of request is measured against at least this part of the server's requests.
const LEAST_PART_OF_REQUESTS: f64 = 0.1;

/// A cluster with its rules and costs, compiled.
pub(crate) struct Problem<'a> {
    pub(crate) cluster: &'a Cluster<'a>,
    pub(crate) config: &'a Config,
    /// Highest priority first.
    pub(crate) rules: Vec<Rule<'a>>,
    /// For each rule, what a violation counts in the cost `rule_priority`.
    ranks: Vec<f64>,
    pub(crate) costs: &'a [Arc<dyn CostFunction>],
    pub(crate) weights: Weights<'a>,
    pub(crate) mobility: Vec<Mobility>,
    pub(crate) eligibility: Eligibility,
    pub(crate) dedications: Vec<Dedication>,
    pub(crate) dedicated: ServerSet,
    /// For each group, its live servers that are not dedicated, and that some region may use.
    pub(crate) shared: Vec<Vec<ServerId>>,
    pub(crate) caps: Caps,
    pub(crate) shares: Shares,
    pub(crate) safety: Safety,
    /// Traffic is counted, but too little is known of its rates to balance by them.
    pub(crate) needs_rates: bool,
}

impl<'a> Problem<'a> {
    /// Isolation and `apart` divide the servers as suits the placement `now`.
    pub(crate) fn new(
        cluster: &'a Cluster<'a>,
        config: &'a Config,
        conditionals: &'a [Arc<dyn RegionPlanConditional>],
        costs: &'a [Arc<dyn CostFunction>],
        now: &Placement,
    ) -> Result<Self, Error> {
        let mut rules = rules::prepare(cluster, conditionals, config.search.verify)?;
        Caps::check_size(&rules)?;
        let distributes_replicas = rules.iter().any(|rule| rule.setup.distributes_replicas);
        let weights = Weights::new(cluster, config, costs, distributes_replicas)?;
        let mobility = mobility::of_regions(cluster, config, &rules);
        let (eligibility, dedications) =
            divide_servers(cluster, config, &mut rules, &mobility, now);

        let count = cluster.servers().len();
        let dedicated =
            ServerSet::new(count, dedications.iter().flat_map(|one| one.servers.clone()));
        let pools = eligibility.pools().iter();
        let mut is_shared =
            ServerSet::new(count, pools.flat_map(|pool| pool.servers.iter().copied()));
        is_shared.remove_all(&dedicated);
        let shared_of = |servers: &[ServerId]| {
            servers.iter().copied().filter(|&server| is_shared.contains(server)).collect()
        };
        let shared: Vec<_> = cluster.groups().map(shared_of).collect();

        let balance = &config.balance;
        let shares = Shares::new(cluster, &eligibility, &mobility, balance.limit_reserve);
        let replicas =
            ReplicaBounds::new(cluster, &eligibility, &shares, &shared, balance.small_rack_share);
        Ok(Self {
            caps: Caps::new(cluster, &rules, &eligibility),
            safety: Safety::new(cluster, config, replicas),
            needs_rates: !config.force && cluster.lacks_rates(),
            ranks: rules::ranks(&rules),
            cluster,
            config,
            rules,
            costs,
            weights,
            mobility,
            eligibility,
            dedications,
            dedicated,
            shared,
            shares,
        })
    }

    /// The place of a built-in rule, if it is on.
    pub(crate) fn builtin(&self, which: Builtin) -> Option<usize> {
        self.rules.iter().position(|rule| rule.builtin == Some(which))
    }

    /// Whether a rule's count depends on how the servers were divided.
    pub(crate) fn divides_servers(&self) -> bool {
        self.rules
            .iter()
            .any(|rule| rule.setup.isolation.is_some() || rule.setup.separation.is_some())
    }

    /// The weight and the value of the cost `rule_priority`, given counts by rule or their changes.
    /// `None` if no rules can contradict each other.
    ///
    /// Mending a rule by breaking a later one leaves the violations equal, so the accept rule needs
    /// the cost to drop. The search needs no such cost: it compares the rules themselves.
    pub(crate) fn rule_priority(
        &self,
        counts: impl Iterator<Item = (usize, i64)>,
    ) -> Option<(f64, f64)> {
        let weight = self
            .weights
            .get("rule_priority")
            .filter(|_| self.ranks.iter().any(|&rank| rank > 0.0))?;
        let ranked = counts.fold(0.0, |sum, (rule, count)| sum + self.ranks[rule] * count as f64);
        Some((weight, ranked / self.cluster.regions().len().max(1) as f64))
    }

    /// The most that any region may move for.
    pub(crate) fn most_mobility(&self) -> Mobility {
        let balances = self.config.scope == Scope::Balance && !self.needs_rates;
        if balances { Mobility::Free } else { Mobility::ForRules }
    }

    /// Why a region may not move at all.
    pub(crate) fn why_frozen(&self, region: RegionId) -> Obstacle {
        match self.rules.iter().find(|rule| rule.setup.frozen.contains(region)) {
            Some(rule) => Obstacle::FrozenByRule { rule: rule.name().into() },
            None if self.cluster.is_cordoned(self.cluster.home(region)) => Obstacle::Cordoned,
            None => Obstacle::Frozen,
        }
    }

    /// Whether a cost evens this load out.
    pub(crate) fn is_balanced_by(&self, load: LoadId) -> bool {
        self.weights.get(self.cost_of(load)).is_some_and(|weight| weight > 0.0)
    }

    /// The name of the cost that evens a load out.
    pub(crate) fn cost_of(&self, load: LoadId) -> &'a str {
        match load {
            LoadId::REGIONS => "region_count",
            LoadId::PRIMARIES => "primary_count",
            _ => self.cluster.load_name(load),
        }
    }

    /// The least amount against which a server's excess of a load is measured, however small its
    /// share is. A load matters by its size.
    pub(crate) fn least_scale(&self, server: ServerId, load: LoadId) -> f64 {
        let floors = &self.config.balance.floors;
        let requests: f64 =
            LoadId::REQUESTS.iter().map(|&kind| self.shares.fair(server, kind)).sum();
        match load {
            LoadId::READ_RATE => floors.read_rate.max(LEAST_PART_OF_REQUESTS * requests),
            LoadId::WRITE_RATE => floors.write_rate.max(LEAST_PART_OF_REQUESTS * requests),
            LoadId::CP_RATE => floors.cp_rate.max(LEAST_PART_OF_REQUESTS * requests),
            LoadId::STOREFILE_MB => floors.storefile_mb,
            LoadId::MEMSTORE_MB => floors.memstore_mb,
            _ => 0.0,
        }
    }

    /// What moving one region adds to the cost: the unit of temperatures and thresholds.
    pub(crate) fn move_price(&self) -> f64 {
        let given = self.weights.get("moves").filter(|&weight| weight > 0.0);
        given.or(self.config.profile.weight("moves")).unwrap_or(1.0)
            / self.cluster.regions().len().max(1) as f64
    }

    /// The fair shares of what the live servers hold in a placement.
    pub(crate) fn standings<'s>(&'s self, now: &'s Placement) -> Standings<'s> {
        Standings::new(self.cluster, &self.eligibility, &self.dedicated, &self.shared, now)
    }
}

/// Isolation chooses among the servers that other rules allow, and `apart` divides what is left.
fn divide_servers(
    cluster: &Cluster,
    config: &Config,
    rules: &mut [Rule],
    mobility: &[Mobility],
    now: &Placement,
) -> (Eligibility, Vec<Dedication>) {
    for isolation in rules.iter_mut().filter_map(|rule| rule.setup.isolation.as_mut()) {
        isolation.regions =
            isolation.regions.union(&cluster.regions_in(isolation.tables.drain(..)));
    }
    let (mut eligibility, mut dedications) = (Eligibility::new(cluster, rules), Vec::new());
    let breadths = std::cell::OnceCell::new();
    if rules.iter().any(|rule| rule.setup.isolation.is_some()) {
        let breadths = breadths.get_or_init(|| Breadths::new(cluster, rules));
        let small_rack_share = config.balance.small_rack_share;
        let isolator = Isolator {
            cluster,
            now,
            eligibility: &eligibility,
            mobility,
            breadths,
            small_rack_share,
        };
        let declared: Vec<_> = rules.iter().map(|rule| rule.setup.confinements.len()).collect();
        eligibility = loop {
            dedications = isolator.dedicate(rules);
            let narrowed = Eligibility::new(cluster, rules);
            let Some(rule) = in_the_way_of_apart(rules, &dedications, &eligibility, &narrowed)
            else {
                break narrowed;
            };
            rules[rule].setup.stand_down("it would leave the two sides of `apart` only one server");
            for (rule, &count) in rules.iter_mut().zip(&declared) {
                rule.setup.confinements.truncate(count);
            }
        };
    }
    if rules.iter().any(|rule| rule.setup.separation.is_some()) {
        let breadths = breadths.get_or_init(|| Breadths::new(cluster, rules));
        let mut separator = Separator::new(cluster, now, &eligibility, breadths);
        for rule in rules.iter_mut().filter(|rule| rule.is_in_force()) {
            separator.separate(rule);
        }
        eligibility = Eligibility::new(cluster, rules);
    }
    (eligibility, dedications)
}

/// The last isolation rule that takes a server which `apart` needs. Otherwise `apart` would take it
/// back, isolation would choose another, and the two would never settle.
fn in_the_way_of_apart(
    rules: &[Rule],
    dedications: &[Dedication],
    without_isolation: &Eligibility,
    with_it: &Eligibility,
) -> Option<usize> {
    let only_server = |region| match with_it.pool_of(region).servers[..] {
        [server] => Some(server),
        _ => None,
    };
    let in_force = rules.iter().filter(|rule| rule.is_in_force());
    for [first, second] in in_force.filter_map(|rule| Some(&rule.setup.separation.as_ref()?.sides))
    {
        let of_first: IdMap<_, _> =
            first.iter().filter_map(|region| Some((only_server(region)?, region))).collect();
        for region in second.iter().filter(|_| !of_first.is_empty()) {
            let Some(&other) = only_server(region).and_then(|server| of_first.get(&server)) else {
                continue;
            };
            let would_help = |server: &ServerId| {
                [region, other].iter().any(|&one| without_isolation.pool_of(one).contains(*server))
            };
            let mut last_first = dedications.iter().rev();
            if let Some(dedication) = last_first.find(|one| one.servers.iter().any(would_help)) {
                return dedication.rules.last().copied();
            }
            break;
        }
    }
    None
}
