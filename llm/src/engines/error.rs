//! Why an engine cannot be used.

use schemars::JsonSchema;
use serde::Serialize;

/// An engine is unknown, is not installed or may not run.
#[derive(Debug, Serialize, JsonSchema, thiserror::Error)]
#[error("{message}")]
pub struct EngineError {
    /// A stable name for programs to act on.
    pub code: &'static str,
    /// What went wrong.
    pub message: String,
    /// What to do about it.
    pub hint: Option<String>,
}

impl EngineError {
    pub(super) fn new(
        code: &'static str,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Self {
        Self {
            code,
            message: message.into(),
            hint: Some(hint.into()),
        }
    }
}

impl From<notegraph_vault::Error> for EngineError {
    fn from(error: notegraph_vault::Error) -> Self {
        Self {
            code: error.code(),
            message: error.to_string(),
            hint: error.hint(),
        }
    }
}
