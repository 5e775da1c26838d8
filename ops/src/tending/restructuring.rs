//! Merging two notes, and making a note of a section.

use notegraph_answer::{Failure, Origin, Result};
use notegraph_vault::path::{join, name_from, parent};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::writing::{TENDING_TOOL, WriteOptions, write};
use crate::editing::Edited;
use crate::{Audience, Call, Effect, Op, Operation, ToolView};

pub(super) fn all() -> Vec<Operation> {
    vec![Operation::of::<MergeOp>(), Operation::of::<ExtractOp>()]
}

/// The arguments of `merge`.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Merge {
    /// The note that goes.
    pub from: String,
    /// The note that stays.
    pub into: String,
    /// Whether to write.
    #[serde(flatten)]
    pub options: WriteOptions,
}

/// The arguments of `extract`.
#[derive(Deserialize, JsonSchema)]
pub struct Extract {
    /// The note's path or name.
    pub note: String,
    /// The section's heading.
    pub heading: String,
    /// The new note's path. The default is the heading's name, beside the note.
    pub new: Option<String>,
    /// Leave an embed, not a link.
    #[serde(default)]
    pub embed: bool,
    /// Whether to write.
    #[serde(flatten)]
    pub options: WriteOptions,
}

/// The `merge` operation.
pub struct MergeOp;

impl Op for MergeOp {
    type Args = Merge;
    type Output = Edited;
    const NAME: &str = "merge";
    const DESCRIPTION: &str = "Merge a note into another. Text and properties move whole, and links follow. Needs no `read`.";
    const EFFECT: Effect = Effect::change(Audience::Models);
    const TOOL: ToolView = TENDING_TOOL;

    fn run(call: &Call, args: Merge) -> Result<Edited> {
        let from = call.engine().resolve_note(&args.from)?.path;
        let into = call.engine().resolve_note(&args.into)?.path;
        let merged = write(
            call,
            &format!("merge {from} into {into}"),
            args.options,
            |draft| Ok(draft.unread(|draft| draft.merge_notes(&from, &into))?),
        );
        merged.map_err(|failure| failure.derived_from(Origin::notes([from, into])))
    }
}

/// The `extract` operation.
pub struct ExtractOp;

impl Op for ExtractOp {
    type Args = Extract;
    type Output = Edited;
    const NAME: &str = "extract";
    const DESCRIPTION: &str =
        "Split a section off into a new note, and leave a link. Links follow. Needs no `read`.";
    const EFFECT: Effect = Effect::change(Audience::Models);
    const TOOL: ToolView = TENDING_TOOL;

    fn run(call: &Call, args: Extract) -> Result<Edited> {
        let path = call.engine().resolve_note(&args.note)?.path;
        let heading = &args.heading;
        let name = name_from(heading.rsplit('#').next().unwrap_or(heading));
        let new = match args.new {
            Some(folder) if folder.ends_with('/') => folder + &name,
            Some(new) => new,
            None => join(parent(&path), &name),
        };
        let extracted = write(
            call,
            &format!("extract {path}#{heading} to {new}"),
            args.options,
            |draft| {
                draft.unread(|draft| draft.extract(&path, heading, &new, args.embed))?;
                Ok(())
            },
        );
        // A failure may list the note's headings.
        extracted.map_err(|failure: Failure| failure.derived_from(Origin::notes([path])))
    }
}
