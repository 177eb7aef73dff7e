//! How far apart the replicas of a region can get, and which racks are too small for that.

use super::{eligibility::Eligibility, shares::Shares};
use crate::model::{
    Cluster, Crowding, Domains, GroupId, IdMap, Level, LoadId, RegionId, ServerId, SetId,
};

/// A group, or the whole cluster for tables whose group is down, with a number of replicas.
type Shape = (Option<GroupId>, usize);

pub(crate) struct ReplicaBounds {
    /// For each replica set, the fewest pairs that must share a domain.
    fewest: Vec<Crowding>,
    /// For each shape, servers among which is a best one for a replica, wherever its siblings are.
    /// Those of one widest domain are together. None is in a small rack.
    candidates: IdMap<Shape, Vec<Vec<ServerId>>>,
    /// For each server in a small rack, the most regions that it is given.
    pub(crate) ceilings: IdMap<ServerId, u32>,
    /// The racks and zones that can't hold their part of the replicas.
    pub(crate) small_racks: Vec<String>,
}

fn shape(cluster: &Cluster, region: RegionId) -> Shape {
    (cluster.table_group(cluster.table_of(region)), cluster.replicas_of(region).len())
}

impl ReplicaBounds {
    /// `shared` has each group's servers that are not dedicated.
    pub(super) fn new(
        cluster: &Cluster,
        eligibility: &Eligibility,
        shares: &Shares,
        shared: &[Vec<ServerId>],
        small_rack_share: f64,
    ) -> Self {
        let mut bounds = Self {
            fewest: Vec::with_capacity(cluster.sets().len()),
            candidates: IdMap::default(),
            ceilings: IdMap::default(),
            small_racks: Vec::new(),
        };
        let mut set_sizes = vec![Vec::new(); shared.len()];
        for members in cluster.sets().map(|set| cluster.members(set)) {
            let Some(group) = shape(cluster, members[0]).0 else { continue };
            let target = eligibility.pool_of(members[0]).servers[0];
            if shared[group.index()].binary_search(&target).is_ok() {
                set_sizes[group].push(members.len());
            }
        }
        for (servers, set_sizes) in shared.iter().zip(set_sizes) {
            let ceiling = |server| {
                let share = shares.fair(server, LoadId::REGIONS);
                (small_rack_share * share + 1e-6).floor().max(share.ceil())
            };
            bounds.bound_small_racks(cluster, servers, &set_sizes, ceiling);
        }

        let mut known = IdMap::<(Shape, Vec<ServerId>), Crowding>::default();
        let mut spreads = IdMap::<Shape, Vec<ServerId>>::default();
        for members in cluster.sets().map(|set| cluster.members(set)) {
            let (shape, servers) =
                (shape(cluster, members[0]), cluster.servers_for(cluster.table_of(members[0])));
            bounds.candidates.entry(shape).or_insert_with(|| {
                let roomy = servers.iter().filter(|id| !bounds.ceilings.contains_key(id));
                representatives(cluster, roomy.copied(), members.len())
            });
            // A cordoned server takes no replica, but it helps the sets that have one there.
            let homes = members.iter().map(|&replica| cluster.home(replica));
            let mut cordoned: Vec<_> =
                homes.filter(|&home| cluster.is_cordoned(home)).flatten().collect();
            cordoned.sort();
            let fewest = known.entry((shape, cordoned)).or_insert_with_key(|(_, cordoned)| {
                let live = spreads.entry(shape).or_insert_with(|| {
                    representatives(cluster, servers.iter().copied(), members.len()).concat()
                });
                deal_out(cluster, &[&cordoned[..], live].concat(), members.len())
            });
            bounds.fewest.push(*fewest);
        }
        bounds
    }

    fn bound_small_racks(
        &mut self,
        cluster: &Cluster,
        servers: &[ServerId],
        set_sizes: &[usize],
        ceiling: impl Fn(ServerId) -> f64,
    ) {
        let Some(&most_replicas) = set_sizes.iter().max() else { return };
        for domains in cluster.replica_levels().iter().filter(|one| one.level >= Level::Rack) {
            let mut room = vec![0.0; domains.count()];
            for &server in servers {
                room[domains.of(server)] += ceiling(server);
            }
            let small = too_small(&room, set_sizes);
            let is_small = |server: &ServerId| small.contains(&domains.of(*server));
            let (inside, outside): (Vec<_>, Vec<_>) = servers.iter().copied().partition(is_small);
            // A host of its own matters more to a replica than the bound does.
            let roomy: Vec<_> =
                outside.into_iter().filter(|id| !self.ceilings.contains_key(id)).collect();
            if cluster.domains(Level::Host).spanned_by(&roomy) >= most_replicas {
                self.ceilings.extend(inside.into_iter().map(|id| (id, ceiling(id) as u32)));
                self.small_racks.extend(small.iter().map(|&id| domains.name(id).to_owned()));
            }
        }
    }

    #[inline]
    pub(crate) fn fewest(&self, set: SetId) -> &Crowding {
        &self.fewest[set]
    }

    /// Servers of the region's group among which is one that crowds its siblings least. Those of
    /// one widest domain are together.
    pub(crate) fn candidates(&self, cluster: &Cluster, region: RegionId) -> &[Vec<ServerId>] {
        self.candidates.get(&shape(cluster, region)).map_or(&[], Vec::as_slice)
    }
}

/// The domains that would pass their `room` if every set were spread as widely as it can be.
fn too_small(room: &[f64], set_sizes: &[usize]) -> Vec<usize> {
    let domains: Vec<_> = (0..room.len()).filter(|&domain| room[domain] > 0.0).collect();
    let count = domains.len().max(1);
    let least = set_sizes.iter().map(|size| size / count).sum::<usize>() as f64;
    let most = set_sizes.iter().map(|size| size.div_ceil(count)).sum::<usize>() as f64;
    let all = set_sizes.iter().sum::<usize>() as f64;
    // Each domain must take `least` and can take `most`. If those with room can't take all the
    // rest, the others have to.
    let is_short = domains.iter().map(|&id| room[id].clamp(least, most)).sum::<f64>() < all;
    let needed = if is_short { most } else { least };
    domains.into_iter().filter(|&domain| room[domain] < needed).collect()
}

/// At each level, up to `replicas` domains within each wider one. With fewer siblings than that,
/// one of them is free, and any free one is as good as another.
fn representatives(
    cluster: &Cluster,
    servers: impl Iterator<Item = ServerId>,
    replicas: usize,
) -> Vec<Vec<ServerId>> {
    let levels = cluster.replica_levels();
    let servers: Vec<_> = servers.collect();
    let keeps_all = !levels.windows(2).all(|pair| is_nested(&pair[0], &pair[1], &servers));
    let mut children = IdMap::<(usize, usize), Vec<usize>>::default();
    let mut kept = indexmap::IndexMap::<usize, Vec<ServerId>>::new();
    for &server in &servers {
        let parent =
            |level: usize| (level, levels.get(level + 1).map_or(0, |wider| wider.of(server)));
        let has_place = |level: usize| {
            let known = children.get(&parent(level)).map_or(&[][..], Vec::as_slice);
            known.len() < replicas || known.contains(&levels[level].of(server))
        };
        if keeps_all || (0..levels.len()).all(has_place) {
            for (level, domains) in levels.iter().enumerate().filter(|_| !keeps_all) {
                let known = children.entry(parent(level)).or_default();
                if !known.contains(&domains.of(server)) {
                    known.push(domains.of(server));
                }
            }
            kept.entry(levels.last().map_or(0, |widest| widest.of(server)))
                .or_default()
                .push(server);
        }
    }
    kept.into_values().collect()
}

/// False only for odd input, such as one host in two racks.
fn is_nested(narrow: &Domains, wide: &Domains, servers: &[ServerId]) -> bool {
    let mut parents = IdMap::default();
    servers.iter().all(|&id| *parents.entry(narrow.of(id)).or_insert(wide.of(id)) == wide.of(id))
}

/// The pairs that are left if each replica in turn goes where it crowds the earlier ones least.
fn deal_out(cluster: &Cluster, servers: &[ServerId], replicas: usize) -> Crowding {
    let (mut pairs, mut chosen) = (vec![Crowding::default(); servers.len()], Vec::new());
    for _ in 0..replicas {
        let Some(best) = (0..servers.len()).min_by_key(|&place| pairs[place]) else { break };
        chosen.push(servers[best]);
        for (pairs, &server) in pairs.iter_mut().zip(servers) {
            for (pairs, domains) in pairs.iter_mut().zip(cluster.replica_levels()) {
                *pairs += u16::from(domains.of(server) == domains.of(servers[best]));
            }
        }
    }
    cluster.pairs_among(&chosen)
}
