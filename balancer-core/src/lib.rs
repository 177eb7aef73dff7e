//! An HBase-style stochastic region balancer with pluggable conditionals.
//!
//! A [`Balancer`] turns a [`Snapshot`] into a [`Plan`]. It does no I/O.
//!
//! ```
//! use balancer_core::{Balancer, Region, Server, Snapshot};
//!
//! let snapshot = Snapshot {
//!     servers: vec![Server::new("rs1"), Server::new("rs2")],
//!     regions: (0..4).map(|n| Region::new(format!("r{n}"), "orders", "rs1")).collect(),
//!     ..Snapshot::default()
//! };
//! let plan = Balancer::builder().build().plan(&snapshot)?;
//! assert_eq!(plan.moves.len(), 2);
//! assert!(plan.moves.iter().all(|step| step.to == "rs2"));
//! # Ok::<(), balancer_core::Error>(())
//! ```

mod amount;
mod balancer;
mod check;
mod config;
mod control;
mod cost;
mod error;
mod evaluator;
mod explain;
#[cfg(feature = "generate")]
pub mod generate;
mod history;
mod model;
mod pattern;
mod plan;
mod problem;
mod report;
mod rule;
mod search;
mod snapshot;
mod threads;
mod tracker;
mod what_if;

pub use amount::MAX_AMOUNT;
pub use balancer::{Balancer, BalancerBuilder};
pub use config::{
    Balance, Budget, Config, Floors, HistorySettings, HostCapacity, Profile, RuleConfig, Scope,
    Search, ServerFacts, Trigger, Waves,
};
pub use control::{Control, Progress};
pub use error::{Error, ErrorKind, Path, Segment, Subject, did_you_mean};
pub use history::{History, SampledRates};
pub use jiff::Timestamp;
pub use model::{
    Cluster, HostId, Level, LoadId, META_TABLE, Move, Placement, RackId, RegionId, RegionSet,
    ServerId, TableId,
};
pub use pattern::Patterns;
pub use report::{
    Advice, AdviceKind, Candidate, ClusterExplanation, Dedicated, Obstacle, Outcome, Peak, Plan,
    Reason, RegionExplanation, RegionMove, RuleVerdict, Score, ServerLoad, ServerUsage, Source,
    Stopped, TracePoint, Unmet, UnsafeMove, Usage, Verdict, amount_words, cost_words, load_words,
};
pub use rule::{Ceiling, Priority, RegionPlanConditional, Setup, Unit, forbid};
pub use snapshot::{
    DEFAULT_GROUP, Entries, Interner, Load, MAX_NAMED_LOADS, MAX_REGIONS, MAX_REPLICAS,
    MAX_REQUEST_CASES, MAX_SERVERS, Name, Region, Server, ServerState, Snapshot, key_bytes,
    key_text,
};
pub use tracker::{Amount, CostFunction, Findings, Reach, Tally, Tracker};
pub use what_if::WhatIf;
