//! How a command ends.

use std::io::Write;

use serde::Serialize;

use super::output::{BAD, plain};

pub(crate) type Result<T> = std::result::Result<T, Failure>;

/// How a command that did not fail ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Outcome {
    Done,
    /// No hits, or only weak ones.
    NothingFound,
}

impl Outcome {
    pub fn found(any: bool) -> Self {
        if any { Self::Done } else { Self::NothingFound }
    }
}

/// Any error, as it is shown.
#[derive(Debug, Serialize)]
pub(crate) struct Failure {
    pub code: &'static str,
    pub message: String,
    pub hint: Option<String>,
}

impl Failure {
    pub fn new(code: &'static str, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            hint: Some(hint.into()),
        }
    }

    /// Whether the reader of stdout has gone, as `head` does, which is no error.
    pub fn is_closed_pipe(&self) -> bool {
        self.code == "closed_pipe"
    }

    /// Writes it to stderr, and with `json` to stdout too.
    pub fn report(&self, json: bool) {
        // There is nowhere left to report a failure to write these.
        if json {
            let _ = writeln!(
                std::io::stdout(),
                "{}",
                serde_json::json!({ "error": self })
            );
        }
        let hint = self
            .hint
            .as_ref()
            .map(|hint| format!("\n  hint: {}", plain(hint)))
            .unwrap_or_default();
        let _ = writeln!(
            anstream::stderr(),
            "{BAD}error[{}]{BAD:#}: {}{hint}",
            self.code,
            plain(&self.message)
        );
    }
}

macro_rules! from_coded {
    ($($error:ty),* $(,)?) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                Self { code: error.code(), message: error.to_string(), hint: error.hint() }
            }
        }
    )*};
}

from_coded!(
    notegraph_vault::Error,
    notegraph_embed::Error,
    notegraph_indexer::Error,
    notegraph_indexer::StoreError,
    notegraph_query::Error,
    notegraph_agent::Error
);

impl From<notegraph_agent::ops::Failure> for Failure {
    fn from(
        notegraph_agent::ops::Failure {
            code,
            message,
            hint,
        }: notegraph_agent::ops::Failure,
    ) -> Self {
        Self {
            code,
            message,
            hint,
        }
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        let code = if error.kind() == std::io::ErrorKind::BrokenPipe {
            "closed_pipe"
        } else {
            "io"
        };
        Self {
            code,
            message: error.to_string(),
            hint: None,
        }
    }
}
