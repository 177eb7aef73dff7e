//! The server group of each server and table.

mod shell;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use balancer_core::{DEFAULT_GROUP, Name, ServerState, Snapshot};
use foldhash::{HashMap, HashSet};

use super::text::some_of;
use crate::error::Error;
use crate::hbase::server_name::address_of;
pub(super) use shell::COMMAND;
use shell::Group;

pub(super) struct GroupListing {
    file: PathBuf,
    /// Groups that are known to exist, if not their members.
    names: Vec<Name>,
    /// Of two with one name, the later counts.
    groups: Vec<Group>,
    /// `groups` is all of them, as of one moment.
    is_whole: bool,
}

impl GroupListing {
    pub(super) fn find(file: &Path, text: &str) -> Result<Option<Self>, Error> {
        let path = file.to_owned();
        if let Some(groups) = shell::all(file, text)? {
            return Ok(Some(Self { file: path, names: Vec::new(), groups, is_whole: true }));
        }
        let (names, groups) = (shell::names(file, text)?, shell::described(file, text)?);
        let found = !names.is_empty() || !groups.is_empty();
        Ok(found.then_some(Self { file: path, names, groups, is_whole: false }))
    }

    /// What this and a `later` listing say together.
    pub(super) fn then(mut self, later: Self) -> Self {
        if later.is_whole {
            return later;
        }
        self.groups.extend(later.groups);
        let names = if later.names.is_empty() { self.names } else { later.names };
        Self { file: later.file, names, ..self }
    }

    pub(super) fn apply(&self, snapshot: &mut Snapshot) -> Result<(), Error> {
        if self.groups.is_empty() && self.names == [DEFAULT_GROUP] {
            return Ok(());
        }
        let groups: BTreeMap<_, _> = self.groups.iter().map(|group| (&group.name, group)).collect();
        let unknown: Vec<_> = self.names.iter().filter(|name| !groups.contains_key(name)).collect();
        if !unknown.is_empty() {
            let problem = format!(
                "this shell's {COMMAND} has only names, so the members of {} are not known. Save \
                 them for each group, and give that file with --rsgroups:\n  \
                 echo \"{}\" | hbase shell >> FILE",
                some_of(&unknown),
                shell::MEMBERS_COMMAND
            );
            return Err(Error::new(&self.file, problem));
        }
        let (mut servers, mut tables) = (HashMap::default(), HashMap::default());
        for (name, group) in groups {
            servers.extend(group.servers.iter().map(|address| (address.as_str(), name)));
            tables.extend(group.tables.iter().map(|table| (table.as_str(), name)));
        }
        self.group_servers(snapshot, &servers)?;
        self.group_tables(snapshot, &tables)
    }

    fn group_servers(
        &self,
        snapshot: &mut Snapshot,
        groups: &HashMap<&str, &Name>,
    ) -> Result<(), Error> {
        let mut unlisted = Vec::new();
        for server in &mut snapshot.servers {
            let group = address_of(server).and_then(|address| groups.get(&*address).copied());
            if group.is_none() && server.state != ServerState::Dead {
                unlisted.push(server.name.clone());
            }
            server.group = group.filter(|group| *group != DEFAULT_GROUP).cloned();
        }
        self.refuse_any("servers", &unlisted)
    }

    fn group_tables(
        &self,
        snapshot: &mut Snapshot,
        groups: &HashMap<&str, &Name>,
    ) -> Result<(), Error> {
        let grouped = snapshot.servers.iter().filter(|server| server.group.is_some());
        let grouped: HashSet<_> = grouped.map(|server| &server.name).collect();
        let (mut table_groups, mut unlisted) = (BTreeMap::new(), BTreeSet::new());
        for region in &snapshot.regions {
            match groups.get(region.table.as_str()).copied() {
                Some(group) if group != DEFAULT_GROUP => {
                    table_groups.entry(region.table.clone()).or_insert_with(|| group.clone());
                }
                // It would count as a table of the default group, and be taken from its own.
                None if region.server.as_ref().is_some_and(|on| grouped.contains(on)) => {
                    unlisted.insert(region.table.clone());
                }
                _ => {}
            }
        }
        self.refuse_any("tables", &Vec::from_iter(unlisted))?;
        snapshot.table_groups = table_groups.into_iter().collect();
        Ok(())
    }

    fn refuse_any(&self, things: &str, unlisted: &[Name]) -> Result<(), Error> {
        if unlisted.is_empty() {
            return Ok(());
        }
        let problem = format!(
            "no group lists these {things}: {}. The listing is filtered, cut or older than the \
             capture. Run {COMMAND} again, with no pattern, or get_rsgroup for every group.",
            some_of(unlisted)
        );
        Err(Error::new(&self.file, problem))
    }
}
