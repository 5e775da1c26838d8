//! OpenAI's Chat Completions API, as Mistral, DeepSeek, OpenRouter and local servers speak it.

use serde_json::{Map, Value, json};

use super::{
    Call, Decoder, Wire, append, count, function_tools, items, native, system_message, text,
};
use crate::provider::sink::{Sink, arguments_text};
use crate::provider::{
    Failure, FailureKind, Image, Message, Protocol, Stop, Thinking, Turn, Usage,
};

pub(super) struct Chat;

impl Wire for Chat {
    fn encode(&self, call: &Call) -> (String, Value) {
        let Call {
            endpoint,
            request,
            stream,
            stream_usage,
            ..
        } = call;
        let mistral = endpoint.provider.protocol == Protocol::Mistral;
        // With tools, DeepSeek wants the reasoning of every earlier turn, whoever wrote it.
        let is_deepseek = [endpoint.provider.name, &endpoint.model]
            .iter()
            .any(|name| name.starts_with("deepseek"));
        let wants_reasoning = is_deepseek && !request.tools.is_empty();
        let mut messages = system_message(request);
        for message in &request.messages {
            match message {
                Message::User { text, images } => {
                    if mistral && messages.last().is_some_and(|last| last["role"] == "tool") {
                        // Mistral refuses a user message straight after a tool's.
                        messages.push(json!({"role": "assistant", "content": "Noted."}));
                    }
                    messages.push(
                        json!({"role": "user", "content": user_content(text, images, mistral)}),
                    );
                }
                Message::Assistant(turn) => {
                    let mut message = assistant(turn, mistral);
                    if wants_reasoning && message.get("reasoning_details").is_none() {
                        message["reasoning_content"] = json!(turn.thinking);
                    }
                    messages.push(message);
                }
                Message::Tool(results) => messages.extend(results.iter().map(|result| {
                    let id = call_id(&result.call_id, mistral);
                    json!({"role": "tool", "tool_call_id": id, "content": result.content})
                })),
            }
        }
        let mut body = json!({"model": endpoint.model, "messages": messages, "stream": stream});
        function_tools(&mut body, &request.tools);
        if *stream && *stream_usage && !mistral {
            body["stream_options"] = json!({"include_usage": true});
        }
        if let Some(limit) = endpoint.max_output_tokens {
            body["max_tokens"] = json!(limit);
        }
        if let Some(effort) = call.thinking {
            // Mistral knows only `high` and `none`.
            body["reasoning_effort"] = match effort {
                Thinking::Low if mistral => json!("none"),
                Thinking::Medium if mistral => json!("high"),
                _ => json!(effort),
            };
        }
        ("/chat/completions".into(), body)
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::new(Choice::default())
    }
}

/// Plain text where it will do: not every server takes a list of parts.
fn user_content(text: &str, images: &[Image], mistral: bool) -> Value {
    if images.is_empty() {
        return text.into();
    }
    let images = images.iter().map(|image| match image.is_pdf() {
        true if mistral => json!({"type": "document_url", "document_url": image.data_url()}),
        true => {
            json!({"type": "file", "file": {"filename": "file.pdf", "file_data": image.data_url()}})
        }
        false => json!({"type": "image_url", "image_url": {"url": image.data_url()}}),
    });
    images
        .chain([json!({"type": "text", "text": text})])
        .collect()
}

fn assistant(turn: &Turn, mistral: bool) -> Value {
    let mut message = native(turn)
        .filter(|fields| fields.is_object())
        .cloned()
        .unwrap_or_default();
    message["role"] = json!("assistant");
    message["content"] = json!(turn.text);
    if !turn.calls.is_empty() {
        let calls = turn.calls.iter().map(|call| {
            // Servers parse old arguments to fill their templates, and fail on broken ones.
            let valid = serde_json::from_str::<Map<String, Value>>(&call.arguments).is_ok();
            let function =
                json!({"name": call.name, "arguments": if valid { &call.arguments } else { "{}" }});
            json!({"id": call_id(&call.id, mistral), "type": "function", "function": function})
        });
        message["tool_calls"] = calls.collect();
    }
    message
}

/// Mistral takes only ids of nine letters and digits.
fn call_id(id: &str, mistral: bool) -> String {
    if mistral && !(id.len() == 9 && id.bytes().all(|byte| byte.is_ascii_alphanumeric())) {
        blake3::hash(id.as_bytes()).to_hex()[..9].to_owned()
    } else {
        id.to_owned()
    }
}

#[derive(Default)]
struct Choice {
    /// The server's `index` of each call so far.
    indexes: Vec<Option<u64>>,
    reasoning_content: String,
    reasoning_details: Vec<Value>,
}

impl Decoder for Choice {
    fn feed(&mut self, event: Value, sink: &mut Sink) -> Result<(), Failure> {
        let choice = &event["choices"][0];
        let said = choice.get("delta").unwrap_or(&choice["message"]);
        self.reasoning_content
            .push_str(text(&said["reasoning_content"]));
        sink.thinking(
            said["reasoning_content"]
                .as_str()
                .unwrap_or(text(&said["reasoning"])),
        );
        items(&said["reasoning_details"])
            .iter()
            .for_each(|detail| self.add_detail(detail));
        sink.text(text(&said["content"]));
        for part in items(&said["content"]) {
            items(&part["thinking"])
                .iter()
                .for_each(|thought| sink.thinking(text(&thought["text"])));
            sink.text(text(&part["text"]));
        }
        items(&said["tool_calls"])
            .iter()
            .for_each(|fragment| self.add_call(fragment, sink));
        if let Some(usage) = event.get("usage").filter(|usage| usage.is_object()) {
            sink.usage = Usage {
                input: count(&usage["prompt_tokens"]),
                output: count(&usage["completion_tokens"]),
                cached: count(&usage["prompt_tokens_details"]["cached_tokens"]),
            };
        }
        sink.stop = match text(&choice["finish_reason"]) {
            "" if choice.get("delta").is_none() && choice["message"].is_object() => Some(Stop::End),
            "" => sink.stop,
            "length" | "model_length" => Some(Stop::Length),
            "content_filter" => Some(Stop::Refused),
            "error" | "insufficient_system_resource" => {
                let detail = choice["error"]["message"]
                    .as_str()
                    .unwrap_or("it stopped on an error");
                return Err(Failure::new(FailureKind::Unavailable, detail));
            }
            _ => Some(Stop::End),
        };
        Ok(())
    }

    fn into_native(self: Box<Self>) -> Option<Value> {
        if !self.reasoning_details.is_empty() {
            Some(json!({"reasoning_details": self.reasoning_details}))
        } else {
            // DeepSeek wants the reasoning back with the calls that it led to.
            let wanted = !self.reasoning_content.is_empty() && !self.indexes.is_empty();
            wanted.then(|| json!({"reasoning_content": self.reasoning_content}))
        }
    }
}

impl Choice {
    fn add_call(&mut self, fragment: &Value, sink: &mut Sink) {
        let index = fragment["index"].as_u64();
        let id = text(&fragment["id"]);
        let function = &fragment["function"];
        let name = text(&function["name"]);
        // Some servers give every call the same index, or none; a new id or name then tells them apart.
        let open = self
            .indexes
            .iter()
            .rposition(|&known| known == index)
            .filter(|&at| {
                name.is_empty()
                    || if id.is_empty() {
                        index.is_some()
                    } else {
                        sink.turn.calls[at].id == id
                    }
            });
        if let Some(at) = open {
            sink.turn.calls[at]
                .arguments
                .push_str(&arguments_text(&function["arguments"]));
        } else {
            self.indexes.push(index);
            sink.call(id, name, &function["arguments"]);
        }
    }

    /// OpenRouter streams each block of reasoning in fragments, and wants the block back whole.
    fn add_detail(&mut self, detail: &Value) {
        let Some(fields) = detail.as_object() else {
            return;
        };
        let same = |last: &&mut Value| {
            last["type"] == detail["type"]
                && last["index"] == detail["index"]
                && detail["data"].is_null()
        };
        let Some(block) = self.reasoning_details.last_mut().filter(same) else {
            return self.reasoning_details.push(detail.clone());
        };
        for (field, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
            match field.as_str() {
                "text" | "summary" => append(&mut block[field], text(value)),
                _ => block[field] = value.clone(),
            }
        }
    }
}
