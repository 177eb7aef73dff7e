//! What a plan has spent of its budgets.

use crate::model::{Cluster, LoadId, Move, ServerId};
use crate::problem::Budgets;

pub(crate) struct Spending<'a> {
    cluster: &'a Cluster<'a>,
    pub(crate) budgets: Budgets,
    moves: i64,
    megabytes: f64,
    /// For each server, if there is a cap for each.
    traffic: Vec<Traffic>,
}

#[derive(Clone, Copy, Default)]
struct Traffic {
    arrivals: i64,
    /// Those of the arrivals that did not have to be placed whatever the cap.
    online_arrivals: i64,
    departures: i64,
}

impl<'a> Spending<'a> {
    pub(crate) fn new(cluster: &'a Cluster<'a>, budgets: Budgets) -> Self {
        let servers = if budgets.per_server.is_some() { cluster.servers().len() } else { 0 };
        Self {
            cluster,
            budgets,
            moves: 0,
            megabytes: 0.0,
            traffic: vec![Traffic::default(); servers],
        }
    }

    /// The regions that are away from home.
    pub(crate) fn moves(&self) -> usize {
        self.moves as usize
    }

    /// Whether hardly a further move fits.
    pub(crate) fn is_spent(&self) -> bool {
        self.budgets.moves.is_some_and(|most| self.moves >= most as i64)
            || self.budgets.megabytes.is_some_and(|most| self.megabytes >= 0.99 * most)
    }

    /// 1 if the step takes its region from home, −1 if it takes it back, and else 0.
    #[inline]
    pub(crate) fn leaves(&self, step: &Move) -> i64 {
        let home = self.cluster.start().server_of(step.region);
        i64::from(step.from == home) - i64::from(step.to == home)
    }

    #[inline]
    fn megabytes_spent_by(&self, step: &Move) -> f64 {
        self.leaves(step) as f64 * self.cluster.load(step.region, LoadId::STOREFILE_MB)
    }

    fn traffic_after(&self, server: ServerId, moves: &[Move]) -> Traffic {
        let mut traffic = self.traffic[server];
        for step in moves {
            let arrives = i64::from(step.to == Some(server)) - i64::from(step.from == Some(server));
            let is_online = i64::from(!self.cluster.is_offline(step.region));
            if self.cluster.home(step.region) == Some(server) {
                traffic.departures -= arrives * is_online;
            } else {
                traffic.arrivals += arrives;
                traffic.online_arrivals += arrives * is_online;
            }
        }
        traffic
    }

    /// Offline regions may overdraw a budget. No other region moves on that overdraft.
    #[inline]
    pub(crate) fn allows(&self, moves: &[Move]) -> bool {
        let Budgets { moves: most_moves, megabytes, per_server } = self.budgets;
        if let Some(most) = most_moves {
            let more: i64 = moves.iter().map(|step| self.leaves(step)).sum();
            if more > 0 && self.moves + more > most as i64 {
                return false;
            }
        }
        if let Some(most) = megabytes {
            let more: f64 = moves.iter().map(|step| self.megabytes_spent_by(step)).sum();
            let takes_one = moves.iter().any(|step| self.leaves(step) > 0);
            if takes_one && self.megabytes + more > most {
                return false;
            }
        }
        let Some(most) = per_server.map(i64::from) else { return true };
        moves.iter().flat_map(|step| [step.from, step.to]).flatten().all(|server| {
            let after = self.traffic_after(server, moves);
            after.departures <= most && (after.arrivals <= most || after.online_arrivals == 0)
        })
    }

    #[inline]
    pub(crate) fn record(&mut self, step: &Move) {
        self.moves += self.leaves(step);
        if self.budgets.megabytes.is_some() {
            self.megabytes += self.megabytes_spent_by(step);
        }
        for server in
            [step.from, step.to].into_iter().flatten().filter(|_| self.budgets.per_server.is_some())
        {
            self.traffic[server] = self.traffic_after(server, &[*step]);
        }
    }
}
