//! Data for a page's scripts.

use serde::Serialize;

/// What `value` adds to a page, where markup in it is escaped.
pub(super) fn json_bytes(value: impl Serialize) -> usize {
    let Ok(escaped) = askama::filters::json(value);
    escaped.to_string().len()
}
