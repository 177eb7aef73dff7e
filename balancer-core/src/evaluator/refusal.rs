//! Why a step may not be taken.

use super::state::Evaluator;
use crate::config::Scope;
use crate::model::{Move, RegionId};
use crate::problem::Builtin;
use crate::report::Obstacle;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Refusal {
    Frozen(RegionId),
    /// The region may move, but not for so little.
    Resting(RegionId),
    NotLive,
    /// By its place in priority order.
    Rule(usize),
    Crowds,
    NoRoom,
    SmallRack,
    OverBudget,
}

impl Evaluator<'_> {
    /// The refusal as a plan reports it.
    pub(crate) fn obstacle(&self, refusal: Refusal) -> Obstacle {
        let (problem, cluster) = (self.problem(), self.cluster());
        match refusal {
            Refusal::Frozen(region) => problem.why_frozen(region),
            Refusal::Resting(_) if problem.config.scope < Scope::Balance => Obstacle::Scope,
            Refusal::Resting(region) if cluster.region(region).cooling_down => {
                Obstacle::CoolingDown
            }
            Refusal::Resting(region) if cluster.table_group(cluster.table_of(region)).is_none() => {
                Obstacle::GroupDown
            }
            Refusal::Resting(_) if problem.needs_rates => Obstacle::NeedsRates,
            Refusal::Resting(_) => Obstacle::MetaMovesAlone,
            Refusal::NotLive => Obstacle::NotLive,
            Refusal::Rule(rule) if problem.rules[rule].builtin == Some(Builtin::Limits) => {
                Obstacle::NoRoom
            }
            Refusal::Rule(rule) => Obstacle::Rule { rule: problem.rules[rule].name().into() },
            Refusal::Crowds => Obstacle::Crowds,
            Refusal::NoRoom => Obstacle::NoRoom,
            Refusal::SmallRack => Obstacle::SmallRack {
                racks: problem.safety.replicas.small_racks.iter().map(Into::into).collect(),
                share: problem.config.balance.small_rack_share,
            },
            Refusal::OverBudget => Obstacle::Budget,
        }
    }

    /// What the rule behind a refusal has against the move, in words.
    pub(crate) fn objection(&self, refusal: Refusal, step: Move) -> Option<String> {
        let rule = match refusal {
            Refusal::Rule(rule) => rule,
            Refusal::NoRoom => self.problem().builtin(Builtin::Limits)?,
            _ => return None,
        };
        self.violations().objection(self.now(), rule, step)
    }

    #[cold]
    pub(super) fn log_refusal(&self, refusal: Refusal, moves: &[Move]) {
        let conditional = match refusal {
            Refusal::Rule(rule) => Some(self.problem().rules[rule].name()),
            _ => None,
        };
        let objection = moves.iter().find_map(|&step| self.objection(refusal, step));
        let why = objection.unwrap_or_else(|| self.obstacle(refusal).to_string());
        tracing::debug!(
            conditional,
            moving = self.cluster().describe_moves(moves),
            why,
            "step rejected"
        );
    }
}
