//! Git, where the vault is the repository.
//!
//! Invariant: a tool is told no name, text or message that stems from a hidden note, in any revision.
//! Invariant: the repository's own settings and hooks run no program until the person trusts them.
//! Invariant: nothing here discards a change, forces a push or leaves a merge half-done.

mod change;
mod repo;
mod screen;
mod view;

use notegraph_vault::Vault;
use serde::Deserialize;

pub(crate) use self::change::{after_run, change, trust};
pub(crate) use self::view::view;
use super::{Result, settings};

#[derive(Default, Deserialize)]
#[serde(default)]
struct GitSettings {
    tools: bool,
    commit_runs: bool,
    push_runs: bool,
}

pub(super) fn set_up(vault: &Vault) -> Result<Vec<&'static str>> {
    Ok(if settings::<GitSettings>(vault, "git")?.tools {
        vec!["git", "git_change"]
    } else {
        Vec::new()
    })
}
