use std::sync::Arc;

use super::contract::Tracker;
use crate::model::{Cluster, Placement};

/// A cost of a user's own. The search lowers the sum of all costs, each times its weight.
pub trait CostFunction: Send + Sync {
    /// Its name in plans, and under `weights` in the config.
    fn name(&self) -> &str;

    /// Its weight, unless the config gives one. A cost that is the share of the regions in a bad
    /// place is worth a move from a weight of 12, which is that of `moves`.
    fn weight(&self) -> f64;

    /// A tracker of the unweighted cost, 0 at best, starting from `now`.
    fn start<'a>(&'a self, cluster: &'a Cluster, now: &Placement) -> Box<dyn Tracker<f64> + 'a>;
}

impl<T: CostFunction + ?Sized> CostFunction for Arc<T> {
    fn name(&self) -> &str {
        T::name(self)
    }

    fn weight(&self) -> f64 {
        T::weight(self)
    }

    fn start<'a>(&'a self, cluster: &'a Cluster, now: &Placement) -> Box<dyn Tracker<f64> + 'a> {
        T::start(self, cluster, now)
    }
}
