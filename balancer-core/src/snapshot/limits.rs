//! How large a snapshot may be.

/// The most servers in a snapshot.
pub const MAX_SERVERS: usize = 100_000;
/// The most regions in a snapshot.
pub const MAX_REGIONS: usize = 10_000_000;
/// The most replicas of one region, the primary included.
pub const MAX_REPLICAS: usize = 64;
/// The most names under `loads`, over all regions.
pub const MAX_NAMED_LOADS: usize = 32;
/// The most `request_cases` of a region.
pub const MAX_REQUEST_CASES: usize = 8;
