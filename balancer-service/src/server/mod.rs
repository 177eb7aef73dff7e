//! The server.

mod admission;
mod answer;
mod board;
mod call;
mod ceilings;
mod deadline;
mod disk;
mod group_id;
mod histories;
mod lifecycle;
mod listener;
mod log;
mod metrics;
mod options;
mod policy;
mod program;
mod record;
mod routes;
mod saved;
mod security;
mod serve;
mod state;
mod units;
mod web;

pub use admission::Limits;
pub use ceilings::Ceilings;
pub use lifecycle::Server;
pub use options::Options;
pub use program::main;
pub use record::Recording;
pub use security::Security;
