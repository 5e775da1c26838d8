//! Listing, suggesting and renaming tags.

use notegraph_answer::{Code, Failure, Origin, Result};
use notegraph_edit::TagRename;
use notegraph_query::{SuggestedTag, TagList};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::writing::{TENDING_TOOL, WriteOptions, each_note, write};
use crate::editing::Edited;
use crate::{Audience, Call, Effect, Nothing, Op, Operation, ToolView};

/// How many tags are suggested unless the caller says otherwise.
pub const DEFAULT_SUGGESTIONS: usize = 5;

pub(super) fn all() -> Vec<Operation> {
    vec![
        Operation::of::<TagsOp>(),
        Operation::of::<SuggestTagsOp>(),
        Operation::of::<RenameTagOp>(),
    ]
}

/// The arguments of `suggest_tags`.
#[derive(Deserialize, JsonSchema)]
pub struct SuggestTags {
    /// The note's path or name.
    pub note: String,
    /// The most tags to return.
    pub limit: Option<usize>,
}

/// The result of `suggest_tags`.
#[derive(Serialize, JsonSchema)]
pub struct TagSuggestions {
    /// Best first.
    pub tags: Vec<SuggestedTag>,
}

/// The arguments of `rename_tag`.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct RenameTag {
    /// The tag.
    pub old: String,
    /// Its new name, or a tag to merge it into.
    pub new: String,
    /// Whether to write.
    #[serde(flatten)]
    pub options: WriteOptions,
}

/// The `tags` operation.
pub struct TagsOp;

impl Op for TagsOp {
    type Args = Nothing;
    type Output = TagList;
    const NAME: &str = "tags";
    const DESCRIPTION: &str =
        "List the vault's tags with counts, and those that are near duplicates.";
    const EFFECT: Effect = Effect::read(Audience::Models);

    fn run(call: &Call, _: Nothing) -> Result<TagList> {
        Ok(call.engine().tags()?)
    }
}

/// The `suggest_tags` operation.
pub struct SuggestTagsOp;

impl Op for SuggestTagsOp {
    type Args = SuggestTags;
    type Output = TagSuggestions;
    const NAME: &str = "suggest_tags";
    const DESCRIPTION: &str = "Suggest tags for a note, from the vault's own.";
    const EFFECT: Effect = Effect::read(Audience::Models);

    fn run(call: &Call, args: SuggestTags) -> Result<TagSuggestions> {
        let limit = args.limit.unwrap_or(DEFAULT_SUGGESTIONS);
        let tags = call.engine().suggest_tags(&args.note, limit)?;
        Ok(TagSuggestions { tags })
    }
}

/// The `rename_tag` operation.
pub struct RenameTagOp;

impl Op for RenameTagOp {
    type Args = RenameTag;
    type Output = Edited;
    const NAME: &str = "rename_tag";
    const DESCRIPTION: &str = "Rename or merge a tag in every note, with those nested under it.";
    const EFFECT: Effect = Effect::change(Audience::Models);
    const TOOL: ToolView = TENDING_TOOL;

    fn run(call: &Call, RenameTag { old, new, options }: RenameTag) -> Result<Edited> {
        let rename = TagRename::new(&old, &new).ok_or_else(|| {
            let hint =
                "use letters, digits, `_` and `-`, with `/` between levels, and not digits alone";
            Failure::new(Code::BadRequest, format!("`{new}` cannot be a tag"), hint)
        })?;
        let paths = call.engine().notes_to_retag(&old, &rename);
        // The failure names the closest tag, which any note may have.
        let paths = paths.map_err(|error| Failure::from(error).derived_from(Origin::VAULT))?;
        write(
            call,
            &format!("rename the tag {old} to {new}"),
            options,
            |draft| {
                draft.report_queries(old.trim_start_matches('#'));
                draft.unread(|draft| {
                    each_note(draft, &paths, |draft, path| draft.rename_tag(path, &rename))
                })
            },
        )
    }
}

crate::declare_origin!(Origin::VAULT => TagList, TagSuggestions);
