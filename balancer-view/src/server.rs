//! One server, before and after a plan.

use std::cmp::Ordering;

use balancer_core::{Entries, Server, ServerState, ServerUsage, Timestamp};

use crate::load::Load;
use crate::words::{name, times};

/// A server is nearly idle if it lacks more than this part of its share.
const IDLE_SHORTFALL: f64 = 0.75;

/// One side of a plan.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum When {
    /// The cluster as it is.
    Before,
    /// Once every move is made.
    After,
}

impl When {
    /// Before, then after.
    pub const BOTH: [Self; 2] = [Self::Before, Self::After];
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
    pub(crate) is_dedicated: bool,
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
        self.is_dedicated
    }

    /// Until when it gets no regions, in case it is being restarted.
    pub fn grace_until(&self) -> Option<Timestamp> {
        self.server.grace_until.filter(|_| self.state == ServerState::Cordoned)
    }

    /// Its amount of `load`.
    pub fn standing(&self, load: Load<'a>, when: When) -> Standing<'a> {
        let usage = self.usage;
        let (amounts, shares, excesses) = match when {
            When::Before => (&usage.before, &usage.fair_before, &usage.excess_before),
            When::After => (&usage.after, &usage.fair, &usage.excess),
        };
        let excess = excesses.get(load.index).copied().flatten().filter(|_| !self.is_dedicated);
        let (amount, fair) = (amounts[load.index], shares[load.index]);
        // Among few regions, a single one is more than the tolerance.
        let is_slight = load.is_count() && amount <= fair + 1.0;
        Standing {
            load,
            amount,
            fair: Some(fair).filter(|&fair| fair > 0.0 && !self.is_dedicated),
            is_overloaded: excess.is_some_and(|excess| excess > self.tolerance) && !is_slight,
            excess,
        }
    }

    /// Its standing in the one of `loads` that an operator should look at first.
    pub fn worst(&self, loads: &[Load<'a>], when: When) -> Option<Standing<'a>> {
        // Of equals, `max_by` takes the last.
        loads.iter().rev().map(|&load| self.standing(load, when)).max_by(Standing::by_concern)
    }

    /// Its worst standing on either side of the plan.
    pub fn worst_ever(&self, loads: &[Load<'a>]) -> Option<(When, Standing<'a>)> {
        let (before, after) =
            self.worst(loads, When::Before).zip(self.worst(loads, When::After))?;
        Some(match after.by_concern(&before) {
            Ordering::Greater => (When::After, after),
            _ => (When::Before, before),
        })
    }

    /// What sets it apart, if anything does: `draining`, `dedicated`.
    pub fn role(&self) -> Option<&'static str> {
        match self.state {
            ServerState::Dead => Some("dead"),
            ServerState::Draining => Some("draining"),
            _ if self.grace_until().is_some() => Some("in a grace period"),
            ServerState::Cordoned => Some("cordoned"),
            _ => self.is_dedicated().then_some("dedicated"),
        }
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

    /// Whether it has less than a quarter of its share of a load that is large enough to matter.
    pub fn is_idle(&self) -> bool {
        self.excess.is_some_and(|excess| excess < -IDLE_SHORTFALL)
    }

    /// `rs29 has 5.85× its share of reads (160,000 a second)`.
    pub fn words(&self, server: &str) -> String {
        let (ratio, amount) = (times(self.ratio().unwrap_or(0.0)), self.load.amount(self.amount));
        format!("{} has {ratio} its share of {} ({amount})", name(server), self.load)
    }

    /// The word for its overload, if it has one.
    pub fn mark(&self) -> Option<&'static str> {
        self.is_overloaded.then_some(if self.is_hot() { "hot" } else { "overloaded" })
    }

    /// An overload comes first, and traffic before counts and sizes, as clients feel it.
    pub(crate) fn by_concern(&self, other: &Self) -> Ordering {
        let class = |one: &Self| (one.is_overloaded, one.excess.is_some(), one.load.is_traffic());
        let excess = |one: &Self| one.excess.unwrap_or(0.0);
        class(self).cmp(&class(other)).then(excess(self).total_cmp(&excess(other)))
    }
}
