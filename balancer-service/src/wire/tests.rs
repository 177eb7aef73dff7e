//! Holds the code written here to the code that is generated from the .proto.

use std::collections::HashMap;

use balancer_core::{Entries, Error, Load, Name, Path, Region, RegionMove, Server, ServerState};
use balancer_core::{Plan, Snapshot, Timestamp, WhatIf};
use proptest::collection::{btree_map, vec};
use proptest::test_runner::{Config, RngSeed};
use proptest::{option::of, prelude::*};
use prost::Message;
use prost_types::value::Kind;
use serde_json::json;
use tonic::{Code, Status};

use super::*;
use crate::{Answer, CallOptions, MasterSettings, proto};

fn receive(message: &[u8]) -> Result<Received, Status> {
    let mut receiver = Receiver::new(|_| Ok(()));
    receiver.add(message)?;
    receiver.finish()
}

/// Some are long enough that their length takes two bytes.
fn name() -> impl Strategy<Value = Name> {
    prop_oneof![vec(any::<char>(), 0..4), vec(Just('x'), 120..140)]
        .prop_map(|text| String::from_iter(text).into())
}

fn amount() -> impl Strategy<Value = f64> {
    prop_oneof![Just(0.0), -1e9..1e9]
}

fn reported() -> impl Strategy<Value = Load> {
    prop_oneof![Just(Load::Unknown), amount().prop_map(Load::Known)]
}

fn entries<V: Strategy>(value: V) -> impl Strategy<Value = Entries<V::Value>> {
    btree_map(name(), value, 0..3).prop_map(Entries::from_iter)
}

prop_compose! {
    fn region()(
        (name, table, server, replica_of) in (name(), name(), of(name()), of(name())),
        (start_key, end_key) in (of(name()), of(name())),
        loads in vec(of(reported()).prop_map(Option::unwrap_or_default), 5),
        [read_count, write_count, cp_count] in any::<[Option<u64>; 3]>(),
        (named, locality, cached) in (entries(reported()), entries(amount()), entries(amount())),
        (request_cases, split_share) in (vec(0.0..1e9_f32, 0..9), of(0.0..1.0_f32)),
        [cooling_down, frozen] in any::<[bool; 2]>(),
    ) -> Region {
        let [storefile_mb, memstore_mb, read_rate, write_rate, cp_rate] = loads.try_into().unwrap();
        Region {
            name, table, server, replica_of, storefile_mb, memstore_mb, read_rate, write_rate,
            cp_rate, read_count, write_count, cp_count, loads: named, locality, cached,
            cooling_down, frozen, start_key, end_key, request_cases: request_cases.into(), split_share,
        }
    }
}

prop_compose! {
    fn server()(
        (name, host, rack, group) in (name(), of(name()), of(name()), of(name())),
        state in 0..4_usize,
        numbers in vec(of(amount()), 4),
        (labels, limits) in (entries(name()), entries(amount())),
    ) -> Server {
        use ServerState::*;
        let state = [Live, Cordoned, Draining, Dead][state];
        let [capacity, measured_capacity, utilization, task_ms] = numbers.try_into().unwrap();
        Server {
            name, host, rack, state, capacity, measured_capacity, utilization, task_ms, group,
            labels, limits, grace_until: task_ms.and_then(|at| Timestamp::from_second(at as i64).ok()),
        }
    }
}

prop_compose! {
    fn snapshot()(
        microsecond in of(-1_000_000_000..2_000_000_000_000_000_i64),
        (servers, regions) in (vec(server(), 0..3), vec(region(), 0..4)),
        table_groups in entries(name()),
    ) -> Snapshot {
        let taken_at = microsecond.map(|count| Timestamp::from_microsecond(count).unwrap());
        Snapshot { taken_at, rate_samples: microsecond.map(|count| count as f64), servers, regions, table_groups }
    }
}

/// Field by field and by name, so that a mixed-up number shows.
fn generated(region: &Region) -> proto::Region {
    let value = |load| match load {
        Load::Absent => None,
        Load::Unknown => Some(Kind::NullValue(0).into()),
        Load::Known(amount) => Some(Kind::NumberValue(amount).into()),
    };
    let shares = |shares: &Entries<f64>| -> HashMap<_, _> {
        shares.iter().map(|(host, share)| (host.to_string(), *share)).collect()
    };
    proto::Region {
        name: region.name.to_string(),
        table: region.table.to_string(),
        server: region.server.as_deref().map(Into::into),
        replica_of: region.replica_of.as_deref().map(Into::into),
        start_key: region.start_key.as_deref().map(Into::into),
        end_key: region.end_key.as_deref().map(Into::into),
        storefile_mb: value(region.storefile_mb),
        memstore_mb: value(region.memstore_mb),
        read_rate: value(region.read_rate),
        write_rate: value(region.write_rate),
        cp_rate: value(region.cp_rate),
        read_count: region.read_count,
        write_count: region.write_count,
        cp_count: region.cp_count,
        locality: shares(&region.locality),
        cached: shares(&region.cached),
        loads: region
            .loads
            .iter()
            .map(|(key, it)| (key.to_string(), value(*it).unwrap()))
            .collect(),
        cooling_down: region.cooling_down,
        frozen: region.frozen,
        request_cases: region.request_cases.iter().map(|&case| case.into()).collect(),
        split_share: region.split_share.map(Into::into),
    }
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn a_snapshot_arrives_as_it_was_whole_or_in_parts(snapshot in snapshot()) {
        let options = CallOptions::default();
        let whole = encode_whole(&snapshot, &options, &[], Question::default());
        prop_assert_eq!(&receive(&whole)?.snapshot, &snapshot);
        let mut receiver = Receiver::new(|_| Ok(()));
        let lasts: Vec<_> =
            encode_in_parts(&snapshot, &options).map(|it| receiver.add_part(&it).unwrap()).collect();
        prop_assert_eq!(lasts.iter().position(|&last| last), Some(lasts.len() - 1));
        prop_assert_eq!(&receiver.finish()?.snapshot, &snapshot);
    }

    #[test]
    fn generated_code_reads_and_writes_the_same_regions(snapshot in snapshot()) {
        let ours = encode_whole(&snapshot, &CallOptions::default(), &[], Question::default());
        let request = proto::PlanRequest::decode(ours)?;
        let expected: Vec<_> = snapshot.regions.iter().map(generated).collect();
        prop_assert_eq!(&request.snapshot.as_ref().unwrap().regions, &expected);
        let read = receive(&request.encode_to_vec())?.snapshot;
        prop_assert_eq!(read.regions.iter().map(generated).collect::<Vec<_>>(), expected);
        prop_assert_eq!(read.taken_at, snapshot.taken_at);
        prop_assert_eq!(read.table_groups.0.len(), snapshot.table_groups.0.len());
    }

    #[test]
    fn damaged_bytes_are_read_or_refused_as_bad_input(
        snapshot in snapshot(), at in any::<prop::sample::Index>(), byte in of(any::<u8>()),
    ) {
        let mut bytes =
            encode_whole(&snapshot, &CallOptions::default(), &[], Question::default()).to_vec();
        let at = at.index(bytes.len());
        match byte {
            Some(byte) => bytes[at] = byte,
            None => bytes.truncate(at),
        }
        match receive(&bytes) {
            Ok(_) => prop_assert!(byte.is_some(), "a cut snapshot was taken as whole"),
            Err(status) => prop_assert_eq!(status.code(), Code::InvalidArgument),
        }
    }
}

#[test]
fn options_moves_and_a_question_arrive_as_they_were() {
    let config = json!({
        "budget": {"max_moved_mb": 0.5, "steps": u64::MAX, "time_limit": null},
        "conditionals": [{"rule": "r", "seed": "7"}],
        "seed": (1_u64 << 53) + 1,
    });
    let options = CallOptions {
        cluster_id: "c".into(),
        group: "g".into(),
        config: config.as_object().unwrap().clone(),
        enable: vec!["isolate-meta".into()],
        ignore_service_config: true,
        hbase: Some(MasterSettings {
            properties: vec![("k".into(), "v".into())],
            local_hour: Some(0),
            heterogeneous_rules: Some("rs.* 1".into()),
        }),
        what_if: vec![
            WhatIf::Drain("a".into()),
            WhatIf::DrainRack("b".into()),
            WhatIf::Lose("c".into()),
            WhatIf::LoseRack("d".into()),
            WhatIf::Add { count: 2, like: "e".into() },
        ],
    };
    let moves =
        vec![RegionMove { region: "r".into(), to: "s".into(), wave: 3, ..Default::default() }];
    let question = || Question { region: Some("r".into()), to: Some("s".into()) };
    let snapshot = Snapshot::default();
    let received = receive(&encode_whole(&snapshot, &options, &moves, question())).unwrap();
    assert_eq!(received, Received { snapshot, options, moves, question: question() });
}

#[test]
fn a_large_plan_goes_in_parts_that_any_client_accepts() {
    let step =
        |index: usize| RegionMove { region: format!("{index:500}").into(), ..Default::default() };
    let mut plan = Plan::default();
    (plan.moves, plan.seed) = ((0..10_000).map(step).collect(), 7);
    let parts = plan_in_parts(&plan, vec!["w".into()], "s".into());
    assert!(parts.len() > 2 && parts.iter().all(|part| part.len() < 2 << 20));
    let merged = message::PlanResponse::decode(&*parts.concat()).unwrap();
    assert_eq!(merged.summary, "s");
    assert_eq!(Plan::from_message(merged), Ok(Answer { value: plan, warnings: vec!["w".into()] }));
}

#[test]
fn an_error_keeps_its_place_and_fits_in_a_trailer() {
    let error = Error::snapshot(Path::of("regions").index(4).key("a.b: c"), "no.\nTry é.");
    assert_eq!(refusal_of(&status_of(error.clone())), Some(error));
    let long = "é".repeat(100_000);
    let status = status_of(Error::config(Path::of(&long), format!("{long} the fix")));
    assert!(status.message().ends_with("the fix"));
    let trailers = status.into_http::<()>();
    assert!(trailers.headers().values().map(|value| value.len()).sum::<usize>() < 7000);
}

#[test]
fn a_named_load_with_no_value_is_unknown() {
    let loads = [("cpu".to_owned(), prost_types::Value::default())].into();
    let regions = vec![proto::Region { loads, ..Default::default() }];
    let snapshot = Some(proto::Snapshot { regions, ..Default::default() });
    let request = proto::PlanRequest { snapshot, ..Default::default() }.encode_to_vec();
    assert_eq!(
        receive(&request).unwrap().snapshot.regions[0].loads.get("cpu"),
        Some(&Load::Unknown)
    );
}
