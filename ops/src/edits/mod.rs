//! Changing notes. These descriptions are in every prompt, so they are short.

pub mod files;
pub mod properties;
pub mod text;

use std::collections::HashSet;

use notegraph_answer::{Code, Failure, Result};
use notegraph_edit::Draft;
use notegraph_vault::ContentHash;
use notegraph_vault::path::is_note;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::editing::{self, Edited, file_at, objections, require_version};
use crate::{Call, Operation, ToolView};

pub(crate) fn all() -> Vec<Operation> {
    [text::all, properties::all, files::all]
        .into_iter()
        .flat_map(|all| all())
        .collect()
}

/// The most notes that one edit may name.
const MAX_NOTES: usize = 200;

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

/// The note or notes that an edit is for.
#[derive(Deserialize, JsonSchema)]
struct Notes {
    path: Option<String>,
    /// Several notes, in place of `path`.
    #[serde(default)]
    paths: Vec<String>,
}

impl Notes {
    fn one(path: &str) -> Self {
        Self {
            path: Some(path.to_owned()),
            paths: Vec::new(),
        }
    }

    /// Makes one edit of them all, or none. `change` drops no words but those that it names, so the
    /// notes need not have been read.
    fn change<E: Into<Failure>>(
        &self,
        call: &Call,
        change: impl Fn(&mut Draft, &str) -> Result<(), E>,
    ) -> Result<Edited> {
        self.change_with(call, |_| Ok(()), |draft, path, ()| change(draft, path))
    }

    /// [`change`](Self::change), with something that is worked out for each note before the edit
    /// takes its turn.
    fn change_with<T, E: Into<Failure>>(
        &self,
        call: &Call,
        prepare: impl Fn(&str) -> Result<T>,
        change: impl Fn(&mut Draft, &str, &T) -> Result<(), E>,
    ) -> Result<Edited> {
        let paths = self.distinct(call)?;
        let title = match paths[..] {
            [only] => format!("Edit {only}"),
            _ => format!("Edit {} notes", paths.len()),
        };
        let prepared: Vec<Result<T>> = paths.iter().map(|path| prepare(path)).collect();
        let mut found = Vec::new();
        let mut edited = editing::write_unread(call, &title, |draft| {
            let outcomes = paths.iter().zip(prepared).map(|(path, prepared)| {
                let prepared = prepared?;
                by_path_or_name(call, path, |path| {
                    change(draft, path, &prepared).map_err(Into::into)?;
                    found.extend(file_at(call, path).map(|(file, _)| file));
                    Ok(())
                })
            });
            objections::raise(outcomes.filter_map(Result::err))
        })?;
        // That a note needed no change tells something of it too.
        edited.drawn_from.extend(found);
        Ok(edited)
    }

    /// Each note once, however often and in whatever spellings it is named.
    fn distinct(&self, call: &Call) -> Result<Vec<&String>> {
        let mut paths: Vec<&String> = self.path.iter().chain(&self.paths).collect();
        if !(1..=MAX_NOTES).contains(&paths.len()) {
            return Err(Failure::new(
                Code::BadArguments,
                format!("{} notes are named", paths.len()),
                format!("give `path`, or up to {MAX_NOTES} `paths`"),
            ));
        }
        let mut files = HashSet::new();
        paths.retain(|path| file_at(call, path).is_none_or(|(file, _)| files.insert(file)));
        Ok(paths)
    }
}

/// Tries an edit on what is at `path` or, as `read` takes names too, else on the note with that name.
fn by_path_or_name<T>(
    call: &Call,
    path: &str,
    mut attempt: impl FnMut(&str) -> Result<T>,
) -> Result<T> {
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
