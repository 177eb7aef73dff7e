//! Seeded synthetic clusters, for tests, benchmarks and trying things out.
//!
//! ```
//! use balancer_core::generate::{Kind, Recipe};
//!
//! let recipe = Recipe { kind: Kind::ScaleOut, servers: 12, regions: 600, tables: 5, seed: 1 };
//! assert_eq!(recipe.generate()?.regions.len(), 600);
//! # Ok::<(), balancer_core::Error>(())
//! ```

mod kind;
mod recipe;
mod site;
mod tables;
#[cfg(test)]
mod tests;

pub use kind::Kind;
pub use recipe::Recipe;
