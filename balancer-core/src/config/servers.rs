//! Adds what the config knows of servers to what a snapshot says.

use std::{borrow::Cow, collections::BTreeMap};

use regex_lite::Regex;

use super::{server_facts::ServerFacts, settings::Config};
use crate::error::{Error, Path};
use crate::snapshot::{Entries, Name, Server, ServerState};

impl Config {
    /// The servers with the labels, limits, capacities and states that this config gives them.
    pub fn complete<'s>(&self, servers: &'s [Server]) -> Result<Cow<'s, [Server]>, Error> {
        let mut servers = Cow::Borrowed(servers);
        let mut has_state = vec![false; servers.len()];
        for facts in &self.servers {
            let hosts = facts.hosts.ignoring_case();
            for (server, has_state) in servers.to_mut().iter_mut().zip(&mut has_state) {
                if server.is_matched_by(&hosts) {
                    add_facts(server, facts, has_state);
                }
            }
        }
        for (index, rule) in self.capacities.iter().enumerate() {
            let hosts = Regex::new(&format!("(?i)^(?:{})$", rule.hosts)).map_err(|cause| {
                let message = format!("{:?} is not a regular expression: {cause}", rule.hosts);
                Error::config(Path::of("capacities").index(index).key("hosts"), message)
            })?;
            for server in servers.to_mut() {
                if server.capacity.is_none() && hosts.is_match(server.host_name()) {
                    server.capacity = Some(rule.capacity);
                }
            }
        }
        Ok(servers)
    }

    /// Each server's own `capacity`, or else the one that this config gives it, or else 1.
    pub fn stated_capacities(&self, servers: &[Server]) -> Result<Vec<f64>, Error> {
        Ok(self.complete(servers)?.iter().map(|server| server.capacity.unwrap_or(1.0)).collect())
    }

    /// It is no error, as a snapshot may hold a part of a cluster, but it may be a misspelling.
    pub(crate) fn warn_of_unknown_hosts(&self, servers: &[Server]) {
        for facts in &self.servers {
            let names = servers.iter().flat_map(Server::names);
            for pattern in facts.hosts.ignoring_case().unmatched(names) {
                tracing::warn!(pattern, "no host matches this entry of `servers`");
            }
        }
    }
}

fn add_facts(server: &mut Server, facts: &ServerFacts, has_state: &mut bool) {
    add_missing(&mut server.labels, &facts.labels);
    add_missing(&mut server.limits, &facts.limits);
    server.capacity = server.capacity.or(facts.capacity);
    if let Some(state) = facts.state.filter(|_| !*has_state) {
        *has_state = true;
        // The config can take a server further out of service, but never back into it.
        match (server.state, state) {
            (ServerState::Live, _) | (ServerState::Cordoned, ServerState::Draining) => {
                server.state = state;
            }
            _ => {}
        }
    }
}

fn add_missing<V: Clone>(entries: &mut Entries<V>, more: &BTreeMap<Name, V>) {
    let missing = more.iter().filter(|(name, _)| entries.get(name).is_none());
    let missing = missing.map(|(name, value)| (name.clone(), value.clone()));
    *entries = entries.iter().cloned().chain(missing).collect();
}
