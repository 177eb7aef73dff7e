//! Finds the names and numbers that a config's rules look for, so that the clusters have them.

use balancer_core::{Config, LoadId, MAX_AMOUNT, Name};
use regex_lite::Regex;
use serde_json::Value;

use super::settings::{Crowd, Kit};

/// A field, a label or load by its name, a text or a number.
const TOKEN: &str = r#"(?x) (?:region|server)\.(?P<field>\w+) (?:\.(?P<name>\w+) | \[['"](?P<key>[^'"]*)['"]\])?
    | '(?P<single>[^']*)' | "(?P<double>[^"]*)" | \b(?P<number>\d+(?:\.\d+)?(?:e\d+)?)"#;

/// Enough regions on one server to be uneven over two places.
const UNEVEN_REGIONS: usize = 8;

impl Kit {
    /// The clusters of [`for_config`](Self::for_config) are too small to break a higher cap.
    pub const HIGHEST_CAP: u64 = 100;

    /// A kit whose clusters have the tables, regions, keys, hosts, racks, labels and amounts that
    /// the config names.
    pub fn for_config(config: &Config) -> Self {
        let mut kit = Self { labels: Vec::new(), ..Self::default() };
        for entry in &config.conditionals {
            for (key, value) in &entry.settings {
                kit.add_setting(key, value);
            }
            kit.crowds.extend(crowd_against(&entry.rule, |key| entry.settings.get(key)));
        }
        for facts in &config.servers {
            facts.hosts.texts().for_each(|pattern| kit.add("hosts", &pattern));
            facts.limits.keys().for_each(|load| kit.add_load(load));
        }
        kit
    }

    fn add_setting(&mut self, key: &str, value: &Value) {
        match value {
            Value::String(expression) if key == "when" => self.add_expression(expression),
            Value::String(text) => self.add(key, text),
            Value::Array(values) => values.iter().for_each(|value| self.add_setting(key, value)),
            Value::Object(labels) if key == "labels" => {
                for (label, value) in labels {
                    add_once(&mut self.labels, (label.into(), value.as_str().unwrap_or("").into()));
                }
            }
            _ => {}
        }
    }

    /// A text or number is taken to be compared with the field before it.
    fn add_expression(&mut self, expression: &str) {
        let (mut field, mut label) = ("", "");
        for token in Regex::new(TOKEN).expect("the pattern is valid").captures_iter(expression) {
            let either = |a, b| token.name(a).or(token.name(b)).map(|found| found.as_str());
            if let Some(found) = token.name("field") {
                (field, label) = (found.as_str(), either("name", "key").unwrap_or(""));
                match field {
                    "loads" => self.add_load(label),
                    "labels" => add_once(&mut self.labels, (label.into(), "other".into())),
                    _ => {}
                }
            } else if let Some(text) = either("single", "double") {
                match field {
                    "labels" => add_once(&mut self.labels, (label.into(), text.into())),
                    "name" => ["regions", "hosts"].iter().for_each(|key| self.add(key, text)),
                    "namespace" => self.add("tables", &format!("{text}:*")),
                    "zone" => self.add("racks", &format!("{text}/*")),
                    _ => self.add(field, text),
                }
            } else if let Ok(number) = token["number"].parse::<f64>() {
                for amount in [number / 2.0, number * 2.0] {
                    add_once(&mut self.amounts, amount.min(MAX_AMOUNT));
                }
            }
        }
    }

    /// Adds a name that the pattern matches, to the list for that setting or field.
    fn add(&mut self, key: &str, pattern: &str) {
        let list = match key {
            "tables" | "from" | "table" => &mut self.tables,
            "regions" => &mut self.regions,
            "key_prefix" | "start_key" | "end_key" => {
                return add_once(&mut self.keys, pattern.into());
            }
            "hosts" | "host" => &mut self.hosts,
            "racks" | "rack" => &mut self.racks,
            _ => return,
        };
        if !pattern.is_empty() {
            add_once(list, name_matching(pattern));
        }
    }

    fn add_load(&mut self, load: &str) {
        if !load.is_empty() && !LoadId::BUILT_IN.contains(&load) {
            add_once(&mut self.loads, Name::from(load));
        }
    }
}

/// The regions that break a cap or a spread with these settings.
fn crowd_against<'a>(rule: &str, setting: impl Fn(&str) -> Option<&'a Value>) -> Option<Crowd> {
    let regions = match rule {
        "spread" => UNEVEN_REGIONS,
        "max-per-server" | "max-per-rack" => {
            setting("regions")?.as_u64().filter(|&cap| cap <= Kit::HIGHEST_CAP)? as usize + 1
        }
        _ => return None,
    };
    let first_text = |key| setting(key).and_then(|value| value.get(0).unwrap_or(value).as_str());
    let shared_bytes =
        setting("by_key_bytes").and_then(Value::as_u64).unwrap_or(0).min(u8::MAX.into());
    let key = [first_text("key_prefix").unwrap_or(""), &"k".repeat(shared_bytes as usize)].concat();
    Some(Crowd { table: first_text("tables").map(name_matching), key: key.into(), regions })
}

fn name_matching(pattern: &str) -> Name {
    pattern.replace(['*', '?'], "1").into()
}

fn add_once<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
