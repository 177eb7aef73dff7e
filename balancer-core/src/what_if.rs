//! Supposed changes to a cluster, made on its snapshot before planning.

use std::fmt;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::error::{Error, ErrorKind, Path, Subject, did_you_mean};
use crate::snapshot::{MAX_SERVERS, Name, Server, ServerState, Snapshot};

/// One supposed change. A server is given by its name, or by its host for all servers there.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum WhatIf {
    /// The server is draining.
    Drain(Name),
    /// The servers of the rack, or of a level above racks such as `/az1`, are draining.
    DrainRack(Name),
    /// The server is dead.
    Lose(Name),
    /// The servers of the rack, or of a level above racks, are dead.
    LoseRack(Name),
    /// Empty live servers join, named `added-1` and so on, each on a host of its own.
    Add {
        /// How many.
        count: usize,
        /// The server whose rack, capacity, group, labels and limits they have.
        like: Name,
    },
}

impl fmt::Display for WhatIf {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Drain(server) => write!(f, "server {server:?} is drained"),
            Self::DrainRack(rack) => write!(f, "rack {rack:?} is drained"),
            Self::Lose(server) => write!(f, "server {server:?} is lost"),
            Self::LoseRack(rack) => write!(f, "rack {rack:?} is lost"),
            Self::Add { count: 1, like } => write!(f, "a server like {like:?} is added"),
            Self::Add { count, like } => write!(f, "{count} servers like {like:?} are added"),
        }
    }
}

impl Snapshot {
    /// Makes a supposed change. A name that the snapshot lacks is an error, and changes nothing.
    pub fn suppose(&mut self, change: &WhatIf, config: &Config) -> Result<(), Error> {
        let servers = &self.servers;
        let (chosen, state) = match change {
            WhatIf::Drain(server) => (named(servers, server)?, ServerState::Draining),
            WhatIf::DrainRack(rack) => (in_rack(servers, rack)?, ServerState::Draining),
            WhatIf::Lose(server) => (named(servers, server)?, ServerState::Dead),
            WhatIf::LoseRack(rack) => (in_rack(servers, rack)?, ServerState::Dead),
            WhatIf::Add { count, like } => return self.add_servers(*count, like, config),
        };
        for index in chosen {
            let server = &mut self.servers[index];
            // Draining would bring a dead server's regions back online.
            if server.state != ServerState::Dead {
                server.state = state;
            }
        }
        Ok(())
    }

    fn add_servers(&mut self, count: usize, like: &str, config: &Config) -> Result<(), Error> {
        let model = std::slice::from_ref(&self.servers[named(&self.servers, like)?[0]]);
        // The config's patterns would not match the new names.
        let Server { rack, capacity, group, labels, limits, .. } =
            config.complete(model)?[0].clone();
        let model = Server { rack, capacity, group, labels, limits, ..Server::default() };
        if self.servers.len().saturating_add(count) > MAX_SERVERS {
            let message = format!("{count} more servers pass the limit of {MAX_SERVERS}");
            return Err(refusal(ErrorKind::TooLarge, message));
        }
        let taken: HashSet<String> = (self.servers.iter())
            .flat_map(|server| [server.name.to_string(), server.host_name().to_lowercase()])
            .collect();
        let names = (1..).map(|n| format!("added-{n}")).filter(|name| !taken.contains(name));
        self.servers
            .extend(names.take(count).map(|name| Server { name: name.into(), ..model.clone() }));
        Ok(())
    }
}

/// The server with this name, or else those on this host; never none.
fn named(servers: &[Server], name: &str) -> Result<Vec<usize>, Error> {
    matching(servers, |server| server.name == name)
        .or_else(|| matching(servers, |server| server.host_name().eq_ignore_ascii_case(name)))
        .ok_or_else(|| {
            let known = servers.iter().flat_map(|server| [server.host_name(), &server.name]);
            unknown("server or host", name, known)
        })
}

fn in_rack(servers: &[Server], rack: &str) -> Result<Vec<usize>, Error> {
    let is_inside = |server: &Server| {
        server.rack.as_deref() == Some(rack)
            || server.rack_paths().any(|path| path == rack.trim_end_matches('/'))
    };
    matching(servers, is_inside)
        .ok_or_else(|| unknown("rack", rack, servers.iter().flat_map(Server::rack_paths)))
}

fn matching(servers: &[Server], test: impl Fn(&Server) -> bool) -> Option<Vec<usize>> {
    let found: Vec<_> = (0..servers.len()).filter(|&index| test(&servers[index])).collect();
    (!found.is_empty()).then_some(found)
}

fn unknown<'a>(kind: &str, name: &str, mut known: impl Iterator<Item = &'a str> + Clone) -> Error {
    let hint = (did_you_mean(name, known.clone()))
        .or_else(|| Some(format!("Name one as it does, such as {:?}.", known.next()?)))
        .unwrap_or_else(|| "It names none.".to_owned());
    refusal(ErrorKind::NotFound, format!("the snapshot has no {kind} {name:?}. {hint}"))
}

fn refusal(kind: ErrorKind, message: String) -> Error {
    Error::new(Subject::Question, Path::default(), message).of_kind(kind)
}

#[cfg(test)]
mod tests {
    use super::*;
    use ServerState::*;

    fn supposing(changes: &[WhatIf]) -> Result<Vec<Server>, Error> {
        let server = |(name, rack): (&str, &str)| Server {
            rack: Some(rack.into()),
            capacity: Some(2.0),
            measured_capacity: Some(1.0),
            task_ms: Some(9.0),
            ..Server::new(name)
        };
        let servers = [("alpha,1", "/r1"), ("alpha,2", "/r1"), ("added-1", "/r2/a")].map(server);
        let mut snapshot = Snapshot { servers: servers.into(), ..Snapshot::default() };
        changes.iter().try_for_each(|change| snapshot.suppose(change, &Config::default()))?;
        Ok(snapshot.servers)
    }

    fn states(changes: &[WhatIf]) -> Vec<ServerState> {
        supposing(changes).unwrap().iter().map(|server| server.state).collect()
    }

    #[test]
    fn a_name_picks_one_server_and_a_host_all_of_its_own() {
        assert_eq!(states(&[WhatIf::Lose("alpha,2".into())]), [Live, Dead, Live]);
        assert_eq!(states(&[WhatIf::Drain("ALPHA".into())]), [Draining, Draining, Live]);
    }

    #[test]
    fn draining_a_rack_revives_no_server() {
        let changes = [WhatIf::Lose("alpha,1".into()), WhatIf::DrainRack("/r1".into())];
        assert_eq!(states(&changes), [Dead, Draining, Live]);
    }

    #[test]
    fn added_servers_are_live_copies_with_new_names_and_no_measurements() {
        let add = WhatIf::Add { count: 2, like: "added-1".into() };
        let servers = supposing(&[WhatIf::LoseRack("/r2".into()), add]).unwrap();
        assert_eq!(servers[2].state, Dead);
        let (rack, capacity) = (Some(Name::from("/r2/a")), Some(2.0));
        let copy = |name: &str| Server { rack: rack.clone(), capacity, ..Server::new(name) };
        assert_eq!(servers[3..], [copy("added-2"), copy("added-3")]);
    }

    #[test]
    fn unknown_names_and_endless_servers_are_refused() {
        let refusal = |change| supposing(&[change]).unwrap_err().message;
        assert!(refusal(WhatIf::Lose("alhpa".into())).ends_with("Did you mean \"alpha\"?"));
        assert!(refusal(WhatIf::LoseRack("r2".into())).ends_with("Did you mean \"/r2\"?"));
        assert!(refusal(WhatIf::LoseRack("east".into())).ends_with("such as \"/r1\"."));
        assert!(refusal(WhatIf::Add { count: usize::MAX, like: "alpha".into() }).contains("limit"));
    }
}
