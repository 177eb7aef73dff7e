//! The one mapping from HBase's balancer settings to a [`Config`](balancer_core::Config).

mod apply;
mod capacities;
mod conditionals;
mod java_regex;
mod keys;
mod mapper;
mod properties;
mod site;
mod values;

pub use apply::{Mapped, Surroundings};
pub use site::{SiteFile, is_site, read_site};
pub use values::Settings;
