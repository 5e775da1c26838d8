//! An OpenAPI document as TypeScript types.

use serde_json::Value;

use super::{entries, is_required};

const HEADER: &str =
    "// Generated from /api/openapi.json by tests/cli/server/generated. Do not edit.\n";

pub(super) fn module(document: &Value) -> String {
    let mut text = HEADER.to_owned();
    let mut results = document["components"]["schemas"].clone();
    drop_optional_nulls(&mut results);
    for (name, schema) in entries(&results) {
        text += &format!(
            "\n{}export type {name} = {};\n",
            comment(schema, ""),
            type_of(schema, "")
        );
    }
    text += "\n/** Each operation's arguments and result. */\nexport interface Operations {\n";
    for (_, methods) in entries(&document["paths"]) {
        let post = &methods["post"];
        let Some(name) = post["operationId"].as_str() else {
            continue;
        };
        let body =
            |message: &Value| type_of(&message["content"]["application/json"]["schema"], "  ");
        text += &format!(
            "  {name}: [{}, {}];\n",
            body(&post["requestBody"]),
            body(&post["responses"]["200"])
        );
    }
    text + "}\n"
}

/// A field that a result may lack is left out when it has no value, and so is never null.
fn drop_optional_nulls(value: &mut Value) {
    let optional: Vec<_> = entries(&value["properties"])
        .map(|(name, _)| name.clone())
        .filter(|name| !is_required(value, name))
        .collect();
    for name in optional {
        for key in ["type", "anyOf"] {
            if let Some(Value::Array(choices)) = value["properties"][&name].get_mut(key) {
                choices.retain(|choice| choice != "null" && choice["type"] != "null");
            }
        }
    }
    match value {
        Value::Object(fields) => fields.values_mut().for_each(drop_optional_nulls),
        Value::Array(items) => items.iter_mut().for_each(drop_optional_nulls),
        _ => {}
    }
}

fn comment(schema: &Value, indent: &str) -> String {
    let description = schema["description"]
        .as_str()
        .map(|text| text.replace('\n', " ").replace("*/", "*\\/"));
    description
        .map(|text| format!("{indent}/** {text} */\n"))
        .unwrap_or_default()
}

/// A schema may be a reference, a type of its own and a choice at once, and then all of them hold.
fn type_of(schema: &Value, indent: &str) -> String {
    let mut parts = Vec::new();
    if let Some(reference) = schema["$ref"].as_str() {
        parts.extend(reference.rsplit('/').next().map(str::to_owned));
    }
    if let Some(constant) = schema.get("const") {
        parts.push(constant.to_string());
    } else if let Some(values) = schema["enum"].as_array() {
        parts.push(union(values.iter().map(Value::to_string)));
    } else if let Some(names) = schema["type"].as_array() {
        parts.push(union(
            names.iter().map(|name| named_type(name, schema, indent)),
        ));
    } else if let Some(name) = schema.get("type") {
        parts.push(named_type(name, schema, indent));
    }
    for choices in ["oneOf", "anyOf"]
        .into_iter()
        .filter_map(|key| schema[key].as_array())
    {
        parts.push(union(choices.iter().map(|choice| type_of(choice, indent))));
    }
    if parts.is_empty() {
        "unknown".into()
    } else {
        parts.join(" & ")
    }
}

fn union(choices: impl Iterator<Item = String>) -> String {
    match &choices.collect::<Vec<_>>()[..] {
        [only] => only.clone(),
        several => format!("({})", several.join(" | ")),
    }
}

fn named_type(name: &Value, schema: &Value, indent: &str) -> String {
    match name.as_str().unwrap() {
        "integer" => "number".into(),
        "array" => array(schema, indent),
        "object" => object(schema, indent),
        same => same.into(),
    }
}

fn array(schema: &Value, indent: &str) -> String {
    let item = type_of(&schema["items"], indent);
    let length = schema["maxItems"]
        .as_u64()
        .filter(|_| schema["minItems"] == schema["maxItems"]);
    let items: Vec<_> = match (schema["prefixItems"].as_array(), length) {
        (Some(items), _) => items.iter().map(|item| type_of(item, indent)).collect(),
        (None, Some(length)) => vec![item; length as usize],
        (None, None) => return format!("Array<{item}>"),
    };
    format!("[{}]", items.join(", "))
}

fn object(schema: &Value, indent: &str) -> String {
    if let Some(values) = schema
        .get("additionalProperties")
        .filter(|values| **values != false)
    {
        return format!("Record<string, {}>", type_of(values, indent));
    }
    let inner = format!("{indent}  ");
    let mut fields = String::new();
    for (name, field) in entries(&schema["properties"]) {
        let optional = if is_required(schema, name) { "" } else { "?" };
        fields += &format!(
            "{}{inner}{name}{optional}: {};\n",
            comment(field, &inner),
            type_of(field, &inner)
        );
    }
    if fields.is_empty() {
        "Record<string, never>".into()
    } else {
        format!("{{\n{fields}{indent}}}")
    }
}
