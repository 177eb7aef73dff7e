//! Folders that the service writes to.

use std::os::unix::fs::DirBuilderExt;
use std::{fs, io, path::Path};

/// Table and host names are not for every user of the machine.
const FOLDER_MODE: u32 = 0o750;

/// Whether files could be kept in `folder`. It leaves nothing behind.
pub(super) fn probe(folder: &Path) -> io::Result<()> {
    use io::ErrorKind::{NotFound, QuotaExceeded, StorageFull};
    let folder = std::path::absolute(folder)?;
    let is_missing =
        |path: &&Path| fs::symlink_metadata(path).is_err_and(|cause| cause.kind() == NotFound);
    let nearest = folder.ancestors().find(|path| !is_missing(path)).unwrap_or(&folder);
    if nearest == folder {
        fs::read_dir(&folder)?;
    }
    match tempfile::tempfile_in(nearest) {
        // There may be room later, and plans must go on meanwhile.
        Err(cause) if matches!(cause.kind(), StorageFull | QuotaExceeded) => Ok(()),
        made => made.map(drop),
    }
}

pub(super) fn make_folder(folder: &Path) -> io::Result<()> {
    fs::DirBuilder::new().recursive(true).mode(FOLDER_MODE).create(folder)
}

/// Removes an unfinished file that a killed service has left.
pub(super) fn remove_draft(file: &Path) {
    if let Err(cause) = fs::remove_file(file) {
        tracing::warn!(?file, error = %cause, "can't remove a draft");
    }
}

/// Stands for any text in a file's name.
pub(super) fn hash_name(text: &str) -> String {
    let digest = ring::digest::digest(&ring::digest::SHA256, text.as_bytes());
    digest.as_ref()[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}
