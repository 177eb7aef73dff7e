//! A validated cluster with dense ids, as rules, costs and the search see it.

mod cluster;
mod domains;
mod ids;
mod lists;
mod loads;
mod locality;
mod placement;
mod regions;
mod replicas;
mod resolve;
mod server_map;
mod servers;
mod sets;
mod validate;

pub use cluster::{Cluster, META_TABLE};
pub(crate) use domains::Domains;
pub use domains::Level;
pub(crate) use ids::{ClassId, GroupId, IdMap, PoolId, SetId, UnitId};
pub use ids::{HostId, LoadId, RackId, RegionId, ServerId, TableId};
pub(crate) use lists::Lists;
pub(crate) use locality::ByteShares;
pub use placement::{Move, Placement};
pub(crate) use replicas::Crowding;
pub(crate) use resolve::NamedMove;
pub(crate) use server_map::ServerMap;
pub use sets::RegionSet;
pub(crate) use sets::ServerSet;
