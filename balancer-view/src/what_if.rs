//! The answer to a what-if, in real units.

use balancer_core::{ServerState, Stopped, WhatIf};
use foldhash::HashSet;

use crate::server::{ServerView, When};
use crate::words::{Count, first_few, name};
use crate::{load::Load, plan::PlanView};

/// A smaller change is called none.
const NOTABLE_CHANGE: f64 = 0.005;

/// How one load changes on the servers that stay.
struct Change<'a> {
    load: Load<'a>,
    /// On a server that stays, before and after.
    means: [f64; 2],
    /// The server with the most today, even if it leaves.
    busiest_today: (&'a str, f64),
    /// The server with the most after the plan.
    busiest: (&'a str, f64),
}

impl<'a> PlanView<'a> {
    /// The verdict, and then a sentence for each load. Empty if nothing is supposed.
    pub fn prospect(&self, supposed: &[WhatIf]) -> Vec<String> {
        if supposed.is_empty() {
            return Vec::new();
        }
        let (affected, staying) = self.affected_servers(supposed);
        let mut changes = Vec::new();
        for load in self.loads_by_concern().into_iter().filter(|load| !load.is_minor()) {
            changes.extend(Change::new(load, &affected, &staying));
        }
        // The verdict is about traffic, if there is any.
        changes.sort_by_key(|change| !change.load.is_traffic());
        let mut lines = vec![self.verdict(&changes, staying.len())];
        lines.extend(changes.iter().map(Change::sentence));
        lines
    }

    /// The servers of the groups that lose or gain one, and those of them that serve both today
    /// and after the plan.
    fn affected_servers(
        &self,
        supposed: &[WhatIf],
    ) -> (Vec<&ServerView<'a>>, Vec<&ServerView<'a>>) {
        let added = supposed.iter().map(|change| match change {
            WhatIf::Add { count, .. } => *count,
            _ => 0,
        });
        // Supposed servers are listed last.
        let (old, new) = self.servers.split_at(self.servers.len().saturating_sub(added.sum()));
        let holds_any = |server: &ServerView<'a>| {
            self.loads.iter().any(|&load| server.standing(load, When::Before).amount > 0.0)
        };
        let leaves = |server: &ServerView<'_>| {
            matches!(server.state, ServerState::Dead | ServerState::Draining)
        };
        let changing = old.iter().filter(|server| leaves(server) && holds_any(server)).chain(new);
        let groups: HashSet<_> = changing.map(|server| server.server.group_name()).collect();
        let is_affected = |server: &&ServerView<'_>| {
            groups.is_empty() || groups.contains(server.server.group_name())
        };
        let staying = old.iter().filter(|it| it.state == ServerState::Live && !it.is_dedicated());
        (self.servers.iter().filter(is_affected).collect(), staying.filter(is_affected).collect())
    }

    fn verdict(&self, changes: &[Change<'_>], staying: usize) -> String {
        let broken = self.plan.after.violations.iter().filter(|&(_, &count)| count > 0);
        let broken: Vec<_> = broken.map(|(rule, &count)| still_broken(rule, count)).collect();
        let rules = match (broken.is_empty(), self.plan.stopped) {
            (true, _) => "After this plan, all rules and limits hold.".to_owned(),
            (false, stopped) => {
                let cause = if stopped == Stopped::MoveLimit {
                    " (which the budget cuts short)"
                } else {
                    ""
                };
                let broken = first_few(broken.into_iter(), 10);
                format!("After this plan{cause}, {broken}.")
            }
        };
        let Some(main) = changes.first() else { return rules };
        let subject = match staying {
            1 => "The server that stays has".to_owned(),
            _ => format!("On average, each of the {} that stay has", Count(staying, "server")),
        };
        let average = format!("{subject} {} {}.", comparison(main.means, main.load), main.load);
        let has_limit =
            |server: &ServerView<'_>, load: Load<'_>| server.limits.get(load.name).is_some();
        let unproven = changes.iter().filter(|change| {
            change.raises_the_most()
                && !self.servers.iter().any(|server| has_limit(server, change.load))
        });
        let unproven: Vec<_> = unproven.map(|change| change.load.to_string()).collect();
        let capacity = if !unproven.is_empty() {
            format!(
                " Some server will have more than any has today of: {}. No limit is set for that, \
                 so check that the servers can take it.",
                first_few(unproven.into_iter(), 5)
            )
        } else if !changes.iter().any(Change::raises_the_most) {
            " No server gets more of a load than the busiest has today.".to_owned()
        } else {
            String::new()
        };
        format!("{average} {rules}{capacity}")
    }
}

impl<'a> Change<'a> {
    fn new(load: Load<'a>, all: &[&ServerView<'a>], staying: &[&ServerView<'a>]) -> Option<Self> {
        let amount = |server: &ServerView<'a>, when| server.standing(load, when).amount;
        let mean = |when| {
            staying.iter().map(|server| amount(server, when)).sum::<f64>() / staying.len() as f64
        };
        let serving = all.iter().filter(|server| server.state != ServerState::Dead);
        let after = serving.map(|server| (server.label, amount(server, When::After)));
        let busiest = after.rev().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let today = all.iter().map(|server| (server.label, amount(server, When::Before)));
        let busiest_today = today.rev().max_by(|a, b| a.1.total_cmp(&b.1))?;
        (!staying.is_empty() && busiest_today.1 > 0.0).then(|| Self {
            load,
            means: When::BOTH.map(mean),
            busiest_today,
            busiest,
        })
    }

    fn raises_the_most(&self) -> bool {
        self.busiest.1 > self.busiest_today.1 * (1.0 + NOTABLE_CHANGE)
    }

    fn sentence(&self) -> String {
        let Self {
            load,
            means,
            busiest_today: (server_today, most_today),
            busiest: (server, most),
        } = *self;
        let [was, is, today, then] =
            [means[0], means[1], most_today, most].map(|it| load.amount(it));
        format!(
            "{}: from {was} to {is} on average{}. The most on one server: from {today} on {} \
             to {then} on {}{}.",
            load.title(),
            signed(means),
            name(server_today),
            name(server),
            signed([most_today, most])
        )
    }
}

/// `1 region is still on a draining server`.
fn still_broken(rule: &str, count: u64) -> String {
    let (regions, verb) = (Count(count, "region"), if count == 1 { "is" } else { "are" });
    match rule {
        "drain" => format!("{regions} {verb} still on a draining server"),
        "assign-offline" => format!("{regions} {verb} still offline"),
        "limits" => "some server is over its limits".to_owned(),
        _ => format!("rule \"{}\" has {}", name(rule), Count(count, "violation")),
    }
}

/// `19% more`.
fn comparison([before, after]: [f64; 2], load: Load<'_>) -> String {
    let [less, same] =
        if load.is_size() { ["less in", "as much in"] } else { ["fewer", "as many"] };
    let more = if load.is_size() { "more in" } else { "more" };
    match after / before - 1.0 {
        change if change.is_infinite() => more.to_owned(),
        change @ NOTABLE_CHANGE.. => format!("{:.0}% {more}", 100.0 * change),
        change if change <= -NOTABLE_CHANGE => format!("{:.0}% {less}", -100.0 * change),
        _ => same.to_owned(),
    }
}

/// ` (+19%)`, or nothing.
fn signed([before, after]: [f64; 2]) -> String {
    match after / before - 1.0 {
        change if change.is_finite() && change.abs() >= NOTABLE_CHANGE => {
            format!(" ({:+.0}%)", 100.0 * change)
        }
        _ => String::new(),
    }
}
