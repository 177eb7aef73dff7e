//! Tests of the view, on real plans.

mod summary;
mod support;
