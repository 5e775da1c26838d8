//! What lies beyond the vault: the web, git, and services for audio and images.
//!
//! Invariant: a tool can use nothing here until the person has set it up.
//! Invariant: an address or a query that a model made up is sent only with the person's consent.
//! Invariant: the vault is written last and in one step, so a failure leaves nothing half-made.

pub mod git;
pub mod media;
mod notes;
mod program;
mod service;
mod subtitles;
pub mod web;

use notegraph_answer::{Code, Failure, Result};
use notegraph_vault::Vault;

use crate::{Call, Operation, Role, Settings};

/// Passes if the person makes the call, or has agreed to exactly this question.
fn consent(call: &Call, question: String) -> Result<()> {
    if call.caller.role == Role::Person || call.consent.granted.as_ref() == Some(&question) {
        return Ok(());
    }
    Err(Failure::new(
        Code::NeedsConsent,
        question,
        "only the person can allow this, and nobody is there to ask",
    ))
}

fn settings(vault: &Vault) -> Result<Settings> {
    Ok(Settings::load(vault.home())?)
}

fn not_set_up(what: &str, setting: &str) -> Failure {
    Failure::new(
        Code::NotSetUp,
        format!("{what} is not set up"),
        format!("run `notegraph config set {setting}`"),
    )
}

pub(crate) fn all() -> Vec<Operation> {
    [web::all, git::all, media::all]
        .into_iter()
        .flat_map(|all| all())
        .collect()
}

/// Whether the settings pass `test`. What the person has not set up takes no room in the agent's prompt.
fn is_set_up(call: &Call, test: fn(&Settings) -> bool) -> bool {
    settings(call.engine().vault()).is_ok_and(|settings| test(&settings))
}

/// Waits for `work` on an operation's own thread, or until the call is cancelled.
fn wait<T>(call: &Call, work: impl Future<Output = Result<T>>) -> Result<T> {
    let done = tokio::runtime::Handle::current().block_on(call.cancel.run_until_cancelled(work));
    done.unwrap_or_else(|| Err(Failure::cancelled()))
}
