//! Finds the line of a path, by parsing up to it and failing there on purpose.

use std::{cell::Cell, fmt};

use balancer_core::Segment;
use serde::Deserializer;
use serde::de::{DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::format::Format;
use crate::parse;

/// The line of `path`, or of as much of it as the text spells out.
pub(crate) fn line_of(text: &str, format: Format, mut path: &[Segment]) -> Option<usize> {
    while !path.is_empty() {
        let unreached = Cell::new(path.len());
        let fault = parse::run(text, format, Seek { path, unreached: &unreached }).err();
        match unreached.get() {
            0 => return fault?.line,
            steps => path = &path[..path.len() - steps],
        }
    }
    None
}

struct Seek<'a> {
    path: &'a [Segment],
    unreached: &'a Cell<usize>,
}

impl Seek<'_> {
    fn below(&self) -> Self {
        Self { path: &self.path[1..], unreached: self.unreached }
    }
}

impl<'de> DeserializeSeed<'de> for Seek<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        self.unreached.set(self.path.len());
        match self.path {
            [] => parser.deserialize_any(Refuse),
            _ => parser.deserialize_any(self),
        }
    }
}

impl<'de> Visitor<'de> for Seek<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list or a map")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        if let Segment::Index(index) = self.path[0] {
            for _ in 0..index {
                if list.next_element::<IgnoredAny>()?.is_none() {
                    return Ok(());
                }
            }
            list.next_element_seed(self.below())?;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            if self.path[0] == Segment::Key(key) {
                return map.next_value_seed(self.below());
            }
            map.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }
}

/// Takes no value, so that the parser reports where the value is.
struct Refuse;

impl Visitor<'_> for Refuse {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("nothing")
    }
}
