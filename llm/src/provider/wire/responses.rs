//! OpenAI's Responses API.

use serde_json::{Value, json};

use super::{Call, Decoder, Wire, count, declare, items, native, text};
use crate::provider::sink::Sink;
use crate::provider::{Failure, Image, Message, Stop, ToolSpec, Usage};

pub(super) struct Responses;

impl Wire for Responses {
    fn encode(&self, call: &Call) -> (String, Value) {
        let Call {
            endpoint,
            request,
            stream,
            ..
        } = call;
        let mut body = json!({
            "model": endpoint.model,
            "instructions": request.system,
            "input": request.messages.iter().flat_map(input_items).collect::<Value>(),
            "stream": stream,
            // Left to itself, the service keeps every request, and so the notes in it, for 30 days.
            "store": false,
        });
        if !request.tools.is_empty() {
            body["tools"] = request.tools.iter().map(function).collect();
        }
        if let Some(limit) = endpoint.max_output_tokens {
            body["max_output_tokens"] = json!(limit);
        }
        if let Some(effort) = call.thinking {
            body["reasoning"] = json!({"effort": effort});
            if call.thinking_summary {
                body["reasoning"]["summary"] = json!("auto");
            }
            body["include"] = json!(["reasoning.encrypted_content"]);
        }
        ("/responses".into(), body)
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::new(Output::default())
    }
}

fn function(tool: &ToolSpec) -> Value {
    let mut declared = declare(tool, "parameters");
    declared["type"] = json!("function");
    // Strict mode, the default here, would make every optional argument required.
    declared["strict"] = json!(false);
    declared
}

fn input_file(image: &Image) -> Value {
    if image.is_pdf() {
        json!({"type": "input_file", "filename": "file.pdf", "file_data": image.data_url()})
    } else {
        json!({"type": "input_image", "image_url": image.data_url()})
    }
}

fn input_items(message: &Message) -> Vec<Value> {
    match message {
        Message::User { text, images } => {
            let images = images.iter().map(input_file);
            let content: Value = images.chain([json!({"type": "input_text", "text": text})]).collect();
            vec![json!({"role": "user", "content": content})]
        }
        Message::Assistant(turn) => {
            if let Some(output) = native(turn) {
                return items(output).to_vec();
            }
            let said = (!turn.text.is_empty()).then(|| json!({"role": "assistant", "content": turn.text}));
            let calls = turn.calls.iter().map(|call| {
                json!({"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments})
            });
            said.into_iter().chain(calls).collect()
        }
        Message::Tool(results) => results
            .iter()
            .map(|result| json!({"type": "function_call_output", "call_id": result.call_id, "output": result.content}))
            .collect(),
    }
}

#[derive(Default)]
struct Output {
    items: Vec<Value>,
    /// Whether the open item's text has come as deltas already.
    streamed: bool,
}

impl Decoder for Output {
    fn feed(&mut self, event: Value, sink: &mut Sink) -> Result<(), Failure> {
        let delta = text(&event["delta"]);
        match text(&event["type"]) {
            "response.output_text.delta" | "response.refusal.delta" => {
                self.streamed = true;
                sink.text(delta);
            }
            "response.reasoning_summary_text.delta" | "response.reasoning_text.delta" => {
                self.streamed = true;
                sink.thinking(delta);
            }
            "response.output_item.done" => self.add(&event["item"], sink),
            "response.completed" | "response.incomplete" | "response.failed" => {
                self.end(&event["response"], sink)?;
            }
            "error" => return Err(Failure::from_event(&event)),
            _ if event["object"] == "response" => self.end(&event, sink)?,
            _ => {}
        }
        Ok(())
    }

    fn into_native(self: Box<Self>) -> Option<Value> {
        // Nothing is stored, so reasoning that came without its content cannot be referred to again.
        let lost =
            |item: &Value| item["type"] == "reasoning" && !item["encrypted_content"].is_string();
        (!self.items.is_empty() && !self.items.iter().any(lost)).then(|| self.items.into())
    }
}

impl Output {
    fn add(&mut self, item: &Value, sink: &mut Sink) {
        let streamed = std::mem::take(&mut self.streamed);
        match text(&item["type"]) {
            "function_call" => sink.call(
                text(&item["call_id"]),
                text(&item["name"]),
                &item["arguments"],
            ),
            "message" if !streamed => {
                for part in items(&item["content"]) {
                    sink.text(text(part.get("text").unwrap_or(&part["refusal"])));
                }
            }
            "reasoning" if !streamed => {
                items(&item["summary"])
                    .iter()
                    .for_each(|part| sink.thinking(text(&part["text"])));
            }
            _ => {}
        }
        self.items.push(item.clone());
    }

    fn end(&mut self, response: &Value, sink: &mut Sink) -> Result<(), Failure> {
        if response["status"] == "failed" || response["error"].is_object() {
            return Err(Failure::from_event(&json!({"error": response["error"]})));
        }
        if self.items.is_empty() {
            let streamed = self.streamed;
            for item in items(&response["output"]) {
                self.streamed = streamed;
                self.add(item, sink);
            }
        }
        let usage = &response["usage"];
        sink.usage = Usage {
            input: count(&usage["input_tokens"]),
            output: count(&usage["output_tokens"]),
            cached: count(&usage["input_tokens_details"]["cached_tokens"]),
        };
        sink.stop = Some(match response["incomplete_details"]["reason"].as_str() {
            None => Stop::End,
            Some("content_filter") => Stop::Refused,
            Some(_) => Stop::Length,
        });
        Ok(())
    }
}
