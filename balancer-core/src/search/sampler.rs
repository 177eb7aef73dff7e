//! Draws servers that a region might do well on.

use rand_chacha::ChaCha8Rng;

use super::random::{below, pick};
use crate::evaluator::Evaluator;
use crate::model::{Level, RegionId, ServerId};

/// Weighing the servers of all pools takes too long beyond this many in all.
const MOST_WEIGHED: usize = 2_000_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Target {
    /// Any server of the region's pool.
    Any,
    /// One that lacks load, the likelier the more it lacks.
    Underloaded,
    /// One that stores or caches some of the region's bytes.
    Blocks,
    /// One in the rack where the region started, or where some of its bytes are.
    Rack,
    Home,
}

pub(super) struct TargetSampler {
    /// The live servers of each host, and of each rack.
    on_host: Vec<Vec<ServerId>>,
    in_rack: Vec<Vec<ServerId>>,
    /// For each pool, its servers, each as often as it lacks load.
    underloaded: Vec<Vec<ServerId>>,
}

impl TargetSampler {
    pub(super) fn new(evaluator: &Evaluator) -> Self {
        let cluster = evaluator.cluster();
        let [on_host, in_rack] = [Level::Host, Level::Rack].map(|level| {
            let mut lists = vec![Vec::new(); cluster.domains(level).count()];
            for &server in cluster.live_servers() {
                lists[cluster.domains(level).of(server)].push(server);
            }
            lists
        });
        let mut sampler = Self { on_host, in_rack, underloaded: Vec::new() };
        sampler.refresh(evaluator);
        sampler
    }

    /// The work of a [`refresh`](Self::refresh), in servers.
    pub(super) fn size(&self) -> usize {
        self.underloaded.iter().map(Vec::len).sum::<usize>()
    }

    pub(super) fn refresh(&mut self, evaluator: &Evaluator) {
        let lacks: Vec<_> =
            evaluator.cluster().servers().map(|id| evaluator.costs().lack(id)).collect();
        let mut weighed = 0;
        self.underloaded.clear();
        for pool in evaluator.problem().eligibility.pools() {
            let per_entry =
                pool.servers.iter().map(|&id| lacks[id]).sum::<f64>() / pool.servers.len() as f64;
            let (mut list, mut due) = (Vec::new(), 0.5);
            weighed += pool.servers.len();
            if per_entry.is_normal() && weighed <= MOST_WEIGHED {
                for &server in &pool.servers {
                    due += lacks[server] / per_entry;
                    list.resize(due as usize, server);
                }
            }
            self.underloaded.push(list);
        }
    }

    #[inline(always)]
    pub(super) fn draw(
        &self,
        evaluator: &Evaluator,
        target: Target,
        region: RegionId,
        rng: &mut ChaCha8Rng,
    ) -> Option<ServerId> {
        let (cluster, eligibility) = (evaluator.cluster(), &evaluator.problem().eligibility);
        let any = |rng: &mut ChaCha8Rng| pick(&eligibility.pool_of(region).servers, rng);
        let with_blocks = |rng: &mut ChaCha8Rng| {
            let (stored, cached) =
                (cluster.locality().get(region.index()), cluster.cached().get(region.index()));
            let mut draw = || {
                let place = below(stored.len() + cached.len(), rng);
                stored.get(place).or_else(|| cached.get(place - stored.len()))
            };
            let (first, second) = (draw()?, draw()?);
            let here = evaluator.now().server_of(region).map(|on| cluster.host_of(on));
            let worth = |&&(host, share): &&(_, f64)| if Some(host) == here { 0.0 } else { share };
            let (host, _) = if worth(&second) > worth(&first) { second } else { first };
            pick(&self.on_host[*host], rng)
        };
        match target {
            Target::Any => any(rng),
            Target::Underloaded => {
                pick(&self.underloaded[eligibility.pool_id(region)], rng).or_else(|| any(rng))
            }
            Target::Blocks => with_blocks(rng).or_else(|| any(rng)),
            Target::Rack => {
                let home = cluster.start().server_of(region).filter(|_| below(2, rng) == 0);
                let near =
                    home.or_else(|| with_blocks(rng)).or(evaluator.now().server_of(region))?;
                pick(&self.in_rack[cluster.rack_of(near)], rng)
            }
            Target::Home => cluster.start().server_of(region),
        }
    }
}
