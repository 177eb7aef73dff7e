//! Which cluster an answer is about.

use balancer_core::{Server, ServerState, Snapshot, WhatIf};
use foldhash::HashSet;

use crate::words::{Count, Grouped, Sentence};

/// `6 servers (1 dead) in 3 racks, 36 regions of 5 tables`.
pub fn cluster_size(snapshot: &Snapshot) -> String {
    format!("{}, {}", servers(snapshot), regions(snapshot))
}

/// The supposed changes as a sentence, if there are any.
pub fn supposition(supposed: &[WhatIf]) -> Option<String> {
    let changes: Vec<_> = supposed.iter().map(ToString::to_string).collect();
    (!changes.is_empty()).then(|| format!("Supposing that {}", Sentence(&changes.join(", and "))))
}

/// The first level of the server's rack path, if that has several.
pub(crate) fn zone_of(server: &Server) -> Option<&str> {
    server.rack_paths().skip(1).last()
}

fn servers(Snapshot { servers, .. }: &Snapshot) -> String {
    let count = |state| servers.iter().filter(|server| server.state == state).count();
    let states = aside([
        (count(ServerState::Cordoned), "cordoned"),
        (count(ServerState::Draining), "draining"),
        (count(ServerState::Dead), "dead"),
    ]);
    let racks: HashSet<_> = servers.iter().map(|server| &server.rack).collect();
    let zones = match servers.iter().filter_map(zone_of).collect::<HashSet<_>>().len() {
        0 | 1 => String::new(),
        zones => format!(" and {}", Count(zones, "zone")),
    };
    format!("{}{states} in {}{zones}", Count(servers.len(), "server"), Count(racks.len(), "rack"))
}

fn regions(Snapshot { regions, .. }: &Snapshot) -> String {
    let unassigned = regions.iter().filter(|region| region.server.is_none()).count();
    let tables: HashSet<_> = regions.iter().map(|region| &region.table).collect();
    let states = aside([(unassigned, "unassigned")]);
    format!("{}{states} of {}", Count(regions.len(), "region"), Count(tables.len(), "table"))
}

/// ` (2 draining, 1 dead)`, or nothing if every count is 0.
fn aside<const N: usize>(counts: [(usize, &str); N]) -> String {
    let parts: Vec<_> = (counts.iter().filter(|(count, _)| *count > 0))
        .map(|(count, state)| format!("{} {state}", Grouped(*count)))
        .collect();
    if parts.is_empty() { String::new() } else { format!(" ({})", parts.join(", ")) }
}
