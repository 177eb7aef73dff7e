//! Searches on from the decision, and returns the moves in a safe order.

use super::order::{order, place_regardless};
use super::purpose::find_purposes;
use crate::evaluator::Objective;
use crate::search::{Intent, Search};

const MOST_RESUMPTIONS: usize = 3;

/// What a plan must beat: the moves that are made whatever they cost, and their result.
pub(super) struct Baseline {
    intents: Vec<Intent>,
    objective: Objective,
}

impl Baseline {
    pub(super) fn new(search: &Search) -> Self {
        Self { intents: search.intents(), objective: search.evaluator.objective() }
    }
}

/// The search's moves if the accept rule allows them, and else the baseline's. The evaluator is
/// left at their end.
pub(super) fn find(search: &mut Search, anneals: bool, baseline: Baseline) -> Vec<Intent> {
    let made = search_and_order(search, anneals);
    let evaluator = &mut search.evaluator;
    let is_baseline = made.len() == baseline.intents.len()
        && baseline
            .intents
            .iter()
            .all(|intent| evaluator.now().server_of(intent.step.region) == intent.step.to);
    if is_baseline || evaluator.beats(&baseline.objective) {
        return made;
    }
    evaluator.undo(made.iter().map(|intent| intent.step));
    let (mut made, left) = order(evaluator, baseline.intents, &mut ());
    made.extend(place_regardless(evaluator, &left));
    made
}

/// If some moves have no safe place, the search goes on from the end of the others.
fn search_and_order(search: &mut Search, balances: bool) -> Vec<Intent> {
    let (mut all, mut anneals) = (Vec::new(), balances);
    for resumptions in 0.. {
        if anneals {
            search.anneal();
        }
        if balances || anneals {
            search.mop_up();
        }
        search.send_home();
        search.mark();
        let mut wanted = search.intents();
        search.evaluator.undo(wanted.iter().map(|intent| intent.step));
        find_purposes(&search.evaluator, &mut wanted);
        let (made, left) = order(&mut search.evaluator, wanted, &mut ());
        all.extend(made);
        if left.is_empty() || resumptions == MOST_RESUMPTIONS || search.clock.cut.is_some() {
            all.extend(place_regardless(&mut search.evaluator, &left));
            break;
        }
        search.resume();
        search.place();
        anneals = search.open().anneals();
    }
    all
}
