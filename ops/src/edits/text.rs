//! Writing a note's text.

use notegraph_answer::{Failure, Result};
use notegraph_edit::Draft;
use notegraph_vault::ContentHash;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{EDIT_TOOL, Notes, edit};
use crate::editing::{
    self, Cited, Edited, TextChange, cite, cite_or_object, note_as_written, objections,
    require_seen, require_version, show_alike_once,
};
use crate::{Audience, Call, Effect, Op, Operation, Role, ToolView};

pub(super) fn all() -> Vec<Operation> {
    vec![
        Operation::of::<CreateOp>(),
        Operation::of::<AppendOp>(),
        Operation::of::<PrependOp>(),
        Operation::of::<ReplaceOp>(),
        Operation::of::<ReplaceSectionOp>(),
        Operation::of::<OverwriteOp>(),
    ]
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
    #[serde(flatten)]
    notes: Notes,
    text: String,
    heading: Option<String>,
}

/// The arguments of `replace`.
#[derive(Deserialize, JsonSchema)]
pub struct Replace {
    #[serde(flatten)]
    notes: Notes,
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

/// The `create` operation.
pub struct CreateOp;

impl Op for CreateOp {
    type Args = Text;
    type Output = Edited;
    const NAME: &str = "create";
    const DESCRIPTION: &str = "Create a note, and its folders.";
    const EFFECT: Effect = Effect::add(Audience::Models);
    const TOOL: ToolView = EDIT_TOOL.in_core();

    fn run(call: &Call, args: Text) -> Result<Edited> {
        let Cited { text, objection } =
            cite_or_object(call, &args.path, &args.text, TextChange::NewNote)?;
        let create = || {
            editing::write(call, &format!("Create {}", args.path), |draft| {
                Ok(draft.create(&args.path, &text).map(drop)?)
            })
        };
        if call.caller.role == Role::Person {
            return create();
        }
        // Looking for near copies runs the embedding model, so it is done before the edit takes its turn.
        let tried = Draft::new(call.engine().vault())?.create(&args.path, &text);
        let path = tried.map_err(Failure::from).and_then(|path| {
            show_alike_once(call, &path, &text)?;
            Ok(path)
        });
        objections::raise(objection.into_iter().chain(path.clone().err()))?;
        let edited = create()?;
        note_as_written(call, &path?)?;
        Ok(edited)
    }
}

/// The `append` operation.
pub struct AppendOp;

impl Op for AppendOp {
    type Args = Append;
    type Output = Edited;
    const NAME: &str = "append";
    const DESCRIPTION: &str = "Add text at the end of a note or section.";
    const EFFECT: Effect = Effect::add(Audience::Models);
    const TOOL: ToolView = EDIT_TOOL.in_core();

    fn run(call: &Call, args: Append) -> Result<Edited> {
        args.notes.change_with(
            call,
            |path| cite(call, path, &args.text, TextChange::Addition),
            |draft, path, text| draft.append(path, text, args.heading.as_deref()),
        )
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
        Notes::one(&args.path).change(call, |draft, path| draft.prepend(path, &text))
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
    const TOOL: ToolView = EDIT_TOOL.in_core();

    fn run(call: &Call, args: Replace) -> Result<Edited> {
        args.notes.change_with(
            call,
            |path| cite(call, path, &args.new, TextChange::Replacement),
            |draft, path, new| {
                draft.replace_text(path, &args.old, new, args.all)?;
                args.hash
                    .map_or(Ok(()), |_| require_version(call, path, args.hash))
            },
        )
    }
}

/// The `replace_section` operation.
pub struct ReplaceSectionOp;

impl Op for ReplaceSectionOp {
    type Args = Section;
    type Output = Edited;
    const NAME: &str = "replace_section";
    const DESCRIPTION: &str =
        "Replace all under a heading, which you must have `read`. The heading stays.";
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
    const DESCRIPTION: &str = "Replace a whole note that you have `read`, properties included.";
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
