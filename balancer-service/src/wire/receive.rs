//! Reads requests field by field, so that one that is too large is refused before it is in memory.

use balancer_core::{Error, MAX_REGIONS, MAX_SERVERS, Path, Region, RegionMove, Snapshot};
use prost::Message;
use tonic::Status;

use super::field::{Field, Malformed, Value};
use super::mirror::Mirror;
use super::options::{self, Question};
use super::{message, number, region, status::status_of};
use crate::call::CallOptions;

/// The most bytes in one server, region or move.
const MAX_ITEM_BYTES: usize = 1 << 20;
/// The most bytes in a request outside its snapshot and its moves.
const MAX_OPTION_BYTES: usize = 1 << 20;
/// The most supposed changes, and the most rules to enable: each one reads a whole list.
const MAX_LIST_ITEMS: usize = 10_000;

/// A request of any kind, read whole.
#[derive(Debug, PartialEq)]
pub(crate) struct Received {
    pub(crate) snapshot: Snapshot,
    pub(crate) options: CallOptions,
    pub(crate) moves: Vec<RegionMove>,
    pub(crate) question: Question,
}

/// One thing that has been read, for the bound on memory.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Size {
    Server,
    Region,
    /// Moves, and entries of maps.
    Entries(usize),
}

/// Gathers a request from its messages. `charge` hears of each item, and can refuse it.
pub(crate) struct Receiver<C> {
    charge: C,
    /// Without its regions.
    snapshot: Option<message::Snapshot>,
    region_reader: region::Reader,
    regions: Vec<Region>,
    moves: Vec<RegionMove>,
    /// The other fields, still encoded: joining messages merges them.
    options: Vec<u8>,
}

impl<C: FnMut(Size) -> Result<(), Status>> Receiver<C> {
    pub(crate) fn new(charge: C) -> Self {
        let (snapshot, region_reader, regions, moves, options) = Default::default();
        Self { charge, snapshot, region_reader, regions, moves, options }
    }

    /// Takes in a `StreamPlanRequest`, and says whether it is the last.
    pub(crate) fn add_part(&mut self, mut message: &[u8]) -> Result<bool, Status> {
        let mut last = false;
        while let Some(field) = Field::next(&mut message)? {
            match field.number {
                number::stream_plan_request::PART => self.add(field.value.bytes()?)?,
                number::stream_plan_request::LAST => last = field.value.flag()?,
                _ => {}
            }
        }
        Ok(last)
    }

    /// Takes in any other request.
    pub(crate) fn add(&mut self, mut message: &[u8]) -> Result<(), Status> {
        while let Some(field) = Field::next(&mut message)? {
            match field.number {
                number::check_request::SNAPSHOT => self.add_snapshot(field.value.bytes()?)?,
                number::check_request::MOVES => self.add_move(field.value)?,
                _ => {
                    let bytes = self.options.len() + field.encoded.len();
                    within(bytes, MAX_OPTION_BYTES, "bytes of config and settings")?;
                    self.options.extend_from_slice(field.encoded);
                }
            }
        }
        Ok(())
    }

    fn add_snapshot(&mut self, mut message: &[u8]) -> Result<(), Status> {
        self.snapshot.get_or_insert_default();
        while let Some(field) = Field::next(&mut message)? {
            within_item_limit(field.encoded)?;
            match field.number {
                number::snapshot::REGIONS => self.add_region(field.value.bytes()?)?,
                _ => self.add_other_snapshot_field(field)?,
            }
        }
        Ok(())
    }

    fn add_region(&mut self, message: &[u8]) -> Result<(), Status> {
        let index = self.regions.len();
        within(index + 1, MAX_REGIONS, "regions")?;
        let region = match self.region_reader.read(message) {
            Ok(region) => region,
            Err(region::Fault::Malformed) => return Err(Malformed.into()),
            Err(region::Fault::NoNumber(mut place)) => {
                place.0.splice(..0, Path::of("regions").index(index).0);
                let problem = "expected a plain number, such as 1500 or 0.5";
                return Err(status_of(Error::snapshot(place, problem)));
            }
        };
        let entries = region.locality.0.len()
            + region.cached.0.len()
            + region.loads.0.len()
            + region.request_cases.len() / 4;
        (self.charge)(Size::Region)?;
        (self.charge)(Size::Entries(entries))?;
        self.regions.push(region);
        Ok(())
    }

    fn add_other_snapshot_field(&mut self, field: Field<'_>) -> Result<(), Status> {
        let snapshot = self.snapshot.get_or_insert_default();
        snapshot.merge(field.encoded).map_err(Malformed::from)?;
        match snapshot.servers.last() {
            Some(server) if field.number == number::snapshot::SERVERS => {
                within(snapshot.servers.len(), MAX_SERVERS, "servers")?;
                (self.charge)(Size::Server)?;
                (self.charge)(Size::Entries(2 * (server.labels.len() + server.limits.len())))
            }
            _ => (self.charge)(Size::Entries(4)),
        }
    }

    fn add_move(&mut self, value: Value<'_>) -> Result<(), Status> {
        within_item_limit(value.bytes()?)?;
        (self.charge)(Size::Entries(4))?;
        let step = message::RegionMove::decode(value.bytes()?).map_err(Malformed::from)?;
        self.moves.push(Mirror::read(step).map_err(status_of)?);
        Ok(())
    }

    pub(crate) fn finish(self) -> Result<Received, Status> {
        let fields = options::Fields::decode(&*self.options).map_err(Malformed::from)?;
        let (options, question) = options::read(fields)?;
        within(options.what_if.len(), MAX_LIST_ITEMS, "changes in what_if")?;
        within(options.enable.len(), MAX_LIST_ITEMS, "rules in enable")?;
        let Some(snapshot) = self.snapshot else {
            return Err(Status::invalid_argument("the key \"snapshot\" is missing"));
        };
        let snapshot =
            Snapshot { regions: self.regions, ..Snapshot::read(snapshot).map_err(status_of)? };
        Ok(Received { snapshot, options, moves: self.moves, question })
    }
}

fn within(count: usize, limit: usize, things: &str) -> Result<(), Status> {
    if count > limit {
        return Err(Status::resource_exhausted(format!("more {things} than the limit of {limit}")));
    }
    Ok(())
}

fn within_item_limit(item: &[u8]) -> Result<(), Status> {
    within(item.len(), MAX_ITEM_BYTES, "bytes in one server, region or move")
}
