//! The one place that says what a step does and whether it may be taken. The search, the trigger,
//! the ordering and `explain` all ask here.

mod admission;
mod changes;
mod refusal;
mod room;
mod spending;
mod state;
mod verify;
mod violations;

pub(crate) use changes::{Changes, Counter, Effect};
pub(crate) use refusal::Refusal;
pub(crate) use room::Room;
pub(crate) use spending::Spending;
pub(crate) use state::{Evaluator, Objective};
