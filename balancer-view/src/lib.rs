//! A plan as people read it. One [`PlanView`] serves the terminal, the pages and the logs.
//!
//! ```
//! use balancer_core::{Balancer, Control, Region, Server, Snapshot};
//! use balancer_view::PlanView;
//!
//! let snapshot = Snapshot {
//!     servers: vec![Server::new("rs1"), Server::new("rs2")],
//!     regions: (0..4).map(|n| Region::new(format!("r{n}"), "orders", "rs1")).collect(),
//!     ..Snapshot::default()
//! };
//! let balancer = Balancer::builder().build();
//! let (plan, usage) = balancer.plan_with_usage(&snapshot, Control::default())?;
//! let view = PlanView::new(&snapshot, balancer.config(), &plan, &usage);
//! assert!(view.summary(None).starts_with("2 moves; busiest for regions: rs1 at 2.00 times"));
//! # Ok::<(), balancer_core::Error>(())
//! ```

mod busy;
mod cluster;
pub mod html;
mod load;
mod names;
mod notes;
mod places;
mod plan;
mod server;
pub mod status;
mod summary;
mod what_if;
pub mod words;

pub use busy::{BusyRegion, BusyServer, Level};
pub use cluster::{cluster_size, supposition};
pub use load::Load;
pub use names::ServerNames;
pub use notes::{Note, tolerated_peaks, unmet_heading};
pub use places::Place;
pub use plan::PlanView;
pub use server::{ServerView, Standing, When};
pub use summary::{effort, purpose_words};
