//! Shortens a JSON Schema to what a model needs, in the subset that every provider accepts.

use schemars::generate::SchemaSettings;
use schemars::transform::transform_subschemas;
use schemars::{Schema, SchemaGenerator};
use serde_json::{Value, json};

pub(crate) fn compact(schema_of: fn(&mut SchemaGenerator) -> Schema) -> Value {
    let settings =
        SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    let mut schema = schema_of(&mut settings.into_generator());
    shorten(&mut schema);
    let fields = schema.ensure_object();
    fields.shift_remove("description");
    fields.entry("properties").or_insert_with(|| json!({}));
    schema.into()
}

fn shorten(schema: &mut Schema) {
    transform_subschemas(&mut shorten, schema);
    let Some(fields) = schema.as_object_mut() else {
        return;
    };
    // An optional argument is simply left out, so null need not be among its types.
    if let Some(Value::Array(types)) = fields.get("type")
        && let [only, null] = &types[..]
        && null == "null"
    {
        fields["type"] = only.clone();
    }
    if let Some(Value::Array(values)) = fields.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    if let Some(Value::Array(choices)) = fields.get("anyOf").cloned()
        && let [Value::Object(only), null] = &choices[..]
        && null["type"] == "null"
    {
        fields.shift_remove("anyOf");
        for (key, value) in only {
            fields.entry(key).or_insert_with(|| value.clone());
        }
    }
    if let Some(words) = fields.get("oneOf").and_then(words_of) {
        fields.shift_remove("oneOf");
        fields.extend([
            ("type".to_owned(), "string".into()),
            ("enum".to_owned(), words),
        ]);
    }
    if let Some(Value::String(text)) = fields.get_mut("description") {
        *text = text.replace('\n', " ");
    }
    fields.retain(|key, value| match key.as_str() {
        "format" | "title" => false,
        "minimum" => value != 0,
        "default" => !(value.is_null() || *value == false || *value == json!([])),
        _ => true,
    });
}

/// The words of a choice between plain words.
fn words_of(choices: &Value) -> Option<Value> {
    choices
        .as_array()?
        .iter()
        .map(|choice| choice.get("const").filter(|word| word.is_string()).cloned())
        .collect()
}
