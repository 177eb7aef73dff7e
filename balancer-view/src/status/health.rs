//! Whether a cluster is well.

use balancer_core::{AdviceKind, Reason, Stopped};

use crate::server::{ServerView, Standing, When};
use crate::{notes::unmet_heading, plan::PlanView};

/// A server that stays this far over its share of traffic needs a person.
const FAR_TOO_HOT: f64 = 1.5;

/// The state of a cluster or a server group, from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Health {
    /// No server is overloaded, and no rule is broken.
    Well,
    /// A server is overloaded, and stays so for now.
    Uneven,
    /// The planner waits for rates, or for a grace period to end.
    Waiting,
    /// The latest plan has moves.
    Balancing,
    /// Moves alone won't make it well, or the latest call failed.
    NeedsAttention,
    /// Its master has stopped calling.
    Silent,
}

impl std::fmt::Display for Health {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Well => "Well",
            Self::Uneven => "Uneven",
            Self::Waiting => "Waiting",
            Self::Balancing => "Balancing",
            Self::NeedsAttention => "Needs attention",
            Self::Silent => "Silent",
        })
    }
}

/// The health that one round shows, and why in a sentence. `is_ignored` says that the last plan
/// was not carried out.
pub(super) fn judge(view: &PlanView<'_>, is_ignored: bool) -> (Health, String) {
    let plan = view.plan;
    let needs_rates = plan.reasons.contains(&Reason::NeedsRates);
    let is_in_grace = plan.reasons.iter().any(|reason| matches!(reason, Reason::Waiting { .. }));
    let goes_on = plan.stopped == Stopped::MoveLimit && view.has_moves();
    let describe = |(server, worst): (&ServerView<'_>, Standing<'_>)| worst.words(server.label);
    let far_too_hot = |when| {
        let is_far = |worst: &Standing<'_>| worst.is_hot() && worst.ratio() >= Some(FAR_TOO_HOT);
        view.worst(when).filter(|(_, worst)| is_far(worst) && !needs_rates).map(describe)
    };
    if let Some(unmet) = plan.unmet.first().filter(|_| !goes_on) {
        return (Health::NeedsAttention, format!("The plan can't mend {}.", unmet_heading(unmet)));
    }
    if let Some(advice) = plan.advice.iter().find(|advice| advice.kind != AdviceKind::Compact) {
        return (Health::NeedsAttention, advice.text.clone());
    }
    if let Some(server) = far_too_hot(When::Before).filter(|_| is_ignored && view.has_moves()) {
        return (Health::NeedsAttention, format!("{server}, and the plans are not carried out."));
    }
    if let Some(server) = far_too_hot(When::After).filter(|_| !goes_on && !is_in_grace) {
        return (Health::NeedsAttention, format!("Even with the latest plan, {server}."));
    }
    match view.worst(When::Before).filter(|(_, worst)| worst.is_overloaded) {
        _ if view.has_moves() && is_ignored => {
            (Health::Uneven, "The plans have moves, but they are not carried out.".into())
        }
        _ if view.has_moves() => {
            (Health::Balancing, format!("The latest plan has {}", view.extent()))
        }
        _ if needs_rates => (Health::Waiting, "The rates are not known yet.".into()),
        _ if is_in_grace => (Health::Waiting, "A server may be restarting.".into()),
        Some(worst) => (Health::Uneven, format!("{}.", describe(worst))),
        None => (Health::Well, "No server is overloaded, and no rule is broken.".into()),
    }
}
