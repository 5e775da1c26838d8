//! Properties, canvases and documents.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use notegraph_extract::canvas::Plan;
use notegraph_query::Error;
use notegraph_vault::Resolved;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::edits::tool;
use super::{Audience, Call, Failure, Operation, Risk};
use crate::editing::{self, Edited};

/// A file that the person gave the agent with a task.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct Attachment {
    /// Its name, with its extension.
    pub name: String,
    /// Its bytes, in standard base64.
    pub base64: Arc<str>,
}

impl Attachment {
    /// An attachment with these bytes.
    pub fn new(name: String, bytes: &[u8]) -> Self {
        Self {
            name,
            base64: BASE64_STANDARD.encode(bytes).into(),
        }
    }

    /// The bytes of the attachment called `name`, if there is one.
    pub(crate) fn bytes_among(
        attachments: &[Self],
        name: &str,
    ) -> Option<Result<Vec<u8>, Failure>> {
        let bytes = BASE64_STANDARD.decode(&*attachments.iter().find(|it| it.name == name)?.base64);
        Some(bytes.map_err(|error| {
            Failure::new(
                "bad_attachment",
                format!("`{name}`: {error}"),
                "send it as base64",
            )
        }))
    }
}

#[derive(Deserialize, JsonSchema)]
struct Place {
    path: String,
}

#[derive(Serialize, JsonSchema)]
struct Canvas {
    path: String,
    #[serde(flatten)]
    plan: Plan,
}

#[derive(Deserialize, JsonSchema)]
struct Import {
    path: String,
    to: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct MindMap {
    path: String,
    outline: String,
}

pub(super) fn all() -> Vec<Operation> {
    let find = "Query notes' properties or tasks like a database, or run a `.base`. Use it for every question \
        of how many, which all, or the most: it is exact, and search is not.";
    let canvas = "Read a canvas as a plan: its cards in the arrows' order, each with its groups as `folder`.";
    vec![
        Operation::blocking("find", Audience::Models, find, |call, request| {
            Ok(call.engine().find(&request)?)
        })
        .tool_default("limit", 50)
        .tool_omits(&["titles"]),
        Operation::blocking("read_canvas", Audience::Models, canvas, read_canvas),
        tool(
            "import",
            Risk::Add,
            "Make a note of a PDF, office file or table, in the vault or attached.",
            import,
        ),
        tool(
            "mind_map",
            Risk::Add,
            "Create a canvas from a nested Markdown list; `[[Note]]` shows that note.",
            mind_map,
        ),
    ]
}

fn with_extension(canvas: &str) -> String {
    format!("{}.canvas", canvas.trim_end_matches(".canvas"))
}

fn read_canvas(call: &Call, Place { path }: Place) -> Result<Canvas, Failure> {
    let (path, bytes) = call.engine().read_file(&with_extension(&path))?;
    match Plan::read(&notegraph_vault::decode(&bytes).0) {
        Ok(plan) => Ok(Canvas { path, plan }),
        Err(cause) => Err(Error::Document { path, cause }.into()),
    }
}

fn import(call: &Call, Import { path, to }: Import) -> Result<Edited, Failure> {
    let note = match Attachment::bytes_among(&call.attachments, &path) {
        Some(bytes) => call.engine().import_bytes(&path, &bytes?, to.as_deref())?,
        None => call.engine().import_file(&path, to.as_deref())?,
    };
    let mut edited = editing::write(call, &format!("Import {path}"), |draft| {
        Ok(draft.create(&note.path, &note.text).map(drop)?)
    })?;
    if let notegraph_edit::history::Submitted::Applied(applied) = &mut edited.outcome {
        applied.warnings.extend(note.warnings);
    }
    Ok(edited)
}

fn mind_map(call: &Call, MindMap { path, outline }: MindMap) -> Result<Edited, Failure> {
    let path = with_extension(&path);
    let gate = call.engine().vault().gate()?;
    let resolve = |name: &str| {
        if let Resolved::Visible(file) = gate.resolve(name, &path) {
            Some(file)
        } else {
            None
        }
    };
    let too_large = |error: notegraph_extract::Error| {
        Failure::new(error.code(), error.to_string(), "draw several")
    };
    let canvas = notegraph_extract::mind_map(&outline, resolve).map_err(too_large)?;
    editing::write(call, &format!("Create {path}"), |draft| {
        Ok(draft.create(&path, &canvas).map(drop)?)
    })
}
