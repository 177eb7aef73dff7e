//! Writes requests, in one message or in parts. Joining messages merges them.

use balancer_core::{Region, RegionMove, Snapshot};
use prost::bytes::Bytes;

use super::number::check_request::{MOVES, SNAPSHOT};
use super::number::{snapshot::REGIONS, stream_plan_request::LAST, stream_plan_request::PART};
use super::options::{self, Question};
use super::{field::Writer, message, mirror::Mirror, region};
use crate::call::CallOptions;

/// Small parts let the service read one while the next is written.
const REGIONS_PER_PART: usize = 500;

/// A `PlanRequest`, a `CheckRequest` or an `ExplainRequest`.
pub(crate) fn encode_whole(
    snapshot: &Snapshot,
    options: &CallOptions,
    moves: &[RegionMove],
    question: Question,
) -> Bytes {
    let mut out = Writer::default();
    out.fields_of(&options::write(options, question));
    out.nested(SNAPSHOT, |out| {
        write_all_but_regions(out, snapshot);
        write_regions(out, &snapshot.regions);
    });
    for step in moves {
        let step: message::RegionMove = step.write();
        out.nested(MOVES, |out| out.fields_of(&step));
    }
    out.0.into()
}

/// The `StreamPlanRequest`s of one call, each made when it is asked for.
pub(crate) fn encode_in_parts<'a>(
    snapshot: &'a Snapshot,
    options: &CallOptions,
) -> impl Iterator<Item = Bytes> + 'a {
    let (mut first, mut last) = (Writer::default(), Writer::default());
    first.nested(PART, |out| {
        out.fields_of(&options::write(options, Question::default()));
        out.nested(SNAPSHOT, |out| write_all_but_regions(out, snapshot));
    });
    last.flag(LAST, true);
    let middle = snapshot.regions.chunks(REGIONS_PER_PART).map(|regions| {
        let mut part = Writer::default();
        part.nested(PART, |out| out.nested(SNAPSHOT, |out| write_regions(out, regions)));
        part
    });
    [first].into_iter().chain(middle).chain([last]).map(|part| part.0.into())
}

fn write_all_but_regions(out: &mut Writer, snapshot: &Snapshot) {
    let snapshot: message::Snapshot = snapshot.write();
    out.fields_of(&snapshot);
}

fn write_regions(out: &mut Writer, regions: &[Region]) {
    for region in regions {
        out.nested(REGIONS, |out| region::write(out, region));
    }
}
