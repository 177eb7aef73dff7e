//! Whether a step may be taken: by eligibility, the rules, safety and the budgets.

use super::changes::{Changes, Effect};
use super::{refusal::Refusal, state::Evaluator};
use crate::model::Move;
use crate::problem::{Builtin, Mobility};

impl Evaluator<'_> {
    /// What forbids a move whatever the placement, and whichever rule it would mend.
    #[inline]
    pub(crate) fn hard_bar(&self, step: &Move) -> Result<(), Refusal> {
        let (problem, cluster) = (self.problem(), self.cluster());
        if self.own_mobility(step.region) == Mobility::Never {
            return Err(Refusal::Frozen(step.region));
        }
        let Some(to) = step.to.filter(|_| !self.is_way_home(step)) else { return Ok(()) };
        if !cluster.is_live(to) {
            return Err(Refusal::NotLive);
        }
        let is_other_group = || {
            cluster
                .table_group(cluster.table_of(step.region))
                .is_some_and(|own| own != cluster.group_of(to))
        };
        if !problem.eligibility.pool_of(step.region).contains(to) && is_other_group() {
            return Err(problem.builtin(Builtin::Groups).map_or(Refusal::NotLive, Refusal::Rule));
        }
        Ok(())
    }

    #[inline]
    fn is_way_home(&self, step: &Move) -> bool {
        step.to == self.cluster().start().server_of(step.region)
            && self.cluster().is_serving(step.to)
    }

    /// A region leaves its pool only to mend a rule that is earlier than the one which bars it.
    #[inline]
    fn soft_bar(&self, step: &Move, effect: Result<Effect, Refusal>) -> Result<(), Refusal> {
        let eligibility = &self.problem().eligibility;
        let Some(to) = step.to else { return Ok(()) };
        if eligibility.pool_of(step.region).contains(to) || self.is_way_home(step) {
            return Ok(());
        }
        // A rule that bars the whole pool too has given way, and is not what keeps the region off.
        let in_pool = eligibility.pool_of(step.region).servers.first();
        let has_given_way = |rule| {
            in_pool.is_some_and(|&id| eligibility.bars(step.region, id).any(|bar| bar.rule == rule))
        };
        let Some(bar) = eligibility.bars(step.region, to).find(|bar| !has_given_way(bar.rule))
        else {
            return Ok(());
        };
        match effect.map(Effect::rule) {
            Ok(Some(gains)) if gains < bar.rule => Ok(()),
            _ => Err(Refusal::Rule(bar.rule)),
        }
    }

    /// The effect of changes on the search. Once guides are dropped, only a fall counts.
    #[inline]
    pub(crate) fn effect(&self, changes: &Changes) -> Result<Effect, Refusal> {
        match changes.effect().map_err(|counter| Refusal::Rule(counter.rule()))? {
            Effect::Mends(rule) => Ok(Effect::Mends(rule)),
            Effect::Leads(rule) if self.violations().follows_guides() => Ok(Effect::Leads(rule)),
            _ => changes.harmed_rule().map_or(Ok(Effect::Neutral), |rule| Err(Refusal::Rule(rule))),
        }
    }

    /// The effect of a step that eligibility, the rules, safety and the budgets allow.
    #[inline]
    pub(crate) fn screen(&self, moves: &[Move]) -> Result<Effect, Refusal> {
        let verdict = self.screen_quietly(moves);
        if let Err(refusal) = verdict
            && tracing::enabled!(tracing::Level::DEBUG)
        {
            self.log_refusal(refusal, moves);
        }
        verdict
    }

    #[inline]
    fn screen_quietly(&self, moves: &[Move]) -> Result<Effect, Refusal> {
        for step in moves {
            self.hard_bar(step)?;
        }
        let effect = self.effect(&self.rule_changes(moves));
        for step in moves {
            self.soft_bar(step, effect)?;
        }
        let effect = effect?;
        if let [a, b] = *moves {
            self.has_safe_order(a, b, effect)?;
        }
        self.guard(moves, effect)?;
        Ok(effect)
    }

    /// A master may make one half of a pair alone, so some half must be harmless by itself.
    #[inline]
    fn has_safe_order(&self, a: Move, b: Move, effect: Effect) -> Result<(), Refusal> {
        let cluster = self.cluster();
        if self.problem().rules.is_empty() && !cluster.has_replicas() {
            return Ok(());
        }
        if cluster.set_of(a.region).is_some()
            && cluster.set_of(a.region) == cluster.set_of(b.region)
        {
            return Err(Refusal::Crowds);
        }
        let may_go_first = |first: Move, second: Move| {
            // A region that has moved is not really where the search has it, so it is in nobody's way.
            if self.has_moved(second.region) || self.is_way_home(&first) {
                return Ok(());
            }
            self.check_room(first, &[first])?;
            match effect {
                Effect::Neutral => self
                    .rule_changes(&[first])
                    .harmed_rule()
                    .map_or(Ok(()), |rule| Err(Refusal::Rule(rule))),
                _ => Ok(()),
            }
        };
        may_go_first(a, b).or_else(|_| may_go_first(b, a))
    }

    #[inline]
    fn check_room(&self, step: Move, moves: &[Move]) -> Result<(), Refusal> {
        let room = self.violations().room();
        match room.overfilled(step, moves) {
            None => Ok(()),
            Some(gauge) if room.is_limit(gauge) => Err(Refusal::NoRoom),
            Some(_) => Err(Refusal::SmallRack),
        }
    }

    /// Safety and the budgets alone.
    #[inline]
    pub(crate) fn guard(&self, moves: &[Move], effect: Effect) -> Result<(), Refusal> {
        let (problem, cluster) = (self.problem(), self.cluster());
        for &step in moves {
            if problem.safety.crowds(cluster, self.now(), step) || self.trades_places(step) {
                return Err(Refusal::Crowds);
            }
            match self.check_room(step, moves) {
                // An offline region is placed even without room, so it may go where it overfills less.
                Err(Refusal::NoRoom)
                    if effect != Effect::Neutral && cluster.is_offline(step.region) => {}
                room => room?,
            }
        }
        if self.spending().allows(moves) { Ok(()) } else { Err(Refusal::OverBudget) }
    }

    /// Whether the region and a sibling would each go to where the other starts. Neither could go
    /// first without crowding, so no order of a plan has room for them.
    #[inline]
    fn trades_places(&self, step: Move) -> bool {
        let (cluster, region) = (self.cluster(), step.region);
        if cluster.set_of(region).is_none() || cluster.is_homeless(region) {
            return false;
        }
        let waits_for = |mover, to, other| {
            let pairs = |server| cluster.pairs_with(server, cluster.home(other).into_iter());
            pairs(to) > pairs(cluster.home(mover))
        };
        for &sibling in cluster.replicas_of(region) {
            let is_under_way = sibling != region
                && self.has_moved(sibling)
                && self.own_mobility(sibling) != Mobility::Never
                && !cluster.is_homeless(sibling);
            if is_under_way
                && waits_for(region, step.to, sibling)
                && waits_for(sibling, self.now().server_of(sibling), region)
            {
                return true;
            }
        }
        false
    }

    /// As [`screen`](Self::screen), and every region that leaves home has reason enough.
    #[inline]
    pub(crate) fn admit(&self, moves: &[Move]) -> Result<Effect, Refusal> {
        let effect = self.screen(moves)?;
        for (index, step) in moves.iter().enumerate() {
            let may_leave = match self.mobility(step.region) {
                Mobility::Free => true,
                _ if self.has_moved(step.region) => true,
                Mobility::ForRules if effect == Effect::Neutral => {
                    moves.len() == 2 && self.stands_in(step, &moves[1 - index]).is_some()
                }
                Mobility::ForRules => self.rule_changes(&[*step]).first_relief().is_some(),
                Mobility::ForRoom | Mobility::Never => false,
            };
            if !may_leave {
                return Err(Refusal::Resting(step.region));
            }
        }
        Ok(effect)
    }

    /// The rule for which a region leaves in place of another, so that this one can go home.
    pub(crate) fn stands_in(&self, step: &Move, other: &Move) -> Option<usize> {
        let is_exchange =
            self.own_mobility(step.region) == Mobility::Free && self.is_way_home(other);
        is_exchange.then(|| self.rule_changes(&[*other]).harmed_rule())?
    }
}
