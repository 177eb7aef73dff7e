//! What a service remembers of one cluster's rounds, for its status page. It does no I/O, and is
//! told the time.

mod day;
mod group;
mod health;
mod promise;
mod round;
mod waits;

pub(crate) use day::Peaks;
pub use group::GroupStatus;
pub(crate) use group::Record;
pub use health::Health;
pub use promise::Promise;
pub(crate) use round::LoadState;
pub use round::Round;
