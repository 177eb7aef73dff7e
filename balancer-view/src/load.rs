//! A kind of load.

use balancer_core::{Region, amount_words, load_words};

use crate::words::shortened;

/// One of the loads that a cluster has. It prints as what people call it: `reads`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Load<'a> {
    /// As in a snapshot: `read_rate`.
    pub name: &'a str,
    /// Its place in the usage's lists.
    pub(crate) index: usize,
}

impl Load<'_> {
    /// Whether it is a number of regions.
    pub fn is_count(self) -> bool {
        matches!(self.name, "regions" | "primaries")
    }

    /// Whether it is in megabytes.
    pub fn is_size(self) -> bool {
        matches!(self.name, "storefile_mb" | "memstore_mb")
    }

    /// Whether it is requests, or a load that the snapshot names. Only these make a server hot.
    pub fn is_traffic(self) -> bool {
        !self.is_count() && !self.is_size()
    }

    /// Whether it is requests a second.
    pub fn is_requests(self) -> bool {
        matches!(self.name, "read_rate" | "write_rate" | "cp_rate")
    }

    /// Whether it mostly follows another load, and so is left out where room is short.
    pub(crate) fn is_minor(self) -> bool {
        matches!(self.name, "primaries" | "memstore_mb")
    }

    /// What people call it, to start a line with. A named load keeps its own spelling.
    pub fn title(self) -> String {
        let mut title = self.to_string();
        if title != self.name || self.is_count() {
            title.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
        }
        title
    }

    /// An amount with its unit: `160,000 a second`.
    pub fn amount(self, amount: f64) -> String {
        amount_words(self.name, amount)
    }

    /// The region's amount, if the snapshot states it.
    pub fn of(self, region: &Region) -> Option<f64> {
        match self.name {
            "regions" => Some(1.0),
            "primaries" => Some(region.primary().is_none().into()),
            "read_rate" => region.read_rate.known(),
            "write_rate" => region.write_rate.known(),
            "cp_rate" => region.cp_rate.known(),
            "storefile_mb" => region.storefile_mb.known(),
            "memstore_mb" => region.memstore_mb.known(),
            named => region.loads.get(named)?.known(),
        }
    }
}

impl std::fmt::Display for Load<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&shortened(&load_words(self.name), 60))
    }
}
