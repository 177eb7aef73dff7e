//! The objective: a weighted sum of costs.

mod affinity;
mod balance;
mod bulk;
mod default;
mod hbase;
mod loads;
mod moving;
mod next_peak;
mod replicas;
mod spread;
mod tables;
mod target;
mod total;

pub(crate) use balance::Cost;
pub(crate) use replicas::SiblingPairs;
pub(crate) use total::{Costs, WeightRamp};
