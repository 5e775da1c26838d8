//! Changing a note's properties, tags and links.

use notegraph_answer::Result;
use notegraph_vault::ContentHash;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{EDIT_TOOL, add_to, adjust, edit};
use crate::editing::Edited;
use crate::{Audience, Call, Effect, Op, Operation, ToolView};

pub(super) fn all() -> Vec<Operation> {
    vec![
        Operation::of::<SetPropertyOp>(),
        Operation::of::<RemovePropertyOp>(),
        Operation::of::<AddTagOp>(),
        Operation::of::<RemoveTagOp>(),
        Operation::of::<AddLinkOp>(),
        Operation::of::<RemoveLinkOp>(),
    ]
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
