//! Patterns that are written as a list in a note's properties.

use saphyr_parser::{Event, Parser};
use serde_json::Value;

use crate::parse::yaml;

/// The patterns in one property of `properties`, which is the YAML that `value` was read from.
pub(crate) fn pattern_list(
    key: &str,
    value: &Value,
    properties: &str,
) -> Result<Vec<String>, String> {
    let mut patterns = Vec::new();
    for item in items(key, value)? {
        match item.as_str() {
            Some(text) => patterns.extend(text.lines().filter_map(pattern)),
            None => patterns.extend(as_typed(item, properties)),
        }
    }
    Ok(patterns)
}

/// The entries of a list, or a single value as a list of one.
pub(crate) fn items<'a>(key: &str, value: &'a Value) -> Result<&'a [Value], String> {
    let items = match value {
        Value::Null => &[],
        Value::Array(items) => items.as_slice(),
        single => std::slice::from_ref(single),
    };
    if items
        .iter()
        .all(|item| item.is_string() || item.is_number())
    {
        return Ok(items);
    }
    Err(format!(
        "`{key}` must be a list of patterns; quote one that starts with `#` or `!`"
    ))
}

/// In a list there are no comments, so a leading `#` belongs to the name.
pub(crate) fn pattern(item: &str) -> Option<String> {
    match item.trim() {
        "" => None,
        name if name.starts_with('#') => Some(format!("\\{name}")),
        pattern => Some(pattern.to_owned()),
    }
}

/// The ways in which `number` is spelt in `properties`. To YAML the folder `01` is the number 1.
fn as_typed(number: &Value, properties: &str) -> Vec<String> {
    let scalars = Parser::new_from_str(properties).map_while(Result::ok);
    let scalars = scalars.filter_map(|(event, _)| match event {
        Event::Scalar(text, ..) => Some(text.into_owned()),
        _ => None,
    });
    let reads_as_number = |text: &String| {
        yaml::properties(&format!("value: {text}"))
            .is_ok_and(|read| read.get("value") == Some(number))
    };
    scalars.filter(reads_as_number).collect()
}
