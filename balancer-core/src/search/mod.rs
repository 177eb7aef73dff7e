//! From the start to a better placement: place, mend, probe, anneal.

mod anneal;
mod budget_price;
mod clock;
mod make_room;
mod mend;
mod offer;
mod place;
mod propose;
mod random;
mod region_index;
mod sampler;
mod selector;
mod state;
mod sweep;
mod trial;
mod trigger;

pub(crate) use clock::Clock;
pub(crate) use offer::{Need, best_server};
pub(crate) use state::{Intent, Search};
pub(crate) use trigger::Decision;
