//! Shares loads out over pools of servers, as evenly by capacity as the pools and ceilings allow.

use crate::model::{Cluster, ServerId};

/// Overlapping pools take turns until they agree. The turns are bounded by work, in servers visited.
const MOST_WORK: usize = 1_000_000;
const FEWEST_TURNS: usize = 2;
const MOST_TURNS: usize = 200;
const PRECISION: f64 = 1e-9;

/// One load to share out.
pub(super) struct Filling<'a> {
    pub(super) cluster: &'a Cluster<'a>,
    pub(super) pools: &'a [&'a [ServerId]],
    /// For each server, the most that it gets while another has room; infinite if it has no limit.
    pub(super) ceilings: Vec<f64>,
}

impl Filling<'_> {
    /// Adds each pool's total to `shares`, and returns what each server of each pool got of it.
    pub(super) fn fill(&self, totals: &[f64], shares: &mut [f64]) -> Vec<Vec<f64>> {
        let mut flows = vec![Vec::<f64>::new(); self.pools.len()];
        // The pools with the least choice go first, which settles nested ones at once.
        let mut order: Vec<_> = (0..self.pools.len()).filter(|&pool| totals[pool] > 0.0).collect();
        order.sort_by_key(|&pool| self.pools[pool].len());
        let work: usize = order.iter().map(|&pool| self.pools[pool].len()).sum();
        for _ in 0..(MOST_WORK / work.max(1)).clamp(FEWEST_TURNS, MOST_TURNS) {
            let mut is_settled = true;
            for &pool in &order {
                let servers = self.pools[pool];
                for (server, flow) in servers.iter().zip(&flows[pool]) {
                    shares[server.index()] = (shares[server.index()] - flow).max(0.0);
                }
                let fresh = self.pour(servers, totals[pool], shares);
                for (place, (server, flow)) in servers.iter().zip(&fresh).enumerate() {
                    shares[server.index()] += flow;
                    let before = flows[pool].get(place).unwrap_or(&0.0);
                    is_settled &= (flow - before).abs() <= PRECISION * shares[server.index()];
                }
                flows[pool] = fresh;
            }
            if is_settled || order.len() == 1 {
                break;
            }
        }
        flows
    }

    /// Raises the lowest of the servers to one level, in load for each unit of capacity.
    fn pour(&self, servers: &[ServerId], total: f64, held: &[f64]) -> Vec<f64> {
        let capacity = |server| self.cluster.capacity(server);
        let flow = |server: ServerId, level: f64| {
            ((level * capacity(server)).min(self.ceilings[server]) - held[server.index()]).max(0.0)
        };
        let room: f64 = servers.iter().map(|&server| flow(server, f64::INFINITY)).sum();
        if room <= total {
            // All are full, so each is overfilled by the same fraction.
            let whole: f64 = servers.iter().map(|&server| self.ceilings[server]).sum();
            let part = |id| {
                if whole > 0.0 { self.ceilings[id] / whole } else { 1.0 / servers.len() as f64 }
            };
            return servers
                .iter()
                .map(|&id| flow(id, f64::INFINITY) + (total - room) * part(id))
                .collect();
        }
        let whole: f64 = servers.iter().map(|&server| capacity(server)).sum();
        let mut level = (total + servers.iter().map(|id| held[id.index()]).sum::<f64>()) / whole;
        let (mut low, mut high) = (0.0, f64::INFINITY);
        // Newton's method on a piecewise linear function, with bisection where it would leave its bounds.
        for _ in 0..100 {
            let (mut poured, mut slope) = (0.0, 0.0);
            for &server in servers {
                let amount = flow(server, level);
                poured += amount;
                if amount > 0.0 && level * capacity(server) < self.ceilings[server] {
                    slope += capacity(server);
                }
            }
            if (poured - total).abs() <= PRECISION * total {
                break;
            }
            *(if poured < total { &mut low } else { &mut high }) = level;
            level = match level + (total - poured) / slope {
                next if low < next && next < high => next,
                _ if high.is_finite() => low.midpoint(high),
                _ => 2.0 * level,
            };
        }
        servers.iter().map(|&server| flow(server, level)).collect()
    }
}
