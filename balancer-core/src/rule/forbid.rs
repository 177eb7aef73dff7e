use std::sync::Arc;

use super::conditional::RegionPlanConditional;
use crate::model::{Cluster, Placement, RegionId, ServerId};
use crate::tracker::{PerRegion, Tracker};

/// The proposal's `isViolating`, as a closure that says why a region may not be on a server.
/// It can't see the placement, so its deltas can't be wrong.
///
/// ```
/// use balancer_core::{Balancer, LoadId, forbid};
///
/// let rule = forbid("hot-on-ssd", |cluster, region, server| {
///     let hot = cluster.load(region, LoadId::READ_RATE) > 1000.0;
///     let ssd = cluster.server(server).labels.get("disk").is_some_and(|disk| disk == "ssd");
///     (hot && !ssd).then_some("a hot region needs an SSD")
/// });
/// let balancer = Balancer::builder().conditional(rule).build();
/// ```
pub fn forbid<F>(name: &str, why: F) -> impl RegionPlanConditional + use<F>
where
    F: Fn(&Cluster, RegionId, ServerId) -> Option<&'static str> + Send + Sync,
{
    Forbid { name: name.to_owned(), why }
}

struct Forbid<F> {
    name: String,
    why: F,
}

impl<F> RegionPlanConditional for Forbid<F>
where
    F: Fn(&Cluster, RegionId, ServerId) -> Option<&'static str> + Send + Sync,
{
    fn name(&self) -> &str {
        &self.name
    }

    fn start<'a>(&'a self, cluster: &'a Cluster, _: &Placement) -> Box<dyn Tracker<i64> + 'a> {
        cluster.forbidding(|region, server| (self.why)(cluster, region, server))
    }
}

impl Cluster<'_> {
    /// A tracker that counts the regions for which `why` objects to their server. It is
    /// [`forbid`] for a rule that first works something out from the cluster.
    pub fn forbidding<'a, W: std::fmt::Display>(
        &'a self,
        why: impl Fn(RegionId, ServerId) -> Option<W> + Send + Sync + 'a,
    ) -> Box<dyn Tracker<i64> + 'a> {
        let why = Arc::new(why);
        let objects = why.clone();
        Box::new(PerRegion {
            cluster: self,
            score: move |region, on: Option<ServerId>| {
                i64::from(on.is_some_and(|on| objects(region, on).is_some()))
            },
            describe: move |region, on: Option<ServerId>| {
                let words =
                    on.and_then(|on| Some(self.describe_misplaced(region, on, why(region, on)?)));
                words.unwrap_or_default()
            },
        })
    }
}
