//! Topics, and questions about the graph.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Audience, Nothing, Operation};

/// The arguments of a question about one note.
#[derive(Deserialize, JsonSchema)]
struct AboutNote {
    /// The note's path or name.
    note: String,
}

/// The arguments of a question about one class.
#[derive(Deserialize, JsonSchema)]
struct AboutClass {
    /// A value of the `type` or `categories` property.
    class: String,
}

pub(super) fn all() -> Vec<Operation> {
    vec![
        topics(),
        neighbors(),
        path(),
        links(),
        backlinks(),
        orphans(),
        broken(),
        export(),
        class(),
        ontology(),
        cycles(),
    ]
}

fn topics() -> Operation {
    let description = "What the vault is about: groups of notes that belong together, largest first. \
        Name a `topic` with `levels` 2 for its subtopics; `search` and `list` take its id as a filter.";
    Operation::blocking("topics", Audience::Models, description, |call, request| {
        Ok(call.engine().topics(&request)?)
    })
    .tool_default("levels", 1)
    .tool_default("max_notes", 3)
    .tool_omits(&["fresh", "central", "overview", "bridges", "unsorted"])
}

fn neighbors() -> Operation {
    let description = "The notes that a note links to or is linked from (`direction` `in`: its backlinks), \
        with the sentence that makes each link.";
    Operation::blocking(
        "neighbors",
        Audience::Models,
        description,
        |call, request| Ok(call.engine().neighbors(&request)?),
    )
    .tool_default("limit", 25)
    .tool_omits(&["title", "kinds"])
}

fn path() -> Operation {
    let description = "A shortest chain of links between two notes; empty if there is none.";
    Operation::blocking("path", Audience::Scripts, description, |call, request| {
        Ok(call.engine().path(&request)?)
    })
    .tool_omits(&["relations", "direction", "kinds", "all_targets"])
}

fn links() -> Operation {
    let description = "The links in a note, those to attachments and to missing notes too.";
    Operation::blocking(
        "links",
        Audience::Scripts,
        description,
        |call, AboutNote { note }| Ok(call.engine().links(&note)?),
    )
}

fn backlinks() -> Operation {
    let description = "The links to a note or an attachment.";
    Operation::blocking(
        "backlinks",
        Audience::Scripts,
        description,
        |call, AboutNote { note }| Ok(call.engine().backlinks(&note)?),
    )
}

fn orphans() -> Operation {
    let description = "The notes with no link to or from another.";
    Operation::blocking(
        "orphans",
        Audience::Scripts,
        description,
        |call, Nothing {}| Ok(call.engine().orphans()?),
    )
}

fn broken() -> Operation {
    let description = "The links that lead nowhere.";
    Operation::blocking(
        "broken",
        Audience::Scripts,
        description,
        |call, Nothing {}| Ok(call.engine().broken_links()?),
    )
}

fn export() -> Operation {
    let description = "The graph, or a part of it, as the text of a file.";
    Operation::blocking("export", Audience::Scripts, description, |call, request| {
        Ok(call.engine().export_graph(&request)?)
    })
}

fn class() -> Operation {
    let description = "The notes of a class and of its subclasses.";
    Operation::blocking(
        "class",
        Audience::Scripts,
        description,
        |call, AboutClass { class }| Ok(call.engine().class_members(&class)?),
    )
}

fn ontology() -> Operation {
    let description = "The classes and typed relations that the vault uses.";
    Operation::blocking(
        "ontology",
        Audience::Scripts,
        description,
        |call, Nothing {}| Ok(call.engine().ontology()?),
    )
}

fn cycles() -> Operation {
    let description = "The loops in hierarchies of typed relations.";
    Operation::blocking(
        "cycles",
        Audience::Scripts,
        description,
        |call, Nothing {}| Ok(call.engine().cycles()?),
    )
}
