//! Conditionals: the trait, and what a rule can declare.

mod conditional;
mod forbid;
mod setup;

pub use conditional::{Priority, RegionPlanConditional};
pub use forbid::forbid;
pub use setup::{Ceiling, Setup, Unit};
pub(crate) use setup::{Confinement, Separation};
