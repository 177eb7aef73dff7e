use std::sync::Arc;

use super::setup::Setup;
use crate::model::{Cluster, Move, Placement};
use crate::tracker::{Findings, Reach, Tracker};

/// A rule about where regions may be. It counts violations, and no plan raises the count.
///
/// The best way to write one is to declare it in [`prepare`](Self::prepare): then it is counted for
/// you, and fair shares, isolation and capped rounds all know of it. Any other rule keeps its own
/// count: [`forbid`](crate::forbid) writes one from a closure, and a [`Tally`](crate::Tally) supplies
/// the tracker.
pub trait RegionPlanConditional: Send + Sync {
    /// Its name in configs, plans and logs.
    fn name(&self) -> &str;

    /// No rule is mended by breaking one that comes earlier.
    fn priority(&self) -> Priority {
        Priority::Custom
    }

    /// Declares what the rule asks for. Called once for each plan, first.
    fn prepare(&self, _cluster: &Cluster, _setup: &mut Setup) {}

    /// A tracker of the violations beyond those of what the rule declares, starting from `now`.
    /// Called a few times for each plan.
    fn start<'a>(&'a self, _cluster: &'a Cluster, _now: &Placement) -> Box<dyn Tracker<i64> + 'a> {
        Box::new(NoCount)
    }

    /// A second count that leads the search across states in which the first has no slope. It
    /// decides only steps that leave the violations equal, and is not reported.
    fn guide<'a>(
        &'a self,
        _cluster: &'a Cluster,
        _now: &Placement,
    ) -> Option<Box<dyn Tracker<i64> + 'a>> {
        None
    }
}

impl<T: RegionPlanConditional + ?Sized> RegionPlanConditional for Arc<T> {
    fn name(&self) -> &str {
        T::name(self)
    }

    fn priority(&self) -> Priority {
        T::priority(self)
    }

    fn prepare(&self, cluster: &Cluster, setup: &mut Setup) {
        T::prepare(self, cluster, setup);
    }

    fn start<'a>(&'a self, cluster: &'a Cluster, now: &Placement) -> Box<dyn Tracker<i64> + 'a> {
        T::start(self, cluster, now)
    }

    fn guide<'a>(
        &'a self,
        cluster: &'a Cluster,
        now: &Placement,
    ) -> Option<Box<dyn Tracker<i64> + 'a>> {
        T::guide(self, cluster, now)
    }
}

/// Which rule wins a conflict: the earlier. Among equals, the one that was added first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Priority {
    /// Every region has a live server.
    Availability,
    /// Tables stay in their server group.
    Groups,
    /// Replicas stay apart.
    Replicas,
    /// Servers stay within their limits.
    Limits,
    /// Rules as data, and users' own.
    Custom,
    /// Tables have servers to themselves.
    Isolation,
    /// Isolation within tables that are already isolated, such as meta among the system tables.
    InnerIsolation,
}

struct NoCount;

impl Tracker<i64> for NoCount {
    fn delta(&self, _: &Placement, _: &[Move]) -> i64 {
        0
    }

    fn recount(&self, _: &Placement, _: &mut Findings<i64>) {}

    fn reach(&self) -> Reach {
        Reach::Nothing
    }
}
