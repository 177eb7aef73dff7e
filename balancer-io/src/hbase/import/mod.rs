//! Makes a snapshot from what HBase and HDFS print.

mod capture;
mod decommissioned;
mod families;
mod filtered;
mod groups;
mod listing;
mod rates;
mod region_name;
mod rest;
mod status;
mod text;
mod topology;

use std::path::{Path, PathBuf};
use std::time::Duration;

use balancer_core::Snapshot;
use rayon::prelude::*;

use crate::error::Error;
use crate::text::read_text;
use capture::Capture;
use decommissioned::Decommissioned;
use groups::GroupListing;
use topology::Topology;

/// The table that HBase creates when server groups are switched on.
const GROUP_TABLE: &str = "hbase:rsgroup";

/// The files that describe one cluster.
///
/// ```no_run
/// use balancer_io::hbase::Import;
///
/// let imported = Import { files: vec!["status.txt".into()], ..Import::default() }.read()?;
/// println!("{} regions", imported.snapshot.regions.len());
/// # Ok::<(), balancer_io::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Import {
    /// Captures of `status 'detailed'` or of REST `/status/cluster`, the oldest first. A file may
    /// hold several, and any of the listings below.
    pub files: Vec<PathBuf>,
    /// The time from each capture to the next.
    pub interval: Option<Duration>,
    /// The output of `hdfs dfsadmin -printTopology` or `-report`, or lines of a host and its rack.
    pub topology: Option<PathBuf>,
    /// The output of the shell's `list_decommissioned_regionservers`.
    pub decommissioned: Option<PathBuf>,
    /// Where the server groups come from.
    pub groups: Groups,
}

/// Where the server groups come from.
#[derive(Debug, Clone, Default)]
pub enum Groups {
    /// From a listing among the captures. A cluster that has `hbase:rsgroup` needs one.
    #[default]
    AmongFiles,
    /// From this output of the shell's `list_rsgroups`, or of `get_rsgroup` for each group.
    File(PathBuf),
    /// The cluster does not use groups, even if it has `hbase:rsgroup`.
    Unused,
}

/// The cluster as of the last capture.
#[derive(Debug, Clone)]
pub struct Imported {
    /// It has no `taken_at`, as captures carry no time.
    pub snapshot: Snapshot,
    /// What the files could not tell, and what was done about it, in sentences.
    pub warnings: Vec<String>,
}

impl Import {
    /// Reads the files. One that is cut off, or that does not fit the others, is an error.
    pub fn read(&self) -> Result<Imported, Error> {
        let Found { captures, topology, groups, decommissioned } = self.find()?;
        let (last, mut warnings) = rates::combine(captures, self.interval)?;
        let Capture { mut snapshot, file, .. } = last;
        match groups {
            Some(groups) => groups.apply(&mut snapshot)?,
            None if matches!(self.groups, Groups::Unused) => {}
            None if snapshot.regions.iter().any(|region| region.table == GROUP_TABLE) => {
                let problem = format!(
                    "the cluster has {GROUP_TABLE}, but the capture does not show its groups, and \
                     moves across groups would do harm. Save the output of list_rsgroups and give \
                     it with --rsgroups FILE. If groups are switched off, pass --no-rsgroups."
                );
                return Err(Error::new(&file, problem));
            }
            None => {}
        }
        match topology {
            Some(topology) => topology.apply(&mut snapshot)?,
            None => warnings.push(format!(
                "Racks are not known, so all servers count as one rack. Give the output of `{}` \
                 with --topology.",
                topology::COMMAND
            )),
        }
        match decommissioned {
            Some(decommissioned) => warnings.extend(decommissioned.apply(&mut snapshot)),
            None => warnings.push(format!(
                "Decommissioned servers are not known, so any live server may receive regions. \
                 Give the output of {} with --decommissioned.",
                decommissioned::COMMAND
            )),
        }
        warnings.push(match snapshot.regions.iter().any(|region| !region.locality.is_empty()) {
            true => "Locality is known only for each region's present host.".to_owned(),
            false => "Locality is not known, so a plan does not weigh it.".to_owned(),
        });
        Ok(Imported { snapshot, warnings })
    }

    fn find(&self) -> Result<Found, Error> {
        let each: Vec<_> = self.files.par_iter().map(|file| self.in_file(file)).collect();
        let mut found = Found::default();
        for later in each {
            found = found.then(later?);
        }
        if let Some(file) = &self.topology {
            found.topology = Some(Topology::read(file, &read_text(file)?)?);
        }
        if let Some(file) = &self.decommissioned {
            let listing = require(file, Decommissioned::find, decommissioned::COMMAND)?;
            found.decommissioned = Some(listing);
        }
        if let Groups::File(file) = &self.groups {
            let listing = require(file, GroupListing::find, groups::COMMAND)?;
            found = found.then(Found { groups: Some(listing), ..Found::default() });
        }
        if found.captures.is_empty() {
            let file = self.files.first().map_or(Path::new("-"), PathBuf::as_path);
            return Err(status::wrong_kind(file, "this is only a listing, with no regions"));
        }
        Ok(found)
    }

    fn in_file(&self, file: &Path) -> Result<Found, Error> {
        let text = read_text(file)?;
        let mut captures = status::find(file, &text)?;
        if captures.is_empty() {
            captures = rest::find(file, &text)?;
        }
        let topology = Topology::find(file, &text);
        let groups = match self.groups {
            Groups::AmongFiles => GroupListing::find(file, &text)?,
            // The flag settles it, so a broken listing here is no reason to refuse.
            Groups::File(_) | Groups::Unused => GroupListing::find(file, &text).unwrap_or(None),
        };
        let decommissioned = Decommissioned::find(file, &text)?;
        if captures.is_empty() {
            let listed = topology.is_some() || groups.is_some() || decommissioned.is_some();
            let unknown = (!listed).then(|| status::no_kind(&text));
            if let Some(what) = status::other_kind(&text).or(unknown) {
                return Err(status::wrong_kind(file, what));
            }
        }
        Ok(Found { captures, topology, groups, decommissioned })
    }
}

#[derive(Default)]
struct Found {
    captures: Vec<Capture>,
    topology: Option<Topology>,
    groups: Option<GroupListing>,
    decommissioned: Option<Decommissioned>,
}

impl Found {
    /// Of two listings of one kind, the later counts.
    fn then(mut self, later: Self) -> Self {
        self.captures.extend(later.captures);
        let groups = match (self.groups, later.groups) {
            (Some(earlier), Some(later)) => Some(earlier.then(later)),
            (earlier, later) => later.or(earlier),
        };
        Self {
            captures: self.captures,
            topology: later.topology.or(self.topology),
            groups,
            decommissioned: later.decommissioned.or(self.decommissioned),
        }
    }
}

fn require<T>(
    file: &Path,
    find: fn(&Path, &str) -> Result<Option<T>, Error>,
    command: &str,
) -> Result<T, Error> {
    find(file, &read_text(file)?)?.ok_or_else(|| {
        Error::new(file, format!("this is not what `{command}` prints. Run that, and save it all."))
    })
}
