//! The classes that a note states in its properties.

use notegraph_text::name_key;
use notegraph_vault::path::{file_name, stem};
use notegraph_vault::{Gate, Resolved, parse_note};
use rustc_hash::FxHashSet;
use serde_json::{Map, Value};

const CLASS_PROPERTIES: [&str; 3] = ["type", "categories", "category"];

/// The classes that the note at `path` states. A link to a hidden note states none.
pub(crate) fn classes_of(properties: &Map<String, Value>, path: &str, gate: &Gate) -> Vec<String> {
    let linked = |target: &str| match gate.resolve(target, path) {
        Resolved::Visible(path) => Some(stem(&path).to_owned()),
        Resolved::Missing => Some(file_name(target).trim_end_matches(".md").to_owned()),
        Resolved::Hidden => None,
    };
    let mut classes = Vec::new();
    let stated = properties.iter().filter(|(key, _)| {
        CLASS_PROPERTIES
            .iter()
            .any(|name| key.eq_ignore_ascii_case(name))
    });
    let mut values: Vec<(&Value, u8)> = stated.map(|(_, value)| (value, 0)).rev().collect();
    while let Some((value, nesting)) = values.pop() {
        let text = match value {
            Value::Array(items) => {
                values.extend(
                    items
                        .iter()
                        .rev()
                        .map(|item| (item, nesting.saturating_add(1))),
                );
                continue;
            }
            // Without its quotes, `[[Book]]` is a list in a list to YAML.
            Value::String(text) if nesting > 1 => format!("[[{text}]]"),
            Value::String(text) => text.trim().to_owned(),
            _ => continue,
        };
        let links = if text.contains('[') {
            parse_note(&text).links
        } else {
            Vec::new()
        };
        if links.is_empty() {
            classes.push(text);
        }
        classes.extend(links.iter().filter_map(|link| linked(&link.target)));
    }
    let mut seen = FxHashSet::default();
    classes.retain(|class| !class.is_empty() && seen.insert(name_key(class)));
    classes
}
