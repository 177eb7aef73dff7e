//! A master's loop on counters: what the history believes, and what is moved for it.

use balancer_core::{History, Timestamp};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{balancer, cluster};

const EACH: usize = 20;

/// Runs five-minute rounds on 6 servers, whose regions have these reads and writes in each round.
/// Returns each round's moves, and the last peak of reads. The history is saved between rounds.
fn play(rounds: usize, mut rates: impl FnMut(usize, usize) -> [f64; 2]) -> (Vec<usize>, f64) {
    let balancer = balancer("waves: {single: true}, budget: {max_moves_per_server: 10}");
    let (mut truth, mut history) = (cluster(6, &[("t", &[EACH; 6])]), History::default());
    let (mut counts, mut moves, mut peak) = (vec![[0.0f64; 2]; 6 * EACH], Vec::new(), 1.0);
    for round in 0..rounds {
        let mut snapshot = truth.clone();
        snapshot.taken_at = Timestamp::from_second(300 * round as i64).ok();
        for (region, counts) in snapshot.regions.iter_mut().zip(&counts) {
            [region.read_count, region.write_count] =
                counts.map(|count| Some(count.round() as u64));
        }
        let plan = history.plan(&balancer, &mut snapshot).unwrap();
        history = History::from_bytes(&history.to_bytes()).unwrap();
        truth.apply(&plan.moves).unwrap();
        moves.push(plan.moves.len());
        let mut felt = [0.0; 6];
        for (n, (region, counts)) in truth.regions.iter().zip(&mut counts).enumerate() {
            let has_stayed = region.server == snapshot.regions[n].server;
            let rates = rates(n, round);
            *counts = [0, 1].map(|kind| f64::from(has_stayed) * counts[kind] + 300.0 * rates[kind]);
            felt[region.server.as_ref().unwrap()[1..].parse::<usize>().unwrap()] += rates[0];
        }
        peak = 6.0 * felt.into_iter().fold(0.0, f64::max) / felt.iter().sum::<f64>();
    }
    (moves, peak)
}

#[test]
fn stray_requests_noise_and_one_burst_move_nothing() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let strays = play(40, |_, _| [100.0, f64::from(random.random_bool(0.04)) / 300.0]);
    let noise = play(40, |_, _| [random.random_range(70.0..130.0), 10.0]);
    for (moves, _) in [strays, noise] {
        assert_eq!(moves, [0; 40]);
    }
    for at in [0, 1, 2, 20] {
        let burst = |region, round| [if (region, round) == (7, at) { 1e5 } else { 100.0 }, 10.0];
        assert_eq!(play(30, burst).0, [0; 30], "a burst in round {at}");
    }
}

#[test]
fn moves_start_in_the_third_round_of_a_hot_spot_and_then_end() {
    for start in [0, 24] {
        let rates =
            |region, round| [if region < EACH && round >= start { 500.0 } else { 100.0 }, 10.0];
        let (moves, peak) = play(start + 20, rates);
        assert_eq!(moves.iter().position(|&moves| moves > 0), Some(start + 2));
        assert!(moves.iter().sum::<usize>() <= 36 && peak < 1.13, "{moves:?} {peak}");
        assert_eq!(moves[start + 10..], [0; 10]);
    }
}

#[test]
fn a_hot_spot_that_noise_hides_in_each_region_is_seen_in_their_sum() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let (moves, peak) = play(36, |region, round| {
        let mean = if region < EACH && round >= 24 { 200.0 } else { 100.0 };
        [mean * random.random_range(0.6..1.4), 10.0]
    });
    assert_eq!(moves.iter().position(|&moves| moves > 0), Some(26));
    assert!(moves.iter().sum::<usize>() <= 30 && peak < 1.3, "{moves:?} {peak}");
}

#[test]
fn one_sample_moves_nothing_for_a_limit_on_a_rate() {
    let mut snapshot = cluster(2, &[("t", &[2, 2])]);
    for (region, rate) in snapshot.regions.iter_mut().zip([300.0, 300.0, 10.0, 10.0]) {
        region.read_rate = rate.into();
    }
    let balancer = balancer("scope: mend, servers: [{hosts: '*', limits: {read_rate: 500}}]");
    for (samples, moves) in [(1.0, 0), (2.0, 1)] {
        snapshot.rate_samples = Some(samples);
        assert_eq!(balancer.plan(&snapshot).unwrap().moves.len(), moves);
    }
}

#[test]
fn nothing_moves_once_uneven_traffic_has_stopped() {
    let (moves, _) =
        play(40, |region, round| [f64::from(round < 20) * (region * region) as f64 / 10.0, 0.0]);
    assert!(moves[2] > 0 && moves[20..] == [0; 20], "{moves:?}");
}

#[test]
fn a_region_that_fills_a_server_is_not_bounced_by_noise() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let rates =
        |region, _| [random.random_range(0.8..1.2) * if region == 7 { 2e4 } else { 100.0 }, 0.0];
    let (moves, _) = play(60, rates);
    assert!(moves.iter().sum::<usize>() <= 4 && moves[30..] == [0; 30], "{moves:?}");
}
