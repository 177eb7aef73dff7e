//! The flags that suppose a change to the cluster.

use std::num::NonZero;

use balancer_core::{Config, Snapshot, WhatIf};

use crate::failure::Failure;

/// Each flag may be repeated. A server's name has commas, so none takes a list.
#[derive(clap::Args)]
#[command(next_help_heading = "What if (a SERVER is a name or a host; repeat a flag for more)")]
pub(crate) struct WhatIfFlags {
    /// Suppose that a server is draining; `--scope drain` plans nothing else
    #[arg(long, value_name = "SERVER")]
    drain: Vec<String>,
    /// Suppose that a rack's servers are draining
    #[arg(long, value_name = "RACK")]
    drain_rack: Vec<String>,
    /// Suppose that a server is dead
    #[arg(long, value_name = "SERVER")]
    lose: Vec<String>,
    /// Suppose that a rack's servers are dead
    #[arg(long, value_name = "RACK")]
    lose_rack: Vec<String>,
    /// Suppose that N empty servers join, named added-1 and so on
    #[arg(long, value_name = "N", requires = "like")]
    add_servers: Vec<NonZero<usize>>,
    /// The server whose rack, capacity, group, labels and limits they have
    #[arg(long, value_name = "SERVER", requires = "add_servers")]
    like: Vec<String>,
}

impl WhatIfFlags {
    pub(crate) fn adds_servers(&self) -> bool {
        !self.add_servers.is_empty()
    }

    /// Makes the changes, and returns them.
    pub(super) fn suppose(
        &self,
        snapshot: &mut Snapshot,
        config: &Config,
    ) -> Result<Vec<WhatIf>, Failure> {
        if self.add_servers.len() != self.like.len() {
            return Err(Failure::input("give each --add-servers its own --like"));
        }
        let added = (self.add_servers.iter().zip(&self.like))
            .map(|(count, like)| WhatIf::Add { count: count.get(), like: like.into() });
        let changes: Vec<_> = (self.drain.iter().map(|server| WhatIf::Drain(server.into())))
            .chain(self.drain_rack.iter().map(|rack| WhatIf::DrainRack(rack.into())))
            .chain(self.lose.iter().map(|server| WhatIf::Lose(server.into())))
            .chain(self.lose_rack.iter().map(|rack| WhatIf::LoseRack(rack.into())))
            .chain(added)
            .collect();
        for change in &changes {
            let refusal = |error| Failure::input(format_args!("{}: {error}", flag(change)));
            snapshot.suppose(change, config).map_err(refusal)?;
        }
        Ok(changes)
    }
}

fn flag(change: &WhatIf) -> &'static str {
    match change {
        WhatIf::Drain(_) => "--drain",
        WhatIf::DrainRack(_) => "--drain-rack",
        WhatIf::Lose(_) => "--lose",
        WhatIf::LoseRack(_) => "--lose-rack",
        WhatIf::Add { .. } => "--add-servers",
        _ => "a what-if flag",
    }
}
