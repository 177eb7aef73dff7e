//! Keeps the load histories on disk, so that they outlast the process.

mod folder;
mod saver;

pub(super) use saver::{Saver, check_state_folder};
