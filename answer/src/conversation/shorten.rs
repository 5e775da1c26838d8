//! Cuts a tool's result down to size. JSON stays JSON, and keeps its ids and totals.

use notegraph_query::evidence::clip_to_tokens;
use notegraph_text::estimate_tokens;
use serde_json::Value;

const CUT: &str = "(The rest was cut to fit the context.)";
/// Text of this many bytes or fewer, such as a path, is worth more whole than halved.
const SHORT_TEXT: usize = 160;

/// `result` in about `tokens`, with a word on what has been cut.
pub(super) fn shortened(result: &str, tokens: usize) -> String {
    if estimate_tokens(result) <= tokens {
        return result.to_owned();
    }
    let Ok(mut json @ Value::Object(_)) = serde_json::from_str(result) else {
        return format!("{}\n{CUT}", clip_to_tokens(result, tokens));
    };
    json["cut"] = CUT.into();
    while estimate_tokens(&json.to_string()) > tokens && halve_largest(&mut json) {}
    json.to_string()
}

/// Halves the largest list or text in `value`. Returns false if there is none left to halve.
fn halve_largest(value: &mut Value) -> bool {
    match value {
        Value::String(text) if text.len() > SHORT_TEXT => {
            text.truncate(text.floor_char_boundary(text.len() / 2));
            true
        }
        Value::Array(items) if items.len() > 1 => {
            items.truncate(items.len() / 2);
            true
        }
        Value::Array(items) => items.iter_mut().any(halve_largest),
        Value::Object(fields) => {
            let mut fields: Vec<&mut Value> = fields.values_mut().collect();
            fields.sort_by_cached_key(|field| field.to_string().len());
            fields.into_iter().rev().any(halve_largest)
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_result_that_is_cut_is_still_json_with_its_id() {
        let results = [
            json!({"text": "가마 kiln ".repeat(900), "id": "S4"}),
            json!({"rows": vec![json!({"path": "Kiln.md"}); 900], "id": "S4"}),
        ];
        for result in results {
            let short = shortened(&result.to_string(), 100);
            assert!(estimate_tokens(&short) <= 100, "{short}");
            let short: Value = serde_json::from_str(&short).unwrap();
            assert_eq!((&short["id"], &short["cut"]), (&json!("S4"), &json!(CUT)));
        }
    }
}
