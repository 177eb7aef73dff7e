//! Tests against the real server, on loopback. They are one crate, so that they are linked once.

mod api;
mod groups;
mod history;
mod load;
mod overrides;
mod program;
mod record;
mod security;
mod state;
mod status;

mod process;
mod support;
