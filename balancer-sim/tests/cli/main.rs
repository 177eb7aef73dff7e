//! Tests of the real binary. They are one crate, so that they are linked once.

mod bad_input;
mod captured_rules;
mod check;
mod explain;
mod generate;
mod import;
mod replay;
mod report;
mod service;

mod plan;
mod stored;
mod streams;
mod support;
mod test_rules;
mod what_if;
