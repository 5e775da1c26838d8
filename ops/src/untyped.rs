//! Arguments that take a value of any type, such as a property's.
//!
//! The chat templates of several local servers fail on an argument that has no type, or more than
//! one. So a model is told that these are text, and writes any other value in it as JSON.

use serde_json::{Value, json};

const HOW_TO_WRITE: &str =
    r#"Text, or the JSON of a number, boolean or list: 4, true, ["a", "b"]."#;

fn is_untyped(schema: &Value) -> bool {
    schema.get("type").is_none_or(Value::is_array)
}

/// Declares an argument as text, if its schema gives it no single type.
pub(crate) fn declare_as_text(schema: &mut Value) {
    if is_untyped(schema) {
        let meaning = schema["description"].as_str().unwrap_or_default();
        let description = format!("{meaning} {HOW_TO_WRITE}");
        *schema = json!({"type": "string", "description": description.trim_start()});
    }
}

/// Reads the value that a model has written as text, if the argument's schema gives it no single type.
pub(crate) fn read_from_text(schema: &Value, value: &mut Value) {
    let Some(text) = value.as_str().filter(|_| is_untyped(schema)) else {
        return;
    };
    let Ok(parsed) = serde_json::from_str::<Value>(text) else {
        return;
    };
    let is_meant = match &parsed {
        // `1.10` is a version, and would lose its last digit.
        Value::Number(number) => number.to_string() == text,
        // `[[2024]]` is a link.
        Value::Array(items) => !items.iter().any(Value::is_array),
        Value::Bool(_) | Value::String(_) => true,
        Value::Null | Value::Object(_) => false,
    };
    if is_meant {
        *value = parsed;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_plainly_another_value_is_read_as_one() {
        let read = |schema: Value, text: &str| {
            let mut value = json!(text);
            read_from_text(&schema, &mut value);
            value
        };
        for (text, value) in [
            ("4", json!(4)),
            ("true", json!(true)),
            (r#"["a", "[[B]]"]"#, json!(["a", "[[B]]"])),
            (r#""4""#, json!("4")),
        ] {
            assert_eq!(read(json!({}), text), value);
            assert_eq!(read(json!({"type": "string"}), text), text);
        }
        for text in ["1.10", "01632", "[[2024]]", "null", "2031-04-02", "clay"] {
            assert_eq!(read(json!({}), text), text);
        }
    }
}
