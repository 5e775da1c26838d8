//! Arranging files, folders and headings. Links follow.

use std::path::Path;

use notegraph_answer::{Code, Result};
use notegraph_vault::ContentHash;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{EDIT_TOOL, adjust, by_path_or_name};
use crate::editing::{self, Edited, require_version};
use crate::{Audience, Call, Effect, Op, Operation, Role, ToolView};

pub(super) fn all() -> Vec<Operation> {
    vec![
        Operation::of::<MakeFolderOp>(),
        Operation::of::<MoveOp>(),
        Operation::of::<RenameHeadingOp>(),
        Operation::of::<DeleteOp>(),
        Operation::of::<RestoreOp>(),
    ]
}

/// The arguments of `make_folder` and `restore`.
#[derive(Deserialize, JsonSchema)]
pub struct Place {
    path: String,
}

/// The arguments of `move`.
#[derive(Deserialize, JsonSchema)]
pub struct Move {
    /// A file, a folder, the name of a note, or `Note#Heading`.
    pub from: String,
    /// Its new path, a folder to put it in, or the new heading.
    pub to: String,
    /// Take `to` as a new name in the same folder.
    #[serde(default)]
    pub rename: bool,
    /// Show the diffs and change nothing.
    #[serde(default)]
    pub dry_run: bool,
}

/// The arguments of `rename_heading`.
#[derive(Deserialize, JsonSchema)]
pub struct Heading {
    path: String,
    heading: String,
    new: String,
}

/// The arguments of `delete`.
#[derive(Deserialize, JsonSchema)]
pub struct Delete {
    path: String,
    /// As `read` gave it.
    hash: Option<ContentHash>,
}

/// The `make_folder` operation.
pub struct MakeFolderOp;

impl Op for MakeFolderOp {
    type Args = Place;
    type Output = Edited;
    const NAME: &str = "make_folder";
    const DESCRIPTION: &str = "Make a folder.";
    const EFFECT: Effect = Effect::add(Audience::Models);
    const TOOL: ToolView = EDIT_TOOL;

    fn run(call: &Call, args: Place) -> Result<Edited> {
        adjust(call, &args.path, |draft, path| draft.make_folder(path))
    }
}

/// The `move` operation.
pub struct MoveOp;

impl Op for MoveOp {
    type Args = Move;
    type Output = Edited;
    const NAME: &str = "move";
    const DESCRIPTION: &str = "Move or rename a file or folder. Links follow.";
    const EFFECT: Effect = Effect::change(Audience::Models);
    const TOOL: ToolView = EDIT_TOOL;

    fn run(call: &Call, args: Move) -> Result<Edited> {
        let engine = call.engine();
        let from = relative(call, &args.from);
        let to = relative(call, &args.to);
        let title = format!("move {from} to {to}");
        let plan_move = |from: &str| {
            editing::write_or_preview(call, &title, args.dry_run, |draft| {
                match args.rename {
                    true => draft.rename(from, &to)?,
                    false => draft.move_to(from, &to)?,
                };
                Ok(())
            })
        };
        if let Some((note, heading)) = from
            .split_once('#')
            .filter(|_| !engine.vault().is_visible(&from))
        {
            let new = to.strip_prefix(&format!("{note}#")).unwrap_or(&to);
            let path = engine.resolve_note(note)?.path;
            return editing::write_or_preview(call, &title, args.dry_run, |draft| {
                Ok(draft.rename_heading(&path, heading, new).map(drop)?)
            });
        }
        if call.caller.role == Role::Tool {
            return by_path_or_name(call, &from, plan_move);
        }
        match plan_move(&from) {
            Err(missing) if missing.code == Code::NoteNotFound => {
                plan_move(&engine.resolve_note(&from)?.path)
            }
            moved => moved,
        }
    }
}

/// The `rename_heading` operation.
pub struct RenameHeadingOp;

impl Op for RenameHeadingOp {
    type Args = Heading;
    type Output = Edited;
    const NAME: &str = "rename_heading";
    const DESCRIPTION: &str = "Rename a heading. Links follow.";
    const EFFECT: Effect = Effect::change(Audience::Models);
    const TOOL: ToolView = EDIT_TOOL;

    fn run(call: &Call, args: Heading) -> Result<Edited> {
        adjust(call, &args.path, |draft, path| {
            draft.rename_heading(path, &args.heading, &args.new)
        })
    }
}

/// The `delete` operation.
pub struct DeleteOp;

impl Op for DeleteOp {
    type Args = Delete;
    type Output = Edited;
    const NAME: &str = "delete";
    const DESCRIPTION: &str = "Put a file or folder in the trash.";
    const EFFECT: Effect = Effect::change(Audience::Models);
    const TOOL: ToolView = EDIT_TOOL;

    fn run(call: &Call, args: Delete) -> Result<Edited> {
        by_path_or_name(call, &args.path, |path| {
            editing::write(call, &format!("Delete {path}"), |draft| {
                draft.delete(path)?;
                require_version(call, path, args.hash)
            })
        })
    }
}

/// The `restore` operation.
pub struct RestoreOp;

impl Op for RestoreOp {
    type Args = Place;
    type Output = Edited;
    const NAME: &str = "restore";
    const DESCRIPTION: &str = "Take back what `delete` removed.";
    const EFFECT: Effect = Effect::add(Audience::Models);
    const TOOL: ToolView = EDIT_TOOL;

    fn run(call: &Call, args: Place) -> Result<Edited> {
        editing::write(call, &format!("Restore {}", args.path), |draft| {
            Ok(draft.restore(&args.path).map(drop)?)
        })
    }
}

/// The person may name a file of the vault by its whole path on disk.
pub(crate) fn relative(call: &Call, typed: &str) -> String {
    let inside = Path::new(typed)
        .strip_prefix(call.engine().vault().root())
        .ok();
    match inside.and_then(Path::to_str) {
        Some(path) if call.caller.role == Role::Person => {
            let slash = if typed.ends_with('/') { "/" } else { "" };
            format!("{path}{slash}")
        }
        _ => typed.to_owned(),
    }
}
