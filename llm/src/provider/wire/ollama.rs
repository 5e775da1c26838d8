//! Ollama's own chat API.

use serde_json::{Value, json};

use super::{Call, Decoder, Wire, count, function_tools, items, system_message, text};
use crate::provider::sink::Sink;
use crate::provider::{Failure, Message, Stop};

pub(super) struct Ollama;

impl Wire for Ollama {
    fn encode(&self, call: &Call) -> (String, Value) {
        let Call {
            endpoint,
            request,
            stream,
            ..
        } = call;
        let mut messages = system_message(request);
        messages.extend(request.messages.iter().flat_map(encode_message));
        let mut body = json!({
            "model": endpoint.model,
            "messages": messages,
            "stream": stream,
            // Without these, Ollama silently drops whatever does not fit its small default context.
            "options": {"num_ctx": call.context_tokens},
            "truncate": false,
            "shift": false,
        });
        function_tools(&mut body, &request.tools);
        if let Some(limit) = endpoint.max_output_tokens {
            body["options"]["num_predict"] = json!(limit);
        }
        if let Some(level) = call.thinking {
            // That family takes only a level, and Ollama may refuse a level for any other.
            body["think"] = if endpoint.model.contains("gpt-oss") {
                json!(level)
            } else {
                json!(true)
            };
        }
        ("/api/chat".into(), body)
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::new(Ollama)
    }

    fn models_path(&self) -> &'static str {
        "/api/tags"
    }
}

fn encode_message(message: &Message) -> Vec<Value> {
    match message {
        Message::User { text, images } => {
            let mut message = json!({"role": "user", "content": text});
            if !images.is_empty() {
                message["images"] = images.iter().map(|image| image.base64.as_str()).collect();
            }
            vec![message]
        }
        Message::Assistant(turn) => {
            let mut message = json!({"role": "assistant", "content": turn.text});
            if !turn.calls.is_empty() {
                let calls = turn.calls.iter();
                message["thinking"] = json!(turn.thinking);
                message["tool_calls"] = calls
                    .map(
                        |call| json!({"function": {"name": call.name, "arguments": call.arguments_object()}}),
                    )
                    .collect();
            }
            vec![message]
        }
        Message::Tool(results) => results
            .iter()
            .map(|result| json!({"role": "tool", "tool_name": result.name, "content": result.content}))
            .collect(),
    }
}

impl Decoder for Ollama {
    fn feed(&mut self, event: Value, sink: &mut Sink) -> Result<(), Failure> {
        let message = &event["message"];
        sink.thinking(text(&message["thinking"]));
        sink.text(text(&message["content"]));
        for call in items(&message["tool_calls"]) {
            sink.call(
                text(&call["id"]),
                text(&call["function"]["name"]),
                &call["function"]["arguments"],
            );
        }
        if event["done"] == true {
            sink.usage.input = count(&event["prompt_eval_count"]);
            sink.usage.output = count(&event["eval_count"]);
            sink.stop = Some(if event["done_reason"] == "length" {
                Stop::Length
            } else {
                Stop::End
            });
        }
        Ok(())
    }

    fn into_native(self: Box<Self>) -> Option<Value> {
        None
    }
}
