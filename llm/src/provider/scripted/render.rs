//! A scripted turn as each provider would send it.

use serde_json::{Value, json};

use crate::provider::{Protocol, ToolCall, Turn};

/// What the server signs reasoning and calls with, so that a test can see it come back.
const SIGNATURE: &str = "signed-by-the-server";

pub fn models(path: &str) -> Value {
    if path.ends_with("/api/tags") {
        json!({"models": [{"name": "small"}, {"name": "large"}]})
    } else if path.starts_with("/v1beta") {
        let model = |name, method| json!({"name": format!("models/{name}"), "supportedGenerationMethods": [method]});
        json!({"models": [model("small", "generateContent"), model("large", "generateContent"), model("vectors", "embedContent")]})
    } else if path == "/props" {
        json!({"default_generation_settings": {"n_ctx": 32_768}})
    } else if path == "/api/v0/models" {
        json!({"data": [{"id": "test", "loaded_context_length": 24_000}]})
    } else {
        json!({"data": [{"id": "small"}, {"id": "large", "max_model_len": 65_536}]})
    }
}

/// The reply to a request that did not ask for a stream.
pub fn whole(protocol: Protocol, turn: &Turn) -> Value {
    let calls = turn.calls.iter();
    let thinks = !turn.thinking.is_empty();
    let speaks = !turn.text.is_empty();
    match protocol {
        Protocol::Anthropic => {
            let thinking = thinks.then(
                || json!({"type": "thinking", "thinking": turn.thinking, "signature": SIGNATURE}),
            );
            let text = speaks.then(|| json!({"type": "text", "text": turn.text}));
            let calls = calls.map(|call| json!({"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments_object()}));
            json!({
                "type": "message",
                "content": thinking.into_iter().chain(text).chain(calls).collect::<Value>(),
                "stop_reason": if turn.calls.is_empty() { "end_turn" } else { "tool_use" },
                "usage": {"input_tokens": 70, "cache_read_input_tokens": 30, "output_tokens": 20},
            })
        }
        Protocol::Responses => {
            let summary = json!([{"type": "summary_text", "text": turn.thinking}]);
            let thinking = thinks.then(
                || json!({"type": "reasoning", "summary": summary, "encrypted_content": SIGNATURE}),
            );
            let content = json!([{"type": "output_text", "text": turn.text}]);
            let text = speaks.then(|| json!({"type": "message", "role": "assistant", "phase": "final_answer", "content": content}));
            let calls = calls.map(|call| json!({"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}));
            json!({
                "object": "response",
                "status": "completed",
                "error": null,
                "output": thinking.into_iter().chain(text).chain(calls).collect::<Value>(),
                "usage": {"input_tokens": 100, "output_tokens": 20},
            })
        }
        Protocol::Chat | Protocol::Mistral => json!({
            "choices": [{
                "message": {
                    "content": turn.text,
                    "reasoning_content": turn.thinking,
                    "tool_calls": calls.map(|call| function(call, json!(call.arguments))).collect::<Value>(),
                },
                "finish_reason": if turn.calls.is_empty() { "stop" } else { "tool_calls" },
            }],
            "usage": {"prompt_tokens": 100, "completion_tokens": 20},
        }),
        Protocol::Gemini => {
            let thinking = thinks.then(|| json!({"text": turn.thinking, "thought": true}));
            let text = pieces(&turn.text).map(|piece| json!({"text": piece}));
            let calls = calls.map(|call| json!({"functionCall": {"name": call.name, "args": call.arguments_object()}, "thoughtSignature": SIGNATURE}));
            json!({
                "candidates": [{"content": {"parts": thinking.into_iter().chain(text).chain(calls).collect::<Value>()}, "finishReason": "STOP"}],
                "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 15, "thoughtsTokenCount": 5},
            })
        }
        Protocol::Ollama => json!({
            "message": {
                "content": turn.text,
                "thinking": turn.thinking,
                "tool_calls": calls.map(|call| function(call, call.arguments_object())).collect::<Value>(),
            },
            "done": true,
            "done_reason": "stop",
            "prompt_eval_count": 100,
            "eval_count": 20,
        }),
    }
}

/// The body of a stream, which lacks its last event unless it `ends`.
pub fn stream(protocol: Protocol, turn: &Turn, ends: bool) -> String {
    let whole = whole(protocol, turn);
    let (mut events, last) = match protocol {
        Protocol::Anthropic => anthropic_events(turn, &whole),
        Protocol::Responses => responses_events(turn, &whole),
        Protocol::Chat | Protocol::Mistral => chat_events(turn, &whole),
        Protocol::Gemini => {
            let parts = list(&whole["candidates"][0]["content"]["parts"]);
            let events = parts
                .map(|part| json!({"candidates": [{"content": {"parts": [part]}}]}))
                .collect();
            (events, self::whole(protocol, &Turn::default()))
        }
        Protocol::Ollama => {
            let said = pieces(&turn.text).map(|piece| json!({"content": piece}));
            let messages = [json!({"thinking": turn.thinking})].into_iter().chain(said);
            let messages = messages.chain([json!({"tool_calls": whole["message"]["tool_calls"]})]);
            (
                messages
                    .map(|message| json!({"message": message, "done": false}))
                    .collect(),
                self::whole(protocol, &Turn::default()),
            )
        }
    };
    events.extend(ends.then_some(last));
    let frame = |event: &Value| match (protocol, event["type"].as_str()) {
        (Protocol::Ollama, _) => format!("{event}\n"),
        (_, Some(name)) => format!("event: {name}\ndata: {event}\n\n"),
        (_, None) => format!("data: {event}\r\n\r\n"),
    };
    let close = if ends && protocol == Protocol::Chat {
        "data: [DONE]\n\n"
    } else {
        ""
    };
    events.iter().map(frame).collect::<String>() + close
}

fn anthropic_events(turn: &Turn, whole: &Value) -> (Vec<Value>, Value) {
    let mut events = vec![
        json!({"type": "message_start", "message": {"usage": whole["usage"]}}),
        json!({"type": "ping"}),
    ];
    let mut calls = turn.calls.iter();
    for (index, block) in list(&whole["content"]).enumerate() {
        let (start, deltas): (Value, Vec<Value>) = match block["type"].as_str() {
            Some("thinking") => (
                json!({"type": "thinking", "thinking": ""}),
                vec![
                    json!({"type": "thinking_delta", "thinking": turn.thinking}),
                    json!({"type": "signature_delta", "signature": SIGNATURE}),
                ],
            ),
            Some("text") => (
                json!({"type": "text", "text": ""}),
                pieces(&turn.text)
                    .map(|text| json!({"type": "text_delta", "text": text}))
                    .collect(),
            ),
            _ => {
                let call = calls.next().expect("a block for each call");
                let deltas = pieces(&call.arguments)
                    .map(|json| json!({"type": "input_json_delta", "partial_json": json}));
                (
                    json!({"type": "tool_use", "id": call.id, "name": call.name, "input": {}}),
                    deltas.collect(),
                )
            }
        };
        events.push(json!({"type": "content_block_start", "index": index, "content_block": start}));
        events.extend(
            deltas.iter().map(
                |delta| json!({"type": "content_block_delta", "index": index, "delta": delta}),
            ),
        );
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    (
        events,
        json!({"type": "message_delta", "delta": {"stop_reason": whole["stop_reason"]}, "usage": {"output_tokens": 20}}),
    )
}

fn responses_events(turn: &Turn, whole: &Value) -> (Vec<Value>, Value) {
    let mut events = Vec::new();
    for item in list(&whole["output"]) {
        let (name, text) = match item["type"].as_str() {
            Some("reasoning") => (
                "response.reasoning_summary_text.delta",
                turn.thinking.as_str(),
            ),
            Some("message") => ("response.output_text.delta", turn.text.as_str()),
            _ => (
                "response.function_call_arguments.delta",
                item["arguments"].as_str().unwrap_or_default(),
            ),
        };
        events.extend(pieces(text).map(|delta| json!({"type": name, "delta": delta})));
        events.push(json!({"type": "response.output_item.done", "item": item}));
    }
    (
        events,
        json!({"type": "response.completed", "response": whole}),
    )
}

fn chat_events(turn: &Turn, whole: &Value) -> (Vec<Value>, Value) {
    let mut deltas = vec![json!({"role": "assistant", "reasoning_content": turn.thinking})];
    deltas.extend(pieces(&turn.text).map(|piece| json!({"content": piece})));
    for (index, call) in turn.calls.iter().enumerate() {
        deltas
            .push(json!({"tool_calls": [{"index": index, "id": call.id, "function": {"name": call.name}}]}));
        deltas.extend(pieces(&call.arguments).map(
            |piece| json!({"tool_calls": [{"index": index, "function": {"arguments": piece}}]}),
        ));
    }
    let events = deltas
        .iter()
        .map(|delta| json!({"choices": [{"delta": delta, "finish_reason": null}]}));
    let reason = &whole["choices"][0]["finish_reason"];
    (
        events.collect(),
        json!({"choices": [{"delta": {}, "finish_reason": reason}], "usage": whole["usage"]}),
    )
}

fn function(call: &ToolCall, arguments: Value) -> Value {
    json!({"id": call.id, "function": {"name": call.name, "arguments": arguments}})
}

fn pieces(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive([' ', ':', '。'])
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
