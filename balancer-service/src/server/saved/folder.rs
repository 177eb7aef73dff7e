//! The folder of `--state`, with a file for each load history.
//!
//! A file is one line of JSON with its version and its id, and then the bytes of
//! [`History::to_bytes`]. Its name is a hash of the id, and so the checksum of that line.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::{io, time::Duration};

use balancer_core::History;
use balancer_io::{is_draft, write_file};
use serde::{Deserialize, Serialize};

use crate::server::disk::{hash_name, make_folder, probe, remove_draft};
use crate::server::group_id::GroupId;

const VERSION: u32 = 1;
const SUFFIX: &str = ".history";
const SET_ASIDE: &str = "set-aside";
/// Hidden, as no folder of `--record` is: both flags may name one folder.
const LOCK: &str = ".lock";

#[derive(Serialize, Deserialize)]
struct Heading {
    version: u32,
    #[serde(default)]
    cluster: String,
    #[serde(default)]
    group: String,
}

pub(super) struct Restored {
    pub(super) id: GroupId,
    pub(super) history: History,
    pub(super) unused_for: Duration,
}

pub(super) struct Folder {
    root: PathBuf,
    /// The system frees it when the process ends, however it ends.
    _lock: File,
}

impl Folder {
    /// Makes the folder if need be, and locks it.
    pub(super) fn open(root: &Path) -> Result<Self, TryLockError> {
        let open_lock = || {
            probe(root)?;
            make_folder(root)?;
            File::options().create(true).append(true).open(root.join(LOCK))
        };
        let lock = open_lock().map_err(TryLockError::Error)?;
        lock.try_lock()?;
        Ok(Self { root: root.to_owned(), _lock: lock })
    }

    /// Every history that can be read. The others are set aside, and unfinished files removed.
    pub(super) fn read_all(&self) -> io::Result<Vec<Restored>> {
        let mut all = Vec::new();
        for entry in fs::read_dir(&self.root)? {
            let entry = entry?;
            let (file, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
            if is_draft(&name) {
                remove_draft(&file);
            } else if name.ends_with(SUFFIX) && file.is_file() {
                match self.read(&file) {
                    Ok(restored) => all.push(restored),
                    Err(cause) => set_aside(&file, &cause),
                }
            }
        }
        Ok(all)
    }

    fn read(&self, file: &Path) -> io::Result<Restored> {
        let bytes = fs::read(file)?;
        let mut parts = bytes.splitn(2, |&byte| byte == b'\n');
        let Heading { version, cluster, group } =
            serde_json::from_slice(parts.next().unwrap_or_default())
                .map_err(|_| io::Error::other("its first line is damaged"))?;
        if version != VERSION {
            let why = format!("it has version {version}, and this program reads {VERSION}");
            return Err(io::Error::other(why));
        }
        let id = GroupId { cluster, group };
        if self.path(&id) != file {
            return Err(io::Error::other("its name is not that of the id in its first line"));
        }
        let history =
            History::from_bytes(parts.next().unwrap_or_default()).map_err(io::Error::other)?;
        let unused_for = fs::metadata(file)?.modified()?.elapsed().unwrap_or_default();
        Ok(Restored { id, history, unused_for })
    }

    /// Replaces the id's file whole, or not at all.
    pub(super) fn write(&self, id: &GroupId, history: &[u8]) -> io::Result<()> {
        let GroupId { cluster, group } = id.clone();
        write_file(&self.path(id), |out| {
            serde_json::to_writer(&mut *out, &Heading { version: VERSION, cluster, group })?;
            out.write_all(b"\n")?;
            out.write_all(history)
        })
    }

    pub(super) fn remove(&self, id: &GroupId) -> io::Result<()> {
        match fs::remove_file(self.path(id)) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed,
        }
    }

    fn path(&self, GroupId { cluster, group }: &GroupId) -> PathBuf {
        // The length tells where the cluster ends and the group starts.
        let name = hash_name(&format!("{}:{cluster}{group}", cluster.len()));
        self.root.join(name + SUFFIX)
    }
}

/// A newer program may still read it, so it is kept.
fn set_aside(file: &Path, cause: &io::Error) {
    let kept = file.with_added_extension(SET_ASIDE);
    match fs::rename(file, &kept) {
        Ok(()) => tracing::warn!(file = ?kept, error = %cause, "set a load history aside"),
        Err(error) => tracing::warn!(?file, %cause, %error, "can't set a load history aside"),
    }
}
