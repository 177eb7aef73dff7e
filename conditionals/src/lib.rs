//! Placement rules for the region balancer, a registry that finds them by name, and, with the
//! feature `kit`, property tests for rules of your own.
//!
//! ```
//! use balancer_conditionals::{DistributeReplicas, IsolateMeta};
//! use balancer_core::{Balancer, Snapshot};
//!
//! # let snapshot = Snapshot::default();
//! let balancer = Balancer::builder().conditional(DistributeReplicas).conditional(IsolateMeta).build();
//! for step in balancer.plan(&snapshot)?.moves {
//!     println!("move {} to {}", step.region, step.to);
//! }
//! # Ok::<(), balancer_core::Error>(())
//! ```

mod apart;
mod caps;
mod confine;
mod distribute_replicas;
mod expression;
mod forbid;
mod freeze;
mod isolate;
#[cfg(feature = "kit")]
pub mod kit;
mod regions;
mod registry;
mod servers;

pub use apart::Apart;
pub use caps::{Cap, MaxPerRack, MaxPerServer, Spread};
pub use confine::{KeepOff, Pin, Placing};
pub use distribute_replicas::DistributeReplicas;
pub use expression::Expression;
pub use forbid::Forbid;
pub use freeze::Freeze;
pub use isolate::{Isolate, IsolateMeta, IsolateSystem};
pub use regions::Regions;
pub use registry::Registry;
pub use servers::Servers;
