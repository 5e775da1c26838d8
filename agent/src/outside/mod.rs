//! What lies beyond the vault: the web, git, and services for audio and images.
//!
//! Invariant: a tool can use nothing here until the person has set it up.
//! Invariant: an address or a query that a model made up is sent only with the person's consent.
//! Invariant: the vault is written last and in one step, so a failure leaves nothing half-made.

pub(crate) mod git;
pub(crate) mod media;
mod notes;
mod program;
mod service;
mod subtitles;
pub(crate) mod web;

use notegraph_vault::Vault;
use serde::de::DeserializeOwned;

use crate::ops::{Call, Failure, Role};

type Result<T> = std::result::Result<T, Failure>;

/// The code of a failure whose message is a question for the person.
pub(crate) const NEEDS_CONSENT: &str = "needs_consent";

/// What the person has allowed a tool's call. Only the agent's loop can fill it in.
#[derive(Clone, Debug, Default)]
pub(crate) struct Leave {
    /// What they have typed in this run.
    pub typed: String,
    /// The question that they answered with yes.
    pub granted: Option<String>,
}

/// Passes if the person makes the call, or has agreed to exactly this question.
fn consent(call: &Call, question: String) -> Result<()> {
    if call.caller.role == Role::Person || call.leave.granted.as_ref() == Some(&question) {
        return Ok(());
    }
    Err(Failure::new(
        NEEDS_CONSENT,
        question,
        "only the person can allow this, and nobody is there to ask",
    ))
}

fn settings<T: DeserializeOwned + Default>(vault: &Vault, section: &str) -> Result<T> {
    Ok(vault.home().settings()?.section(section)?)
}

fn not_set_up(what: &str, setting: &str) -> Failure {
    Failure::new(
        "not_set_up",
        format!("{what} is not set up"),
        format!("run `notegraph config set {setting}`"),
    )
}

/// The operations that the person has set up for the agent. The others take no room in its prompt.
pub(crate) fn set_up(vault: &Vault) -> Vec<&'static str> {
    [web::set_up(vault), git::set_up(vault), media::set_up(vault)]
        .into_iter()
        .flatten()
        .flatten()
        .collect()
}

/// Waits for `work` on an operation's own thread, or until the call is cancelled.
fn wait<T>(call: &Call, work: impl Future<Output = Result<T>>) -> Result<T> {
    let done = tokio::runtime::Handle::current().block_on(call.cancel.run_until_cancelled(work));
    done.unwrap_or_else(|| Err(crate::Error::Cancelled.into()))
}

fn io_failure(error: std::io::Error) -> Failure {
    Failure {
        code: "io",
        message: error.to_string(),
        hint: None,
    }
}
