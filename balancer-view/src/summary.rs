//! A round on one line.

use balancer_core::Peak;

use crate::words::{Count, Grouped, first_few, megabytes, name, percent};
use crate::{load::Load, plan::PlanView, server::When};

const TABLES_NAMED: usize = 3;

impl PlanView<'_> {
    /// One line for a log: the moves, the busiest server before and after, locality, and the
    /// tables that move. `group` is the server group that the plan is for, if it is for one.
    pub fn summary(&self, group: Option<&str>) -> String {
        let (before, after) = (&self.plan.before, &self.plan.after);
        let has_moves = !self.plan.moves.is_empty();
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
            let [was, is] = [When::Before, When::After].map(|when| match self.peak(load, when) {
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
