//! Catching up after a write.

use notegraph_edit::history::Applied;
use notegraph_vault::Scope;

use crate::engine::Engine;
use crate::error::Result;

impl Engine {
    /// Makes an edit searchable by keyword. Its vectors follow with the next refresh.
    pub fn after_edit(&self, applied: &Applied) -> Result<()> {
        self.index()
            .writer()
            .update(Scope::Paths(&applied.touched()))?;
        Ok(())
    }
}
