//! Compares the servers that one region could go to.

use crate::evaluator::{Changes, Effect, Evaluator, Refusal};
use crate::model::{Cluster, IdMap, LoadId, Move, PoolId, RegionId, ServerId, TableId};

/// What a region is moved for, which sets what its move may harm.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Need {
    /// It must go somewhere.
    Assign,
    /// It goes wherever is safe and within the budget.
    Drain,
    /// It goes only where a rule gains, and not to `except`.
    Mend { except: Option<ServerId> },
}

impl Need {
    pub(crate) fn of_homeless(cluster: &Cluster, region: RegionId) -> Option<Self> {
        let need = if cluster.is_offline(region) { Self::Assign } else { Self::Drain };
        cluster.is_homeless(region).then_some(need)
    }

    /// Whether the move meets the need.
    pub(crate) fn verdict(self, evaluator: &Evaluator, step: Move) -> Result<bool, Refusal> {
        match self {
            Self::Assign => evaluator.hard_bar(&step)?,
            Self::Drain => evaluator
                .hard_bar(&step)
                .and_then(|()| evaluator.guard(&[step], Effect::Neutral))?,
            Self::Mend { except } if except == step.to => return Ok(false),
            Self::Mend { .. } => return Ok(evaluator.screen(&[step])? != Effect::Neutral),
        }
        Ok(true)
    }
}

/// What a server offers a region. Lower is better, field by field.
#[derive(PartialEq, PartialOrd)]
pub(super) struct Offer {
    pub(super) crowds: bool,
    overfills: bool,
    pub(super) rules: Changes,
    is_outside_pool: bool,
    /// Where limits are tight, how full the server would be.
    fullness: f64,
    cost: f64,
    pub(super) to: ServerId,
}

impl Offer {
    pub(super) fn new(
        evaluator: &Evaluator,
        region: RegionId,
        to: ServerId,
        is_tight: bool,
    ) -> Self {
        let (problem, room) = (evaluator.problem(), evaluator.violations().room());
        let step = evaluator.now().moving(region, to);
        Self {
            crowds: problem.safety.crowds(problem.cluster, evaluator.now(), step),
            overfills: !room.has_room(step),
            rules: evaluator.rule_changes(&[step]),
            is_outside_pool: !problem.eligibility.pool_of(region).contains(to),
            fullness: if is_tight { room.fullness(region, to) } else { 0.0 },
            cost: evaluator.cost_change(&[step]),
            to,
        }
    }

    pub(super) fn harms(&self) -> bool {
        self.crowds
            || self.overfills
            || self.is_outside_pool
            || self.rules.iter().any(|(_, change)| change > 0)
    }
}

pub(super) fn least(offers: impl IntoIterator<Item = Offer>) -> Option<Offer> {
    offers.into_iter().reduce(|best, next| if next < best { next } else { best })
}

/// The least harmful of all servers for an offline region.
pub(crate) fn best_server(evaluator: &Evaluator, region: RegionId) -> Option<ServerId> {
    let cluster = evaluator.cluster();
    let servers = cluster.servers_for(cluster.table_of(region)).iter();
    least(servers.map(|&to| Offer::new(evaluator, region, to, false))).map(|best| best.to)
}

/// Bounds the work on regions that a sample of servers does not satisfy.
pub(super) struct Scans {
    /// Servers that may still be looked at one by one.
    allowance: usize,
    /// Servers that suited such a region when all were last looked at.
    pub(super) suitable: IdMap<(TableId, PoolId), Vec<ServerId>>,
    /// The last such servers, as one rule often binds many small tables.
    pub(super) latest: Vec<ServerId>,
    /// Limits leave so little room that regions must be packed.
    pub(super) is_tight: bool,
}

impl Scans {
    pub(super) fn new(cluster: &Cluster) -> Self {
        const TIGHT: f64 = 0.75;
        let is_tight = |load: LoadId| {
            let room: Option<f64> =
                cluster.live_servers().iter().map(|&id| cluster.limit(id, load)).sum();
            !load.is_count() && room.is_some_and(|room| cluster.total_load(load) > TIGHT * room)
        };
        let is_tight = cluster.has_limits() && cluster.loads().any(is_tight);
        Self {
            allowance: if is_tight { 2_000_000 } else { 500_000 } + 20 * cluster.regions().len(),
            suitable: IdMap::default(),
            latest: Vec::new(),
            is_tight,
        }
    }

    /// Whether any allowance is left after this work.
    pub(super) fn spend(&mut self, work: usize) -> bool {
        self.allowance = self.allowance.saturating_sub(work);
        self.allowance > 0
    }
}
