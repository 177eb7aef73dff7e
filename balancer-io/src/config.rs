//! Reads a config, and lays overrides over one.

use std::path::Path;

use balancer_core::Config;
use serde_json::{Map, Value};

use crate::config_file::ConfigFile;
use crate::error::Error;
use crate::format::Format;
use crate::hbase;
use crate::parse;
use crate::read::{from_json, is_blank};
use crate::source::Source;
use crate::text::read_text;

/// Reads a config: YAML, or an `hbase-site.xml`. Empty YAML gives the defaults and a warning.
pub fn read_config(file: &Path) -> Result<ConfigFile, Error> {
    if hbase::is_site(file) {
        return hbase::read_site(file, Config::default(), None);
    }
    let text = read_text(file)?;
    let config = parse_config(file, &text)?.unwrap_or_default();
    let empty = is_blank(&text).then(|| Error::new(file, "it is empty, so the defaults apply"));
    let source = Source::new(file, Format::Yaml, Some(text));
    Ok(ConfigFile { config, source, warnings: empty.into_iter().collect() })
}

/// Reads a YAML config that is to replace a running one. An empty file is refused, because a file
/// looks like that while it is being written.
pub fn reread_config(file: &Path) -> Result<ConfigFile, Error> {
    let text = read_text(file)?;
    let Some(config) = parse_config(file, &text)? else {
        let problem = "it is empty, which would switch off every rule. Is it still being written? \
                       For the defaults, write `{}`.";
        return Err(Error::new(file, problem));
    };
    let source = Source::new(file, Format::Yaml, Some(text));
    Ok(ConfigFile { config, source, warnings: Vec::new() })
}

/// `None` if the text has no value at all.
fn parse_config(file: &Path, text: &str) -> Result<Option<Config>, Error> {
    // JSON is YAML too, and this parser also refuses a key that is repeated in a free-form map.
    parse::settings(text).map_err(|fault| fault.in_file(file))
}

/// Every key of the config, as a file has them.
pub fn config_keys(config: &Config) -> Map<String, Value> {
    match serde_json::to_value(config) {
        Ok(Value::Object(keys)) => keys,
        _ => unreachable!("a config is a map with string keys"),
    }
}

/// `base` with `overrides`, which have the keys of a config file. Maps merge, a list replaces a
/// list, and `null` restores the default.
pub fn override_config(
    base: &Config,
    overrides: &Map<String, Value>,
) -> Result<Config, balancer_core::Error> {
    let mut keys = config_keys(base);
    merge(&mut keys, overrides);
    from_json(keys).map_err(|why| balancer_core::Error::config(Default::default(), why))
}

/// JSON Merge Patch (RFC 7386).
fn merge(target: &mut Map<String, Value>, patch: &Map<String, Value>) {
    for (key, value) in patch {
        match (target.get_mut(key), value) {
            (_, Value::Null) => _ = target.swap_remove(key),
            (Some(Value::Object(target)), Value::Object(patch)) => merge(target, patch),
            _ => _ = target.insert(key.clone(), value.clone()),
        }
    }
}
