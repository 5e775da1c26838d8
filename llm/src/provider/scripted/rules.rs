//! What the real services refuse, so that a test fails where a person would see an error.

use serde_json::Value;

use crate::json::{items, text};
use crate::provider::Protocol;

/// Why `service`, which speaks `protocol`, would refuse this body.
pub(super) fn refusal(protocol: Protocol, service: &str, body: &Value) -> Option<&'static str> {
    let rules = match protocol {
        Protocol::Anthropic => anthropic(body),
        Protocol::Responses => responses(body),
        Protocol::Gemini => gemini(body),
        Protocol::Ollama => vec![typed_arguments(body)],
        Protocol::Chat | Protocol::Mistral => chat(service, body),
    };
    rules
        .into_iter()
        .find_map(|(is_kept, complaint)| (!is_kept).then_some(complaint))
}

/// Whether a rule is kept, and what the service says if it is not.
type Rule = (bool, &'static str);

fn list(value: &Value) -> impl Iterator<Item = &Value> + Clone {
    items(value).iter()
}

/// The ids that the items of one `kind` have in `field`.
fn ids<'a>(all: impl Iterator<Item = &'a Value>, kind: &str, field: &str) -> Vec<&'a str> {
    all.filter(|item| item["type"] == kind)
        .map(|item| text(&item[field]))
        .collect()
}

fn anthropic(body: &Value) -> Vec<Rule> {
    let blocks = || list(&body["messages"]).flat_map(|message| list(&message["content"]));
    let calls = ids(blocks(), "tool_use", "id");
    let is_plain = |id: &&str| {
        id.chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
    };
    let results = ids(blocks(), "tool_result", "tool_use_id");
    vec![
        (body["max_tokens"].is_u64(), "max_tokens: Field required"),
        (
            results.iter().all(is_plain),
            "tool_use_id: String should match pattern",
        ),
        (
            calls.len() == results.len(),
            "tool_use ids were found without tool_result blocks",
        ),
        (
            ids(blocks(), "text", "text")
                .iter()
                .all(|said| !said.trim().is_empty()),
            "text content blocks must be non-empty",
        ),
    ]
}

fn responses(body: &Value) -> Vec<Rule> {
    let calls = ids(list(&body["input"]), "function_call", "call_id");
    let outputs = ids(list(&body["input"]), "function_call_output", "call_id");
    vec![(calls == outputs, "No tool output found for function call")]
}

fn gemini(body: &Value) -> Vec<Rule> {
    let parts = || list(&body["contents"]).flat_map(|content| list(&content["parts"]));
    let ids = |field| -> Vec<&Value> {
        parts()
            .filter_map(|part| Some(&part.get(field)?["id"]))
            .collect()
    };
    let has =
        |content: &Value, field| list(&content["parts"]).any(|part| part.get(field).is_some());
    let is_signed =
        |content: &Value| !has(content, "functionCall") || has(content, "thoughtSignature");
    let is_mixed = |content: &Value| has(content, "functionResponse") && has(content, "inlineData");
    vec![
        (
            ids("functionCall") == ids("functionResponse"),
            "function responses must match the function calls",
        ),
        (
            list(&body["contents"]).all(is_signed),
            "Function call is missing a thought_signature",
        ),
        (
            !list(&body["contents"]).any(is_mixed),
            "media must be inside the function response",
        ),
    ]
}

fn chat(service: &str, body: &Value) -> Vec<Rule> {
    let messages = items(&body["messages"]);
    let calls = messages
        .iter()
        .flat_map(|message| list(&message["tool_calls"]));
    let calls: Vec<&str> = calls.map(|call| text(&call["id"])).collect();
    let results: Vec<&str> = messages
        .iter()
        .filter_map(|message| message["tool_call_id"].as_str())
        .collect();
    let mut rules = vec![
        (
            calls == results,
            "each tool call must be followed by its tool message",
        ),
        typed_arguments(body),
    ];
    if service == "mistral" {
        let is_valid = |id: &&str| id.len() == 9 && id.chars().all(|c| c.is_ascii_alphanumeric());
        let is_misplaced = |pair: &[Value]| pair[0]["role"] == "tool" && pair[1]["role"] == "user";
        let mut parts = messages
            .iter()
            .flat_map(|message| list(&message["content"]));
        rules.extend([
            (
                calls.iter().all(is_valid),
                "Tool call id must be a-z, A-Z, 0-9, with a length of 9",
            ),
            (
                !messages.windows(2).any(is_misplaced),
                "Unexpected role 'user' after role 'tool'",
            ),
            (
                parts.all(|part| part["type"] != "file"),
                "Input tag 'file' does not match any of the expected tags",
            ),
            (
                ["", "high", "none"].contains(&text(&body["reasoning_effort"])),
                "unsupported value",
            ),
        ]);
    }
    if service == "deepseek" && body.get("tools").is_some() {
        let mut turns = messages
            .iter()
            .filter(|message| message["role"] == "assistant");
        rules.push((
            turns.all(|turn| turn["reasoning_content"].is_string()),
            "The `reasoning_content` must be passed back to the API",
        ));
    }
    rules
}

/// The chat templates of local servers fail on an argument without exactly one type.
fn typed_arguments(body: &Value) -> Rule {
    let schemas = list(&body["tools"])
        .filter_map(|tool| tool["function"]["parameters"]["properties"].as_object());
    let mut arguments = schemas.flat_map(|properties| properties.values());
    (
        arguments.all(|argument| argument["type"].is_string()),
        "Error rendering prompt with jinja template",
    )
}
