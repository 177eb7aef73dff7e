//! The busiest server of the next interval, over the cases that the history thinks likely.
//!
//! Regions that burst together are busy in the same cases, so this cost keeps them apart. And
//! where a server's traffic varies much, a small change of its mean is seen to gain little.
//!
//! A maximum has no slope but at the top. So each case has two parabolas, which start below its
//! peak, and are scaled so that the cost falls by its worth when all busy servers lose a share.

use super::balance::{Amounts, Balance, Lane};
use super::target::{Slope, Target};
use crate::model::{Cluster, LoadId, Placement, RegionId, ServerId};
use crate::problem::Problem;
use crate::snapshot::MAX_REQUEST_CASES as CASES;

/// How far below the peak the parabolas start, in shares.
const WIDTHS: [f64; 2] = [0.28, 0.12];
/// At the default weights, a move must lower the peak by 0.006 / √servers.
const WORTH: f64 = 100.0;
/// Above this peak, a share is too small a part of it to keep its worth.
const HIGH_PEAK: f64 = 2.5;
/// A gain that rests on this many samples counts half.
const SAMPLES_FOR_HALF: f64 = 24.0;
/// A server's forecast may be off by this many deviations between its cases.
const DEVIATIONS_OF_NOISE: f64 = 3.0;

type PerCase = [f64; CASES];

#[derive(Default)]
pub(super) struct NextPeak<'a> {
    pub(super) balance: Option<Balance<'a>>,
    /// How far a server's requests may be from their forecast without that meaning anything.
    pub(super) noise: f64,
}

/// One of the servers that share a load, in each case.
struct Sharer {
    server: ServerId,
    share: PerCase,
    /// What it holds, in shares.
    ratio: PerCase,
}

pub(super) fn next_peak<'a>(problem: &'a Problem, now: &Placement) -> NextPeak<'a> {
    let cluster = problem.cluster;
    let total: f64 = LoadId::REQUESTS.iter().map(|&kind| cluster.total_load(kind)).sum();
    let weight = problem.weights.get("next_peak").unwrap_or(0.0);
    if weight == 0.0 || !cluster.has_request_cases() || total < 1e-9 {
        return NextPeak::default();
    }
    let cases = cases_of_regions(cluster);
    let mut held = vec![[0.0; CASES]; cluster.servers().len()];
    for (region, server) in cluster.start().assigned() {
        for (held, amount) in held[server].iter_mut().zip(cases[region]) {
            *held += f64::from(amount);
        }
    }
    let samples = cluster.snapshot().rate_samples.unwrap_or(f64::INFINITY);
    let certainty = 1.0 / (1.0 + SAMPLES_FOR_HALF / samples);
    let regions = cluster.regions().len() as f64;

    let mut targets = vec![vec![Target::default(); held.len()]; CASES];
    let (mut variance, mut counted) = (0.0, 0);
    for servers in &problem.shared {
        let sharers = sharers(problem, servers, &held);
        let worth = WORTH * certainty * (sharers.len() as f64).sqrt() / regions / CASES as f64;
        for (case, targets) in targets.iter_mut().enumerate() {
            set_targets(&sharers, case, worth, targets);
        }
        variance += sharers.iter().map(|sharer| variance_of(&sharer.ratio)).sum::<f64>();
        counted += sharers.len();
    }

    let unit = total / regions;
    let lane = |targets| Lane { name: "next_peak", weight, unit, is_one_sided: true, targets };
    let amount = |region: RegionId, case: usize| cases[region][case].into();
    let amounts = Amounts::new(cases.len(), &[unit; CASES], amount);
    NextPeak {
        balance: Some(Balance::new(targets.into_iter().map(lane).collect(), amounts, None, now)),
        noise: DEVIATIONS_OF_NOISE * (variance / counted.max(1) as f64).sqrt(),
    }
}

fn cases_of_regions(cluster: &Cluster) -> Vec<[f32; CASES]> {
    let mut cases = vec![[0.0; CASES]; cluster.regions().len()];
    for (id, region) in cluster.listed_regions() {
        cases[id] = match &*region.request_cases {
            [] => [cluster.requests(id) as f32; CASES],
            given => std::array::from_fn(|case| given[case % given.len()]),
        };
    }
    cases
}

/// None, if the servers have nothing to share.
fn sharers(problem: &Problem, servers: &[ServerId], held: &[PerCase]) -> Vec<Sharer> {
    let fair = |server| -> f64 {
        LoadId::REQUESTS.iter().map(|&kind| problem.shares.fair(server, kind)).sum()
    };
    let whole: f64 = servers.iter().map(|&server| fair(server)).sum();
    if servers.len() < 2 || whole < 1e-9 {
        return Vec::new();
    }
    let growth: PerCase = std::array::from_fn(|case| {
        servers.iter().map(|&id| held[id.index()][case]).sum::<f64>() / whole
    });
    let least_share = problem.config.balance.floors.read_rate.max(1e-9);
    let sharer = |&server: &ServerId| {
        let share = growth.map(|growth| (fair(server) * growth).max(least_share));
        let ratio = std::array::from_fn(|case| held[server.index()][case] / share[case]);
        Sharer { server, share, ratio }
    };
    servers.iter().map(sharer).collect()
}

fn set_targets(sharers: &[Sharer], case: usize, worth: f64, targets: &mut [Target]) {
    let peak = sharers.iter().map(|sharer| sharer.ratio[case]).fold(1.0, f64::max);
    let starts = WIDTHS.map(|width| peak - width);
    let slope_at =
        |ratio: f64| -> f64 { starts.iter().map(|start| 2.0 * (ratio - start).max(0.0)).sum() };
    let slope: f64 = sharers.iter().map(|sharer| slope_at(sharer.ratio[case])).sum();
    let factor = worth * (HIGH_PEAK / peak).min(1.0).powi(2) / slope.max(slope_at(peak));
    for sharer in sharers {
        let share = sharer.share[case];
        let [low, high] = starts.map(|start| Slope {
            start: start * share,
            factor: factor / (share * share),
            ..Slope::default()
        });
        targets[sharer.server.index()] = Target { low, high, fair: 0.0 };
    }
}

fn variance_of(values: &PerCase) -> f64 {
    let mean = values.iter().sum::<f64>() / CASES as f64;
    values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (CASES - 1) as f64
}
