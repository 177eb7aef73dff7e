//! Answers "why?" with the search's own evaluator.

mod advice;
mod borne_out;
mod cluster;
mod reasons;
mod region;
mod unmet;

pub(crate) use advice::advice;
pub(crate) use borne_out::keep_borne_out;
pub(crate) use cluster::explain_cluster;
pub(crate) use reasons::reasons;
pub(crate) use region::explain_region;
pub(crate) use unmet::{Outlook, unmet};
