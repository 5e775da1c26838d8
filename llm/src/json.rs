//! Reading another program's JSON, in which a field that is missing or of another type counts as empty.

use serde_json::Value;

/// The string in `value`.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The whole number in `value`.
pub fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or_default()
}

/// The items of the list in `value`.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
