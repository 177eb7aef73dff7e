//! The clusters and balancers that are measured.

use balancer_conditionals::Registry;
use balancer_core::generate::{Kind, Recipe};
use balancer_core::{Balancer, Config, RuleConfig, Snapshot};

/// Servers, regions and tables.
pub type Size = (usize, usize, usize);

/// From a small cluster to the largest that anyone runs.
pub const SIZES: [Size; 4] =
    [(20, 2000, 10), (120, 24_000, 40), (1000, 200_000, 300), (10_000, 1_000_000, 5000)];

/// A generated cluster.
pub fn cluster(kind: Kind, (servers, regions, tables): Size) -> Snapshot {
    Recipe { kind, servers, regions, tables, seed: 1 }.generate().expect("the size is possible")
}

/// The three rules of the HBase proposal.
pub fn proposal_rules() -> Vec<RuleConfig> {
    ["distribute-replicas", "isolate-meta", "isolate-system"].map(RuleConfig::named).into()
}

/// The defaults, with the proposal's rules for the kind that has replicas.
pub fn config_for(kind: Kind) -> Config {
    let conditionals = if kind == Kind::Replicas { proposal_rules() } else { Vec::new() };
    Config { conditionals, ..Config::default() }
}

/// A balancer with the built-in rules that the config names.
pub fn balancer(config: Config) -> Balancer {
    Registry::builtin().balancer(config).expect("the config is valid")
}
