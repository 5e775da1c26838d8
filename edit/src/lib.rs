//! Edits to a vault: plans, the journal that applies them, and undo.
//!
//! Only [`history::History`] writes in the vault: a whole [`Plan`] or nothing, never over something
//! that it has not seen, and so that it can be undone.

pub mod history;
mod id;
mod plan;

pub use notegraph_text::split_lines;
pub use plan::{
    BULK_NOTES, ChangeKind, DiffLine, Draft, FileChange, FileDiff, Hunk, LineKind, Plan, Risk,
    Span, TagRename, Viewer, find_mentions,
};
