use serde::{Deserialize, Serialize};

use super::kind::Kind;

/// What to generate. The same recipe gives the same cluster.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Recipe {
    /// What is wrong with the cluster.
    pub kind: Kind,
    /// How many servers.
    pub servers: usize,
    /// How many regions, with the replicas and the four system regions.
    pub regions: usize,
    /// How many user tables: a few large ones and many small ones.
    pub tables: usize,
    /// Another seed gives another cluster of the same kind and size.
    pub seed: u64,
}

impl Default for Recipe {
    fn default() -> Self {
        Self { kind: Kind::ScaleOut, servers: 20, regions: 2000, tables: 10, seed: 0 }
    }
}
