//! Expressions in CEL, over a `region` and a `server`.

mod attribute;
mod compile;
mod evaluate;
mod types;

pub(crate) use attribute::Factors;
pub use compile::Expression;
pub(crate) use evaluate::Evaluation;
