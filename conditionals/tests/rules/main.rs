//! The rules as data, through the planner.

mod expressions;
mod kit;
mod places;
#[allow(dead_code, unused_imports, unused_macros, reason = "the planner's tests use the rest")]
#[path = "../../../balancer-core/tests/planner/support.rs"]
mod support;
mod tables;
