//! The keys of a snapshot.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{entries::Entries, name::Name, read, region::Region, server::Server};

/// Everything that a plan depends on, apart from the [`Config`](crate::Config).
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a snapshot with `servers` and `regions`")]
pub struct Snapshot {
    /// When the counters were read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub taken_at: Option<Timestamp>,
    /// How many samples the rates rest on. The [`History`](crate::History) sets it. Without it,
    /// the rates are taken as certain.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rate_samples: Option<f64>,
    /// Every server that holds or may receive regions.
    pub servers: Vec<Server>,
    /// Every region; each replica is a region of its own.
    #[serde(default, deserialize_with = "read::regions")]
    pub regions: Vec<Region>,
    /// The server group of each table that is not in the default group.
    #[serde(default, skip_serializing_if = "Entries::is_empty")]
    pub table_groups: Entries<Name>,
}
