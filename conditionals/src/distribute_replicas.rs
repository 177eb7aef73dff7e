use balancer_core::{Cluster, Priority, RegionPlanConditional, Setup};

/// Keeps a region's replicas in different zones, racks, hosts and servers, as far as there are any.
#[derive(Debug, Clone, Copy)]
pub struct DistributeReplicas;

impl RegionPlanConditional for DistributeReplicas {
    fn name(&self) -> &str {
        "distribute-replicas"
    }

    fn priority(&self) -> Priority {
        Priority::Replicas
    }

    fn prepare(&self, _: &Cluster, setup: &mut Setup) {
        setup.distribute_replicas();
    }
}
