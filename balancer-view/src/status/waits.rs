//! What a round leaves waiting.

use balancer_core::{Reason, Stopped, Timestamp};

use super::promise::{Key, key};
use crate::notes::unmet_heading;
use crate::words::{Count, Sentence, duration, name, shortened};
use crate::{plan::PlanView, server::When};

/// Of servers in a grace period, and of broken rules.
const MOST_OF_A_KIND: usize = 10;
const TEXT_BYTES: usize = 600;

#[derive(Debug)]
pub(crate) struct Wait {
    /// The same in each round for as long as the same thing waits.
    pub(super) key: Key,
    pub(crate) what: String,
    /// The first of the rounds in a row that had it.
    pub(crate) since: Timestamp,
    pub(crate) until: Option<Timestamp>,
}

pub(super) fn waits(view: &PlanView<'_>, at: Timestamp) -> Vec<Wait> {
    let (plan, mut waits) = (view.plan, Vec::new());
    let mut add = |id: &str, what: &str, until| {
        waits.push(Wait { key: key(id), what: shortened(what, TEXT_BYTES), since: at, until });
    };
    if plan.reasons.contains(&Reason::NeedsRates) {
        add("rates", "Balancing waits for more snapshots, which give the rates.", None);
    }
    if plan.stopped == Stopped::MoveLimit {
        add("budget", "More moves wait for later rounds, as this one's budget is used up.", None);
    }
    if let hot @ 1.. = view.hot_servers(When::Before) {
        add("hot", &format!("Relief for {}.", Count(hot, "hot server")), None);
    }
    for unmet in plan.unmet.iter().take(MOST_OF_A_KIND) {
        let what = format!("Rule {}. Outlook: {}", unmet_heading(unmet), Sentence(&unmet.why));
        add(&format!("rule {}", unmet.rule), &what, None);
    }
    let in_grace = view.servers.iter().filter(|it| it.grace_until().is_some());
    for server in in_grace.take(MOST_OF_A_KIND) {
        let label = name(server.label);
        let what =
            format!("{label} was emptied, and gets no regions in case it is being restarted.");
        add(&format!("server {label}"), &what, server.grace_until());
    }
    if let cooling @ 1.. = view.cooling_regions() {
        let (regions, time) = (Count(cooling, "region"), view.config.history.cool_down);
        let time = duration(time.as_secs_f64());
        let what = format!(
            "Cooling down: {regions}. For {time} after a move, only a rule moves one again."
        );
        add("cooling", &what, None);
    }
    waits
}
