//! One file for each command: its arguments, and what it does with them.

pub(crate) mod apply;
pub(crate) mod check;
pub(crate) mod explain;
pub(crate) mod generate;
pub(crate) mod import;
pub(crate) mod plan;
pub(crate) mod replay;
pub(crate) mod test_rules;
