//! Changing a note's properties, tags and links.

use notegraph_answer::{Code, Failure, Origin, Result};
use notegraph_vault::path::fold;
use notegraph_vault::{ContentHash, parse_note};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{EDIT_TOOL, Notes, adjust, edit};
use crate::editing::{Edited, file_at, has_read, require_version};
use crate::{Audience, Call, Effect, Op, Operation, Role, ToolView};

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
    #[serde(flatten)]
    notes: Notes,
    name: String,
    value: Value,
    /// The value to replace, in a note that you have not read.
    old: Option<Value>,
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
    #[serde(flatten)]
    notes: Notes,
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
        args.notes.change(call, |draft, path| {
            draft.set_property(path, &args.name, &args.value)?;
            require_known_value(call, path, &args)
        })
    }
}

/// Refuses to replace a value that the caller has neither named nor read.
fn require_known_value(call: &Call, path: &str, args: &SetProperty) -> Result<()> {
    if args.hash.is_some() {
        return require_version(call, path, args.hash);
    }
    // Only visible notes have properties to set, but one may lie where `read` does not reach.
    let Some((path, file)) = file_at(call, path) else {
        return require_person(call, path);
    };
    let properties = parse_note(&file.text).properties;
    let is_replaced = |(name, value): &(&String, &Value)| {
        let is_known = **value == args.value || Some(*value) == args.old.as_ref();
        fold(name) == fold(args.name.trim()) && !value.is_null() && !is_known
    };
    let Some((name, value)) = properties.iter().find(is_replaced) else {
        return Ok(());
    };
    if args.old.is_none() && has_read(call, &path, &file)? {
        return require_version(call, &path, None);
    }
    let message = format!("`{name}` of `{path}` is {value}");
    let hint = "give that as `old` to replace it";
    Err(Failure::new(Code::NotRead, message, hint).derived_from(Origin::notes([path])))
}

fn require_person(call: &Call, path: &str) -> Result<()> {
    match call.caller.role {
        Role::Person => Ok(()),
        Role::Tool => Err(notegraph_vault::Error::NotRead(path.to_owned()).into()),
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
        args.notes
            .change(call, |draft, path| draft.add_tag(path, &args.tag))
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
        args.notes
            .change(call, |draft, path| draft.remove_tag(path, &args.tag))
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
        let mut edited = Notes::one(&args.path).change(call, |draft, path| {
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
