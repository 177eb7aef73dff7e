//! The one way in which rules choose regions.

use std::fmt;

use balancer_core::{Cluster, Patterns, Region, RegionSet, key_bytes};
use serde::Deserialize;

/// Some regions: those of `tables` whose keys have the `key_prefix`, and those named in `regions`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Regions {
    /// By default none, or all if there is a `key_prefix`.
    pub tables: Patterns,
    /// Single regions, by name.
    pub regions: Patterns,
    /// As HBase prints keys, with `\xHH` for a byte.
    pub key_prefix: Option<String>,
}

impl Regions {
    pub(crate) const KEYS: [&str; 3] = ["tables", "regions", "key_prefix"];

    /// All regions of the tables that match.
    pub fn of_tables(patterns: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self { tables: Patterns::new(patterns), ..Self::default() }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.tables.is_empty() && self.regions.is_empty() && self.key_prefix.is_none()
    }

    /// The regions. What matches nothing logs a warning. It is no error, as a snapshot may hold a
    /// part of a cluster, but it may be a misspelling.
    pub fn select(&self, cluster: &Cluster, rule: &str) -> RegionSet {
        for pattern in
            self.tables.unmatched(cluster.tables().map(|table| cluster.table_name(table).as_str()))
        {
            tracing::warn!(rule, pattern, "no table matches");
        }
        let by_key = match &self.key_prefix {
            None => self.of_matching_tables(cluster),
            Some(prefix) => self.with_prefix(cluster, prefix, rule),
        };
        by_key.union(&self.named(cluster, rule))
    }

    pub(crate) fn of_matching_tables(&self, cluster: &Cluster) -> RegionSet {
        cluster.regions_in(
            cluster.tables().filter(|&table| self.tables.matches(cluster.table_name(table))),
        )
    }

    fn with_prefix(&self, cluster: &Cluster, prefix: &str, rule: &str) -> RegionSet {
        let bytes: Vec<_> = key_bytes(prefix).collect();
        let tables = if self.tables.is_empty() {
            cluster.regions_in(cluster.tables())
        } else {
            self.of_matching_tables(cluster)
        };
        let chosen: RegionSet =
            tables.iter().filter(|&region| has_prefix(cluster.region(region), &bytes)).collect();
        if chosen.is_empty() {
            tracing::warn!(rule, prefix, "no region has keys with this prefix");
        }
        chosen
    }

    fn named(&self, cluster: &Cluster, rule: &str) -> RegionSet {
        if self.regions.is_empty() {
            return RegionSet::default();
        }
        let name = |region| cluster.region(region).name.as_str();
        let chosen: RegionSet = cluster
            .listed_regions()
            .filter(|(_, region)| self.regions.matches(&region.name))
            .map(|(id, _)| id)
            .collect();
        let missing = self.regions.unmatched(chosen.iter().map(name));
        if let Some(region) = missing.first() {
            tracing::warn!(rule, region, in_all = missing.len(), "no region has this name");
        }
        chosen
    }
}

/// The first `length` bytes that the region's rows start with. A table's first region has no start
/// key, so its end key tells. `None` if the snapshot has no keys.
pub(crate) fn leading_bytes(region: &Region, length: usize) -> Option<Vec<u8>> {
    let (start, end) =
        (region.start_key.as_deref()?, region.end_key.as_deref().unwrap_or_default());
    let key = if start.is_empty() && key_bytes(end).count() > length { end } else { start };
    Some(key_bytes(key).take(length).collect())
}

/// Whether the region starts within the prefix, or else has all rows with the prefix.
fn has_prefix(region: &Region, prefix: &[u8]) -> bool {
    if leading_bytes(region, prefix.len()).is_some_and(|leading| leading == prefix) {
        return true;
    }
    let (Some(start), Some(end)) = (&region.start_key, &region.end_key) else { return false };
    let bytes = || prefix.iter().copied();
    key_bytes(start).lt(bytes())
        && (end.is_empty() || key_bytes(end).take(prefix.len()).gt(bytes()))
}

impl fmt::Display for Regions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = Vec::new();
        match &self.key_prefix {
            Some(prefix) if self.tables.is_empty() => parts.push(format!("keys {prefix:?}")),
            Some(prefix) => parts.push(format!("keys {prefix:?} of {}", self.tables)),
            None if !self.tables.is_empty() => parts.push(self.tables.to_string()),
            None => {}
        }
        if !self.regions.is_empty() {
            parts.push("the named regions".into());
        }
        f.write_str(&parts.join(" and "))
    }
}
