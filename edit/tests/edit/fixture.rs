//! The vault crate's scratch vault, with the means to edit it.

#[path = "../../../vault/tests/vault/fixture.rs"]
#[allow(dead_code, reason = "each crate's tests use a part of it")]
mod scratch;

use std::collections::BTreeMap;
use std::fs;

use notegraph_edit::Draft;
use notegraph_edit::history::{Access, Applied, History};
use notegraph_vault::{Error, decode};
pub use scratch::*;

impl Fixture {
    /// A file's text, hidden or not.
    pub fn text(&self, path: &str) -> String {
        decode(&fs::read(self.path(path)).unwrap()).0
    }

    pub fn tree(&self) -> BTreeMap<String, Option<Vec<u8>>> {
        tree(self.vault.root())
    }

    /// Plans an edit and applies it as a run of its own.
    pub fn edit<T>(
        &self,
        edit: impl FnOnce(&mut Draft) -> Result<T, Error>,
    ) -> Result<Applied, Error> {
        let (history, mut draft) = (History::of(&self.vault), Draft::new(&self.vault)?);
        edit(&mut draft)?;
        let plan = draft.finish()?;
        history.apply(&history.start("test", Access::Full)?.id, &plan)
    }
}
