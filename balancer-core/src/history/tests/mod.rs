mod servers;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{Config, History, Load, Region, Server, Snapshot, Timestamp};

#[derive(Default)]
struct Master {
    history: History,
    config: Config,
}

impl Master {
    fn send(&mut self, second: i64, regions: Vec<Region>) -> Vec<Region> {
        let taken_at = Timestamp::from_second(1_800_000_000 + second).ok();
        let servers = ["a", "b"].map(Server::new).into();
        let mut snapshot = Snapshot { taken_at, servers, regions, ..Snapshot::default() };
        self.history.observe(&mut snapshot, &self.config);
        snapshot.regions
    }

    /// The last rate of one region that reports these (second, count) pairs.
    fn rate_after(&mut self, samples: &[(i64, u64)]) -> Option<f64> {
        let send = |_, &(second, count)| self.send(second, vec![counted("r", "a", count)]);
        samples.iter().fold(Vec::new(), send)[0].read_rate.known()
    }
}

fn counted(name: &str, server: &str, count: u64) -> Region {
    Region { read_count: Some(count), ..Region::new(name, "t", server) }
}

fn read_rates(regions: &[Region]) -> Vec<Load> {
    regions.iter().map(|region| region.read_rate).collect()
}

#[test]
fn one_sample_gives_no_rate() {
    let regions = vec![counted("r", "a", 1000)];
    assert_eq!(Master::default().send(0, regions.clone()), regions);
}

#[test]
fn a_reset_keeps_the_rate() {
    let rate = Master::default().rate_after(&[(0, 1000), (1, 1100), (2, 50), (3, 150)]);
    assert_eq!(rate.map(f64::round), Some(100.0));
}

#[test]
fn a_count_that_falls_a_little_is_no_restart() {
    let large = 1_000_000_000;
    let samples = [(0, large - 30_000), (300, large), (600, large - 1), (900, large + 29_999)];
    for seen in 2..=4 {
        assert_eq!(Master::default().rate_after(&samples[..seen]), Some(100.0));
    }
}

#[test]
fn traffic_that_stops_is_seen_to_stop() {
    let samples: Vec<_> =
        (0..=22).map(|round| (300 * round, 30_000 * round.min(20) as u64)).collect();
    assert_eq!(Master::default().rate_after(&samples), Some(0.0));
}

#[test]
fn after_a_split_the_daughters_counts_say_where_the_load_went() {
    let mut master = Master::default();
    master.rate_after(&[(0, 0), (300, 30_000), (600, 60_000)]);
    let daughters = master.send(900, vec![counted("low", "a", 0), counted("high", "a", 9000)]);
    assert_eq!(read_rates(&daughters), [0.0, 100.0].map(Load::Known));
    assert_eq!([daughters[0].split_share, daughters[1].split_share], [Some(0.0), Some(1.0)]);
}

#[test]
fn a_saved_history_that_is_damaged_or_newer_is_refused() {
    let mut master = Master::default();
    master.rate_after(&[(0, 0), (10, 1000)]);
    let whole = master.history.to_bytes();
    assert_eq!(History::from_bytes(&whole).unwrap().regions(), 1);
    for place in 0..whole.len() {
        let mut changed = whole.clone();
        changed[place] ^= 2;
        assert!(History::from_bytes(&changed).is_err(), "byte {place} is changed");
        assert!(History::from_bytes(&whole[..place]).is_err(), "cut at byte {place}");
    }
}

#[test]
fn late_and_repeated_samples_teach_nothing() {
    let samples = [(0, 0), (20, 2000), (10, 1000), (20, 2000), (30, 3000), (5, 500)];
    assert_eq!(Master::default().rate_after(&samples), Some(100.0));
}

#[test]
fn a_sample_from_a_wrong_clock_does_not_stop_learning() {
    let samples = [(1_000_000_000, 0), (0, 100), (10, 600)];
    assert_eq!(Master::default().rate_after(&samples), Some(50.0));
}

#[test]
fn an_impossible_count_teaches_nothing() {
    let negative = [(0, 0), (10, 1000), (20, u64::MAX), (30, 3000), (40, 4000)];
    assert_eq!(Master::default().rate_after(&negative), Some(100.0));
    assert_eq!(Master::default().rate_after(&[(0, 0), (10, 1000), (20, 1 << 62)]), Some(100.0));
}

#[test]
fn samples_days_apart_give_a_rate() {
    assert_eq!(Master::default().rate_after(&[(0, 0), (500_000, 1_000_000)]), Some(2.0));
}

#[test]
fn counters_that_stand_still_between_heartbeats_keep_their_rate() {
    let samples = [(0, 0), (60, 6000), (120, 12_000), (121, 12_000), (122, 12_000)];
    assert_eq!(Master::default().rate_after(&samples).map(f64::round), Some(98.0));
}

#[test]
fn a_region_without_counters_keeps_its_rate() {
    let mut master = Master::default();
    master.rate_after(&[(0, 0), (10, 1000)]);
    let silent = master.send(20, vec![Region::new("r", "t", "a")]);
    assert_eq!(silent[0].read_rate, Load::Known(100.0));
    assert_eq!(master.rate_after(&[(30, 3000)]), Some(100.0));
}

#[test]
fn a_count_on_another_server_is_not_compared_with_the_old_one() {
    let mut master = Master::default();
    master.rate_after(&[(0, 0), (10, 1000)]);
    for (second, count) in [(30, 1500), (40, 2500)] {
        let regions = master.send(second, vec![counted("r", "b", count)]);
        assert_eq!(regions[0].read_rate, Load::Known(100.0));
    }
}

#[test]
fn daughters_share_their_parents_rate_and_other_newcomers_are_unknown() {
    let mut master = Master::default();
    master.rate_after(&[(0, 0), (10, 1000)]);
    let split =
        |count| vec![counted("d1", "a", count), counted("d2", "a", 0), counted("new", "b", 0)];
    assert_eq!(read_rates(&master.send(20, split(0))), [50.0.into(), 50.0.into(), Load::Unknown]);
    assert_eq!(read_rates(&master.send(30, split(900))), [90.0, 0.0, 0.0].map(Load::Known));
    assert_eq!(master.history.regions(), 3);
}

#[test]
fn parts_of_a_cluster_keep_their_own_history() {
    let mut master = Master::default();
    master.send(0, vec![counted("r1", "a", 0)]);
    master.send(1, vec![counted("r2", "b", 0)]);
    assert_eq!(read_rates(&master.send(10, vec![counted("r1", "a", 100)])), [10.0.into()]);
    assert_eq!(read_rates(&master.send(11, vec![counted("r2", "b", 70)])), [7.0.into()]);
}

#[test]
fn a_few_rates_are_not_spread_over_a_whole_cluster() {
    let mut master = Master::default();
    master.send(0, vec![counted("r1", "a", 0)]);
    let whole = ["r1", "r2", "r3"].map(|name| counted(name, "a", 100));
    assert_eq!(read_rates(&master.send(10, whole.into())), [Load::Absent; 3]);
}

#[test]
fn a_given_rate_wins_unless_it_is_to_be_smoothed() {
    for (smooth_given_rates, expected) in [(false, 12.0), (true, 11.0)] {
        let mut master = Master::default();
        master.config.history.smooth_given_rates = smooth_given_rates;
        let rates = [(0, 10.0), (60, 10.0), (120, 12.0), (180, -1.0)].map(|(second, rate)| {
            let region = Region { read_rate: rate.into(), ..counted("r", "a", second as u64) };
            master.send(second, vec![region])[0].read_rate
        });
        // An impossible rate is left for the planner to refuse.
        assert_eq!(rates, [10.0, 10.0, expected, -1.0].map(Load::Known));
    }
}

#[test]
fn only_a_move_that_was_made_cools_a_region_down() {
    let mut master = Master::default();
    let regions = |on| vec![Region::new("r", "t", on), Region::new("stays", "t", "a")];
    let cooling = [(0, "a"), (300, "a"), (600, "b"), (900, "b"), (450, "a"), (1200, "b")]
        .map(|(second, on)| master.send(second, regions(on))[0].cooling_down);
    assert_eq!(cooling, [false, false, true, true, true, false]);
}

#[test]
fn regions_that_are_gone_are_forgotten() {
    let mut master = Master::default();
    master.send(0, vec![counted("gone", "a", 0), counted("r", "b", 0)]);
    master.send(80_000, vec![counted("r", "b", 0)]);
    assert_eq!(master.history.regions(), 2);
    master.send(100_000, vec![counted("r", "b", 0)]);
    assert_eq!(master.history.regions(), 1);
}

#[test]
fn noise_is_smoothed_and_a_hot_spot_shows_at_its_second_sample() {
    let (mut master, mut random) = (Master::default(), ChaCha8Rng::seed_from_u64(1));
    let mut counts = vec![0; 500];
    let mut mean_error = |round: i64, rate: f64| {
        let regions = counts.iter_mut().enumerate().map(|(index, count)| {
            *count += (300.0 * rate * random.random_range(0.7..1.3)) as u64;
            counted(&index.to_string(), "a", *count)
        });
        let regions = master.send(300 * round, regions.collect());
        let error = |region: &Region| (region.read_rate.known().unwrap_or(0.0) / rate - 1.0).abs();
        regions.iter().map(error).sum::<f64>() / 500.0
    };
    let steady: Vec<_> = (0..40).map(|round| mean_error(round, 100.0)).collect();
    assert!(steady[20..].iter().all(|&error| error < 0.045), "raw samples err by 0.15: {steady:?}");
    let hot: Vec<_> = (40..48).map(|round| mean_error(round, 300.0)).collect();
    assert!(hot[0] > 0.6 && hot[1] < 0.35 && hot[7] < 0.2, "{hot:?}");
}
