//! The folder of records, and how many are kept.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io, time::Duration};

use balancer_core::{Config, Plan, Snapshot, Timestamp};
use balancer_io::record::{CONFIG, GROUP_FOLDER_PREFIX, PLAN, SNAPSHOT, SUFFIXES, WHAT_IF};
use balancer_io::{Format, is_draft, write_file};

use super::name::Stem;
use crate::server::disk::{make_folder, probe, remove_draft};

/// A file takes whole blocks, so the bound on size bounds their number too.
const BLOCK_BYTES: u64 = 4096;

/// Of all records together.
pub(super) struct Bounds {
    pub(super) bytes: u64,
    pub(super) age: Duration,
}

pub(super) struct Files {
    pub(super) stem: Stem,
    pub(super) snapshot: Snapshot,
    pub(super) config: Config,
    pub(super) plan: Option<Plan>,
    pub(super) supposed: bool,
}

pub(super) struct Folder {
    root: PathBuf,
    bounds: Bounds,
    /// The bytes of each record.
    kept: BTreeMap<Stem, u64>,
    bytes: u64,
}

impl Folder {
    /// Makes the folder, or takes stock of the records in it and removes unfinished files.
    pub(super) fn open(root: &Path, bounds: Bounds) -> io::Result<Self> {
        probe(root)?;
        make_folder(root)?;
        let mut folder = Self { root: root.to_owned(), bounds, kept: BTreeMap::new(), bytes: 0 };
        for cluster in fs::read_dir(root)? {
            let cluster = cluster?;
            if cluster.file_type()?.is_dir()
                && let Some(name) = cluster.file_name().to_str()
            {
                folder.take_stock(name)?;
            }
        }
        Ok(folder)
    }

    /// Of one cluster's folder, or one group's.
    fn take_stock(&mut self, folder: &str) -> io::Result<()> {
        // Others may have put a folder here that is not ours to read, such as lost+found.
        for file in fs::read_dir(self.root.join(folder)).into_iter().flatten() {
            let file = file?;
            let name = file.file_name().to_string_lossy().into_owned();
            if name.starts_with(GROUP_FOLDER_PREFIX) && file.file_type()?.is_dir() {
                self.take_stock(&format!("{folder}/{name}"))?;
            } else if let Some(stem) = Stem::of_file(folder, &name) {
                let bytes = on_disk(&file.metadata()?);
                *self.kept.entry(stem).or_default() += bytes;
                self.bytes += bytes;
            } else if is_draft(&name) {
                remove_draft(&file.path());
            }
        }
        Ok(())
    }

    /// Writes all of the files, or none.
    pub(super) fn write(&mut self, files: &Files) -> io::Result<()> {
        let bytes = self.write_each(files).inspect_err(|_| self.remove(&files.stem))?;
        self.kept.insert(files.stem.clone(), bytes);
        self.bytes += bytes;
        self.prune();
        Ok(())
    }

    fn write_each(
        &self,
        Files { stem, snapshot, config, plan, supposed }: &Files,
    ) -> io::Result<u64> {
        make_folder(&self.root.join(&stem.folder))?;
        let mut bytes = write_json(&self.path(stem, CONFIG), config)?;
        if let Some(plan) = plan {
            bytes += write_json(&self.path(stem, PLAN), plan)?;
        }
        // The snapshot comes last, so whoever sees it finds the others.
        bytes +=
            write_json(&self.path(stem, if *supposed { WHAT_IF } else { SNAPSHOT }), snapshot)?;
        if bytes > self.bounds.bytes {
            return Err(io::Error::other("it alone is larger than --record-max-size"));
        }
        Ok(bytes)
    }

    /// Removes the oldest records until the rest are within the bounds.
    pub(super) fn prune(&mut self) {
        let cutoff = Timestamp::now().checked_sub(self.bounds.age).ok();
        while let Some(oldest) = self.kept.first_entry()
            && (self.bytes > self.bounds.bytes || Some(oldest.key().at) < cutoff)
        {
            let (stem, bytes) = oldest.remove_entry();
            self.bytes -= bytes;
            self.remove(&stem);
        }
    }

    fn remove(&self, stem: &Stem) {
        for suffix in SUFFIXES {
            if let Err(cause) = fs::remove_file(self.path(stem, suffix))
                && cause.kind() != io::ErrorKind::NotFound
            {
                tracing::warn!(record = %stem, error = %cause, "can't remove a record");
                return;
            }
        }
        for folder in Path::new(&stem.folder).ancestors().filter(|folder| *folder != "") {
            // This succeeds only once the folder is empty.
            _ = fs::remove_dir(self.root.join(folder));
        }
    }

    fn path(&self, stem: &Stem, suffix: &str) -> PathBuf {
        self.root.join(format!("{stem}{suffix}"))
    }
}

fn write_json(file: &Path, value: &impl serde::Serialize) -> io::Result<u64> {
    write_file(file, |out| Format::Json.write(out, value))?;
    Ok(on_disk(&fs::metadata(file)?))
}

fn on_disk(file: &fs::Metadata) -> u64 {
    file.len().next_multiple_of(BLOCK_BYTES)
}
