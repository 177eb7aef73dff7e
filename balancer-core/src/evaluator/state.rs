use super::changes::{Changes, Counter, Effect};
use super::{spending::Spending, violations::Violations};
use crate::cost::{Costs, WeightRamp};
use crate::model::{Cluster, Move, Placement, RegionId};
use crate::problem::{Budgets, Mobility, Problem};

/// A placement, with its violations, its costs and what it has spent.
pub(crate) struct Evaluator<'a> {
    problem: &'a Problem<'a>,
    now: Placement,
    violations: Violations<'a>,
    costs: Costs<'a>,
    spending: Spending<'a>,
    mobility: Vec<Mobility>,
    /// No region is freer than this.
    most_mobility: Mobility,
}

/// What the accept rule compares. Guides are no part of it.
#[derive(Clone)]
pub(crate) struct Objective {
    violations: Vec<i64>,
    cost: f64,
}

impl<'a> Evaluator<'a> {
    /// Counts everything from scratch. No budget holds until one is [enforced](Self::enforce).
    pub(crate) fn new(problem: &'a Problem<'a>, now: Placement) -> Self {
        let mut evaluator = Self {
            problem,
            violations: Violations::new(problem, &now),
            costs: Costs::new(problem, &now),
            spending: Spending::new(problem.cluster, Budgets::default()),
            mobility: problem.mobility.clone(),
            most_mobility: Mobility::Free,
            now,
        };
        evaluator.enforce(Budgets::default());
        evaluator
    }

    #[inline]
    pub(crate) fn problem(&self) -> &'a Problem<'a> {
        self.problem
    }

    #[inline]
    pub(crate) fn cluster(&self) -> &'a Cluster<'a> {
        self.problem.cluster
    }

    #[inline]
    pub(crate) fn now(&self) -> &Placement {
        &self.now
    }

    #[inline]
    pub(crate) fn violations(&self) -> &Violations<'a> {
        &self.violations
    }

    #[inline]
    pub(crate) fn costs(&self) -> &Costs<'a> {
        &self.costs
    }

    #[inline]
    pub(crate) fn spending(&self) -> &Spending<'a> {
        &self.spending
    }

    /// Refuses steps past these budgets from now on. The moves so far count towards them.
    pub(crate) fn enforce(&mut self, budgets: Budgets) {
        let mut spending = Spending::new(self.cluster(), budgets);
        for region in self.cluster().regions().filter(|&region| self.has_moved(region)) {
            spending.record(&self.move_of(region));
        }
        self.spending = spending;
    }

    pub(crate) fn drop_guides(&mut self) {
        self.violations.drop_guides();
    }

    #[inline]
    pub(crate) fn mobility(&self, region: RegionId) -> Mobility {
        self.mobility[region].min(self.most_mobility)
    }

    /// Its mobility, whatever the phase of the search.
    #[inline]
    pub(crate) fn own_mobility(&self, region: RegionId) -> Mobility {
        self.mobility[region]
    }

    pub(crate) fn limit_mobility(&mut self, most: Mobility) {
        self.most_mobility = most;
    }

    /// Makes the moves so far final, and frees every other region again.
    pub(crate) fn fix_moves(&mut self) {
        for region in self.cluster().regions() {
            self.mobility[region] = if self.has_moved(region) {
                Mobility::Never
            } else {
                self.problem.mobility[region]
            };
        }
    }

    /// Undoes [`fix_moves`](Self::fix_moves), so that no region seems frozen that is not.
    pub(crate) fn free_moves(&mut self) {
        self.mobility.clone_from(&self.problem.mobility);
    }

    #[inline]
    pub(crate) fn has_moved(&self, region: RegionId) -> bool {
        self.now.server_of(region) != self.cluster().start().server_of(region)
    }

    /// The move that takes the region from the start to here.
    pub(crate) fn move_of(&self, region: RegionId) -> Move {
        self.cluster().start().moving(region, self.now.server_of(region))
    }

    #[inline]
    pub(crate) fn cost_change(&self, moves: &[Move]) -> f64 {
        self.costs.change(&self.now, moves, WeightRamp::default())
    }

    #[inline]
    pub(crate) fn rule_changes(&self, moves: &[Move]) -> Changes {
        self.violations.changes(&self.now, moves)
    }

    /// What the rules would gain if the region were gone, if they would.
    #[inline]
    pub(crate) fn blame(&self, region: RegionId) -> Option<Changes> {
        let changes = self.rule_changes(&[self.now.moving(region, None)]);
        changes.first_relief().is_some().then_some(changes)
    }

    #[inline]
    pub(crate) fn apply(&mut self, moves: &[Move]) {
        self.violations.apply(&self.now, moves);
        self.costs.apply(&self.now, moves);
        for step in moves {
            self.spending.record(step);
        }
        self.now.apply(moves);
    }

    pub(crate) fn undo(&mut self, moves: impl DoubleEndedIterator<Item = Move>) {
        for step in moves.rev() {
            self.apply(&[step.reversed()]);
        }
    }

    pub(crate) fn objective(&self) -> Objective {
        Objective { violations: self.violations.counts().to_vec(), cost: self.costs.total() }
    }

    /// The accept rule: violations have fallen since, or are equal while the cost has dropped.
    pub(crate) fn beats(&self, earlier: &Objective) -> bool {
        let mut changes = Changes::default();
        for (rule, (is, was)) in
            self.violations.counts().iter().zip(&earlier.violations).enumerate()
        {
            changes.add(Counter::count(rule), is - was);
        }
        self.is_acceptable(&changes, || self.costs.total() - earlier.cost)
    }

    /// The accept rule, for given changes of the counts and of the cost.
    pub(crate) fn is_acceptable(
        &self,
        changes: &Changes,
        cost_change: impl FnOnce() -> f64,
    ) -> bool {
        const ROUNDING: f64 = 1e-3;
        match changes.effect() {
            Ok(Effect::Mends(_)) => true,
            Ok(_) => {
                let (weight, ranked) =
                    self.problem.rule_priority(changes.of_counts()).unwrap_or_default();
                cost_change() + weight * ranked < -ROUNDING * self.problem.move_price()
            }
            Err(_) => false,
        }
    }
}
