//! The list of the busiest servers, each of which opens to its regions.

use askama::{Template, filters::HtmlSafe};

use crate::busy::BusyServer;
use crate::words::{percent, times};

#[derive(Template)]
#[template(path = "busy.html")]
pub(super) struct BusyList<'a> {
    pub(super) servers: &'a [BusyServer],
}

impl HtmlSafe for BusyList<'_> {}

impl BusyList<'_> {
    /// A bar's width in percent. All bars have one scale.
    fn width(&self, ratio: f64) -> String {
        let levels = self.servers.iter().flat_map(|server| &server.levels);
        let highest = levels.map(|level| level.ratio).fold(1.5, f64::max);
        format!("{:.1}%", 100.0 * ratio / highest)
    }
}

impl BusyServer {
    fn has_keys(&self) -> bool {
        self.regions.iter().any(|region| region.keys.is_some())
    }
}
