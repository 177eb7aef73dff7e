//! A map, such as a config's overrides, as a `google.protobuf.Struct`.

use prost_types::{ListValue, Struct, value::Kind};
use serde_json::{Map, Value};

/// A `Struct` holds numbers as doubles, which skip whole numbers above this.
const LARGEST_EXACT: u64 = 1 << 53;
/// The settings that can be larger, and are then written as strings.
const LARGE_SETTINGS: [&str; 3] = ["/seed", "/budget/steps", "/budget/max_moves"];

pub(super) fn write(map: &Map<String, Value>) -> Struct {
    Struct { fields: map.iter().map(|(key, value)| (key.clone(), write_value(value))).collect() }
}

fn write_value(value: &Value) -> prost_types::Value {
    let kind = match value {
        Value::Null => Kind::NullValue(0),
        Value::Bool(flag) => Kind::BoolValue(*flag),
        Value::Number(number) => match (number.as_u64(), number.as_f64()) {
            (None | Some(..=LARGEST_EXACT), Some(number)) => Kind::NumberValue(number),
            _ => Kind::StringValue(number.to_string()),
        },
        Value::String(text) => Kind::StringValue(text.clone()),
        Value::Array(items) => {
            Kind::ListValue(ListValue { values: items.iter().map(write_value).collect() })
        }
        Value::Object(map) => Kind::StructValue(write(map)),
    };
    kind.into()
}

pub(super) fn read(overrides: Struct) -> Map<String, Value> {
    read_map(overrides, "")
}

/// `place` is a JSON pointer, cut short where no large setting can be below it.
fn read_map(map: Struct, place: &str) -> Map<String, Value> {
    let entry = |(key, value): (String, _)| {
        let place = if matches!(place, "" | "/budget") { &format!("{place}/{key}") } else { "/" };
        (key, read_value(value, place))
    };
    map.fields.into_iter().map(entry).collect()
}

fn read_value(value: prost_types::Value, place: &str) -> Value {
    match value.kind {
        None | Some(Kind::NullValue(_)) => Value::Null,
        Some(Kind::BoolValue(flag)) => flag.into(),
        Some(Kind::NumberValue(number)) => match number {
            _ if number.fract() == 0.0 && number.abs() <= LARGEST_EXACT as f64 => {
                (number as i64).into()
            }
            // JSON would make it null, which restores the default. As text, it is refused.
            _ if !number.is_finite() => number.to_string().into(),
            _ => number.into(),
        },
        Some(Kind::StringValue(text)) => match text.parse::<u64>() {
            Ok(number) if LARGE_SETTINGS.contains(&place) => number.into(),
            _ => text.into(),
        },
        Some(Kind::ListValue(list)) => {
            list.values.into_iter().map(|item| read_value(item, "/")).collect()
        }
        Some(Kind::StructValue(map)) => read_map(map, place).into(),
    }
}
