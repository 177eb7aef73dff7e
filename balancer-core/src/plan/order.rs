//! Puts moves in an order in which every prefix is safe and those that matter most come first.

use std::collections::VecDeque;

use crate::evaluator::{Evaluator, Room};
use crate::model::{IdMap, Move, ServerId};
use crate::search::{Intent, best_server};
use crate::threads;

/// Each pass ranks the moves that are left, and makes one in this many.
const PASS: usize = 2;
/// After so many moves, the rest of a pass is made in the order of the regions in memory, which is
/// several times faster.
const RANKED_EXACTLY: usize = 16_384;

/// Limits on an order beyond safety, such as a budget.
pub(super) trait Gate {
    /// Whether the move can still get into this plan.
    fn is_open_to(&self, intent: &Intent) -> bool;
    /// Whether it must wait for a region to leave its new server.
    fn holds_back(&self, evaluator: &Evaluator, intent: &Intent) -> bool;
    /// The most moves to make before those that are `open` are ranked again.
    fn most_in_a_pass(&self, open: usize) -> usize;
    /// Takes note of a move that is about to be made.
    fn pass(&mut self, evaluator: &Evaluator, intent: &Intent);
}

/// No limit.
impl Gate for () {
    fn is_open_to(&self, _: &Intent) -> bool {
        true
    }

    fn holds_back(&self, _: &Evaluator, _: &Intent) -> bool {
        false
    }

    fn most_in_a_pass(&self, open: usize) -> usize {
        open
    }

    fn pass(&mut self, _: &Evaluator, _: &Intent) {}
}

struct Sequence<'e, 'a, G> {
    evaluator: &'e mut Evaluator<'a>,
    gate: &'e mut G,
    /// Each server with all that is still to arrive.
    booked: Room<'a>,
    made: Vec<Intent>,
}

/// Lower comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    /// Without meta, HBase can assign nothing.
    OfflineMeta,
    ForRule(u32),
    /// Meta moves alone, and best once its new server is clear.
    MetaForRule,
    ForCost,
}

/// Makes the moves on the evaluator. Returns them in that order, and those that have no safe place.
pub(super) fn order(
    evaluator: &mut Evaluator,
    mut waiting: Vec<Intent>,
    gate: &mut impl Gate,
) -> (Vec<Intent>, Vec<Intent>) {
    let mut booked = Room::new(evaluator.problem(), evaluator.now());
    for intent in &waiting {
        booked.apply(&[Move { from: None, ..intent.step }]);
    }
    let mut sequence =
        Sequence { evaluator, gate, booked, made: Vec::with_capacity(waiting.len()) };
    let mut is_patient = true;
    while waiting.iter().any(|intent| sequence.gate.is_open_to(intent)) {
        let before = waiting.len();
        sequence.pass(&waiting, is_patient);
        waiting.retain(|intent| !sequence.evaluator.has_moved(intent.step.region));
        if waiting.len() == before && !is_patient {
            break;
        }
        is_patient = waiting.len() < before;
    }
    (sequence.made, waiting)
}

/// Places the offline regions among `left` even where there is no room for them.
pub(super) fn place_regardless(evaluator: &mut Evaluator, left: &[Intent]) -> Vec<Intent> {
    let (problem, cluster) = (evaluator.problem(), evaluator.cluster());
    let mut made = Vec::new();
    for mut intent in left.iter().copied().filter(|intent| cluster.is_offline(intent.step.region)) {
        // Its server was chosen for a plan whose other moves may not all have been made.
        if problem.safety.crowds(cluster, evaluator.now(), intent.step)
            || !evaluator.violations().room().has_room(intent.step)
        {
            intent.step.to = best_server(evaluator, intent.step.region);
        }
        evaluator.apply(&[intent.step]);
        made.push(Intent { is_last_resort: true, ..intent });
    }
    made
}

impl<G: Gate> Sequence<'_, '_, G> {
    /// Makes the best of the moves.
    fn pass(&mut self, waiting: &[Intent], is_patient: bool) {
        let open: Vec<_> = (0..waiting.len() as u32)
            .filter(|&place| self.gate.is_open_to(&waiting[place as usize]))
            .collect();
        let evaluator = &*self.evaluator;
        let mut ranked = threads::map(open.len() > 4096, &open, |_, &place| {
            (rank(evaluator, &waiting[place as usize]), place)
        });
        threads::sort(&mut ranked);
        let wanted = ranked.len().div_ceil(PASS).min(self.gate.most_in_a_pass(ranked.len()));
        if let Some(bulk) = ranked.get_mut(RANKED_EXACTLY..wanted) {
            bulk.sort_unstable_by_key(|&((urgency, _), place)| (urgency, place));
        }
        let goal = self.made.len() + wanted;
        let mut blocked = IdMap::<Option<ServerId>, VecDeque<Intent>>::default();
        for (_, place) in ranked {
            let intent = waiting[place as usize];
            if self.made.len() >= goal {
                break;
            }
            if !self.is_ready(&intent, is_patient) {
                blocked.entry(intent.step.to).or_default().push_back(intent);
                continue;
            }
            self.make(intent);
            if !blocked.is_empty() {
                self.wake(intent.step.from, &mut blocked, is_patient);
            }
        }
    }

    /// A departure makes room for those that wait, whose departures do so in turn.
    fn wake(
        &mut self,
        first: Option<ServerId>,
        blocked: &mut IdMap<Option<ServerId>, VecDeque<Intent>>,
        is_patient: bool,
    ) {
        let mut vacated = vec![first];
        while let Some(server) = vacated.pop() {
            let Some(queue) = blocked.get_mut(&server) else { continue };
            while let Some(next) = queue.pop_front_if(|next| self.is_ready(next, is_patient)) {
                self.make(next);
                vacated.push(next.step.from);
            }
        }
    }

    /// A patient move is not only safe. It takes no scarce room unless it also makes some, or moves
    /// that wait for each other in a circle would lose the slack that lets them start. And it
    /// waits for whatever keeps it from breaking a rule.
    fn is_ready(&self, intent: &Intent, is_patient: bool) -> bool {
        let (evaluator, step) = (&*self.evaluator, intent.step);
        let (problem, cluster) = (evaluator.problem(), evaluator.cluster());
        if !self.gate.is_open_to(intent) || self.gate.holds_back(evaluator, intent) {
            return false;
        }
        if !evaluator.violations().room().has_room(step)
            || problem.safety.crowds(cluster, evaluator.now(), step)
        {
            return false;
        }
        let is_scarce = |server: Option<ServerId>| server.is_some_and(|id| self.booked.is_over(id));
        if is_patient && is_scarce(step.to) && !is_scarce(step.from) {
            return false;
        }
        let may_break_a_rule = intent.rule.is_some() && !is_patient;
        may_break_a_rule || evaluator.rule_changes(&[step]).harmed_rule().is_none()
    }

    fn make(&mut self, intent: Intent) {
        self.gate.pass(self.evaluator, &intent);
        self.booked.apply(&[Move { to: None, ..intent.step }]);
        self.evaluator.apply(&[intent.step]);
        self.made.push(intent);
    }
}

fn rank(evaluator: &Evaluator, intent: &Intent) -> (Urgency, i32) {
    let (cluster, region) = (evaluator.cluster(), intent.step.region);
    let urgency = match intent.rule {
        None => Urgency::ForCost,
        Some(_) if cluster.is_meta(region) && cluster.is_offline(region) => Urgency::OfflineMeta,
        Some(_) if cluster.is_meta(region) => Urgency::MetaForRule,
        Some(rule) => Urgency::ForRule(rule as u32),
    };
    // These bits sort as the number does.
    let bits = (evaluator.cost_change(&[intent.step]) as f32).to_bits() as i32;
    (urgency, if bits < 0 { bits ^ i32::MAX } else { bits })
}
