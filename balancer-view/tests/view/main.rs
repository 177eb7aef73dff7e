//! Tests of the view, on real plans.

mod size;
mod status;
mod summary;
mod support;
