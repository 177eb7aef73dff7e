//! The figures by which a placement is reported.

use super::counts::violations;
use crate::config::Profile;
use crate::cost::{Cost, Costs};
use crate::model::{ByteShares, Cluster, LoadId, Placement, RegionId, ServerId};
use crate::problem::{Problem, Standings};
use crate::report::{Peak, Score, ServerUsage, Usage};
use crate::threads;
use crate::tracker::Findings;

/// One placement, counted from scratch.
pub(crate) struct Assessment<'a> {
    pub(crate) score: Score,
    pub(crate) costs: Vec<Cost<'a>>,
    /// For each rule.
    pub(crate) violations: Vec<Findings<i64>>,
    /// For each load that the cluster has.
    pub(crate) loads: Vec<LoadView>,
}

/// How one load lies on the servers.
pub(crate) struct LoadView {
    pub(crate) load: LoadId,
    pub(crate) held: Vec<f64>,
    pub(crate) fair: Vec<f64>,
    /// The busiest and the idlest server against their shares. Dedicated ones are left out.
    pub(crate) extremes: Option<[ServerId; 2]>,
    pub(crate) floor: f64,
    /// The regions that are more than a server's share by themselves, the worst first, each with
    /// its ratio. There is at most one for each pool.
    pub(crate) too_large: Vec<(f64, RegionId)>,
}

impl LoadView {
    fn new(problem: &Problem, standings: &Standings, now: &Placement, load: LoadId) -> Self {
        let held = problem.cluster.load_by_server(load, now);
        let (fair, floor) = standings.fair_and_floor(load);
        let mut view =
            Self { load, held, fair, extremes: None, floor: floor.ratio, too_large: floor.regions };
        for server in problem.cluster.servers() {
            if view.fair[server] > 0.0 && !problem.dedicated.contains(server) {
                let [busiest, idlest] = view.extremes.unwrap_or([server; 2]);
                let busiest =
                    if view.ratio(server) > view.ratio(busiest) { server } else { busiest };
                let idlest = if view.ratio(server) < view.ratio(idlest) { server } else { idlest };
                view.extremes = Some([busiest, idlest]);
            }
        }
        view
    }

    pub(crate) fn ratio(&self, server: ServerId) -> f64 {
        self.held[server] / self.fair[server]
    }

    /// See [`ServerUsage::excess`].
    pub(crate) fn excess(&self, problem: &Problem, server: ServerId) -> Option<f64> {
        let fair = self.fair[server];
        let whole_share = if self.load.is_count() { fair.ceil() } else { fair };
        let scale = whole_share.max(problem.least_scale(server, self.load));
        (fair > 0.0 && !problem.dedicated.contains(server) && problem.is_balanced_by(self.load))
            .then(|| (self.held[server] - whole_share) / scale)
    }

    /// One for each load that the cluster has.
    pub(crate) fn all(problem: &Problem, now: &Placement) -> Vec<Self> {
        let (standings, loads) =
            (problem.standings(now), Vec::from_iter(problem.cluster.present_loads()));
        threads::map(true, &loads, |_, &load| Self::new(problem, &standings, now, load))
    }
}

impl<'a> Assessment<'a> {
    /// `costs` only says how to count them. None of its running totals is used.
    pub(crate) fn new(problem: &Problem, costs: &Costs<'a>, now: &Placement) -> Self {
        let cluster = problem.cluster;
        let at_hand = || {
            [cluster.locality(), cluster.cached()].map(|shares| share_at_hand(cluster, shares, now))
        };
        let ((mut costs, [locality, cached]), (violations, loads)) = threads::join(
            || (costs.reported(now), at_hand()),
            || (violations(problem, now), LoadView::all(problem, now)),
        );
        let totals = violations.iter().map(|found| found.total.max(0));
        if let Some((weight, value)) = problem.rule_priority(totals.enumerate()) {
            costs.push(Cost { name: "rule_priority", weight, value });
        }
        let scaled = |value: f64| match problem.config.profile {
            Profile::Default => value / (1.0 + value),
            // HBase's costs are scaled already.
            Profile::Hbase => value,
        };
        let peak = |view: &LoadView| {
            let [busiest, _] = view.extremes?;
            let server = cluster.server(busiest).name.clone();
            let peak = Peak {
                server,
                ratio: view.ratio(busiest),
                floor: view.floor,
                amount: view.held[busiest],
            };
            Some((cluster.load_name(view.load).to_owned(), peak))
        };
        let counts = problem.rules.iter().zip(&violations);
        let score = Score {
            violations: counts
                .map(|(rule, found)| (rule.name().into(), found.total.max(0) as u64))
                .collect(),
            costs: costs.iter().map(|cost| (cost.name.to_owned(), scaled(cost.value))).collect(),
            total_cost: costs.iter().map(|cost| cost.weight * cost.value).sum(),
            peaks: loads.iter().filter_map(peak).collect(),
            locality,
            cached,
        };
        Self { score, costs, violations, loads }
    }

    pub(crate) fn counts(&self) -> Vec<i64> {
        self.violations.iter().map(|found| found.total).collect()
    }
}

/// The share of all bytes that is on its region's host. Regions without sizes count alike.
fn share_at_hand(cluster: &Cluster, shares: &ByteShares, now: &Placement) -> Option<f64> {
    let load = cluster.size_load();
    let at_hand = |(region, on)| cluster.share_on(shares, region, on) * cluster.load(region, load);
    shares.has_items().then(|| now.assigned().map(at_hand).sum::<f64>() / cluster.total_load(load))
}

pub(crate) fn usage(problem: &Problem, before: &[LoadView], after: &[LoadView]) -> Usage {
    let cluster = problem.cluster;
    let server = |id: ServerId| {
        let held = |views: &[LoadView]| views.iter().map(|view| view.held[id]).collect();
        let fair = |views: &[LoadView]| views.iter().map(|view| view.fair[id]).collect();
        let excess =
            |views: &[LoadView]| views.iter().map(|view| view.excess(problem, id)).collect();
        ServerUsage {
            name: cluster.server(id).name.clone(),
            dedicated: problem.dedicated.contains(id),
            before: held(before),
            after: held(after),
            fair_before: fair(before),
            fair: fair(after),
            excess_before: excess(before),
            excess: excess(after),
        }
    };
    Usage {
        loads: before.iter().map(|view| cluster.load_name(view.load).to_owned()).collect(),
        servers: cluster.servers().map(server).collect(),
    }
}
