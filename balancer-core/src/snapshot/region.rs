//! A region, as a snapshot gives it.

use serde::{Deserialize, Serialize};

use super::{entries::Entries, load::Load, name::Name};
use crate::error::Path;

/// One replica of a region.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a region, such as {name: r1, table: t, server: rs1}")]
pub struct Region {
    /// Unique. In HBase, the encoded name.
    pub name: Name,
    /// With its namespace, as in `hbase:meta`.
    pub table: Name,
    /// `None` while it is unassigned.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub server: Option<Name>,
    /// On a secondary replica, the name of its primary, which need not be listed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replica_of: Option<Name>,
    /// Its first row key, as HBase's `Bytes.toStringBinary` writes it. Empty at a table's start.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start_key: Option<Name>,
    /// The first row key after it, written likewise. Empty at a table's end.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end_key: Option<Name>,
    /// Megabytes in store files.
    #[serde(default, skip_serializing_if = "Load::is_absent")]
    pub storefile_mb: Load,
    /// Megabytes in the memstore.
    #[serde(default, skip_serializing_if = "Load::is_absent")]
    pub memstore_mb: Load,
    /// Reads a second.
    #[serde(default, skip_serializing_if = "Load::is_absent")]
    pub read_rate: Load,
    /// Writes a second.
    #[serde(default, skip_serializing_if = "Load::is_absent")]
    pub write_rate: Load,
    /// Coprocessor calls a second.
    #[serde(default, skip_serializing_if = "Load::is_absent")]
    pub cp_rate: Load,
    /// Reads since the region opened.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub read_count: Option<u64>,
    /// Writes since the region opened.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub write_count: Option<u64>,
    /// Coprocessor calls since the region opened.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cp_count: Option<u64>,
    /// What its requests a second, of all kinds together, may be next: up to 8 equally likely
    /// cases, in the same order for every region. The [`History`](crate::History) sets them.
    #[serde(default, skip_serializing_if = "<[f32]>::is_empty")]
    pub request_cases: Box<[f32]>,
    /// If a recent split made it, the share of its parent's requests that it got. The history sets it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub split_share: Option<f32>,
    /// Any further loads, by name.
    #[serde(default, skip_serializing_if = "Entries::is_empty")]
    pub loads: Entries<Load>,
    /// For each host, the share of the region's bytes stored there.
    #[serde(default, skip_serializing_if = "Entries::is_empty")]
    pub locality: Entries<f64>,
    /// For each host, the share of the region's bytes in its block cache.
    #[serde(default, skip_serializing_if = "Entries::is_empty")]
    pub cached: Entries<f64>,
    /// It has just moved, so it moves again only to mend a violation.
    #[serde(default, skip_serializing_if = "is_default")]
    pub cooling_down: bool,
    /// It moves only if it is offline.
    #[serde(default, skip_serializing_if = "is_default")]
    pub frozen: bool,
}

impl Region {
    /// A region of `table` on `server`, with no load.
    pub fn new(name: impl Into<Name>, table: impl Into<Name>, server: impl Into<Name>) -> Self {
        let (name, table, server) = (name.into(), table.into(), Some(server.into()));
        Self { name, table, server, ..Self::default() }
    }

    /// The name of its primary, if it is a secondary replica.
    pub fn primary(&self) -> Option<&Name> {
        self.replica_of.as_ref().filter(|name| !name.is_empty())
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

pub(crate) fn region_path(index: usize, key: &str) -> Path {
    Path::of("regions").index(index).key(key)
}
