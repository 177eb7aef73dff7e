//! What one plan is asked to do. Rules declare, and this module compiles that once:
//!
//! | Question | Answered by |
//! |---|---|
//! | Where may a region go? | `eligibility`, after `isolation` and `separation` have divided the servers |
//! | May it leave at all? | `mobility` |
//! | What is a server's fair share? | `shares` |
//! | What must hold on the way? | `safety` |

mod cap_counts;
mod caps;
mod compiled;
mod eligibility;
mod isolation;
mod isolation_choice;
mod mobility;
mod partition;
mod replica_bounds;
mod rules;
mod safety;
mod separation;
mod shares;
mod supply;
mod water_fill;
mod weights;

pub(crate) use cap_counts::{CapCounts, CellChange};
pub(crate) use caps::whole_bounds;
pub(crate) use compiled::Problem;
pub(crate) use eligibility::Pool;
pub(crate) use mobility::Mobility;
pub(crate) use rules::Builtin;
pub(crate) use safety::{Budgets, LIMIT_TOLERANCE};
pub(crate) use shares::Standings;
