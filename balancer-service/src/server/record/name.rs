//! The names of records' folders and files.

use std::fmt;

use balancer_core::Timestamp;
use balancer_io::record::{self, GROUP_FOLDER_PREFIX};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::server::{disk::hash_name, group_id::GroupId};

/// Sorts by time, and has no colon.
const TIME_FORMAT: &str = "%Y%m%dT%H%M%S%.6fZ";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
/// No id escapes to this, as `@` is escaped.
const NO_ID: &str = "@unnamed";
const LONGEST_FOLDER_NAME: usize = 200;

/// What the paths of one record's files start with. Ordered by time.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Stem {
    pub(super) at: Timestamp,
    /// From the root: a cluster's folder, or a group's in it.
    pub(super) folder: String,
}

impl Stem {
    pub(super) fn new(id: &GroupId, at: Timestamp) -> Self {
        let cluster = folder_name(&id.cluster);
        let folder = match id.group() {
            Some(group) => format!("{cluster}/{GROUP_FOLDER_PREFIX}{}", folder_name(group)),
            None => cluster,
        };
        Self { at, folder }
    }

    /// Of a file that a recorder wrote, and of no other.
    pub(super) fn of_file(folder: &str, file: &str) -> Option<Self> {
        let time = record::SUFFIXES.iter().find_map(|suffix| file.strip_suffix(suffix))?;
        let stem = Self { at: time.parse().ok()?, folder: folder.to_owned() };
        (stem.at.strftime(TIME_FORMAT).to_string() == time).then_some(stem)
    }
}

impl fmt::Display for Stem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.folder, self.at.strftime(TIME_FORMAT))
    }
}

/// Each id gets a name of its own, which is one step of a path and is not hidden.
fn folder_name(id: &str) -> String {
    let mut name = utf8_percent_encode(id, ESCAPED).to_string();
    if name.is_empty() {
        name.push_str(NO_ID);
    } else if name.starts_with('.') {
        name.replace_range(..1, "%2E");
    }
    if name.len() > LONGEST_FOLDER_NAME {
        name.truncate(LONGEST_FOLDER_NAME);
        name.push('@');
        name.push_str(&hash_name(id));
    }
    name
}
