//! Servers by their hosts, where that is as clear and half as long.

use balancer_core::Snapshot;
use foldhash::HashMap;

/// Maps between `host,port,startcode` and `host`, for each server that is alone on its host.
#[derive(Debug)]
pub struct ServerNames<'a>(HashMap<&'a str, &'a str>);

impl<'a> ServerNames<'a> {
    /// For the servers of `snapshot`.
    pub fn of(snapshot: &'a Snapshot) -> Self {
        let mut on_host = HashMap::<String, usize>::default();
        for server in &snapshot.servers {
            *on_host.entry(server.host_name().to_lowercase()).or_default() += 1;
            if !server.name.eq_ignore_ascii_case(server.host_name()) {
                *on_host.entry(server.name.to_lowercase()).or_default() += 1;
            }
        }
        let names = snapshot.servers.iter().map(|server| (&*server.name, server.host_name()));
        Self(names.filter(|(_, host)| on_host[&host.to_lowercase()] == 1).collect())
    }

    /// The host, if the name only adds to it; or else the name.
    pub fn short(&self, name: &'a str) -> &'a str {
        let shortens = |host: &&str| !host.is_empty() && name.starts_with(host);
        self.0.get(name).copied().filter(shortens).unwrap_or(name)
    }

    /// The name of the one server on `host`; or else `host`, which may be a name already.
    pub fn full(&self, host: &'a str) -> &'a str {
        let mut servers = self.0.iter();
        servers.find(|(_, on)| on.eq_ignore_ascii_case(host)).map_or(host, |(name, _)| name)
    }
}

#[test]
fn only_a_host_with_one_server_stands_for_it() {
    let servers = ["a,1,9", "b,1,9", "B,2,9"].map(balancer_core::Server::new).into();
    let snapshot = Snapshot { servers, ..Snapshot::default() };
    let names = ServerNames::of(&snapshot);
    assert_eq!([names.short("a,1,9"), names.short("b,1,9")], ["a", "b,1,9"]);
    assert_eq!([names.full("A"), names.full("b"), names.full("a,1,9")], ["a,1,9", "b", "a,1,9"]);
}
