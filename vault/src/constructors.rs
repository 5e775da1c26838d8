//! The ways into editing that other crates use.

use crate::edit::Draft;
use crate::history::{History, Run};
use crate::{Result, Vault};

impl<'a> Draft<'a> {
    /// Starts working out edits for the person.
    pub fn new(vault: &'a Vault) -> Result<Self> {
        vault.draft()
    }

    /// Starts working out edits for a run, which may change or delete only text that it has read.
    pub fn for_run(vault: &'a Vault, run: &Run) -> Result<Self> {
        vault.draft_for(run)
    }
}

impl<'a> History<'a> {
    /// The runs of a vault.
    pub fn of(vault: &'a Vault) -> Self {
        vault.history()
    }
}
