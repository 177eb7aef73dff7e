//! Moves a region that no server will take as it is, and others out of its way.

use std::cmp::Ordering;

use super::offer::{Need, Offer};
use super::state::Search;
use crate::evaluator::{Changes, Counter, Effect};
use crate::model::{Move, RegionId, ServerId};
use crate::problem::Mobility;

const SERVERS_TRIED: usize = 16;
/// Under limits, what is moved out of the way may need room made in turn.
const LONGEST_CHAIN: usize = 2;

impl Search<'_> {
    pub(super) fn move_and_make_room(&mut self, region: RegionId, rule: usize) -> bool {
        self.move_in_chain(region, rule, LONGEST_CHAIN)
    }

    fn move_in_chain(&mut self, region: RegionId, rule: usize, chain: usize) -> bool {
        let targets = self.least_bad_targets(region);
        // Under limits, what takes the region's old place may have to wait for it in turn. So at
        // first nothing may go there.
        let origin = self
            .evaluator
            .now()
            .server_of(region)
            .filter(|_| self.evaluator.cluster().has_limits());
        let exceptions = if origin.is_some() { vec![origin, None] } else { vec![None] };
        for except in exceptions {
            for &to in &targets {
                let (helps, steps) =
                    self.try_out(|search| search.push_onto(region, to, except, chain));
                if let Some(steps) = helps.then(|| self.safe_order(steps)).flatten() {
                    for step in steps {
                        self.apply_for(Some(rule), &[step]);
                    }
                    return true;
                }
            }
            self.clock.tick(&self.evaluator);
        }
        false
    }

    fn least_bad_targets(&mut self, region: RegionId) -> Vec<ServerId> {
        let evaluator = &self.evaluator;
        let servers = &evaluator.problem().eligibility.pool_of(region).servers;
        let Some(blamed_by) = self.blamed_by(region) else { return Vec::new() };
        if evaluator.spending().is_spent()
            || self.clock.is_over()
            || !self.scans.spend(servers.len())
        {
            return Vec::new();
        }
        let others = servers.iter().filter(|&&to| Some(to) != evaluator.now().server_of(region));
        let mut offers: Vec<_> =
            others.map(|&to| Offer::new(evaluator, region, to, self.scans.is_tight)).collect();
        // A move that mends nothing by itself may still be the first half of a swap that does.
        offers.retain(|offer| {
            offer.rules.get(blamed_by) <= 0 || matches!(blamed_by, Counter::Guide(_))
        });
        offers.sort_by(|a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal));
        offers.iter().take(SERVERS_TRIED).map(|offer| offer.to).collect()
    }

    /// Whether the rules have gained once the region is there, and what it disturbed is mended.
    fn push_onto(
        &mut self,
        region: RegionId,
        to: ServerId,
        except: Option<ServerId>,
        chain: usize,
    ) -> bool {
        let violations = self.evaluator.violations();
        let before = [violations.counts().to_vec(), violations.guides().to_vec()];
        self.apply(&[self.evaluator.now().moving(region, to)]);
        let cluster = self.evaluator.cluster();
        let mut nearby = [self.index.on(to), cluster.replicas_of(region)].concat();
        nearby.retain(|&other| {
            other != region && self.evaluator.own_mobility(other) > Mobility::Never
        });
        if !self.scans.spend(nearby.len()) {
            return false;
        }
        for other in self.culprits(&nearby) {
            let changes = self.changes_since(&before);
            if self.is_gain(&changes) && changes.harmed_rule().is_none() {
                break;
            }
            let Some(counter) = self.blamed_by(other).filter(|_| self.scans.spend(SERVERS_TRIED))
            else {
                continue;
            };
            let has_left = self.relocate(other, Need::Mend { except }, None);
            if !has_left && chain > 1 && cluster.has_limits() {
                self.move_in_chain(other, counter.rule(), chain - 1);
            }
        }
        self.is_gain(&self.changes_since(&before))
    }

    fn changes_since(&self, [counts, guides]: &[Vec<i64>; 2]) -> Changes {
        let (violations, mut changes) = (self.evaluator.violations(), Changes::default());
        for rule in 0..counts.len() {
            changes.add(Counter::count(rule), violations.counts()[rule] - counts[rule]);
            changes.add(Counter::guide(rule), violations.guides()[rule] - guides[rule]);
        }
        changes
    }

    fn is_gain(&self, changes: &Changes) -> bool {
        self.evaluator.effect(changes).is_ok_and(|effect| effect != Effect::Neutral)
    }

    /// The steps as they are, or with the first one last, whichever is safe.
    fn safe_order(&mut self, mut steps: Vec<Move>) -> Option<Vec<Move>> {
        if !self.try_out(|search| search.apply_while_safe(&steps)).0 {
            steps.rotate_left(1);
            if !self.try_out(|search| search.apply_while_safe(&steps)).0 {
                return None;
            }
        }
        Some(steps)
    }

    fn apply_while_safe(&mut self, steps: &[Move]) -> bool {
        for &step in steps {
            // The chain as a whole is a gain, so an offline region may overfill a server on the way.
            let is_safe = self.evaluator.now().server_of(step.region) == step.from
                && self.evaluator.guard(&[step], Effect::Leads(0)).is_ok();
            if !is_safe {
                return false;
            }
            self.apply(&[step]);
        }
        true
    }
}
