//! The shell's `list_decommissioned_regionservers`.

use std::path::Path;

use balancer_core::{ServerState, Snapshot};
use foldhash::HashSet;

use super::{listing::Kind, text::some_of};
use crate::error::Error;
use crate::hbase::server_name::{ServerName, address_of};

pub(super) const COMMAND: &str = "list_decommissioned_regionservers";

/// The addresses of the servers that may be sent no regions.
pub(super) struct Decommissioned(Vec<String>);

impl Decommissioned {
    pub(super) fn find(file: &Path, text: &str) -> Result<Option<Self>, Error> {
        let kind = Kind { command: COMMAND, heading: &["DECOMMISSIONED", "REGION", "SERVERS"] };
        let Some(listing) = kind.last(file, text)? else { return Ok(None) };
        let servers = listing.names().into_iter().filter_map(ServerName::parse);
        let addresses: Vec<_> = servers.map(ServerName::address).collect();
        listing.check(addresses.len(), "servers")?;
        Ok(Some(Self(addresses)))
    }

    /// Cordons the servers, also after a restart. Returns a warning for any that are not found.
    pub(super) fn apply(mut self, snapshot: &mut Snapshot) -> Option<String> {
        let wanted: HashSet<_> = self.0.iter().collect();
        let mut seen = HashSet::default();
        for server in &mut snapshot.servers {
            if let Some(address) = address_of(server).filter(|address| wanted.contains(address)) {
                seen.insert(address);
                if server.state == ServerState::Live {
                    server.state = ServerState::Cordoned;
                }
            }
        }
        self.0.retain(|address| !seen.contains(address));
        (!self.0.is_empty()).then(|| {
            format!("These decommissioned servers are not in the capture: {}.", some_of(&self.0))
        })
    }
}
