//! Changing notes. These descriptions are in every prompt, so they are short.

pub mod files;
pub mod properties;
pub mod text;

use notegraph_answer::{Code, Failure, Result};
use notegraph_edit::Draft;
use notegraph_vault::ContentHash;
use notegraph_vault::path::is_note;

use crate::editing::{self, Edited, require_version};
use crate::{Call, Operation, ToolView};

pub(crate) fn all() -> Vec<Operation> {
    [text::all, properties::all, files::all]
        .into_iter()
        .flat_map(|all| all())
        .collect()
}

/// Leaves out what the caller gave, and what only the person's own screens show.
pub const EDIT_TOOL: ToolView = ToolView::FULL.without(&["title", "by", "trash", "dry_run"]);

/// Changes the note that `path` means. `hash` is the version that the caller has read.
fn edit<T, E: Into<Failure>>(
    call: &Call,
    path: &str,
    hash: Option<ContentHash>,
    change: impl Fn(&mut Draft, &str) -> Result<T, E>,
) -> Result<Edited> {
    by_path_or_name(call, path, |path| {
        editing::write(call, &format!("Edit {path}"), |draft| {
            change(draft, path).map_err(Into::into)?;
            require_version(call, path, hash)
        })
    })
}

/// Changes the note that `path` means, in a way that drops none of its words but those named.
fn adjust<T>(
    call: &Call,
    path: &str,
    change: impl Fn(&mut Draft, &str) -> notegraph_vault::Result<T>,
) -> Result<Edited> {
    by_path_or_name(call, path, |path| {
        editing::write(call, &format!("Edit {path}"), |draft| {
            Ok(change(draft, path).map(drop)?)
        })
    })
}

/// Adds to the note that `path` means, as it is by then.
fn add_to(
    call: &Call,
    path: &str,
    change: impl Fn(&mut Draft, &str) -> notegraph_vault::Result<()>,
) -> Result<Edited> {
    by_path_or_name(call, path, |path| {
        editing::add(call, &format!("Edit {path}"), |draft| change(draft, path))
    })
}

/// Tries an edit on what is at `path` or, as `read` takes names too, else on the note with that name.
fn by_path_or_name(
    call: &Call,
    path: &str,
    attempt: impl Fn(&str) -> Result<Edited>,
) -> Result<Edited> {
    match attempt(path) {
        Err(missing) if missing.code == Code::NoteNotFound => {
            match call.engine().resolve_note(path) {
                // A path that leads nowhere must not come to mean a namesake elsewhere.
                Ok(note) if !path.contains('/') && !is_note(path) => attempt(&note.path),
                Ok(_) => Err(missing),
                Err(unknown) => {
                    let unknown = Failure::from(unknown);
                    Err(Failure {
                        hint: unknown.hint,
                        origin: unknown.origin,
                        ..missing
                    })
                }
            }
        }
        other => other,
    }
}
