//! What a service remembers of one cluster's rounds, for its status page. It does no I/O, and is
//! told the time.

pub(crate) mod day;
pub(crate) mod group;
pub(crate) mod health;
mod promise;
pub(crate) mod round;
mod waits;

pub use group::GroupStatus;
pub use health::Health;
pub use promise::Promise;
pub use round::Round;
