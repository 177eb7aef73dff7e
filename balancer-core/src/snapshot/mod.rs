//! A cluster as its master reports it: names, not yet validated.

mod entries;
mod format;
mod key;
mod limits;
mod load;
mod name;
mod read;
mod region;
mod server;

pub use entries::Entries;
pub use format::Snapshot;
pub use key::{key_bytes, key_text};
pub use limits::{MAX_NAMED_LOADS, MAX_REGIONS, MAX_REPLICAS, MAX_REQUEST_CASES, MAX_SERVERS};
pub use load::Load;
pub use name::{Interner, Name};
pub use region::Region;
pub(crate) use region::region_path;
pub use server::{DEFAULT_GROUP, Server, ServerState};
