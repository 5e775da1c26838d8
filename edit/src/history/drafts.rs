//! The parts of drafting that depend on what runs have done.

use notegraph_vault::{Result, Vault};

use super::{History, Run};
use crate::plan::Draft;

impl<'a> Draft<'a> {
    /// Starts working out edits for a run, which may change or delete only text that it has read.
    pub fn for_run(vault: &'a Vault, run: &Run) -> Result<Self> {
        Self::having_read(vault, run.read.clone())
    }

    /// Starts working out edits for a tool that has no run, and so has read nothing.
    pub fn for_tool(vault: &'a Vault) -> Result<Self> {
        Self::having_read(vault, Default::default())
    }

    /// Takes back out of the trash what a run deleted at `path`. Returns the path.
    pub fn restore(&mut self, path: &str) -> Result<String> {
        let deletions = History::of(self.vault()).deletions()?;
        self.restore_among(path, deletions)
    }
}
