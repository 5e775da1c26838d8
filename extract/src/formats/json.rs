//! JSON as nested lists, and records of one shape as a table.

use serde_json::Value;

use super::table;
use crate::error::{Error, Result};
use crate::markdown::escape;

pub(super) fn read(json: &str) -> Result<String> {
    let value: Value = serde_json::from_str(json).map_err(Error::broken)?;
    if let Some(rows) = records(&value) {
        return Ok(table::write(&rows));
    }
    let mut markdown = String::new();
    list(&value, 0, &mut markdown);
    Ok(markdown)
}

/// The header and rows of a list of objects that have the same keys and hold nothing nested.
fn records(value: &Value) -> Option<Vec<Vec<String>>> {
    let items = value.as_array()?;
    let keys: Vec<String> = items.first()?.as_object()?.keys().cloned().collect();
    let row = |item: &Value| {
        let item = item.as_object().filter(|item| item.len() == keys.len())?;
        keys.iter().map(|key| scalar(item.get(key)?)).collect()
    };
    [Some(keys.clone())]
        .into_iter()
        .chain(items.iter().map(row))
        .collect()
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::Array(_) | Value::Object(_) => None,
        Value::Null => Some(String::new()),
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    }
}

fn list(value: &Value, depth: usize, markdown: &mut String) {
    let items: Vec<(Option<&String>, &Value)> = match value {
        Value::Array(items) => items.iter().map(|item| (None, item)).collect(),
        Value::Object(map) => map.iter().map(|(key, item)| (Some(key), item)).collect(),
        other => vec![(None, other)],
    };
    for (number, (key, item)) in (1_u32..).zip(items) {
        let text = scalar(item);
        let line = match (key, &text) {
            (Some(key), text) => format!("{key}: {}", text.as_deref().unwrap_or_default()),
            (None, Some(text)) => text.clone(),
            (None, None) => format!("{number}:"),
        };
        markdown.extend([
            &"  ".repeat(depth.min(8)),
            "- ",
            escape(&line).trim_end(),
            "\n",
        ]);
        if text.is_none() {
            list(item, depth + 1, markdown);
        }
    }
}
