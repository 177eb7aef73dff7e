//! Every setting of a plan.

mod balance;
mod history;
mod host_index;
mod host_pattern;
mod server_facts;
mod servers;
mod settings;
mod validate;

pub use balance::{Balance, Floors};
pub use history::HistorySettings;
pub use server_facts::{HostCapacity, ServerFacts};
pub use settings::{Budget, Config, Profile, RuleConfig, Scope, Search, Trigger, Waves};
