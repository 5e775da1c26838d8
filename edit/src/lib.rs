//! Edits to a vault: plans, the journal that applies them, and undo.

pub use notegraph_vault::edit::*;
pub use notegraph_vault::history;
