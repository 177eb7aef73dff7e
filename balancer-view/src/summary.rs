//! What a plan does, in a line or a sentence.

use balancer_core::{Peak, Plan, Stopped, cost_words};

use crate::words::{Count, Grouped, first_few, megabytes, name, percent};
use crate::{load::Load, plan::PlanView, server::When};

const TABLES_NAMED: usize = 3;
const PURPOSES_NAMED: usize = 12;

impl PlanView<'_> {
    /// One line for a log: the moves, the busiest server before and after, locality, and the
    /// tables that move. `group` is the server group that the plan is for, if it is for one.
    pub fn summary(&self, group: Option<&str>) -> String {
        let (before, after) = (&self.plan.before, &self.plan.after);
        let has_moves = self.has_moves();
        let change = |before: String, after: String| match has_moves {
            true => format!("{before} -> {after}"),
            false => before,
        };
        let mut parts = vec![match (self.plan.moves.len(), self.moved_megabytes()) {
            (0, _) => "no moves".to_owned(),
            (moves, 0.0) => Count(moves, "move").to_string(),
            (moves, size) => format!("{} ({})", Count(moves, "move"), megabytes(size)),
        }];
        let left_over = self.worst(When::After).filter(|(_, standing)| standing.is_overloaded);
        let mut loads = Vec::from_iter(self.main_load());
        loads.extend(left_over.map(|(_, standing)| standing.load));
        loads.dedup();
        for load in loads {
            let [was, is] = When::BOTH.map(|when| match self.peak(load, when) {
                Some(peak) => self.peak_words(load, peak),
                None => "none".to_owned(),
            });
            parts.push(format!("busiest for {load}: {}", change(was, is)));
        }
        if let Some((was, is)) = before.locality.zip(after.locality) {
            parts.push(format!("locality {}", change(percent(was), percent(is))));
        }
        let violations = [before, after].map(|score| score.total_violations());
        if violations != [0, 0] {
            let [was, is] = violations.map(|count| Grouped(count).to_string());
            parts.push(format!("violations {}", change(was, is)));
        }
        if has_moves {
            parts.push(format!("tables moved: {}", self.tables_moved()));
        }
        let group = group.map(|group| format!("group {}: ", name(group)));
        group.unwrap_or_default() + &parts.join("; ")
    }

    /// How much moves: `416 moves in 8 waves: 1.7% of the regions, with 1.2 TB.`
    pub fn extent(&self) -> String {
        let Some(last) = self.plan.moves.last() else { return "No moves.".to_owned() };
        let (moves, waves) = (self.plan.moves.len(), u64::from(last.wave) + 1);
        let share = match moves as f64 / self.snapshot.regions.len() as f64 {
            ..0.001 => "under 0.1%".to_owned(),
            share => percent(share),
        };
        let size = match self.moved_megabytes() {
            0.0 => String::new(),
            size => format!(", with {}", megabytes(size)),
        };
        format!(
            "{} in {}: {share} of the regions{size}.",
            Count(moves, "move"),
            Count(waves, "wave")
        )
    }

    /// What the moves are for: `334 for reads, 82 for writes`.
    pub fn purposes(&self) -> String {
        let reasons = self.moves_by_reason().into_iter();
        let purposes = reasons.map(|(reason, moves)| {
            format!("{} for {}", Grouped(moves), purpose_words(self.plan, reason))
        });
        first_few(purposes, PURPOSES_NAMED)
    }

    /// The tables with the most moves: `orders (12), users (3) and 2 more`.
    pub fn tables_moved(&self) -> String {
        let tables = self.moves_by_table().into_iter();
        let tables = tables.map(|(table, moves)| format!("{} ({})", name(table), Grouped(moves)));
        first_few(tables, TABLES_NAMED)
    }

    /// `rs29 at 5.85 times its share (160,000 a second)`.
    pub fn peak_words(&self, load: Load<'_>, peak: &Peak) -> String {
        let (server, amount) = (name(self.names.short(&peak.server)), load.amount(peak.amount));
        format!("{server} at {:.2} times its share ({amount})", peak.ratio)
    }
}

/// What a move with this `reason` is for: `reads`, `rule isolate-meta`.
pub fn purpose_words(plan: &Plan, reason: &str) -> String {
    match reason {
        "assign-offline" => "offline regions".to_owned(),
        "drain" => "draining servers".to_owned(),
        rule if plan.before.violations.contains_key(rule) => format!("rule {}", name(rule)),
        cost => name(&cost_words(cost)),
    }
}

/// How the search ended, and what it took.
pub fn effort(plan: &Plan) -> String {
    let ending = match plan.stopped {
        Stopped::Converged => "The search finished",
        Stopped::Balanced => "No search was run; --force runs one",
        Stopped::NotWorthIt => "The search found too little to be worth the moves",
        Stopped::NeedsRates => "To balance the load, give an earlier snapshot first, or --force",
        Stopped::OutOfScope => "The scope leaves out balancing",
        Stopped::StepLimit => "The budget of steps ran out",
        Stopped::MoveLimit => "The budget of moves holds the plan back; plan again afterwards",
        Stopped::TimeLimit => "Time ran out, so this is the best plan so far",
        Stopped::Cancelled => "Interrupted, so this is the best plan so far",
        _ => "The search ended",
    };
    let time = match plan.elapsed_ms {
        ms @ ..10.0 => format!("{ms:.1} ms"),
        ms @ ..1000.0 => format!("{ms:.0} ms"),
        ms => format!("{:.1} s", ms / 1000.0),
    };
    match plan.steps {
        0 => format!("{ending}."),
        steps => format!("{ending} ({} in {time}, seed {}).", Count(steps, "step"), plan.seed),
    }
}
