use serde::{Deserialize, Serialize};

/// What counts as balanced, under the default profile.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Balance {
    /// How far a server's traffic may stay above its fair share, as a fraction.
    pub headroom: f64,
    /// How far counts and table spread may be from even while traffic is known, as a fraction.
    pub count_drift: f64,
    /// The fraction of a limit that is left free, where other servers have room.
    pub limit_reserve: f64,
    /// Spreading replicas over racks takes no server past this many times its share of regions.
    pub small_rack_share: f64,
    /// Loads that are too small to matter.
    pub floors: Floors,
}

impl Default for Balance {
    fn default() -> Self {
        Self {
            headroom: 0.065,
            count_drift: 0.1,
            limit_reserve: 0.1,
            small_rack_share: 1.5,
            floors: Floors::default(),
        }
    }
}

/// For each built-in load, the least amount against which a server's excess is measured.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Floors {
    /// Reads a second.
    pub read_rate: f64,
    /// Writes a second.
    pub write_rate: f64,
    /// Coprocessor calls a second.
    pub cp_rate: f64,
    /// Megabytes in store files.
    pub storefile_mb: f64,
    /// Megabytes in memstores.
    pub memstore_mb: f64,
}

impl Default for Floors {
    fn default() -> Self {
        Self {
            read_rate: 100.0,
            write_rate: 100.0,
            cp_rate: 100.0,
            storefile_mb: 1000.0,
            memstore_mb: 250.0,
        }
    }
}
