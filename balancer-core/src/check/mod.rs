//! The checker. It reads what the rules declare, and counts for itself: a fault in the search's
//! counting can't hide here too. `problem/safety.rs` lists what it checks.

mod counts;
mod entry;
mod moves;
mod score;
mod waves;

pub(crate) use entry::Checked;
pub(crate) use moves::unsafe_moves;
pub(crate) use score::{Assessment, LoadView, usage};
pub(crate) use waves::WaveRules;
