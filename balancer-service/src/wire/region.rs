//! The message `Region`, straight between the wire and the library's type.
//!
//! Regions are nearly all of a request's bytes, and generated messages would allocate for each name
//! in them, which adds a tenth to a call. The tests hold this code to the generated one.

use balancer_core::{Entries, Interner, Load, Name, Path, Region};

use super::field::{ENTRY_VALUE, Field, Malformed, Value, Writer};
use super::number::region::*;
use super::number::value::{NULL_VALUE, NUMBER_VALUE};

pub(super) fn write(out: &mut Writer, region: &Region) {
    // With no `..`, a new field does not compile until it is sent.
    let Region {
        name,
        table,
        server,
        replica_of,
        start_key,
        end_key,
        storefile_mb,
        memstore_mb,
        read_rate,
        write_rate,
        cp_rate,
        read_count,
        write_count,
        cp_count,
        request_cases,
        split_share,
        loads,
        locality,
        cached,
        cooling_down,
        frozen,
    } = region;
    out.text(NAME, name);
    out.text(TABLE, table);
    for (number, name) in
        [(SERVER, server), (REPLICA_OF, replica_of), (START_KEY, start_key), (END_KEY, end_key)]
    {
        if let Some(name) = name {
            out.text(number, name);
        }
    }
    write_load(out, STOREFILE_MB, *storefile_mb);
    write_load(out, MEMSTORE_MB, *memstore_mb);
    write_load(out, READ_RATE, *read_rate);
    write_load(out, WRITE_RATE, *write_rate);
    write_load(out, CP_RATE, *cp_rate);
    for (number, count) in
        [(READ_COUNT, read_count), (WRITE_COUNT, write_count), (CP_COUNT, cp_count)]
    {
        if let Some(count) = count {
            out.varint(number, *count);
        }
    }
    for (number, shares) in [(LOCALITY, locality), (CACHED, cached)] {
        for (host, share) in shares.iter() {
            out.entry(number, host, |entry| entry.double(ENTRY_VALUE, *share));
        }
    }
    for (name, load) in loads.iter() {
        let load = if load.is_absent() { Load::Known(0.0) } else { *load };
        out.entry(LOADS, name, |entry| write_load(entry, ENTRY_VALUE, load));
    }
    for &case in request_cases {
        out.double(REQUEST_CASES, case.into());
    }
    if let Some(share) = *split_share {
        out.double(SPLIT_SHARE, share.into());
    }
    out.flag(COOLING_DOWN, *cooling_down);
    out.flag(FROZEN, *frozen);
}

fn write_load(out: &mut Writer, number: u64, load: Load) {
    match load {
        Load::Absent => {}
        Load::Unknown => out.nested(number, |value| value.varint(NULL_VALUE, 0)),
        Load::Known(amount) => out.nested(number, |value| value.double(NUMBER_VALUE, amount)),
    }
}

/// Why a region can't be read.
#[derive(Debug)]
pub(super) enum Fault {
    Malformed,
    /// The load at this place in the region is neither a number nor null.
    NoNumber(Path),
}

impl From<Malformed> for Fault {
    fn from(_: Malformed) -> Self {
        Self::Malformed
    }
}

/// Reads regions, which share the names that they repeat.
#[derive(Debug, Default)]
pub(super) struct Reader {
    names: Interner,
    keys: Interner,
    locality: Vec<(Name, f64)>,
    cached: Vec<(Name, f64)>,
    loads: Vec<(Name, Load)>,
    request_cases: Vec<f32>,
}

impl Reader {
    pub(super) fn read(&mut self, mut message: &[u8]) -> Result<Region, Fault> {
        let mut region = Region::default();
        while let Some(Field { number, value: field, .. }) = Field::next(&mut message)? {
            let load = |key| read_load(Some(field), || Path::of(key));
            match number {
                NAME => region.name = field.text()?.into(),
                TABLE => region.table = self.names.intern(field.text()?),
                SERVER => region.server = Some(self.names.intern(field.text()?)),
                REPLICA_OF => region.replica_of = Some(field.text()?.into()),
                START_KEY => region.start_key = Some(self.keys.intern(field.text()?)),
                END_KEY => region.end_key = Some(self.keys.intern(field.text()?)),
                STOREFILE_MB => region.storefile_mb = load("storefile_mb")?,
                MEMSTORE_MB => region.memstore_mb = load("memstore_mb")?,
                READ_RATE => region.read_rate = load("read_rate")?,
                WRITE_RATE => region.write_rate = load("write_rate")?,
                CP_RATE => region.cp_rate = load("cp_rate")?,
                READ_COUNT => region.read_count = Some(field.varint()?),
                WRITE_COUNT => region.write_count = Some(field.varint()?),
                CP_COUNT => region.cp_count = Some(field.varint()?),
                LOCALITY | CACHED => {
                    let (host, share) = field.entry()?;
                    let shares =
                        if number == CACHED { &mut self.cached } else { &mut self.locality };
                    shares.push((self.names.intern(host), share.map_or(Ok(0.0), Value::double)?));
                }
                LOADS => {
                    let (name, value) = field.entry()?;
                    let load = read_load(value, || Path::of("loads").key(name))?;
                    self.loads.push((self.names.intern(name), load));
                }
                REQUEST_CASES => {
                    self.request_cases.extend(field.doubles()?.map(|case| case as f32))
                }
                SPLIT_SHARE => region.split_share = Some(field.double()? as f32),
                COOLING_DOWN => region.cooling_down = field.flag()?,
                FROZEN => region.frozen = field.flag()?,
                _ => {}
            }
        }
        region.locality = Entries(self.locality.drain(..).collect());
        region.cached = Entries(self.cached.drain(..).collect());
        region.loads = Entries(self.loads.drain(..).collect());
        region.request_cases = self.request_cases.drain(..).collect();
        Ok(region)
    }
}

/// A value that is left empty is null: grpcurl sends a null in a map that way.
fn read_load(value: Option<Value<'_>>, place: impl FnOnce() -> Path) -> Result<Load, Fault> {
    let (mut value, mut load) = (value.map_or(Ok(&[][..]), Value::bytes)?, Some(Load::Unknown));
    while let Some(kind) = Field::next(&mut value)? {
        load = match kind.number {
            NULL_VALUE => Some(Load::Unknown),
            NUMBER_VALUE => Some(Load::Known(kind.value.double()?)),
            _ => None,
        };
    }
    load.ok_or_else(|| Fault::NoNumber(place()))
}
