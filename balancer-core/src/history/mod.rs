//! Turns a series of snapshots into forecasts, cool-downs, grace periods and measured capacities.

mod capacity;
mod cases;
mod grace;
mod hot_spot;
mod key;
mod observe;
mod rate;
mod saved;
mod shared_rise;
mod speed;
mod table;
#[cfg(test)]
mod tests;
mod track;

pub use observe::History;
pub use track::SampledRates;
