//! Checks that a snapshot's servers and regions share.

use foldhash::HashSet;

use crate::error::{Error, Path};
use crate::snapshot::Entries;

pub(super) fn check_keys<V>(entries: &Entries<V>, path: impl Fn() -> Path) -> Result<(), Error> {
    let mut seen = HashSet::default();
    match entries.iter().find(|(key, _)| !seen.insert(key)) {
        Some((key, _)) => Err(Error::snapshot(
            path().key(key),
            format!("{key:?} is given twice in `{}`. Keep one.", path()),
        )),
        None => Ok(()),
    }
}

pub(super) fn check_name(name: &str, path: impl Fn() -> Path) -> Result<(), Error> {
    if name.trim().is_empty() {
        return Err(Error::snapshot(path(), format!("`{}` is empty. Give it a name.", path())));
    }
    Ok(())
}

/// An error about the value at `path`, which belongs to the server or region `name`.
pub(super) fn bad_value(name: &str, path: Path, why: &str) -> Error {
    // The path starts with the list and the index, which the name stands for.
    let key = Path(path.0[2..].to_vec());
    Error::snapshot(path, format!("`{key}` of {name:?}: {why}"))
}
