use balancer_core::{Cluster, RegionPlanConditional, Setup};

use crate::regions::Regions;

/// Keeps regions where they are, unless they are offline. It counts those that a plan moves.
#[derive(Debug, Clone, Default)]
pub struct Freeze(pub Regions);

impl RegionPlanConditional for Freeze {
    fn name(&self) -> &str {
        "freeze"
    }

    fn prepare(&self, cluster: &Cluster, setup: &mut Setup) {
        if self.0.is_empty() {
            tracing::warn!(rule = self.name(), "it names no `tables`, `regions` or `key_prefix`");
        }
        setup.freeze(self.0.select(cluster, self.name()).iter());
    }
}
