//! Turns the search's decision into facts about the cluster as it is.

use indexmap::IndexMap;

use crate::check::{Assessment, LoadView};
use crate::evaluator::{Evaluator, Refusal};
use crate::model::{Cluster, IdMap, LoadId, ServerId};
use crate::problem::{Builtin, Problem};
use crate::report::{Obstacle, Reason, ServerLoad, Source};
use crate::search::Decision;
use crate::snapshot::ServerState;

/// Of each kind of reason that there can be many of, so many are given.
const MOST_NAMED: usize = 3;
/// A server with less than this part of its share of traffic is worth a remark.
const IDLE: f64 = 0.25;
/// Beside cordoned servers, one with so many times its share is worth a remark.
const HOT_BESIDE_CORDONS: f64 = 1.5;
/// What blocks a server is told from so many of its regions, tried on so many servers.
const REGIONS_TRIED: usize = 16;
const SERVERS_TRIED: usize = 200;

/// `start` is the snapshot's placement. The evaluator is where the decision was made.
pub(crate) fn reasons(
    evaluator: &Evaluator,
    start: &Assessment,
    decision: Decision,
) -> Vec<Reason> {
    let problem = evaluator.problem();
    let mut reasons = broken_rules(problem, start);
    match decision {
        Decision::Gains(cost) => reasons.extend(imbalance(problem, start, cost)),
        Decision::Mends if reasons.is_empty() => {
            reasons.push(Reason::Improvable { cost: "rules".into() })
        }
        Decision::Mends => {}
        Decision::Forced => reasons.push(Reason::Forced),
        Decision::OutOfScope => reasons.push(Reason::OutOfScope),
        Decision::NeedsRates => reasons.push(Reason::NeedsRates),
        Decision::CutShort => reasons.push(Reason::CutShort),
        // Once regions have moved for a rule, the loads at the start no longer tell why no more do.
        Decision::Balanced if evaluator.spending().moves() > 0 => {}
        Decision::Balanced => {
            let left_alone = left_alone(evaluator, start);
            let is_balanced = reasons.is_empty()
                && left_alone.iter().all(|one| matches!(one, Reason::Idle { .. }));
            reasons.extend(
                (is_balanced && waiting(problem.cluster).is_empty()).then_some(Reason::Balanced),
            );
            reasons.extend(left_alone);
        }
    }
    reasons.extend(waiting(problem.cluster));
    if reasons.is_empty() {
        reasons.push(Reason::Improvable { cost: "rules".into() });
    }
    reasons
}

fn broken_rules(problem: &Problem, start: &Assessment) -> Vec<Reason> {
    let (mut reasons, mut has_crowding) =
        (Vec::new(), start.score.costs.get("replica_rack").is_some_and(|&cost| cost > 0.0));
    let broken = problem.rules.iter().zip(&start.violations).filter(|(_, found)| found.total > 0);
    for (rule, found) in broken.take(2 * MOST_NAMED) {
        let count = found.total as u64;
        has_crowding |= rule.setup.distributes_replicas;
        reasons.push(match rule.builtin {
            Some(Builtin::Offline) => Reason::Offline { regions: count },
            Some(Builtin::Drain) => Reason::Draining { regions: count },
            _ => Reason::Broken { rule: rule.name().into(), violations: count },
        });
    }
    let small_racks = problem.safety.replicas.small_racks.iter().filter(|_| has_crowding);
    reasons
        .extend(small_racks.take(MOST_NAMED).map(|rack| Reason::SmallRack { rack: rack.into() }));
    reasons
}

fn waiting(cluster: &Cluster) -> Vec<Reason> {
    let mut reasons = Vec::new();
    for server in cluster.servers().map(|server| cluster.server(server)) {
        if let Some(until) = server.grace_until
            && server.state == ServerState::Cordoned
            && reasons.len() < MOST_NAMED
        {
            reasons.push(Reason::Waiting { server: server.name.clone(), until });
        }
    }
    reasons
}

/// What shows best that a cost can be lowered. Traffic is what an operator feels, so its worst
/// overload is named too, whichever cost falls most.
fn imbalance(problem: &Problem, start: &Assessment, cost: &str) -> Vec<Reason> {
    let (cluster, headroom) = (problem.cluster, problem.config.balance.headroom);
    let can_fall = |view: &LoadView| {
        view.extremes
            .is_some_and(|[busiest, _]| view.ratio(busiest) > view.floor * (1.0 + headroom))
    };
    let traffic = worst_overload(problem, start, |view| view.load.is_traffic() && can_fall(view));
    let traffic = traffic.map(|(view, busiest)| overloaded(cluster, view, busiest));
    let own = start.loads.iter().find(|view| match view.load {
        LoadId::REGIONS => cost == "region_count" || cost == "table_skew",
        LoadId::PRIMARIES => cost == "primary_count",
        load => cost == cluster.load_name(load),
    });
    let is_for_traffic = cost == "next_peak" || own.is_some_and(|view| view.load.is_traffic());
    if is_for_traffic && let Some(traffic) = traffic {
        return vec![traffic];
    }
    let own = own.and_then(|view| most_uneven(problem, view));
    [own.unwrap_or_else(|| Reason::Improvable { cost: cost.into() })]
        .into_iter()
        .chain(traffic)
        .collect()
}

/// The server that is furthest from its share of a load, if it is notably far.
fn most_uneven(problem: &Problem, view: &LoadView) -> Option<Reason> {
    let (cluster, [busiest, idlest]) = (problem.cluster, view.extremes?);
    let (over, under) = (view.ratio(busiest) / view.floor - 1.0, 1.0 - view.ratio(idlest));
    let is_notable = |server: ServerId, gap: f64| {
        gap > problem.config.balance.headroom
            && (!view.load.is_count() || (view.held[server] - view.fair[server]).abs() >= 1.0)
    };
    if !view.load.is_traffic() && under > over && is_notable(idlest, under) {
        return Some(Reason::Underfilled { emptiest: server_load(cluster, view, idlest) });
    }
    is_notable(busiest, over).then(|| overloaded(cluster, view, busiest))
}

fn overloaded(cluster: &Cluster, view: &LoadView, busiest: ServerId) -> Reason {
    let source = if view.load.is_count() { None } else { source(cluster, view, busiest) };
    Reason::Overloaded { busiest: server_load(cluster, view, busiest), source }
}

/// Of the loads that the costs care about, the server that is furthest past the trigger's tolerance.
fn worst_overload<'v>(
    problem: &Problem,
    start: &'v Assessment,
    is_wanted: impl Fn(&LoadView) -> bool,
) -> Option<(&'v LoadView, ServerId)> {
    let mut worst = None;
    for view in start.loads.iter().filter(|view| is_wanted(view)) {
        let Some([busiest, _]) = view.extremes else { continue };
        let Some(excess) = view.excess(problem, busiest) else { continue };
        if excess > problem.config.trigger.load_tolerance
            && worst.is_none_or(|(most, _)| excess > most)
        {
            worst = Some((excess, (view, busiest)));
        }
    }
    worst.map(|(_, found)| found)
}

/// What an operator would notice in a cluster that the plan leaves alone.
fn left_alone(evaluator: &Evaluator, start: &Assessment) -> Vec<Reason> {
    let (problem, cluster) = (evaluator.problem(), evaluator.cluster());
    let mut reasons = Vec::new();
    if let Some((view, server)) = worst_overload(problem, start, |_| true) {
        let busiest = server_load(cluster, view, server);
        let is_unavoidable =
            view.ratio(server) <= view.floor * (1.0 + problem.config.trigger.load_tolerance);
        let mut too_large = view.too_large.iter();
        let too_large = too_large.find(|&&(_, region)| cluster.home(region) == Some(server));
        reasons.push(match (too_large, blocker(evaluator, view.load, server)) {
            (Some(&(_, region)), _) if is_unavoidable => {
                Reason::Indivisible { busiest, region: cluster.region(region).name.clone() }
            }
            (_, Some(refusal)) => {
                Reason::Blocked { busiest, obstacle: evaluator.obstacle(refusal) }
            }
            _ => Reason::Tolerated { busiest },
        });
        let cooling =
            cluster.snapshot().regions.iter().filter(|region| region.cooling_down).count() as u64;
        reasons.extend((cooling > 0).then_some(Reason::CoolingDown { regions: cooling }));
        return reasons;
    }
    if let Some(blocked) = blocked_by_cordons(problem, start) {
        return vec![blocked];
    }
    for view in start.loads.iter().filter(|view| view.load.is_traffic()) {
        if let Some([_, idlest]) = view.extremes
            && view.ratio(idlest) < IDLE
            && view.fair[idlest] >= problem.least_scale(idlest, view.load)
        {
            return vec![Reason::Idle { idlest: server_load(cluster, view, idlest) }];
        }
    }
    reasons
}

/// Fair shares leave cordoned servers out, but an operator compares all that hold regions.
fn blocked_by_cordons(problem: &Problem, start: &Assessment) -> Option<Reason> {
    let cluster = problem.cluster;
    let regions = &start.loads.iter().find(|view| view.load == LoadId::REGIONS)?.held;
    let mut groups = IdMap::<_, Vec<ServerId>>::default();
    for server in cluster.servers() {
        if cluster.state(server) == ServerState::Cordoned && regions[server] > 0.0 {
            groups.entry(cluster.group_of(server)).or_default().push(server);
        }
    }
    let mut worst: Option<(ServerLoad, ServerId)> = None;
    for (group, mut servers) in groups {
        servers.extend(problem.shared.get(group.index()).into_iter().flatten());
        let capacity: f64 = servers.iter().map(|&server| cluster.capacity(server)).sum();
        for view in start.loads.iter().filter(|view| view.load.is_traffic()) {
            let total: f64 = servers.iter().map(|&server| view.held[server]).sum();
            for &server in &servers {
                let share = total * cluster.capacity(server) / capacity;
                let ratio = view.held[server] / share;
                let least = HOT_BESIDE_CORDONS * share.max(problem.least_scale(server, view.load));
                if view.held[server] > least
                    && worst.as_ref().is_none_or(|(most, _)| ratio > most.ratio)
                {
                    worst =
                        Some((ServerLoad { ratio, ..server_load(cluster, view, server) }, server));
                }
            }
        }
    }
    let (busiest, server) = worst?;
    let obstacle = if cluster.is_live(server) { Obstacle::NotLive } else { Obstacle::Cordoned };
    Some(Reason::Blocked { busiest, obstacle })
}

/// What refuses most of the moves that would take load off a server and lower the cost.
fn blocker(evaluator: &Evaluator, load: LoadId, server: ServerId) -> Option<Refusal> {
    let (cluster, now) = (evaluator.cluster(), evaluator.now());
    let mut regions: Vec<_> =
        now.assigned().filter(|&(_, on)| on == server).map(|(region, _)| region).collect();
    regions.sort_by(|&a, &b| cluster.load(b, load).total_cmp(&cluster.load(a, load)));
    let mut refusals = IndexMap::<String, (f64, Refusal)>::new();
    for &region in regions.iter().take(REGIONS_TRIED) {
        let servers = cluster.servers_for(cluster.table_of(region));
        for &to in servers
            .iter()
            .step_by(servers.len().div_ceil(SERVERS_TRIED).max(1))
            .filter(|&&to| to != server)
        {
            let step = [now.moving(region, to)];
            let gain =
                -evaluator.cost_change(&step) - evaluator.costs().gain_within_tolerance(&step);
            if let Some(refusal) = evaluator.admit(&step).err().filter(|_| gain > 0.0) {
                refusals
                    .entry(evaluator.obstacle(refusal).to_string())
                    .or_insert((0.0, refusal))
                    .0 += gain;
            }
        }
    }
    refusals.into_values().max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, refusal)| refusal)
}

fn server_load(cluster: &Cluster, view: &LoadView, id: ServerId) -> ServerLoad {
    let server = cluster.server(id);
    let is_alone =
        cluster.servers().all(|other| other == id || cluster.host_of(other) != cluster.host_of(id));
    ServerLoad {
        server: server.name.clone(),
        label: if is_alone && server.host.is_none() {
            server.host_name().into()
        } else {
            server.name.clone()
        },
        load: cluster.load_name(view.load).into(),
        amount: view.held[id],
        ratio: view.ratio(id),
    }
}

/// The table that has over half of the server's load, if one does.
fn source(cluster: &Cluster, view: &LoadView, server: ServerId) -> Option<Source> {
    let mut amounts = IdMap::<_, Vec<f64>>::default();
    for (region, _) in cluster.start().assigned().filter(|&(_, on)| on == server) {
        amounts.entry(cluster.table_of(region)).or_default().push(cluster.load(region, view.load));
    }
    let half = view.held[server] / 2.0;
    let (table, mut amounts) =
        amounts.into_iter().find(|(_, amounts)| amounts.iter().sum::<f64>() > half)?;
    amounts.sort_by(|a, b| b.total_cmp(a));
    let (mut sum, mut regions) = (0.0, 0);
    for amount in amounts {
        if sum > half {
            break;
        }
        (sum, regions) = (sum + amount, regions + 1);
    }
    Some(Source { table: cluster.table_name(table).clone(), regions })
}
