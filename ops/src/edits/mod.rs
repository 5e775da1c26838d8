//! Changing notes. These descriptions are in every prompt, so they are short.

use std::path::Path;

use notegraph_answer::{Code, Failure, Result};
use notegraph_edit::Draft;
use notegraph_vault::ContentHash;
use notegraph_vault::path::is_note;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::editing::{
    Edited, TextChange, cite, require_seen, require_version, show_alike_once, {self},
};
use crate::{Audience, Call, Effect, Op, Operation, Role, ToolView};

pub(crate) fn all() -> Vec<Operation> {
    vec![
        Operation::of::<CreateOp>(),
        Operation::of::<AppendOp>(),
        Operation::of::<PrependOp>(),
        Operation::of::<ReplaceOp>(),
        Operation::of::<ReplaceSectionOp>(),
        Operation::of::<OverwriteOp>(),
        Operation::of::<SetPropertyOp>(),
        Operation::of::<RemovePropertyOp>(),
        Operation::of::<AddTagOp>(),
        Operation::of::<RemoveTagOp>(),
        Operation::of::<AddLinkOp>(),
        Operation::of::<RemoveLinkOp>(),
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

/// The arguments of `create` and `prepend`.
#[derive(Deserialize, JsonSchema)]
pub struct Text {
    path: String,
    text: String,
}

/// The arguments of `append`.
#[derive(Deserialize, JsonSchema)]
pub struct Append {
    path: String,
    text: String,
    heading: Option<String>,
}

/// The arguments of `replace`.
#[derive(Deserialize, JsonSchema)]
pub struct Replace {
    path: String,
    old: String,
    new: String,
    #[serde(default)]
    all: bool,
    /// As `read` gave it.
    hash: Option<ContentHash>,
}

/// The arguments of `replace_section`.
#[derive(Deserialize, JsonSchema)]
pub struct Section {
    path: String,
    heading: String,
    text: String,
    /// As `read` gave it.
    hash: Option<ContentHash>,
}

/// The arguments of `overwrite`.
#[derive(Deserialize, JsonSchema)]
pub struct Overwrite {
    path: String,
    text: String,

    /// As `read` gave it.
    hash: Option<ContentHash>,
}

/// The arguments of `set_property`.
#[derive(Deserialize, JsonSchema)]
pub struct SetProperty {
    path: String,
    name: String,
    /// Text, number, boolean or list.
    value: Value,
    /// As `read` gave it.
    hash: Option<ContentHash>,
}

/// The arguments of `remove_property`.
#[derive(Deserialize, JsonSchema)]
pub struct Property {
    path: String,
    name: String,
    /// As `read` gave it.
    hash: Option<ContentHash>,
}

/// The arguments of `add_tag` and `remove_tag`.
#[derive(Deserialize, JsonSchema)]
pub struct Tag {
    path: String,
    tag: String,
}

/// The arguments of `add_link`.
#[derive(Deserialize, JsonSchema)]
pub struct AddLink {
    path: String,
    target: String,
    words: Option<String>,
    relation: Option<String>,
}

/// The arguments of `remove_link`.
#[derive(Deserialize, JsonSchema)]
pub struct RemoveLink {
    path: String,
    target: String,
    relation: Option<String>,
}

/// The arguments of `move`.
#[derive(Deserialize, JsonSchema)]
pub struct Move {
    /// A file, a folder, the name of a note, or `Note#Heading`.
    pub from: String,
    /// Its new path, a folder to put it in, or the new heading.
    pub to: String,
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

/// The arguments of `delete`.
#[derive(Deserialize, JsonSchema)]
pub struct Delete {
    path: String,
    /// As `read` gave it.
    hash: Option<ContentHash>,
}

/// The `create` operation.
pub struct CreateOp;

impl Op for CreateOp {
    type Args = Text;
    type Output = Edited;
    const NAME: &str = "create";
    const DESCRIPTION: &str = "Create a note, and its folders.";
    const EFFECT: Effect = Effect::add(Audience::Models);
    const TOOL: ToolView = EDIT_TOOL;

    fn run(call: &Call, args: Text) -> Result<Edited> {
        let text = cite(call, &args.path, &args.text, TextChange::NewNote)?;
        // Looking for near copies runs the embedding model, so it is done before the edit takes its turn.
        if call.caller.role == Role::Tool {
            let full_path = Draft::new(call.engine().vault())?.create(&args.path, &text)?;
            show_alike_once(call, &full_path, &text)?;
        }
        editing::write(call, &format!("Create {}", args.path), |draft| {
            Ok(draft.create(&args.path, &text).map(drop)?)
        })
    }
}

/// The `append` operation.
pub struct AppendOp;

impl Op for AppendOp {
    type Args = Append;
    type Output = Edited;
    const NAME: &str = "append";
    const DESCRIPTION: &str =
        "Add text at the end of a note or section. Every edit needs the note `read` first.";
    const EFFECT: Effect = Effect::add(Audience::Models);
    const TOOL: ToolView = EDIT_TOOL;

    fn run(call: &Call, args: Append) -> Result<Edited> {
        let text = cite(call, &args.path, &args.text, TextChange::Addition)?;
        add_to(call, &args.path, |draft, path| {
            draft.append(path, &text, args.heading.as_deref())
        })
    }
}

/// The `prepend` operation.
pub struct PrependOp;

impl Op for PrependOp {
    type Args = Text;
    type Output = Edited;
    const NAME: &str = "prepend";
    const DESCRIPTION: &str = "Add text at the top of a note.";
    const EFFECT: Effect = Effect::add(Audience::Models);
    const TOOL: ToolView = EDIT_TOOL;

    fn run(call: &Call, args: Text) -> Result<Edited> {
        let text = cite(call, &args.path, &args.text, TextChange::Addition)?;
        add_to(call, &args.path, |draft, path| draft.prepend(path, &text))
    }
}

/// The `replace` operation.
pub struct ReplaceOp;

impl Op for ReplaceOp {
    type Args = Replace;
    type Output = Edited;
    const NAME: &str = "replace";
    const DESCRIPTION: &str = "Replace exact text that occurs once, or with `all`, everywhere.";
    const EFFECT: Effect = Effect::change(Audience::Models);
    const TOOL: ToolView = EDIT_TOOL;

    fn run(call: &Call, args: Replace) -> Result<Edited> {
        let new = cite(call, &args.path, &args.new, TextChange::Replacement)?;
        edit(call, &args.path, args.hash, |draft, path| {
            draft.replace_text(path, &args.old, &new, args.all)
        })
    }
}

/// The `replace_section` operation.
pub struct ReplaceSectionOp;

impl Op for ReplaceSectionOp {
    type Args = Section;
    type Output = Edited;
    const NAME: &str = "replace_section";
    const DESCRIPTION: &str = "Replace all under a heading. The heading stays.";
    const EFFECT: Effect = Effect::change(Audience::Models);
    const TOOL: ToolView = EDIT_TOOL;

    fn run(call: &Call, args: Section) -> Result<Edited> {
        let text = cite(call, &args.path, &args.text, TextChange::Replacement)?;
        edit(call, &args.path, args.hash, |draft, path| {
            draft.replace_section(path, &args.heading, &text)?;
            require_seen(call, path, Some(&args.heading), args.hash)
        })
    }
}

/// The `overwrite` operation.
pub struct OverwriteOp;

impl Op for OverwriteOp {
    type Args = Overwrite;
    type Output = Edited;
    const NAME: &str = "overwrite";
    const DESCRIPTION: &str = "Replace a whole note, properties included.";
    const EFFECT: Effect = Effect::change(Audience::Models);
    const TOOL: ToolView = EDIT_TOOL;

    fn run(call: &Call, args: Overwrite) -> Result<Edited> {
        let text = cite(call, &args.path, &args.text, TextChange::Replacement)?;
        edit(call, &args.path, args.hash, |draft, path| {
            draft.overwrite(path, &text)?;
            require_seen(call, path, None, args.hash)
        })
    }
}

/// The `set_property` operation.
pub struct SetPropertyOp;

impl Op for SetPropertyOp {
    type Args = SetProperty;
    type Output = Edited;
    const NAME: &str = "set_property";
    const DESCRIPTION: &str = "Set a property.";
    const EFFECT: Effect = Effect::change(Audience::Models);
    const TOOL: ToolView = EDIT_TOOL;

    fn run(call: &Call, args: SetProperty) -> Result<Edited> {
        edit(call, &args.path, args.hash, |draft, path| {
            draft.set_property(path, &args.name, &args.value)
        })
    }
}

/// The `remove_property` operation.
pub struct RemovePropertyOp;

impl Op for RemovePropertyOp {
    type Args = Property;
    type Output = Edited;
    const NAME: &str = "remove_property";
    const DESCRIPTION: &str = "Remove a property.";
    const EFFECT: Effect = Effect::change(Audience::Models);
    const TOOL: ToolView = EDIT_TOOL;

    fn run(call: &Call, args: Property) -> Result<Edited> {
        edit(call, &args.path, args.hash, |draft, path| {
            draft.remove_property(path, &args.name)
        })
    }
}

/// The `add_tag` operation.
pub struct AddTagOp;

impl Op for AddTagOp {
    type Args = Tag;
    type Output = Edited;
    const NAME: &str = "add_tag";
    const DESCRIPTION: &str = "Tag a note.";
    const EFFECT: Effect = Effect::add(Audience::Models);
    const TOOL: ToolView = EDIT_TOOL;

    fn run(call: &Call, args: Tag) -> Result<Edited> {
        add_to(call, &args.path, |draft, path| {
            draft.add_tag(path, &args.tag)
        })
    }
}

/// The `remove_tag` operation.
pub struct RemoveTagOp;

impl Op for RemoveTagOp {
    type Args = Tag;
    type Output = Edited;
    const NAME: &str = "remove_tag";
    const DESCRIPTION: &str = "Remove a tag.";
    const EFFECT: Effect = Effect::change(Audience::Models);
    const TOOL: ToolView = EDIT_TOOL;

    fn run(call: &Call, args: Tag) -> Result<Edited> {
        adjust(call, &args.path, |draft, path| {
            draft.remove_tag(path, &args.tag)
        })
    }
}

/// The `add_link` operation.
pub struct AddLinkOp;

impl Op for AddLinkOp {
    type Args = AddLink;
    type Output = Edited;
    const NAME: &str = "add_link";
    const DESCRIPTION: &str = "Link to `target`: on `words` in the text, as the property `relation`, or else under Related.";
    const EFFECT: Effect = Effect::add(Audience::Models);
    const TOOL: ToolView = EDIT_TOOL;

    fn run(call: &Call, args: AddLink) -> Result<Edited> {
        let target = &args.target;
        let mut edited = add_to(call, &args.path, |draft, path| {
            match (&args.relation, &args.words) {
                (Some(relation), _) => draft.add_relation(path, relation, target),
                (None, Some(words)) if draft.link_mention(path, words, target)? => Ok(()),
                (None, _) => draft.add_link(path, target),
            }
        })?;
        edited.drawn_from.extend(
            call.engine()
                .resolve_note(target)
                .ok()
                .map(|note| note.path),
        );
        Ok(edited)
    }
}

/// The `remove_link` operation.
pub struct RemoveLinkOp;

impl Op for RemoveLinkOp {
    type Args = RemoveLink;
    type Output = Edited;
    const NAME: &str = "remove_link";
    const DESCRIPTION: &str = "Unlink `target` in the text, or in `relation`.";
    const EFFECT: Effect = Effect::change(Audience::Models);
    const TOOL: ToolView = EDIT_TOOL;

    fn run(call: &Call, args: RemoveLink) -> Result<Edited> {
        adjust(call, &args.path, |draft, path| match &args.relation {
            Some(relation) => draft.remove_relation(path, relation, &args.target),
            None => draft.remove_link(path, &args.target),
        })
    }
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
                Ok(draft.move_to(from, &to).map(drop)?)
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

/// The person may name a file of the vault by its whole path on disk.
fn relative(call: &Call, typed: &str) -> String {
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
