//! Anthropic's Messages API.

use reqwest::RequestBuilder;
use serde_json::{Value, json};

use super::{Call, Decoder, Wire, append, count, declare, items, native, push_blocks, text};
use crate::provider::sink::Sink;
use crate::provider::{Failure, Message, Stop, Turn, Usage};

/// The API has no default for the length of a reply.
const DEFAULT_MAX_TOKENS: u32 = 16_000;

pub(super) struct Anthropic;

impl Wire for Anthropic {
    fn encode(&self, call: &Call) -> (String, Value) {
        let Call {
            endpoint,
            request,
            stream,
            ..
        } = call;
        let mut messages = Vec::new();
        for message in &request.messages {
            let role = if matches!(message, Message::Assistant(_)) {
                "assistant"
            } else {
                "user"
            };
            push_blocks(&mut messages, role, "content", blocks(message));
        }
        // Marking the last block lets the next turn read all of this one from the cache.
        if let Some(block) = messages
            .last_mut()
            .and_then(|last| last["content"].as_array_mut()?.last_mut())
        {
            block["cache_control"] = json!({"type": "ephemeral"});
        }
        let mut body = json!({
            "model": endpoint.model,
            "max_tokens": endpoint.max_output_tokens.unwrap_or(DEFAULT_MAX_TOKENS),
            "stream": stream,
            "messages": messages,
        });
        if !request.system.is_empty() {
            body["system"] = json!(request.system);
        }
        if !request.tools.is_empty() {
            body["tools"] = request
                .tools
                .iter()
                .map(|tool| declare(tool, "input_schema"))
                .collect();
        }
        if let Some(effort) = call.thinking {
            body["thinking"] = json!({"type": "adaptive"});
            body["output_config"] = json!({"effort": effort});
        }
        ("/messages".into(), body)
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::new(Blocks::default())
    }

    fn models_path(&self) -> &'static str {
        "/models?limit=1000"
    }

    fn authorize(&self, request: RequestBuilder, key: Option<&str>) -> RequestBuilder {
        key.iter().fold(
            request.header("anthropic-version", "2023-06-01"),
            |request, key| request.header("x-api-key", *key),
        )
    }
}

fn blocks(message: &Message) -> Vec<Value> {
    match message {
        Message::User { text, images } => images
            .iter()
            .map(|image| {
                let source =
                    json!({"type": "base64", "media_type": image.media_type, "data": image.base64});
                json!({"type": if image.is_pdf() { "document" } else { "image" }, "source": source})
            })
            .chain(text_block(text))
            .collect(),
        Message::Assistant(turn) => {
            native(turn).map_or_else(|| rebuild(turn), |blocks| items(blocks).to_vec())
        }
        Message::Tool(results) => results
            .iter()
            .map(|result| {
                json!({
                    "type": "tool_result",
                    "tool_use_id": tool_id(&result.call_id),
                    "content": result.content,
                    "is_error": result.is_error,
                })
            })
            .collect(),
    }
}

fn rebuild(turn: &Turn) -> Vec<Value> {
    let calls = turn.calls.iter().map(|call| {
        json!({"type": "tool_use", "id": tool_id(&call.id), "name": call.name, "input": call.arguments_object()})
    });
    text_block(&turn.text).into_iter().chain(calls).collect()
}

/// An empty text block is refused.
fn text_block(text: &str) -> Option<Value> {
    (!text.trim().is_empty()).then(|| json!({"type": "text", "text": text}))
}

/// Ids made by other providers may hold characters that this one refuses.
fn tool_id(id: &str) -> String {
    id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

#[derive(Default)]
struct Blocks {
    blocks: Vec<Value>,
    partial_json: String,
}

impl Decoder for Blocks {
    fn feed(&mut self, event: Value, sink: &mut Sink) -> Result<(), Failure> {
        match text(&event["type"]) {
            "message_start" => read_usage(&event["message"]["usage"], sink),
            "content_block_start" => self.start(&event["content_block"], sink),
            "content_block_delta" => self.extend(&event["delta"], sink),
            "content_block_stop" => self.stop(sink),
            "message_delta" => end(&event["delta"], &event["usage"], sink),
            "message" => {
                items(&event["content"])
                    .iter()
                    .for_each(|block| self.start(block, sink));
                end(&event, &event["usage"], sink);
            }
            _ => {}
        }
        Ok(())
    }

    fn into_native(mut self: Box<Self>) -> Option<Value> {
        self.blocks
            .retain(|block| block["type"] != "text" || !text(&block["text"]).trim().is_empty());
        Some(self.blocks.into())
    }
}

impl Blocks {
    fn start(&mut self, block: &Value, sink: &mut Sink) {
        match text(&block["type"]) {
            "text" => sink.text(text(&block["text"])),
            "thinking" => sink.thinking(text(&block["thinking"])),
            "tool_use" => sink.call(text(&block["id"]), text(&block["name"]), &block["input"]),
            _ => {}
        }
        if block.is_object() {
            self.blocks.push(block.clone());
        }
    }

    fn extend(&mut self, delta: &Value, sink: &mut Sink) {
        sink.text(text(&delta["text"]));
        sink.thinking(text(&delta["thinking"]));
        self.partial_json.push_str(text(&delta["partial_json"]));
        let Some(block) = self.blocks.last_mut() else {
            return;
        };
        for field in ["text", "thinking", "signature"] {
            if let Some(more) = delta[field].as_str() {
                append(&mut block[field], more);
            }
        }
    }

    fn stop(&mut self, sink: &mut Sink) {
        let arguments = std::mem::take(&mut self.partial_json);
        if let (Some(block), Some(call)) = (self.blocks.last_mut(), sink.turn.calls.last_mut())
            && !arguments.is_empty()
        {
            call.arguments = arguments;
            block["input"] = call.arguments_object();
        }
    }
}

fn end(message: &Value, usage: &Value, sink: &mut Sink) {
    read_usage(usage, sink);
    sink.stop = message["stop_reason"].as_str().map(|reason| match reason {
        "max_tokens" | "model_context_window_exceeded" => Stop::Length,
        "refusal" => Stop::Refused,
        _ => Stop::End,
    });
}

/// Counts are running totals, and a later event may leave some out.
fn read_usage(usage: &Value, sink: &mut Sink) {
    let Usage {
        input,
        output,
        cached,
    } = anthropic_usage(usage);
    sink.usage.input = sink.usage.input.max(input);
    sink.usage.cached = sink.usage.cached.max(cached);
    sink.usage.output = sink.usage.output.max(output);
}

/// Anthropic counts a prompt in three parts.
pub(crate) fn anthropic_usage(usage: &Value) -> Usage {
    let cached = count(&usage["cache_read_input_tokens"]);
    let input =
        count(&usage["input_tokens"]) + count(&usage["cache_creation_input_tokens"]) + cached;
    Usage {
        input,
        output: count(&usage["output_tokens"]),
        cached,
    }
}
