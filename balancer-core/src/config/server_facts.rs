use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::pattern::Patterns;
use crate::snapshot::{Name, ServerState};

/// Facts about the servers on some hosts. What a snapshot states of a server wins over them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ServerFacts {
    /// The hosts, without regard to case. `host,port` chooses one server of a host.
    pub hosts: Patterns,
    /// Labels for rules to match.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: BTreeMap<Name, Name>,
    /// Hard ceilings on `regions` or on any load.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub limits: BTreeMap<Name, f64>,
    /// Their relative share of every load.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub capacity: Option<f64>,
    /// `cordoned` or `draining`; or `live`, to except them from a later entry.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state: Option<ServerState>,
}

/// A capacity for the hosts that match a regular expression.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HostCapacity {
    /// A regular expression for the whole host name.
    pub hosts: String,
    /// Their relative share of every load.
    pub capacity: f64,
}
