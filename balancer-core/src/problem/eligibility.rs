//! Where each region may go.
//!
//! Dead and draining servers, groups, pins, expressions, isolation and `apart` all come down to one
//! thing: a rule bars some regions from some servers.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;

use super::{partition::Partition, rules::Rule};
use crate::model::{ClassId, Cluster, PoolId, RegionId, ServerId, ServerSet};

/// One rule's objection to some regions on some servers.
pub(crate) struct Bar {
    /// Its place in priority order.
    pub(crate) rule: usize,
    pub(crate) is_counted: bool,
    pub(crate) why: Arc<str>,
}

/// The live servers that some regions may go to.
pub(crate) struct Pool {
    pub(crate) servers: Vec<ServerId>,
    members: ServerSet,
}

/// Regions with the same bars.
struct Class {
    bars: FixedBitSet,
    /// The servers that any of them is about.
    barred: ServerSet,
    pool: PoolId,
}

pub(crate) struct Eligibility {
    bars: Vec<Bar>,
    bars_of_server: Vec<FixedBitSet>,
    classes: Vec<Class>,
    class_of: Vec<ClassId>,
    pools: Vec<Pool>,
}

impl Pool {
    #[inline]
    pub(crate) fn contains(&self, server: ServerId) -> bool {
        self.members.contains(server)
    }
}

impl Eligibility {
    pub(super) fn new(cluster: &Cluster, rules: &[Rule]) -> Self {
        let (mut bars, mut declared) = (Vec::new(), Vec::new());
        for (index, rule) in rules.iter().enumerate().filter(|(_, rule)| rule.is_in_force()) {
            for one in &rule.setup.confinements {
                bars.push(Bar { rule: index, is_counted: one.is_counted, why: one.why.clone() });
                declared.push(one);
            }
        }
        let mut bars_of_server =
            vec![FixedBitSet::with_capacity(bars.len()); cluster.servers().len()];
        for (bar, confinement) in declared.iter().enumerate() {
            for server in confinement.barred.iter() {
                bars_of_server[server].insert(bar);
            }
        }

        let sets: Vec<_> = declared.iter().map(|one| &one.regions).collect();
        let Partition { class_of, sets_of } = Partition::new(cluster.regions().len(), &sets);
        let (live, none) =
            (cluster.servers_where(|id| cluster.is_live(id)), cluster.servers_where(|_| false));
        let (mut classes, mut pools) = (Vec::new(), IndexSet::new());
        for own in sets_of {
            let (mut allowed, mut barred) = (live.clone(), none.clone());
            for &bar in &own {
                barred.add_all(&declared[bar].barred);
                // A rule that would leave no server gives way to the earlier ones.
                if !allowed.is_within(&declared[bar].barred) {
                    allowed.remove_all(&declared[bar].barred);
                }
            }
            let pool = PoolId::new(pools.insert_full(allowed).0);
            classes.push(Class { bars: own.into_iter().collect(), barred, pool });
        }
        let pool = |members: ServerSet| Pool { servers: members.iter().collect(), members };
        Self {
            bars,
            bars_of_server,
            classes,
            class_of,
            pools: pools.into_iter().map(pool).collect(),
        }
    }

    pub(crate) fn pools(&self) -> &[Pool] {
        &self.pools
    }

    #[inline]
    pub(crate) fn pool_id(&self, region: RegionId) -> PoolId {
        self.classes[self.class_of[region]].pool
    }

    /// Where the region may go. It is empty only if no server is live.
    #[inline]
    pub(crate) fn pool_of(&self, region: RegionId) -> &Pool {
        &self.pools[self.pool_id(region)]
    }

    /// Whether the same bars apply to both.
    #[inline]
    pub(crate) fn are_alike(&self, a: RegionId, b: RegionId) -> bool {
        self.class_of[a] == self.class_of[b]
    }

    /// Whether any rule objects to the region on the server.
    #[inline]
    pub(crate) fn is_barred(&self, region: RegionId, server: ServerId) -> bool {
        !self.bars.is_empty() && self.classes[self.class_of[region]].barred.contains(server)
    }

    /// The objections to the region on the server, highest priority first.
    pub(crate) fn bars(&self, region: RegionId, server: ServerId) -> impl Iterator<Item = &Bar> {
        let own = self.classes[self.class_of[region]].bars.as_slice();
        let both = own.iter().zip(self.bars_of_server[server].as_slice()).map(|(a, b)| a & b);
        both.enumerate().filter(|&(_, bits)| bits != 0).flat_map(move |(word, mut bits)| {
            std::iter::from_fn(move || {
                let lowest = (bits != 0).then(|| bits.trailing_zeros())?;
                bits &= bits - 1;
                Some(&self.bars[word * usize::BITS as usize + lowest as usize])
            })
        })
    }
}
