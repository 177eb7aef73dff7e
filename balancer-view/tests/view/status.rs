//! What the status page makes of rounds. `browser-tests/` has it on a real service.

use balancer_core::{SampledRates, ServerState, Timestamp};
use balancer_view::html::{ListedGroup, status_page};
use balancer_view::status::{GroupStatus, Health, Round};

use crate::support::{Planned, reading};

fn minute(number: i64) -> Timestamp {
    Timestamp::from_second(60 * number).unwrap()
}

fn first_round(planned: &Planned) -> GroupStatus {
    GroupStatus::new(Round::new(&planned.view(), &[], None, minute(0)))
}

fn add_round(status: &mut GroupStatus, planned: &Planned, reads: &[f32], at: i64) {
    let sample = |&rate| SampledRates { read_rate: Some(rate), ..SampledRates::default() };
    let rates: Vec<_> = reads.iter().map(sample).collect();
    status.add(Round::new(&planned.view(), &rates, status.promise().as_deref(), minute(at)));
}

#[test]
fn a_measured_peak_is_of_the_samples_and_never_of_the_forecast() {
    let planned = Planned::new(reading(&[&[1000.0], &[1000.0]]));
    let mut status = first_round(&planned);
    add_round(&mut status, &planned, &[3000.0, 1000.0], 5);
    assert_eq!(status.measured_peaks(), [("read_rate", 1.5), ("regions", 1.0)]);
    add_round(&mut status, &planned, &[], 10);
    assert_eq!(status.measured_peaks(), [("regions", 1.0)]);
}

#[test]
fn a_hot_server_needs_attention_once_its_plan_is_ignored() {
    let planned = Planned::new(reading(&[&[1000.0, 1000.0], &[4000.0, 4000.0]]));
    let mut status = first_round(&planned);
    assert_eq!(status.health(minute(0)).0, Health::Balancing);
    add_round(&mut status, &planned, &[], 5);
    assert_eq!(status.share_made(), Some(0.0));
    assert_eq!(status.health(minute(5)).0, Health::NeedsAttention);
}

#[test]
fn a_failed_call_shows_until_the_next_round_and_silence_after_three_missed_ones() {
    let planned = Planned::new(reading(&[&[1000.0], &[1000.0]]));
    let mut status = first_round(&planned);
    status.note_failure("no\nserver");
    let failed = (Health::NeedsAttention, r"The latest call failed: no\nserver".to_owned());
    assert_eq!(status.health(minute(1)), failed);
    add_round(&mut status, &planned, &[], 10);
    assert_eq!([40, 41].map(|at| status.health(minute(at)).0), [Health::Well, Health::Silent]);
}

fn page(status: &GroupStatus) -> String {
    status_page(&[ListedGroup { cluster: "c", group: "", status }], None, Vec::new(), minute(9))
}

#[test]
fn the_day_says_which_plans_were_measured() {
    let planned = Planned::new(reading(&[&[1000.0], &[1000.0]]));
    let mut status = first_round(&planned);
    add_round(&mut status, &planned, &[1000.0, 1000.0], 5);
    assert!(page(&status).contains("Measured after 1 plan that the master carried out or"));
}

#[test]
fn a_draining_server_shows_with_its_regions_until_it_is_empty() {
    let mut snapshot = reading(&[&[1000.0], &[1000.0, 1000.0]]);
    snapshot.servers[1].state = ServerState::Draining;
    let planned = Planned::new(snapshot.clone());
    let mut status = first_round(&planned);
    let holding = "rs1 still holds 2 regions: r1-0, r1-1. The latest plan leaves 0 there.";
    assert!(page(&status).contains(holding));
    snapshot.apply(&planned.plan.moves).unwrap();
    add_round(&mut status, &Planned::new(snapshot), &[], 5);
    assert!(page(&status).contains("Empty in the latest snapshot: rs1."));
}
