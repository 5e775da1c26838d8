//! Google's `generateContent` API.

use reqwest::RequestBuilder;
use serde_json::{Value, json};

use super::{Call, Decoder, Wire, count, declare, items, native, push_blocks, text};
use crate::provider::sink::Sink;
use crate::provider::{Failure, FailureKind, Message, Stop, Turn, Usage};

/// What Google accepts in place of a signature, for a call that another model made.
const NO_SIGNATURE: &str = "skip_thought_signature_validator";

/// Reasons to stop that are no refusal, so that another try may succeed.
const SLIPS: [&str; 5] = [
    "MALFORMED_FUNCTION_CALL",
    "MALFORMED_RESPONSE",
    "UNEXPECTED_TOOL_CALL",
    "TOO_MANY_TOOL_CALLS",
    "OTHER",
];

pub(super) struct Gemini;

impl Wire for Gemini {
    fn encode(&self, call: &Call) -> (String, Value) {
        let Call {
            endpoint,
            request,
            stream,
            ..
        } = call;
        let mut contents = Vec::new();
        for message in &request.messages {
            let role = if matches!(message, Message::Assistant(_)) {
                "model"
            } else {
                "user"
            };
            let mut parts = parts(message, contents.last());
            if let Some(response) = last_response(&mut contents).filter(|_| role == "user") {
                // A file that a tool gives belongs inside its response.
                let files: Vec<Value> = parts
                    .extract_if(.., |part| part.get("inlineData").is_some())
                    .collect();
                if !files.is_empty() {
                    response["parts"] = files.into();
                }
            }
            push_blocks(&mut contents, role, "parts", parts);
        }
        let mut body = json!({"contents": contents});
        if !request.system.is_empty() {
            body["systemInstruction"] = json!({"parts": [{"text": request.system}]});
        }
        if !request.tools.is_empty() {
            let tools: Value = request
                .tools
                .iter()
                .map(|tool| declare(tool, "parametersJsonSchema"))
                .collect();
            body["tools"] = json!([{"functionDeclarations": tools}]);
        }
        if let Some(limit) = endpoint.max_output_tokens {
            body["generationConfig"]["maxOutputTokens"] = json!(limit);
        }
        if let Some(level) = call.thinking {
            body["generationConfig"]["thinkingConfig"] =
                json!({"includeThoughts": true, "thinkingLevel": level});
        }
        let model = endpoint
            .model
            .trim_start_matches("models/")
            .replace(['/', '?', '#', '\\'], "-");
        let method = if *stream {
            "streamGenerateContent?alt=sse"
        } else {
            "generateContent"
        };
        (format!("/models/{model}:{method}"), body)
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::new(Parts::default())
    }

    fn models_path(&self) -> &'static str {
        "/models?pageSize=1000"
    }

    fn authorize(&self, request: RequestBuilder, key: Option<&str>) -> RequestBuilder {
        key.iter().fold(request, |request, key| {
            request.header("x-goog-api-key", *key)
        })
    }
}

/// The tool's response with which the history ends, if it ends with one.
fn last_response(contents: &mut [Value]) -> Option<&mut Value> {
    let parts = contents.last_mut()?["parts"].as_array_mut()?;
    parts.last_mut()?.get_mut("functionResponse")
}

fn parts(message: &Message, before: Option<&Value>) -> Vec<Value> {
    match message {
        Message::User { text, images } => images
            .iter()
            .map(
                |image| json!({"inlineData": {"mimeType": image.media_type, "data": image.base64}}),
            )
            .chain([json!({"text": text})])
            .collect(),
        Message::Assistant(turn) => {
            native(turn).map_or_else(|| rebuild(turn), |parts| items(parts).to_vec())
        }
        Message::Tool(results) => results
            .iter()
            .map(|result| {
                let field = if result.is_error { "error" } else { "output" };
                let mut response =
                    json!({"name": result.name, "response": {field: result.content}});
                let calls = before.map_or(&[][..], |turn| items(&turn["parts"]));
                if calls
                    .iter()
                    .any(|part| part["functionCall"]["id"] == *result.call_id)
                {
                    response["id"] = json!(result.call_id);
                }
                json!({"functionResponse": response})
            })
            .collect(),
    }
}

fn rebuild(turn: &Turn) -> Vec<Value> {
    let said = (!turn.text.is_empty()).then(|| json!({"text": turn.text}));
    let calls = turn.calls.iter().map(|call| {
        json!({"functionCall": {"id": call.id, "name": call.name, "args": call.arguments_object()}, "thoughtSignature": NO_SIGNATURE})
    });
    said.into_iter().chain(calls).collect()
}

#[derive(Default)]
struct Parts(Vec<Value>);

impl Decoder for Parts {
    fn feed(&mut self, event: Value, sink: &mut Sink) -> Result<(), Failure> {
        let candidate = &event["candidates"][0];
        for part in items(&candidate["content"]["parts"]) {
            if let Some(call) = part.get("functionCall") {
                sink.call(text(&call["id"]), text(&call["name"]), &call["args"]);
            } else if part["thought"] == true {
                sink.thinking(text(&part["text"]));
            } else {
                sink.text(text(&part["text"]));
            }
            if *part != json!({"text": ""}) {
                self.0.push(part.clone());
            }
        }
        if let Some(usage) = event.get("usageMetadata") {
            sink.usage = Usage {
                input: count(&usage["promptTokenCount"]),
                output: count(&usage["candidatesTokenCount"]) + count(&usage["thoughtsTokenCount"]),
                cached: count(&usage["cachedContentTokenCount"]),
            };
        }
        sink.stop = match text(&candidate["finishReason"]) {
            "" if event["promptFeedback"]["blockReason"].is_string() => Some(Stop::Refused),
            "" => sink.stop,
            "STOP" => Some(Stop::End),
            "MAX_TOKENS" => Some(Stop::Length),
            reason if SLIPS.contains(&reason) => {
                let detail = format!("the model's reply went wrong ({reason})");
                return Err(Failure::new(FailureKind::Unavailable, detail));
            }
            _ => Some(Stop::Refused),
        };
        Ok(())
    }

    fn into_native(self: Box<Self>) -> Option<Value> {
        Some(self.0.into())
    }
}
