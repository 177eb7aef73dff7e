//! The `balancer-sim` command as a library, so that your own build of it knows your own rules.
//!
//! ```no_run
#![doc = include_str!("../examples/own_rule.rs")]
//! ```

mod case;
mod cli;
mod command;
mod failure;
mod output;
mod planner;
mod report;
mod service;
mod settings;
mod terminal;
mod text;

pub use cli::{main, run};
