//! How rules and costs keep count while regions move.

mod contract;
mod cost_function;
mod per_region;
mod tally;

pub use contract::{Amount, Findings, Reach, Tracker};
pub use cost_function::CostFunction;
pub(crate) use per_region::PerRegion;
pub use tally::Tally;
