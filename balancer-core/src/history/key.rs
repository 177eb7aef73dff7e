//! Numbers that stand for names, so that memory does not depend on names.

use std::num::NonZeroU64;

use crate::snapshot::Server;

pub(super) type Key = NonZeroU64;

/// XXH3 is the same on every machine and in every version, as a saved history needs. Among a million
/// regions of one table, two share a key once in 30 million clusters, and then only their rates are off.
pub(super) fn key(name: &str) -> Key {
    Key::new(xxhash_rust::xxh3::xxh3_64(name.as_bytes())).unwrap_or(Key::MIN)
}

/// Stands for a server across restarts.
pub(super) fn address(server: &str) -> Key {
    key(Server::address_of(server))
}
