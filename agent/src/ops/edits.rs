//! Changing notes. These descriptions are in every prompt, so they are short.

use notegraph_edit::Draft;
use notegraph_edit::history::History;
use notegraph_vault::ContentHash;
use notegraph_vault::path::is_note;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{Audience, Call, Failure, Operation, Risk, Role};
use crate::editing::{self, Edited, require_seen, show_alike_once};

#[derive(Deserialize, JsonSchema)]
struct Place {
    path: String,
}

#[derive(Deserialize, JsonSchema)]
struct Text {
    path: String,
    text: String,
}

#[derive(Deserialize, JsonSchema)]
struct Append {
    path: String,
    text: String,
    heading: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Replace {
    path: String,
    old: String,
    new: String,
    #[serde(default)]
    all: bool,
}

#[derive(Deserialize, JsonSchema)]
struct Section {
    path: String,
    heading: String,
    text: String,
}

#[derive(Deserialize, JsonSchema)]
struct Overwrite {
    path: String,
    text: String,
    /// For the person: the hash that `read` gave. If the note has changed since, nothing is written.
    hash: Option<ContentHash>,
}

#[derive(Deserialize, JsonSchema)]
struct SetProperty {
    path: String,
    name: String,
    /// Text, number, boolean or list.
    value: Value,
}

#[derive(Deserialize, JsonSchema)]
struct Property {
    path: String,
    name: String,
}

#[derive(Deserialize, JsonSchema)]
struct Tag {
    path: String,
    tag: String,
}

#[derive(Deserialize, JsonSchema)]
struct AddLink {
    path: String,
    target: String,
    words: Option<String>,
    relation: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct RemoveLink {
    path: String,
    target: String,
    relation: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Move {
    from: String,
    to: String,
}

#[derive(Deserialize, JsonSchema)]
struct Heading {
    path: String,
    heading: String,
    new: String,
}

/// What the caller gave, or what only the person's own screens show.
const OF_NO_USE: &[&str] = &["hash", "title", "by", "trash"];

pub(super) fn tool<A>(
    name: &'static str,
    risk: Risk,
    description: &'static str,
    run: fn(&Call, A) -> Result<Edited, Failure>,
) -> Operation
where
    A: serde::de::DeserializeOwned + JsonSchema + Send + 'static,
{
    Operation::blocking(name, Audience::Models, description, run)
        .risking(risk)
        .tool_omits(OF_NO_USE)
}

/// Changes the note that `path` means.
fn edit<T, E: Into<Failure>>(
    call: &Call,
    verb: &str,
    path: &str,
    change: impl Fn(&mut Draft, &str) -> Result<T, E>,
) -> Result<Edited, Failure> {
    by_path_or_name(call, path, |path| {
        editing::write(call, &format!("{verb} {path}"), |draft| {
            change(draft, path).map(drop).map_err(Into::into)
        })
    })
}

/// Adds to the note that `path` means, as it is by then.
fn add_to(
    call: &Call,
    path: &str,
    change: impl Fn(&mut Draft, &str) -> notegraph_vault::Result<()>,
) -> Result<Edited, Failure> {
    by_path_or_name(call, path, |path| {
        editing::add(call, &format!("Edit {path}"), |draft| change(draft, path))
    })
}

/// Tries an edit on what is at `path` or, as `read` takes names too, else on the note with that name.
fn by_path_or_name(
    call: &Call,
    path: &str,
    attempt: impl Fn(&str) -> Result<Edited, Failure>,
) -> Result<Edited, Failure> {
    match attempt(path) {
        Err(missing) if missing.code == "note_not_found" => {
            match call.engine().resolve_note(path) {
                // A path that leads nowhere must not come to mean a namesake elsewhere.
                Ok(note) if !path.contains('/') && !is_note(path) => attempt(&note.path),
                Ok(_) => Err(missing),
                Err(unknown) => Err(Failure {
                    hint: unknown.hint(),
                    ..missing
                }),
            }
        }
        other => other,
    }
}

pub(super) fn all() -> Vec<Operation> {
    use Risk::{Add, Change};
    vec![
        tool("create", Add, "Create a note, and its folders.", create),
        tool(
            "append",
            Add,
            "Add text at the end of a note or section. Every edit needs the note `read` first.",
            |call,
             Append {
                 path,
                 text,
                 heading,
             }| {
                add_to(call, &path, |draft, path| {
                    draft.append(path, &text, heading.as_deref())
                })
            },
        ),
        tool(
            "prepend",
            Add,
            "Add text at the top of a note.",
            |call, Text { path, text }| {
                add_to(call, &path, |draft, path| draft.prepend(path, &text))
            },
        ),
        tool(
            "replace",
            Change,
            "Replace exact text that occurs once, or with `all`, everywhere.",
            |call,
             Replace {
                 path,
                 old,
                 new,
                 all,
             }| {
                edit(call, "Edit", &path, |draft, path| {
                    draft.replace_text(path, &old, &new, all)
                })
            },
        ),
        tool(
            "replace_section",
            Change,
            "Replace all under a heading. The heading stays.",
            |call,
             Section {
                 path,
                 heading,
                 text,
             }| {
                edit(call, "Edit", &path, |draft, path| {
                    draft.replace_section(path, &heading, &text)?;
                    require_seen(call, path, Some(&heading))
                })
            },
        ),
        tool(
            "overwrite",
            Change,
            "Replace a whole note, properties included.",
            overwrite,
        ),
        tool(
            "set_property",
            Change,
            "Set a property.",
            |call, SetProperty { path, name, value }| {
                edit(call, "Edit", &path, |draft, path| {
                    draft.set_property(path, &name, &value)
                })
            },
        ),
        tool(
            "remove_property",
            Change,
            "Remove a property.",
            |call, Property { path, name }| {
                edit(call, "Edit", &path, |draft, path| {
                    draft.remove_property(path, &name)
                })
            },
        ),
        tool("add_tag", Add, "Tag a note.", |call, Tag { path, tag }| {
            add_to(call, &path, |draft, path| draft.add_tag(path, &tag))
        }),
        tool(
            "remove_tag",
            Change,
            "Remove a tag.",
            |call, Tag { path, tag }| {
                edit(call, "Edit", &path, |draft, path| {
                    draft.remove_tag(path, &tag)
                })
            },
        ),
        tool(
            "add_link",
            Add,
            "Link to `target`: on `words` in the text, as the property `relation`, or else under Related.",
            |call,
             AddLink {
                 path,
                 target,
                 words,
                 relation,
             }| {
                add_to(call, &path, |draft, path| match (&relation, &words) {
                    (Some(relation), _) => draft.add_relation(path, relation, &target),
                    (None, Some(words)) if draft.link_mention(path, words, &target)? => Ok(()),
                    (None, _) => draft.add_link(path, &target),
                })
            },
        ),
        tool(
            "remove_link",
            Change,
            "Unlink `target` in the text, or in `relation`.",
            |call,
             RemoveLink {
                 path,
                 target,
                 relation,
             }| {
                edit(call, "Edit", &path, |draft, path| match &relation {
                    Some(relation) => draft.remove_relation(path, relation, &target),
                    None => draft.remove_link(path, &target),
                })
            },
        ),
        tool(
            "make_folder",
            Add,
            "Make a folder.",
            |call, Place { path }| edit(call, "Edit", &path, |draft, path| draft.make_folder(path)),
        ),
        tool(
            "move",
            Change,
            "Move or rename a file or folder. Links follow.",
            |call, Move { from, to }| {
                edit(call, "Move", &from, |draft, from| draft.move_to(from, &to))
            },
        ),
        tool(
            "rename_heading",
            Change,
            "Rename a heading. Links follow.",
            |call, Heading { path, heading, new }| {
                edit(call, "Edit", &path, |draft, path| {
                    draft.rename_heading(path, &heading, &new)
                })
            },
        ),
        tool(
            "delete",
            Change,
            "Put a file or folder in the trash.",
            |call, Place { path }| edit(call, "Delete", &path, |draft, path| draft.delete(path)),
        ),
        tool(
            "restore",
            Add,
            "Take back what `delete` removed.",
            |call, Place { path }| {
                editing::write(call, &format!("Restore {path}"), |draft| {
                    Ok(draft.restore(&path).map(drop)?)
                })
            },
        ),
    ]
}

fn create(call: &Call, Text { path, text }: Text) -> Result<Edited, Failure> {
    // Looking for near copies runs the embedding model, so it is done before the edit takes its turn.
    if call.caller.role == Role::Tool {
        let full_path = Draft::new(call.engine().vault())?.create(&path, &text)?;
        show_alike_once(call, &full_path, &text)?;
    }
    editing::write(call, &format!("Create {path}"), |draft| {
        Ok(draft.create(&path, &text).map(drop)?)
    })
}

fn overwrite(call: &Call, Overwrite { path, text, hash }: Overwrite) -> Result<Edited, Failure> {
    if let Some(hash) = hash.filter(|_| call.caller.role == Role::Person) {
        let read = [(call.engine().resolve_note(&path)?.path, hash)];
        History::of(call.engine().vault())
            .record_reads(&editing::run_of(call, &format!("Edit {path}"))?.id, read)?;
    }
    edit(call, "Edit", &path, |draft, path| {
        draft.overwrite(path, &text)?;
        require_seen(call, path, None)
    })
}
