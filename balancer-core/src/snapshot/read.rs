//! Reads the list of regions in bounded memory.

use std::fmt;

use serde::Deserializer;
use serde::de::{Error, SeqAccess, Visitor};

use super::{limits::MAX_REGIONS, name::Interner, region::Region};

pub(super) fn regions<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Region>, D::Error> {
    deserializer.deserialize_option(Regions)
}

struct Regions;

impl<'de> Visitor<'de> for Regions {
    type Value = Vec<Region>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of regions")
    }

    /// Go writes an empty list as `null`.
    fn visit_none<E>(self) -> Result<Self::Value, E> {
        Ok(Vec::new())
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_seq(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let (mut regions, mut names) = (Vec::new(), Interner::default());
        // An end key is the next region's start key, wherever in the list that region is.
        let mut keys = Interner::default();
        while let Some(mut region) = list.next_element::<Region>()? {
            if regions.len() == MAX_REGIONS {
                return Err(Error::custom(format!("more regions than the limit of {MAX_REGIONS}")));
            }
            let hosts = region.locality.0.iter_mut().chain(&mut region.cached.0);
            let loads = region.loads.0.iter_mut().map(|(load, _)| load);
            let shared = hosts.map(|(host, _)| host).chain(loads).chain(&mut region.server);
            for name in shared.chain([&mut region.table]) {
                *name = names.intern(name);
            }
            for key in region.start_key.iter_mut().chain(&mut region.end_key) {
                *key = keys.intern(key);
            }
            regions.push(region);
        }
        Ok(regions)
    }
}
