use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::budget_price::BudgetPrice;
use super::selector::{AT_HOME, AWAY, MoveSelector};
use super::{clock::Clock, offer::Scans, region_index::RegionIndex, sampler::TargetSampler};
use crate::error::{Error, ErrorKind, Path};
use crate::evaluator::Evaluator;
use crate::model::{Move, RegionId};
use crate::problem::{Builtin, Mobility, Problem};
use crate::report::TracePoint;

pub(crate) struct Search<'a> {
    pub(crate) evaluator: Evaluator<'a>,
    pub(crate) clock: Clock<'a>,
    pub(crate) trace: Vec<TracePoint>,
    /// A budget has refused a step that would have helped.
    pub(crate) is_held_back: bool,
    /// The first wrong delta that `search.verify` has found.
    pub(crate) fault: Option<Error>,
    pub(super) index: RegionIndex,
    pub(super) sampler: TargetSampler,
    pub(super) scans: Scans,
    /// For regions at home, and for those away.
    pub(super) selectors: [MoveSelector; 2],
    pub(super) rng: ChaCha8Rng,
    pub(super) move_price: f64,
    /// As the last annealing left it.
    pub(super) budget_price: BudgetPrice,
    /// For each region that has moved, the rule that it left for. Empty without rules.
    moved_for: Vec<Option<u32>>,
    /// The steps taken during [`Self::try_out`].
    journal: Option<Vec<Move>>,
}

/// A move that the search wants.
#[derive(Clone, Copy)]
pub(crate) struct Intent {
    pub(crate) step: Move,
    /// The rule that it is for; `None` if it is for cost.
    pub(crate) rule: Option<usize>,
    /// If it is for cost: which, by its place among the weights. The plan works this out.
    pub(crate) cost: usize,
    /// It places an offline region where the order had no safe place for it.
    pub(crate) is_last_resort: bool,
}

impl Intent {
    /// Placing homeless regions, and making room for them, is the exception to the accept rule.
    pub(crate) fn is_required(&self, problem: &Problem) -> bool {
        matches!(
            self.rule.and_then(|rule| problem.rules[rule].builtin),
            Some(Builtin::Offline | Builtin::Drain)
        )
    }
}

impl<'a> Search<'a> {
    pub(crate) fn new(evaluator: Evaluator<'a>, clock: Clock<'a>) -> Result<Self, Error> {
        let (problem, cluster) = (evaluator.problem(), evaluator.cluster());
        if cluster.live_servers().is_empty()
            && let Some(region) = cluster.regions().find(|&region| cluster.is_homeless(region))
        {
            let name = &cluster.region(region).name;
            let message = format!("region {name:?} needs a server, but none is live. Add one.");
            return Err(
                Error::snapshot(Path::of("servers"), message).of_kind(ErrorKind::NoLiveServer)
            );
        }
        let mut rng = ChaCha8Rng::seed_from_u64(problem.config.seed);
        Ok(Self {
            clock,
            trace: Vec::new(),
            is_held_back: false,
            fault: None,
            index: RegionIndex::new(problem, evaluator.now()),
            sampler: TargetSampler::new(&evaluator),
            scans: Scans::new(cluster),
            selectors: [AT_HOME, AWAY].map(|kinds| MoveSelector::new(kinds, &mut rng)),
            rng,
            move_price: problem.move_price(),
            budget_price: BudgetPrice::default(),
            moved_for: vec![
                None;
                if problem.rules.is_empty() { 0 } else { cluster.regions().len() }
            ],
            journal: None,
            evaluator,
        })
    }

    /// The moves from the start to here, but for those that are final.
    pub(crate) fn intents(&self) -> Vec<Intent> {
        let evaluator = &self.evaluator;
        let is_open = |&region: &RegionId| {
            evaluator.has_moved(region) && evaluator.own_mobility(region) > Mobility::Never
        };
        let intent = |region| Intent {
            step: evaluator.move_of(region),
            rule: self.moved_for(region),
            cost: 0,
            is_last_resort: false,
        };
        evaluator.cluster().regions().filter(is_open).map(intent).collect()
    }

    /// Makes the evaluator's moves final, so that the search can go on from where it was left.
    pub(crate) fn resume(&mut self) {
        self.evaluator.fix_moves();
        self.index = RegionIndex::new(self.evaluator.problem(), self.evaluator.now());
        self.sampler.refresh(&self.evaluator);
    }

    pub(super) fn moved_for(&self, region: RegionId) -> Option<usize> {
        self.moved_for.get(region.index()).copied().flatten().map(|rule| rule as usize)
    }

    /// Makes a step for a rule, or else for cost. A region keeps the first rule that it moved for.
    pub(super) fn apply_for(&mut self, rule: Option<usize>, moves: &[Move]) {
        let is_noted = !self.moved_for.is_empty() && self.journal.is_none();
        for step in moves.iter().filter(|_| is_noted) {
            let earlier =
                self.moved_for[step.region].filter(|_| self.evaluator.has_moved(step.region));
            self.moved_for[step.region] = earlier.or(rule.map(|rule| rule as u32));
        }
        self.apply(moves);
    }

    pub(super) fn apply(&mut self, moves: &[Move]) {
        // Trials are many, and a wrong delta in one still shows at the next recount.
        if self.evaluator.problem().config.search.verify
            && self.journal.is_none()
            && self.fault.is_none()
        {
            self.fault = self.evaluator.apply_and_verify(moves).err();
        } else {
            self.evaluator.apply(moves);
        }
        for step in moves {
            self.index.record(self.evaluator.cluster(), step);
        }
        if let Some(journal) = &mut self.journal {
            journal.extend_from_slice(moves);
        }
    }

    /// Runs `attempt`, undoes its steps, and returns them.
    pub(super) fn try_out<T>(&mut self, attempt: impl FnOnce(&mut Self) -> T) -> (T, Vec<Move>) {
        let outer = self.journal.replace(Vec::new());
        let result = attempt(self);
        let steps = self.journal.replace(Vec::new()).unwrap_or_default();
        for step in steps.iter().rev() {
            self.apply(&[step.reversed()]);
        }
        self.journal = outer;
        (result, steps)
    }

    pub(super) fn regions_at_least(&self, mobility: Mobility) -> Vec<RegionId> {
        let all = self.evaluator.cluster().regions();
        all.filter(|&region| self.evaluator.own_mobility(region) >= mobility).collect()
    }

    /// Keeps the clock and the sampler fresh during a long series of single moves.
    pub(super) fn catch_up(&mut self, done: usize) {
        if done.is_multiple_of(64) {
            self.clock.tick(&self.evaluator);
        }
        if done.is_multiple_of(
            self.sampler.size().max(self.evaluator.cluster().servers().len()) / 2 + 16,
        ) {
            self.sampler.refresh(&self.evaluator);
        }
    }

    /// Adds a point to the trace.
    pub(crate) fn mark(&mut self) {
        let (moves, total_cost) =
            (self.evaluator.spending().moves() as u64, self.evaluator.costs().total().max(0.0));
        self.trace.push(TracePoint { steps: self.clock.steps, total_cost, moves });
    }
}
