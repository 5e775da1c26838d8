//! Writing a note's text.

use notegraph_answer::Result;
use notegraph_edit::Draft;
use notegraph_vault::ContentHash;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{EDIT_TOOL, add_to, edit};
use crate::editing::{self, Edited, TextChange, cite, require_seen, show_alike_once};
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
