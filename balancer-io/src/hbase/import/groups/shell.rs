//! The shell's listings of server groups. In old shells `list_rsgroups` has only their names, and
//! `get_rsgroup` has the members.

use std::path::Path;

use balancer_core::Name;

use crate::error::Error;
use crate::hbase::import::listing::{Kind, Listing};
use crate::hbase::import::text::numbered_lines;

pub(in crate::hbase::import) const COMMAND: &str = "list_rsgroups";
pub(super) const MEMBERS_COMMAND: &str = "get_rsgroup 'NAME'";

const ALL: Kind = Kind { command: COMMAND, heading: &["NAME", "SERVER", "/", "TABLE"] };
const NAMES: Kind = Kind { command: COMMAND, heading: &["GROUPS"] };
const MEMBERS: Kind = Kind { command: MEMBERS_COMMAND, heading: &["GROUP", "INFORMATION"] };
const SERVERS: Kind = Kind { command: MEMBERS_COMMAND, heading: &["SERVERS"] };
const TABLES: Kind = Kind { command: MEMBERS_COMMAND, heading: &["TABLES"] };

#[derive(Default)]
pub(super) struct Group {
    pub(super) name: Name,
    /// Their addresses, in lower case.
    pub(super) servers: Vec<String>,
    pub(super) tables: Vec<String>,
}

impl Group {
    fn new(name: &str, servers: &[&str], tables: &[&str]) -> Self {
        Self {
            name: name.into(),
            servers: servers.iter().map(|address| address.to_lowercase()).collect(),
            tables: tables.iter().map(|&table| table.to_owned()).collect(),
        }
    }
}

/// Every group with its members, from a `list_rsgroups` that has them.
pub(super) fn all(file: &Path, text: &str) -> Result<Option<Vec<Group>>, Error> {
    let Some(listing) = ALL.last(file, text)? else { return Ok(None) };
    let mut groups: Vec<Group> = Vec::new();
    for row in &listing.rows {
        // Only a group's first row names it. A group with no members has its name alone.
        if let [name] | [name, "server" | "table", _] = row[..]
            && groups.last().is_none_or(|last| last.name != name)
        {
            groups.push(Group::new(name, &[], &[]));
        }
        let Some(group) = groups.last_mut() else { continue };
        match row[..] {
            ["server", address] | [_, "server", address] => {
                group.servers.push(address.to_lowercase());
            }
            ["table", table] | [_, "table", table] => group.tables.push(table.to_owned()),
            _ => {}
        }
    }
    listing.check(groups.len(), "groups")?;
    Ok(Some(groups))
}

/// The groups in a `list_rsgroups` that has only their names.
pub(super) fn names(file: &Path, text: &str) -> Result<Vec<Name>, Error> {
    let Some(listing) = NAMES.last(file, text)? else { return Ok(Vec::new()) };
    let names = listing.names();
    listing.check(names.len(), "groups")?;
    Ok(names.into_iter().map(Name::from).collect())
}

/// The group that each `get_rsgroup` shows.
pub(super) fn described(file: &Path, text: &str) -> Result<Vec<Group>, Error> {
    let mut commands = echoed_commands(text);
    let mut groups = Vec::new();
    for listing in MEMBERS.each(file, text) {
        let Some(listing) = listing? else { continue };
        let rows = listing.names();
        listing.check(rows.len(), "rows")?;
        let tables_at = rows.iter().position(|&row| row == "Tables:");
        let (Some(&"Servers:"), Some(tables_at)) = (rows.first(), tables_at) else {
            return Err(listing.refuse("it is edited: \"Servers:\" or \"Tables:\" is missing"));
        };
        let name = take_name(&mut commands, &listing)?;
        groups.push(Group::new(name, &rows[1..tables_at], &rows[tables_at + 1..]));
    }
    // Later shells print two listings.
    let mut tables = TABLES.each(file, text).into_iter();
    for servers in SERVERS.each(file, text) {
        let Some(servers) = servers? else { continue };
        let Some(tables) = tables.next().unwrap_or(Ok(None))? else {
            return Err(servers.refuse("it is cut off: the group's tables are missing"));
        };
        servers.check(servers.names().len(), "servers")?;
        tables.check(tables.names().len(), "tables")?;
        let name = take_name(&mut commands, &servers)?;
        groups.push(Group::new(name, &servers.names(), &tables.names()));
    }
    Ok(groups)
}

/// For each `get_rsgroup` that the shell echoed, the lines before it and its group.
fn echoed_commands(text: &str) -> Vec<(usize, &str)> {
    let mut commands = Vec::new();
    if text.contains("get_rsgroup") {
        for (lines_before, (_, line)) in numbered_lines(text).enumerate() {
            if let Some((_, argument)) = line.split_once("get_rsgroup")
                && !argument.starts_with('_')
                && let Some(name) = argument.split(['\'', '"']).nth(1)
            {
                commands.push((lines_before, name));
            }
        }
    }
    commands
}

/// The output does not name its group, so the command before it must.
fn take_name<'a>(
    commands: &mut Vec<(usize, &'a str)>,
    listing: &Listing<'_>,
) -> Result<&'a str, Error> {
    let earlier = commands.partition_point(|&(at, _)| at <= listing.lines_before);
    match commands.drain(..earlier).next_back() {
        Some((_, name)) => Ok(name),
        None => Err(listing.refuse(
            "the command that names this group is missing, as it is when an old shell runs with -n",
        )),
    }
}
