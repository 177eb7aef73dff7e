use balancer_conditionals::kit::Kit;
use balancer_core::generate::Kind;
use balancer_core::{Balancer, META_TABLE, RegionMove, ServerState, Snapshot};

use crate::support::{EVERY_RULE, balancer, ensure, generated, most_of, region};

/// Each subset of up to this many of a wave's moves is tried, forwards and backwards.
const SUBSET_BITS: usize = 6;

fn is_online(snapshot: &Snapshot, step: &RegionMove) -> bool {
    let from = snapshot.servers.iter().find(|server| Some(&server.name) == step.from.as_ref());
    from.is_some_and(|server| server.state != ServerState::Dead)
}

fn waves_are_safe(balancer: &Balancer, snapshot: &Snapshot) -> Result<(), String> {
    let moves = balancer.plan(snapshot).map_err(|error| error.to_string())?.moves;
    ensure!(moves.is_sorted_by_key(|step| step.wave), moves);
    let (config, mut done) = (balancer.config(), Vec::new());
    for wave in moves.chunk_by(|a, b| a.wave == b.wave) {
        let regions = wave.iter().map(|step| region(snapshot, &step.region));
        ensure!(most_of(regions.clone().map(|one| one.primary().unwrap_or(&one.name))) == 1, wave);
        ensure!(wave.len() == 1 || regions.clone().all(|one| one.table != META_TABLE), wave);
        let online = wave.iter().filter(|step| is_online(snapshot, step));
        let most = config.waves.per_server as usize;
        ensure!(most_of(online.clone().map(|step| &step.to)) <= most, wave);
        ensure!(most_of(online.filter_map(|step| step.from.as_ref())) <= most, wave);
        for bits in 1..1 << wave.len().min(SUBSET_BITS) {
            let chosen = |(n, _): &(usize, _)| bits >> (n % SUBSET_BITS) & 1 == 1;
            let subset = wave.iter().enumerate().filter(chosen).map(|(_, step)| step.clone());
            for order in [Vec::from_iter(subset.clone()), subset.rev().collect()] {
                let verdict = balancer.check(snapshot, &[&done[..], &order].concat()).unwrap();
                ensure!(verdict.unsafe_moves.is_empty(), verdict.unsafe_moves, moves);
            }
        }
        done.extend_from_slice(wave);
    }
    let has_offline = moves.iter().any(|step| !is_online(snapshot, step));
    ensure!(!config.waves.single || has_offline || moves.iter().all(|step| step.wave == 0), moves);
    Ok(())
}

#[test]
fn any_subset_of_a_wave_is_safe_in_any_order() {
    for waves in ["{per_server: 2}", "{per_server: 10}", "{single: true, per_server: 3}"] {
        for rules in [EVERY_RULE, "conditionals: []"] {
            let balancer = balancer(&format!("{rules}, waves: {waves}, search: {{effort: 0.05}}"));
            let result =
                Kit::default().for_each_cluster(|snapshot| waves_are_safe(&balancer, &snapshot));
            result.unwrap_or_else(|failure| panic!("{rules} {waves}: {failure}"));
        }
    }
}

#[test]
fn an_offline_meta_comes_first() {
    let mut snapshot = generated(Kind::ScaleOut, 12, 600);
    let is_lost = |n: usize, table: &str| n.is_multiple_of(10) || table == META_TABLE;
    for (_, region) in
        snapshot.regions.iter_mut().enumerate().filter(|(n, one)| is_lost(*n, &one.table))
    {
        region.server = None;
    }
    let moves = balancer("").plan(&snapshot).unwrap().moves;
    assert_eq!(
        (region(&snapshot, &moves[0].region).table.as_str(), moves[1].wave),
        (META_TABLE, 1)
    );
}
