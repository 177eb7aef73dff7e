//! Runs either parser within the limits.

use std::marker::PhantomData;

use serde::Deserializer;
use serde::de::{DeserializeOwned, DeserializeSeed};

use crate::fault::Fault;
use crate::format::Format;
use crate::limits::{MAX_YAML_ALIAS_VALUES, MAX_YAML_DEPTH};

pub(crate) fn value<T: DeserializeOwned>(text: &str, format: Format) -> Result<T, Fault> {
    // Tracking the path slows JSON down, so only a file that has failed pays for it.
    if format == Format::Json
        && let Ok(value) = run(text, format, PhantomData)
    {
        return Ok(value);
    }
    tracked(|seed| run(text, format, seed))
}

/// YAML in which a key with nothing under it is an empty list or map: people comment settings out.
pub(crate) fn settings<T: DeserializeOwned>(text: &str) -> Result<T, Fault> {
    let mut options = limits(text);
    options.null_as_string = true;
    tracked(|seed| run_yaml(text, options, seed))
}

fn tracked<T>(parse: impl FnOnce(Tracked<'_, T>) -> Result<T, Fault>) -> Result<T, Fault> {
    let mut track = serde_path_to_error::Track::new();
    parse(Tracked(&mut track, PhantomData)).map_err(|fault| fault.at(&track.path()))
}

pub(crate) fn run<T, S>(text: &str, format: Format, seed: S) -> Result<T, Fault>
where
    S: for<'de> DeserializeSeed<'de, Value = T>,
{
    match format {
        Format::Json => {
            let mut parser = serde_json::Deserializer::from_str(text);
            let parsed = seed.deserialize(&mut parser);
            let whole = parsed.and_then(|value| parser.end().map(|()| value));
            whole.map_err(|error| Fault::json(&error, text))
        }
        Format::Yaml => run_yaml(text, limits(text), seed),
    }
}

fn run_yaml<T, S>(text: &str, options: serde_saphyr::Options, seed: S) -> Result<T, Fault>
where
    S: for<'de> DeserializeSeed<'de, Value = T>,
{
    serde_saphyr::with_deserializer_from_str_with_options(text, options, |p| seed.deserialize(p))
        .map_err(|error| Fault::yaml(&error, text))
}

struct Tracked<'a, T>(&'a mut serde_path_to_error::Track, PhantomData<T>);

impl<'de, T: DeserializeOwned> DeserializeSeed<'de> for Tracked<'_, T> {
    type Value = T;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<T, D::Error> {
        T::deserialize(serde_path_to_error::Deserializer::new(parser, self.0))
    }
}

/// The file's size bounds what is spelled out in it; these bound what aliases multiply.
fn limits(text: &str) -> serde_saphyr::Options {
    let values = text.len() + MAX_YAML_ALIAS_VALUES;
    let bytes = values.saturating_mul(32);
    let mut budget = serde_saphyr::Budget::default();
    budget.max_depth = MAX_YAML_DEPTH;
    budget.max_events = usize::MAX;
    budget.max_nodes = usize::MAX;
    budget.max_aliases = usize::MAX;
    budget.max_anchors = usize::MAX;
    budget.max_merge_keys = usize::MAX;
    budget.enforce_alias_anchor_ratio = false;
    budget.max_recorded_anchor_events = values;
    budget.max_recorded_anchor_bytes = bytes;
    budget.max_total_scalar_bytes = bytes;
    let mut options = serde_saphyr::Options::default();
    options.budget = Some(budget);
    options.alias_limits.max_total_replayed_events = values;
    options.with_snippet = false;
    options
}
