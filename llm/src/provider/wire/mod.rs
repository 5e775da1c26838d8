//! Each provider's wire format: pure functions between our messages and its JSON.

mod anthropic;
mod chat;
mod gemini;
mod ollama;
mod responses;

use reqwest::RequestBuilder;
use serde_json::{Value, json};

pub(crate) use self::anthropic::anthropic_usage;
use super::sink::Sink;
use super::{ChatRequest, Endpoint, Failure, Protocol, Thinking, ToolSpec, Turn};
use crate::json::{count, items, text};

/// One request, as a wire format needs it.
pub(super) struct Call<'a> {
    pub endpoint: &'a Endpoint,
    /// Holds a [`super::Replay`] only where it is valid.
    pub request: &'a ChatRequest,
    pub stream: bool,
    /// Whether to ask for usage in a stream, which some servers refuse.
    pub stream_usage: bool,
    /// How hard to think, unless the model has refused to be told.
    pub thinking: Option<Thinking>,
    /// Whether to ask for a summary of the reasoning, which not every account may have.
    pub thinking_summary: bool,
    pub context_tokens: usize,
}

pub(super) trait Wire: Sync {
    /// The path under the endpoint's URL, and the body to post there.
    fn encode(&self, call: &Call) -> (String, Value);

    fn decoder(&self) -> Box<dyn Decoder>;

    /// The path that lists models.
    fn models_path(&self) -> &'static str {
        "/models"
    }

    fn authorize(&self, request: RequestBuilder, key: Option<&str>) -> RequestBuilder {
        match key {
            Some(key) => request.bearer_auth(key),
            None => request,
        }
    }
}

pub(super) trait Decoder: Send {
    /// Reads one event of a stream, or a whole reply.
    fn feed(&mut self, event: Value, sink: &mut Sink) -> Result<(), Failure>;

    /// What the provider wants back in place of the turn.
    fn into_native(self: Box<Self>) -> Option<Value>;
}

pub(super) fn wire(protocol: Protocol) -> &'static dyn Wire {
    match protocol {
        Protocol::Anthropic => &anthropic::Anthropic,
        Protocol::Responses => &responses::Responses,
        Protocol::Chat | Protocol::Mistral => &chat::Chat,
        Protocol::Gemini => &gemini::Gemini,
        Protocol::Ollama => &ollama::Ollama,
    }
}

/// The names in a list of models, in any provider's form.
pub(super) fn model_names(list: &Value) -> Vec<String> {
    let chats = |model: &&Value| match model["supportedGenerationMethods"].as_array() {
        Some(methods) => methods.contains(&json!("generateContent")),
        None => true,
    };
    let mut names: Vec<String> = items(list.get("data").unwrap_or(&list["models"]))
        .iter()
        .filter(chats)
        .filter_map(|model| {
            model["id"]
                .as_str()
                .or_else(|| Some(model["name"].as_str()?.trim_start_matches("models/")))
        })
        .map(str::to_owned)
        .collect();
    names.sort();
    names
}

/// Adds to a string field that arrives in fragments.
fn append(field: &mut Value, more: &str) {
    match field {
        Value::String(text) => text.push_str(more),
        _ => *field = more.into(),
    }
}

fn native(turn: &Turn) -> Option<&Value> {
    turn.replay.as_ref().map(|replay| &replay.native)
}

/// A tool's declaration, with its schema under the provider's name for it.
fn declare(tool: &ToolSpec, schema_field: &str) -> Value {
    json!({"name": tool.name, "description": tool.description, schema_field: tool.parameters})
}

/// Declares tools in the form that OpenAI's Chat API and Ollama share.
fn function_tools(body: &mut Value, tools: &[ToolSpec]) {
    if !tools.is_empty() {
        let declared = tools
            .iter()
            .map(|tool| json!({"type": "function", "function": declare(tool, "parameters")}));
        body["tools"] = declared.collect();
    }
}

/// The instructions as a first message, if there are any.
fn system_message(request: &ChatRequest) -> Vec<Value> {
    let message =
        (!request.system.is_empty()).then(|| json!({"role": "system", "content": request.system}));
    message.into_iter().collect()
}

/// Adds blocks to a history whose roles must alternate.
fn push_blocks(history: &mut Vec<Value>, role: &str, field: &str, blocks: Vec<Value>) {
    let last = history.last_mut().filter(|last| last["role"] == role);
    match last.and_then(|last| last[field].as_array_mut()) {
        Some(earlier) => earlier.extend(blocks),
        None if blocks.is_empty() => {}
        None => history.push(json!({"role": role, field: blocks})),
    }
}
