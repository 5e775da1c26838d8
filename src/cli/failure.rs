//! How a command ends.

use std::io::Write;

pub(crate) use notegraph_answer::{Failure, Result};

use super::output::{BAD, plain};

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

/// Writes a failure to stderr, and with `json` to stdout too.
pub(crate) fn report(failure: &Failure, json: bool) {
    // There is nowhere left to report a failure to write these.
    if json {
        let _ = writeln!(
            std::io::stdout(),
            "{}",
            serde_json::json!({ "error": failure })
        );
    }
    let hint = failure
        .hint
        .as_ref()
        .map(|hint| format!("\n  hint: {}", plain(hint)))
        .unwrap_or_default();
    let _ = writeln!(
        anstream::stderr(),
        "{BAD}error[{}]{BAD:#}: {}{hint}",
        failure.code,
        plain(&failure.message)
    );
}
