//! What is said to a model and what it says back, in no provider's format.

use std::ops::AddAssign;

use base64::prelude::{BASE64_STANDARD, Engine};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Everything a model is shown for one turn.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ChatRequest {
    /// Standing instructions. Keep them the same from turn to turn: providers cache by prefix.
    pub system: String,
    /// The history, oldest first.
    pub messages: Vec<Message>,
    /// The tools that the model may call.
    pub tools: Vec<ToolSpec>,
}

/// One step of a history.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Message {
    /// Said by the person, or by notegraph on their side.
    User {
        /// The words.
        text: String,
        /// Pictures shown with them.
        images: Vec<Image>,
    },
    /// Said by a model.
    Assistant(Turn),
    /// The results of every call in the turn before.
    Tool(Vec<ToolResult>),
}

impl Message {
    /// A user message of text alone.
    pub fn user(text: impl Into<String>) -> Self {
        Self::User {
            text: text.into(),
            images: Vec::new(),
        }
    }
}

/// A picture or a PDF in a message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Image {
    /// Such as `image/png`.
    pub media_type: String,
    /// The file, in standard base64.
    pub base64: String,
}

impl Image {
    const PDF: &str = "application/pdf";

    /// The file, if it is of a kind that models read. Its bytes decide: providers refuse a wrong label.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let picture = notegraph_extract::image_type(bytes).filter(|kind| *kind != "image/tiff");
        let media_type = picture.or(bytes.starts_with(b"%PDF").then_some(Self::PDF))?;
        Some(Self {
            media_type: media_type.into(),
            base64: BASE64_STANDARD.encode(bytes),
        })
    }

    /// Whether it is a PDF and no picture.
    pub fn is_pdf(&self) -> bool {
        self.media_type == Self::PDF
    }

    pub(super) fn data_url(&self) -> String {
        format!("data:{};base64,{}", self.media_type, self.base64)
    }
}

/// What a model said in one turn.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Turn {
    /// The words meant for the person.
    pub text: String,
    /// Its reasoning, where the provider shows any.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub thinking: String,
    /// The tools that it wants run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ToolCall>,
    /// The same turn as the provider sent it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replay: Option<Replay>,
}

/// A turn in its provider's own form, with the signatures that the provider wants back.
///
/// Signatures hold only for the model and history that they were made with. When either differs,
/// the turn is rebuilt from its text and calls instead.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Replay {
    /// A hash of the model, instructions, tools and messages before the turn.
    pub after: String,
    /// The provider's content blocks, items or parts.
    pub native: Value,
}

/// A tool as a model sees it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ToolSpec {
    /// What the model calls it by.
    pub name: String,
    /// When and how to use it.
    pub description: String,
    /// A JSON Schema of its arguments.
    pub parameters: Value,
}

/// A model's request to run a tool.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ToolCall {
    /// Ties the result to the call. Made up here when the provider gives none.
    pub id: String,
    /// The tool.
    pub name: String,
    /// JSON text as the model wrote it, which may be invalid.
    pub arguments: String,
}

impl ToolCall {
    /// The arguments for providers that take an object and nothing else back.
    pub(super) fn arguments_object(&self) -> Value {
        Value::Object(serde_json::from_str(&self.arguments).unwrap_or_default())
    }
}

/// What a tool answered.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ToolResult {
    /// The id of the call.
    pub call_id: String,
    /// The tool.
    pub name: String,
    /// Its output, or its error.
    pub content: String,
    /// Whether it failed.
    #[serde(default)]
    pub is_error: bool,
}

/// A finished turn.
#[derive(Clone, Debug, PartialEq)]
pub struct Reply {
    /// What was said.
    pub turn: Turn,
    /// Why it ended.
    pub stop: Stop,
    /// What it cost, as the provider counted.
    pub usage: Usage,
}

/// Why a model stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// It had finished.
    End,
    /// It waits for the results of its calls. No other stop comes with calls.
    ToolCalls,
    /// It ran out of room.
    Length,
    /// The provider declined to go on.
    Refused,
}

/// Tokens spent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Usage {
    /// The whole prompt, cached or not.
    pub input: u64,
    /// The reply, with its reasoning.
    pub output: u64,
    /// The part of `input` that the provider read from its cache.
    pub cached: u64,
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input += other.input;
        self.output += other.output;
        self.cached += other.cached;
    }
}

/// A piece of a turn in progress.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Delta {
    /// More of the text.
    Text {
        /// The new words.
        text: String,
    },
    /// More of the reasoning.
    Thinking {
        /// The new words.
        text: String,
    },
    /// The turn starts again: discard what was shown of it.
    Retry {
        /// What went wrong.
        reason: String,
        /// The pause before the next attempt.
        wait_ms: u64,
    },
}
