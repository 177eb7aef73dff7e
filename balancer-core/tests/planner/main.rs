//! The planner, through its public interface.

mod advice;
mod budgets;
mod cases;
mod checker;
mod costs;
mod explain;
mod input;
mod logging;
mod loops;
mod oracle;
mod quality;
mod reasons;
mod rounds;
mod support;
mod waves;
mod world;
