//! Validates a snapshot's regions, and numbers them, their tables and their replica sets.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};
use indexmap::IndexMap;

use super::ids::{GroupId, RegionId, ServerId, SetId, TableId};
use super::validate::{check_keys, check_name};
use super::{lists::Lists, servers::Servers};
use crate::error::{Error, ErrorKind, Path, did_you_mean};
use crate::snapshot::{
    DEFAULT_GROUP, MAX_REGIONS, MAX_REPLICAS, Name, Region, Snapshot, region_path,
};
use crate::threads;

type Numbered<'s, V> = IndexMap<&'s Name, V, foldhash::fast::RandomState>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RegionInfo {
    pub(super) table: TableId,
    pub(super) home: Option<ServerId>,
    /// Its place in the snapshot.
    pub(super) index: u32,
    pub(super) set: Option<SetId>,
}

pub(super) struct TableInfo<'s> {
    pub(super) name: &'s Name,
    pub(super) regions: Range<usize>,
    pub(super) group_name: &'s str,
    /// `None` while its group has no live server.
    pub(super) group: Option<GroupId>,
}

pub(super) struct Regions<'s> {
    /// By table, then by server, so that regions which can stand in for each other are neighbours.
    pub(super) info: Vec<RegionInfo>,
    /// The id of each of the snapshot's regions.
    pub(super) ids: Vec<RegionId>,
    pub(super) tables: Vec<TableInfo<'s>>,
    pub(super) sets: Lists<RegionId>,
}

impl<'s> Regions<'s> {
    pub(super) fn new(snapshot: &'s Snapshot, servers: &Servers) -> Result<Self, Error> {
        let count = snapshot.regions.len();
        if count > MAX_REGIONS {
            let message = format!("{count} regions are more than the limit of {MAX_REGIONS}.");
            return Err(Error::snapshot(Path::of("regions"), message).of_kind(ErrorKind::TooLarge));
        }
        let (by_name, listed) = threads::join(|| index_names(snapshot), || list(snapshot, servers));
        let (by_name, (mut info, sizes)) = (by_name?, listed?);
        let set_count = number_sets(&snapshot.regions, &by_name, &mut info)?;
        info.sort_unstable();
        let sets = list_sets(&info, set_count);
        let mut ids = vec![RegionId::new(0); count];
        for (id, region) in info.iter().enumerate() {
            ids[region.index as usize] = RegionId::new(id);
        }
        Ok(Self { info, ids, tables: tables(snapshot, servers, sizes)?, sets })
    }
}

fn index_names(snapshot: &Snapshot) -> Result<HashMap<&Name, usize>, Error> {
    let mut by_name = HashMap::with_capacity(snapshot.regions.len());
    for (index, Region { name, .. }) in snapshot.regions.iter().enumerate() {
        check_name(name, || region_path(index, "name"))?;
        if let Some(first) = by_name.insert(name, index) {
            let message = format!("region {name:?} is also regions[{first}]. List it once.");
            return Err(Error::snapshot(region_path(index, "name"), message));
        }
    }
    Ok(by_name)
}

/// The regions in the snapshot's order, and the size of each table.
fn list<'s>(
    snapshot: &'s Snapshot,
    servers: &Servers,
) -> Result<(Vec<RegionInfo>, Numbered<'s, usize>), Error> {
    let (mut info, mut sizes) = (Vec::with_capacity(snapshot.regions.len()), Numbered::default());
    for (index, region) in snapshot.regions.iter().enumerate() {
        check_name(&region.table, || region_path(index, "table"))?;
        let size = sizes.entry(&region.table);
        let table = TableId::new(size.index());
        *size.or_default() += 1;
        let home = find_home(snapshot, servers, index)?;
        info.push(RegionInfo { table, home, index: index as u32, set: None });
    }
    Ok((info, sizes))
}

fn find_home(all: &Snapshot, servers: &Servers, index: usize) -> Result<Option<ServerId>, Error> {
    let Region { name, server: Some(server), .. } = &all.regions[index] else { return Ok(None) };
    servers.by_name.get(server.as_str()).map(|&id| Some(id)).ok_or_else(|| {
        let fix = did_you_mean(server, all.servers.iter().map(|server| server.name.as_str()))
            .unwrap_or_else(|| "List it under `servers`, with `state: dead` if it is gone.".into());
        let message =
            format!("region {name:?} is on server {server:?}, which is not listed. {fix}");
        Error::snapshot(region_path(index, "server"), message)
    })
}

/// Gives a set to the regions that have a sibling, and returns the number of sets.
fn number_sets(
    regions: &[Region],
    by_name: &HashMap<&Name, usize>,
    info: &mut [RegionInfo],
) -> Result<usize, Error> {
    let mut families = Numbered::<Vec<usize>>::default();
    for (index, region) in regions.iter().enumerate() {
        let Some(primary) = region.primary() else { continue };
        let listed = by_name.get(primary).copied();
        let family = families.entry(primary).or_insert_with(|| Vec::from_iter(listed));
        family.push(index);
        let first = &regions[family[0]];
        let fault = if listed.is_some() && first.primary().is_some() {
            "which is itself a secondary. Name the primary.".to_owned()
        } else if first.table != region.table {
            format!("which is of table {:?}, not {:?}. Correct either.", first.table, region.table)
        } else if family.len() > MAX_REPLICAS {
            format!("which then has more replicas than the limit of {MAX_REPLICAS}.")
        } else {
            continue;
        };
        let message = format!("region {:?} is a replica of {primary:?}, {fault}", region.name);
        return Err(Error::snapshot(region_path(index, "replica_of"), message));
    }
    families.retain(|_, family| family.len() > 1);
    for (set, family) in families.values().enumerate() {
        family.iter().for_each(|&index| info[index].set = Some(SetId::new(set)));
    }
    Ok(families.len())
}

fn list_sets(info: &[RegionInfo], count: usize) -> Lists<RegionId> {
    let mut members = Vec::new();
    for (index, region) in info.iter().enumerate() {
        members.extend(region.set.map(|set| (set.index() as u32, RegionId::new(index))));
    }
    Lists::grouped(count, members)
}

fn tables<'s>(
    snapshot: &'s Snapshot,
    servers: &Servers,
    sizes: Numbered<'s, usize>,
) -> Result<Vec<TableInfo<'s>>, Error> {
    check_keys(&snapshot.table_groups, || Path::of("table_groups"))?;
    let groups: HashMap<_, _> =
        snapshot.table_groups.iter().map(|(table, group)| (table, group.as_str())).collect();
    let mut end = 0;
    let table = |(name, size): (&'s Name, usize)| {
        let group_name = groups.get(name).copied().unwrap_or(DEFAULT_GROUP);
        let group = (servers.groups.get_index_of(group_name).map(GroupId::new))
            .filter(|&group| !servers.live_in_group[group].is_empty());
        end += size;
        TableInfo { name, regions: end - size..end, group_name, group }
    };
    Ok(sizes.into_iter().map(table).collect())
}
