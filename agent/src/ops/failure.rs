//! Why an operation failed, in the form that goes over the wire and back to a model.

use schemars::JsonSchema;
use serde::Serialize;

use super::{MAX_REQUEST_BYTES, Operation, Role};

/// Any error, as its caller sees it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    /// A stable name for programs to act on.
    pub code: &'static str,
    /// What went wrong.
    pub message: String,
    /// What to do about it.
    pub hint: Option<String>,
}

impl Failure {
    /// A failure with a hint.
    pub fn new(code: &'static str, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            hint: Some(hint.into()),
        }
    }

    /// A fault of notegraph's own, such as a panic.
    pub fn internal(cause: impl std::fmt::Display) -> Self {
        Self::new(
            "internal",
            format!("notegraph failed: {cause}"),
            "this is a bug; please report it",
        )
    }

    /// A tool asked for `name`, which only the person may have.
    pub fn for_the_person(name: &str) -> Self {
        let hint = "it needs the person's token, and not the tools'";
        Self::new(
            "forbidden",
            format!("`{name}` is for the person alone"),
            hint,
        )
    }

    /// A request is not JSON.
    pub fn bad_json(cause: serde_json::Error) -> Self {
        Self::new(
            "bad_json",
            format!("the request is not JSON: {cause}"),
            "send one JSON object",
        )
    }

    /// A request is longer than [`MAX_REQUEST_BYTES`].
    pub fn request_too_large() -> Self {
        let message = format!("the request is larger than {} MiB", MAX_REQUEST_BYTES >> 20);
        Self::new("request_too_large", message, "send less at a time")
    }

    pub(super) fn unknown_operation<'a>(
        name: &str,
        known: impl Iterator<Item = &'a Operation>,
    ) -> Self {
        let names: Vec<_> = known.map(|op| op.name).collect();
        let message = format!("there is no operation `{name:.60}`");
        Self::new(
            "unknown_operation",
            message,
            format!("use one of {}", names.join(", ")),
        )
    }

    /// The failure as `role` may see it. A broken rule's error quotes the rule and names its folder,
    /// and either may be what is hidden.
    pub fn shown_to(self, role: Role) -> Self {
        if role == Role::Person || self.code != "bad_rule" {
            return self;
        }
        let hint = "ask the person to run `notegraph index`, which says what to mend";
        Self::new(self.code, "the vault's hiding rules cannot be read", hint)
    }
}

impl From<notegraph_indexer::Problem> for Failure {
    fn from(
        notegraph_indexer::Problem {
            code,
            message,
            hint,
        }: notegraph_indexer::Problem,
    ) -> Self {
        Self {
            code,
            message,
            hint,
        }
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
    notegraph_indexer::Error,
    notegraph_query::Error,
    crate::Error
);
