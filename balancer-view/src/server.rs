//! One server, before and after a plan.

use std::cmp::Ordering;

use balancer_core::{Entries, Server, ServerState, ServerUsage};

use crate::load::Load;

/// One side of a plan.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum When {
    /// The cluster as it is.
    Before,
    /// Once every move is made.
    After,
}

/// A server with its loads.
#[derive(Debug)]
pub struct ServerView<'a> {
    /// As the snapshot has it.
    pub server: &'a Server,
    /// Its host, if it is the only server there, or else its name.
    pub label: &'a str,
    /// With what the config says of it.
    pub state: ServerState,
    /// Likewise.
    pub limits: Entries<f64>,
    pub(crate) usage: &'a ServerUsage,
    pub(crate) tolerance: f64,
}

/// How much of one load a server has.
#[derive(Debug, Clone, Copy)]
pub struct Standing<'a> {
    /// The load.
    pub load: Load<'a>,
    /// In the load's own units.
    pub amount: f64,
    /// The server's fair share, unless it is dedicated or not live.
    pub fair: Option<f64>,
    /// Whether it is further over that share than the planner tolerates.
    pub is_overloaded: bool,
    excess: Option<f64>,
}

impl<'a> ServerView<'a> {
    /// Whether isolation keeps it for certain regions.
    pub fn is_dedicated(&self) -> bool {
        self.usage.dedicated
    }

    /// Its amount of `load`.
    pub fn standing(&self, load: Load<'a>, when: When) -> Standing<'a> {
        let usage = self.usage;
        let (amounts, shares, excesses) = match when {
            When::Before => (&usage.before, &usage.fair_before, &usage.excess_before),
            When::After => (&usage.after, &usage.fair, &usage.excess),
        };
        let excess = excesses.get(load.index).copied().flatten();
        Standing {
            load,
            amount: amounts[load.index],
            fair: Some(shares[load.index]).filter(|&fair| fair > 0.0 && !usage.dedicated),
            is_overloaded: excess.is_some_and(|excess| excess > self.tolerance),
            excess,
        }
    }

    /// Its standing in the one of `loads` that an operator should look at first.
    pub fn worst(&self, loads: &[Load<'a>], when: When) -> Option<Standing<'a>> {
        // Of equals, `max_by` takes the last.
        loads.iter().rev().map(|&load| self.standing(load, when)).max_by(Standing::by_concern)
    }
}

impl Standing<'_> {
    /// The amount over the fair share.
    pub fn ratio(&self) -> Option<f64> {
        Some(self.amount / self.fair?)
    }

    /// Whether it is overloaded by traffic.
    pub fn is_hot(&self) -> bool {
        self.is_overloaded && self.load.is_traffic()
    }

    /// An overload comes first, and traffic before counts and sizes, as clients feel it.
    pub(crate) fn by_concern(&self, other: &Self) -> Ordering {
        let class = |one: &Self| (one.is_overloaded, one.excess.is_some(), one.load.is_traffic());
        let excess = |one: &Self| one.excess.unwrap_or(0.0);
        class(self).cmp(&class(other)).then(excess(self).total_cmp(&excess(other)))
    }
}
