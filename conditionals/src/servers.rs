//! The one way in which rules choose servers.

use std::{collections::BTreeMap, fmt};

use balancer_core::{Cluster, Patterns, Server};
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::Value;

/// The servers that meet everything that is given.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Servers {
    /// Each label with the value that it must have.
    #[serde(deserialize_with = "labels")]
    pub labels: BTreeMap<String, String>,
    /// Without regard to case. `host,port` chooses one server of a host.
    pub hosts: Patterns,
    /// Racks, or levels above them such as `/az1`.
    pub racks: Patterns,
}

/// In a file, a value such as `3` or `true` needs no quotes.
fn labels<'de, D: Deserializer<'de>>(input: D) -> Result<BTreeMap<String, String>, D::Error> {
    let mut labels = BTreeMap::new();
    for (label, value) in BTreeMap::<String, Value>::deserialize(input)? {
        let text = match value {
            Value::String(text) => text,
            Value::Bool(_) => value.to_string(),
            Value::Number(number) if !number.is_f64() => number.to_string(),
            _ => return Err(Error::custom(format!("put the value of label {label:?} in quotes"))),
        };
        labels.insert(label, text);
    }
    Ok(labels)
}

impl Servers {
    pub(crate) const KEYS: [&str; 3] = ["labels", "hosts", "racks"];

    pub(crate) fn is_empty(&self) -> bool {
        self.labels.is_empty() && self.hosts.is_empty() && self.racks.is_empty()
    }

    /// For each server, whether it is chosen. A pattern that matches nothing logs a warning.
    pub fn select(&self, cluster: &Cluster, rule: &str) -> Vec<bool> {
        let (hosts, servers) =
            (self.hosts.ignoring_case(), cluster.servers().map(|id| cluster.server(id)));
        let on_hosts: Vec<_> = servers
            .clone()
            .map(|server| hosts.is_empty() || server.is_matched_by(&hosts))
            .collect();
        let matched = servers.clone().zip(&on_hosts).filter(|&(_, &is_on_hosts)| is_on_hosts);
        for pattern in hosts.unmatched(matched.flat_map(|(server, _)| server.names())) {
            tracing::warn!(rule, pattern, "no host matches");
        }
        for pattern in self.racks.unmatched(servers.clone().flat_map(Server::rack_paths)) {
            tracing::warn!(rule, pattern, "no rack matches");
        }
        let is_chosen = |(server, is_on_hosts): (&Server, bool)| {
            is_on_hosts
                && self
                    .labels
                    .iter()
                    .all(|(label, value)| server.labels.get(label).is_some_and(|own| own == value))
                && (self.racks.is_empty()
                    || server.rack_paths().any(|path| self.racks.matches(path)))
        };
        servers.zip(on_hosts).map(is_chosen).collect()
    }
}

/// What follows "a server", such as `on host "rs1" with the labels {"disk": "ssd"}`.
impl fmt::Display for Servers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = Vec::new();
        if !self.hosts.is_empty() {
            parts.push(format!("on host {}", self.hosts));
        }
        if !self.racks.is_empty() {
            parts.push(format!("in rack {}", self.racks));
        }
        if !self.labels.is_empty() {
            parts.push(format!("with the labels {:?}", self.labels));
        }
        f.write_str(&parts.join(" "))
    }
}
