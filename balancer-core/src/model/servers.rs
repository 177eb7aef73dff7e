//! Validates a snapshot's servers, and numbers their domains and groups.

use std::borrow::Cow;

use foldhash::HashMap;
use indexmap::IndexSet;

use super::domains::{Domains, Level};
use super::ids::{GroupId, HostId, ServerId};
use super::validate::{bad_value, check_keys, check_name};
use crate::amount::{check_amount, check_capacity};
use crate::config::Config;
use crate::error::{Error, ErrorKind, Path};
use crate::snapshot::{MAX_SERVERS, Server, ServerState, Snapshot};

#[derive(Clone, Copy)]
pub(super) struct ServerInfo {
    pub(super) group: GroupId,
    pub(super) state: ServerState,
    pub(super) capacity: f64,
}

pub(super) struct Servers<'s> {
    /// With the config's facts.
    pub(super) list: Cow<'s, [Server]>,
    pub(super) info: Vec<ServerInfo>,
    pub(super) by_name: HashMap<&'s str, ServerId>,
    /// In lower case.
    pub(super) hosts: HashMap<String, HostId>,
    /// For each [`Level`].
    pub(super) domains: [Domains; 4],
    pub(super) replica_levels: Vec<Domains>,
    pub(super) groups: IndexSet<&'s str>,
    pub(super) live: Vec<ServerId>,
    pub(super) live_in_group: Vec<Vec<ServerId>>,
}

impl<'s> Servers<'s> {
    pub(super) fn new(snapshot: &'s Snapshot, config: &Config) -> Result<Self, Error> {
        let given = &snapshot.servers;
        let by_name = validate(given)?;
        let list = config.complete(given)?;
        let groups: IndexSet<_> = given.iter().map(Server::group_name).collect();
        let (mut info, mut live) = (Vec::new(), Vec::new());
        let mut live_in_group = vec![Vec::new(); groups.len()];
        for (index, server) in list.iter().enumerate() {
            let group = GroupId::new(groups.get_index_of(server.group_name()).unwrap_or(0));
            let capacity = server.measured_capacity.or(server.capacity).unwrap_or(1.0);
            info.push(ServerInfo { group, state: server.state, capacity });
            if server.state == ServerState::Live {
                live.push(ServerId::new(index));
                live_in_group[group].push(ServerId::new(index));
            }
        }
        let alone = Domains::new(Level::Server, given.iter().map(|one| &one.name));
        let host =
            Domains::new(Level::Host, given.iter().map(|one| one.host_name().to_lowercase()));
        let racks = given.iter().map(|one| one.rack_paths().next().unwrap_or_default());
        let rack = Domains::new(Level::Rack, racks);
        Ok(Self {
            hosts: (0..host.count()).map(|id| (host.name(id).into(), HostId::new(id))).collect(),
            replica_levels: Domains::distinct_levels(given, [&alone, &host, &rack]),
            domains: [alone, host, rack, Domains::at_depth(given, 1)],
            list,
            info,
            by_name,
            groups,
            live,
            live_in_group,
        })
    }
}

fn validate(servers: &[Server]) -> Result<HashMap<&str, ServerId>, Error> {
    if servers.len() > MAX_SERVERS {
        let message =
            format!("{} servers are more than the limit of {MAX_SERVERS}.", servers.len());
        return Err(Error::snapshot(Path::of("servers"), message).of_kind(ErrorKind::TooLarge));
    }
    let mut by_name = HashMap::default();
    for (index, server) in servers.iter().enumerate() {
        let path = |key: &str| Path::of("servers").index(index).key(key);
        check_name(&server.name, || path("name"))?;
        check_keys(&server.labels, || path("labels"))?;
        check_keys(&server.limits, || path("limits"))?;
        if let Some(first) = by_name.insert(server.name.as_str(), ServerId::new(index)) {
            let (name, first) = (&server.name, first.index());
            let message = format!("server {name:?} is also servers[{first}]. List it once.");
            return Err(Error::snapshot(path("name"), message));
        }
        let check = |key, given: Option<f64>, check: fn(f64) -> Result<f64, String>| {
            given.map(check).transpose().map_err(|why| bad_value(&server.name, path(key), &why))
        };
        check("utilization", server.utilization, check_amount)?;
        check("task_ms", server.task_ms, check_amount)?;
        check("capacity", server.capacity, check_capacity)?;
        check("measured_capacity", server.measured_capacity, check_capacity)?;
    }
    Ok(by_name)
}
