//! Finds what moves can't do.

use crate::check::Assessment;
use crate::model::{Cluster, Level, LoadId, Placement, RegionId, ServerId};
use crate::problem::Problem;
use crate::report::{Advice, AdviceKind, describe_advice};
use crate::rule::Ceiling;

/// A region is worth splitting if it alone is this many times a server's share.
const WORTH_A_SPLIT: f64 = 1.2;
/// A split has not helped if it left one daughter this share of the requests.
const LOPSIDED: f32 = 0.9;
const MOST_SPLITS: usize = 10;
/// A region with less of its bytes on its host is worth a compaction.
const POOR_LOCALITY: f64 = 0.7;
const MOST_COMPACTIONS: usize = 20;

/// `end` is the assessment of the placement `now`, which the plan ends in.
pub(crate) fn advice(problem: &Problem, now: &Placement, end: &Assessment) -> Vec<Advice> {
    let mut all = splits(problem, now, end);
    all.extend(missing_servers(problem, end));
    all.extend(compactions(problem, now));
    for advice in &mut all {
        advice.text = describe_advice(advice);
    }
    all
}

fn splits(problem: &Problem, now: &Placement, end: &Assessment) -> Vec<Advice> {
    let cluster = problem.cluster;
    let mut found = Vec::new();
    for view in end.loads.iter().filter(|view| view.load.is_traffic() && !problem.needs_rates) {
        for &(ratio, region) in &view.too_large {
            let least =
                now.server_of(region).map_or(0.0, |server| problem.least_scale(server, view.load));
            // HBase can't split meta.
            if ratio >= WORTH_A_SPLIT
                && cluster.load(region, view.load) > WORTH_A_SPLIT * least
                && !cluster.is_meta(region)
            {
                found.push((ratio, region, view.load));
            }
        }
    }
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut all = Vec::<Advice>::new();
    for (ratio, id, load) in found {
        let region = cluster.region(id);
        let name = Some(region.primary().unwrap_or(&region.name).clone());
        if all.len() == MOST_SPLITS || all.iter().any(|known| known.region == name) {
            continue;
        }
        let is_hot_key = region.split_share.is_some_and(|share| share >= LOPSIDED);
        all.push(Advice {
            kind: if is_hot_key { AdviceKind::HotKey } else { AdviceKind::Split },
            region: name,
            table: Some(region.table.clone()),
            load: Some(cluster.load_name(load).into()),
            amount: Some(cluster.load(id, load)),
            ratio: Some(ratio),
            start_key: region.start_key.clone(),
            end_key: region.end_key.clone(),
            ..Advice::default()
        });
    }
    all
}

/// For each group, the largest number of servers that a limit or a broken rule lacks.
fn missing_servers(problem: &Problem, end: &Assessment) -> Vec<Advice> {
    let cluster = problem.cluster;
    if end.score.total_violations() == 0 {
        return Vec::new();
    }
    let mut lacks = vec![Advice::default(); cluster.groups().len()];
    let mut note = |region: RegionId, count: usize, rule: &str, load: Option<LoadId>| {
        let table = cluster.table_of(region);
        let Some(known) = cluster.table_group(table).map(|group| &mut lacks[group]) else { return };
        if count as u64 > known.count.unwrap_or(0) {
            *known = Advice {
                kind: AdviceKind::AddServers,
                count: Some(count as u64),
                group: Some(cluster.table_group_name(table).into()),
                rule: Some(rule.into()),
                load: load.map(|load| cluster.load_name(load).into()),
                ..Advice::default()
            };
        }
    };
    for (region, load, count) in lacks_under_limits(problem) {
        note(region, count, "limits", Some(load));
    }
    let mut for_isolation = vec![0; cluster.groups().len()];
    for (rule, _) in problem.rules.iter().zip(&end.violations).filter(|(_, found)| found.total > 0)
    {
        let (setup, has_stood_down) = (&rule.setup, !rule.is_in_force());
        if let Some(isolation) = setup.isolation.as_ref().filter(|_| has_stood_down)
            && let Some(region) = isolation.regions.iter().next()
            && let Some(group) = cluster.table_group(cluster.table_of(region))
        {
            // Each such rule needs servers of its own. Only one is sure to be missing.
            for_isolation[group] += 1;
            note(region, for_isolation[group], rule.name(), None);
        }
        if let Some(region) = setup
            .separation
            .as_ref()
            .and_then(|one| one.sides[0].iter().next())
            .filter(|_| has_stood_down)
        {
            note(region, 1, rule.name(), None);
        }
        for cap in setup.caps.iter().filter(|cap| cap.level <= Level::Host) {
            let Ceiling::Regions(most) = cap.ceiling else { continue };
            for unit in &cap.units {
                let Some(region) = unit.regions.iter().next() else { continue };
                let domains = cluster
                    .domains(cap.level)
                    .spanned_by(&problem.eligibility.pool_of(region).servers);
                note(
                    region,
                    unit.regions.len().div_ceil(most.max(1) as usize).saturating_sub(domains),
                    rule.name(),
                    None,
                );
            }
        }
    }
    lacks.retain(|advice| advice.count.is_some());
    lacks
}

/// For each group and limited load that does not fit: a region of the group, and the servers with
/// the mean limit that would make up for it.
fn lacks_under_limits(problem: &Problem) -> Vec<(RegionId, LoadId, usize)> {
    let cluster = problem.cluster;
    let mut lacks = Vec::new();
    for load in cluster.loads().filter(|_| cluster.has_limits()) {
        let mut totals = vec![(0.0, None); cluster.groups().len()];
        for region in cluster.regions().filter(|&region| !cluster.is_cordoned(cluster.home(region)))
        {
            if let Some(group) = cluster.table_group(cluster.table_of(region)) {
                totals[group] = (totals[group].0 + cluster.load(region, load), Some(region));
            }
        }
        for (servers, (total, region)) in cluster.groups().zip(totals) {
            let room: Option<f64> = servers.iter().map(|&server| cluster.limit(server, load)).sum();
            if let (Some(room), Some(region)) = (room.filter(|&room| room > 0.0), region) {
                let missing = (total / room - 1.0 - 1e-9) * servers.len() as f64;
                lacks.push((region, load, missing.ceil().max(0.0) as usize));
            }
        }
    }
    lacks
}

/// By the reads that go to other hosts or, without read rates, by the bytes that are there.
fn compactions(problem: &Problem, now: &Placement) -> Option<Advice> {
    let cluster = problem.cluster;
    if !cluster.locality().has_items() {
        return None;
    }
    let weight =
        if cluster.has_load(LoadId::READ_RATE) { LoadId::READ_RATE } else { cluster.size_load() };
    let mut remote = Vec::new();
    for (region, on) in now.assigned() {
        let will_be_copied =
            problem.config.copy_blocks && cluster.start().server_of(region) != Some(on);
        let part = remote_part(cluster, region, on);
        if part > 1.0 - POOR_LOCALITY && !will_be_copied && cluster.load(region, weight) > 0.0 {
            remote
                .push((std::cmp::Reverse((part * cluster.load(region, weight)).to_bits()), region));
        }
    }
    if remote.len() > MOST_COMPACTIONS {
        remote.select_nth_unstable(MOST_COMPACTIONS);
        remote.truncate(MOST_COMPACTIONS);
    }
    remote.sort_unstable();
    let regions: Vec<_> =
        remote.iter().map(|&(_, region)| cluster.region(region).name.clone()).collect();
    (!regions.is_empty()).then(|| Advice {
        kind: AdviceKind::Compact,
        regions,
        ..Advice::default()
    })
}

/// 0 if it is unknown, or if a compaction can't change it: a secondary replica reads its primary's files.
fn remote_part(cluster: &Cluster, region: RegionId, on: ServerId) -> f64 {
    let is_known = !cluster.locality().get(region.index()).is_empty();
    let has_files = cluster.load(region, LoadId::PRIMARIES) > 0.0
        && cluster.load(region, cluster.size_load()) > 0.0;
    if is_known && has_files { 1.0 - cluster.share_on(cluster.locality(), region, on) } else { 0.0 }
}
