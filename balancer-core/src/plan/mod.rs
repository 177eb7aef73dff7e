//! From a better placement to a checked plan: find the goal, hand out the part of it that the
//! caps allow, and put that in order and in waves.

mod goal;
mod order;
mod purpose;
mod round;
mod run;
mod waves;

pub(crate) use run::run;
