//! The config that a command runs under: flags, then the file, then defaults.

mod flags;
mod sources;

pub(crate) use flags::{BudgetFlags, RuleFlags, SearchFlags};
pub(crate) use sources::Settings;
