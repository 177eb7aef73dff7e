//! Adds what the config knows of servers to what a snapshot says.

use std::{borrow::Cow, collections::BTreeMap};

use super::{host_index::HostIndex, host_pattern::HostPattern};
use super::{server_facts::ServerFacts, settings::Config};
use crate::error::{Error, Path};
use crate::snapshot::{Entries, Name, Server, ServerState};

const MOST_WARNINGS: usize = 20;

impl Config {
    /// The servers with the labels, limits, capacities and states that this config gives them.
    pub fn complete<'s>(&self, servers: &'s [Server]) -> Result<Cow<'s, [Server]>, Error> {
        let mut servers = Cow::Borrowed(servers);
        if !self.servers.is_empty() {
            self.add_server_facts(servers.to_mut())?;
        }
        if !self.capacities.is_empty() {
            self.add_capacities(servers.to_mut())?;
        }
        Ok(servers)
    }

    /// Each server's own `capacity`, or else the one that this config gives it, or else 1.
    pub fn stated_capacities(&self, servers: &[Server]) -> Result<Vec<f64>, Error> {
        Ok(self.complete(servers)?.iter().map(|server| server.capacity.unwrap_or(1.0)).collect())
    }

    /// It is no error, as a snapshot may hold a part of a cluster, but it may be a misspelling.
    pub(crate) fn warn_of_unknown_hosts(&self, servers: &[Server]) {
        if self.servers.is_empty() {
            return;
        }
        // The planner refuses patterns that are too much work.
        let Ok((mut index, _)) = self.index_of_servers() else { return };
        let patterns = self.servers.iter().flat_map(|facts| facts.hosts.texts());
        let mut unmatched: Vec<_> = patterns.map(Some).collect();
        for server in servers {
            let Ok(matched) = patterns_of(server, &mut index) else { return };
            for pattern in matched {
                unmatched[pattern] = None;
            }
        }
        for pattern in unmatched.into_iter().flatten().take(MOST_WARNINGS) {
            tracing::warn!(pattern, "no host matches this entry of `servers`");
        }
    }

    /// The patterns of `servers`, and the entry that each is from.
    fn index_of_servers(&self) -> Result<(HostIndex, Vec<&ServerFacts>), Error> {
        let (mut index, mut entries) = (HostIndex::new("servers"), Vec::new());
        for facts in &self.servers {
            for text in facts.hosts.texts() {
                let (pattern, start) = HostPattern::of_wildcard(&text);
                index.add(pattern, vec![start])?;
                entries.push(facts);
            }
        }
        Ok((index, entries))
    }

    fn add_server_facts(&self, servers: &mut [Server]) -> Result<(), Error> {
        let (mut index, entries) = self.index_of_servers()?;
        for server in servers {
            let mut has_state = false;
            for pattern in patterns_of(server, &mut index)? {
                let facts = entries[pattern];
                // Each new label or limit is compared with those that the server has.
                let new = facts.labels.len() + facts.limits.len();
                let known = server.labels.0.len() + server.limits.0.len();
                index.spend((new * (1 + known / 16) + known) as u64)?;
                add_facts(server, facts, &mut has_state);
            }
        }
        Ok(())
    }

    fn add_capacities(&self, servers: &mut [Server]) -> Result<(), Error> {
        let mut index = HostIndex::new("capacities");
        for (number, rule) in self.capacities.iter().enumerate() {
            let (pattern, starts) = HostPattern::of_regex(&rule.hosts).map_err(|cause| {
                let message = format!("{:?} is not a regular expression: {cause}", rule.hosts);
                Error::config(Path::of("capacities").index(number).key("hosts"), message)
            })?;
            index.add(pattern, starts)?;
        }
        for server in servers.iter_mut().filter(|server| server.capacity.is_none()) {
            let first = index.matching(server.host_name(), 1)?.pop();
            server.capacity = first.map(|rule| self.capacities[rule].capacity);
        }
        Ok(())
    }
}

/// The patterns that match one of the server's names, in order.
fn patterns_of(server: &Server, index: &mut HostIndex) -> Result<Vec<usize>, Error> {
    let (mut names, mut patterns) = (server.names().to_vec(), Vec::new());
    names.dedup();
    for name in names {
        patterns.extend(index.matching(name, usize::MAX)?);
    }
    patterns.sort_unstable();
    patterns.dedup();
    Ok(patterns)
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

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, seq::IndexedRandom};

    use super::*;
    use crate::{ErrorKind, HostCapacity, Patterns};

    /// The pattern at index `n` gives the capacity `n + 1`, under `servers` or `capacities`.
    fn capacities(
        is_regex: bool,
        patterns: &[String],
        hosts: &[String],
    ) -> Result<Vec<f64>, Error> {
        let mut config = Config::default();
        for (number, hosts) in (1..).zip(patterns) {
            let capacity = f64::from(number);
            if is_regex {
                config.capacities.push(HostCapacity { hosts: hosts.clone(), capacity });
            } else {
                let (hosts, capacity) = (Patterns::new([hosts]), Some(capacity));
                config.servers.push(ServerFacts { hosts, capacity, ..ServerFacts::default() });
            }
        }
        let servers: Vec<_> = hosts.iter().map(Server::new).collect();
        Ok(config.complete(&servers)?.iter().map(|server| server.capacity.unwrap_or(0.0)).collect())
    }

    #[test]
    fn the_index_finds_what_trying_each_pattern_finds() {
        let regex_parts = [
            "a", "B", "1", ".", r"\.", "a*", "b?", "[a1]", "(a|b)", "|", "1{2}", "^", "$", "(?-i)",
        ];
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
        let mut texts = |parts: &[&str], count: usize| -> Vec<String> {
            let mut text = |_| {
                let length = random.random_range(1..5);
                (0..length).map(|_| *parts.choose(&mut random).unwrap()).collect()
            };
            (0..count).map(&mut text).collect()
        };
        for is_regex in [true, false].repeat(200) {
            let parts: &[&str] = if is_regex { &regex_parts } else { &["a", "B", "1", "?", "*"] };
            let (patterns, hosts) = (texts(parts, 4), texts(&["a", "A", "b", "1", "."], 20));
            let matches = |pattern: &String, host: &String| match is_regex {
                true => {
                    regex_lite::Regex::new(&format!("(?i)^(?:{pattern})$")).unwrap().is_match(host)
                }
                false => Patterns::new([pattern]).ignoring_case().matches(host),
            };
            let first = |host| patterns.iter().position(|pattern| matches(pattern, host));
            let expected = hosts.iter().map(|host| first(host).map_or(0.0, |n| n as f64 + 1.0));
            let found = capacities(is_regex, &patterns, &hosts);
            assert_eq!(found, Ok(expected.collect()), "{patterns:?} on {hosts:?}");
        }
    }

    #[test]
    fn an_entry_for_each_host_is_within_the_limit_but_trying_all_on_all_is_not() {
        let each = |shape: &str| -> Vec<String> {
            (1..=5000).map(|n| shape.replace('#', &n.to_string())).collect()
        };
        let (hosts, own) =
            (each("hbase.rs#.example.com"), Vec::from_iter((1..=5000).map(f64::from)));
        for (is_regex, shape) in [
            (true, "hbase.rs#.example.com"),
            (true, r"old#|hbase\.rs#\..*"),
            (false, "HBASE.rs#.example.com"),
            (false, "hbase.rs#.*"),
        ] {
            assert!(capacities(is_regex, &each(shape), &hosts) == Ok(own.clone()), "{shape}");
        }
        assert_eq!(capacities(true, &[hosts.join("|")], &hosts), Ok(vec![1.0; 5000]));
        for (is_regex, shape) in [(true, "(.?){200}x#"), (false, "*rs#.example.org")] {
            let error = capacities(is_regex, &each(shape), &hosts).unwrap_err();
            assert_eq!(error.kind, ErrorKind::TooLarge, "{error}");
        }
    }
}
