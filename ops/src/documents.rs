//! Properties, canvases and documents.

use std::path::Path;

use notegraph_answer::{Code, Failure, Origin, Result};
use notegraph_extract::canvas::Plan;
use notegraph_query::{Error, FindRequest, FindResults, Imported};
use notegraph_vault::Resolved;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::editing::{
    Edited, {self},
};
use crate::edits::EDIT_TOOL;
use crate::{Attachment, Audience, Call, Effect, Op, Operation, Provenance, ToolView, WithOrigin};

pub(crate) fn all() -> Vec<Operation> {
    vec![
        Operation::of::<FindOp>(),
        Operation::of::<ReadCanvasOp>(),
        Operation::of::<ImportOp>(),
        Operation::of::<MindMapOp>(),
    ]
}

/// The arguments of `read_canvas`.
#[derive(Deserialize, JsonSchema)]
pub struct Place {
    path: String,
}

/// The result of `read_canvas`.
#[derive(Serialize, JsonSchema)]
pub struct Canvas {
    path: String,
    #[serde(flatten)]
    plan: Plan,
}

/// The arguments of `import`.
#[derive(Deserialize, JsonSchema)]
pub struct Import {
    /// The file.
    pub path: String,
    /// The note to create, or a folder for it.
    pub to: Option<String>,
    /// More files, imported in the same run. `to` is then a folder.
    #[serde(default)]
    pub more: Vec<String>,
    /// The bytes of those files that are outside the vault, under the names given above.
    #[serde(default)]
    pub attachments: Vec<Attachment>,
    /// Show the notes and change nothing.
    #[serde(default)]
    pub dry_run: bool,
}

/// The arguments of `mind_map`.
#[derive(Deserialize, JsonSchema)]
pub struct MindMap {
    path: String,
    outline: String,
}

fn with_extension(canvas: &str) -> String {
    format!("{}.canvas", canvas.trim_end_matches(".canvas"))
}

/// The `find` operation.
pub struct FindOp;

impl Op for FindOp {
    type Args = FindRequest;
    type Output = WithOrigin<FindResults>;
    const NAME: &str = "find";
    const DESCRIPTION: &str = "Query notes' properties or tasks like a database, or run a `.base`. Use it for every question \
        of how many, which all, or the most: it is exact, and search is not.";
    const EFFECT: Effect = Effect::read(Audience::Models);
    const TOOL: ToolView = ToolView::FULL
        .with_defaults(&[("limit", 50)])
        .without(&["titles"])
        .in_core()
        .with_rare_arguments(&[
            "folders",
            "topic",
            "summaries",
            "base",
            "view",
            "this",
            "offset",
        ]);

    fn run(call: &Call, args: FindRequest) -> Result<WithOrigin<FindResults>> {
        let mut value = call.engine().find(&args)?;
        let unknown = call.engine().unknown_filters(&args.filters)?;
        let names_other_notes = !unknown.is_empty();
        value.warnings.extend(unknown);
        let origin = if names_other_notes || reaches_other_notes(&args) {
            let base = args.base.as_deref().and_then(|base| base.split('#').next());
            let base = base.and_then(|name| match call.engine().vault().resolve(name, "") {
                Resolved::Visible(path) => Some(path),
                _ => None,
            });
            Origin::Vault(
                value
                    .rows
                    .iter()
                    .map(|row| row.path.clone())
                    .chain(base)
                    .collect(),
            )
        } else {
            Origin::Matches(Box::new(args))
        };
        Ok(WithOrigin { value, origin })
    }
}

/// Whether a query can read notes that it does not select. Only a Base or a formula can follow a link,
/// and a formula needs a dot, a call or an index to do so.
fn reaches_other_notes(query: &FindRequest) -> bool {
    let lists = [
        &query.conditions,
        &query.columns,
        &query.sort,
        &query.summaries,
    ];
    let mut expressions = lists.into_iter().flatten().chain(&query.group);
    query.base.is_some()
        || query.this.is_some()
        || expressions.any(|text| text.contains(['.', '(', '[']))
}

/// The `read_canvas` operation.
pub struct ReadCanvasOp;

impl Op for ReadCanvasOp {
    type Args = Place;
    type Output = Canvas;
    const NAME: &str = "read_canvas";
    const DESCRIPTION: &str = "Read a canvas as a plan: its cards in the arrows' order, each with its groups as `folder`.";
    const EFFECT: Effect = Effect::read(Audience::Models);

    fn run(call: &Call, Place { path }: Place) -> Result<Canvas> {
        let (path, bytes) = call.engine().read_file(&with_extension(&path))?;
        match Plan::read(&notegraph_vault::decode(&bytes).0) {
            Ok(plan) => Ok(Canvas { path, plan }),
            Err(cause) => Err(Error::Document { path, cause }.into()),
        }
    }
}

/// The `import` operation.
pub struct ImportOp;

impl Op for ImportOp {
    type Args = Import;
    type Output = Edited;
    const NAME: &str = "import";
    const DESCRIPTION: &str =
        "Make a note of a PDF, office file or table, in the vault or attached.";
    const EFFECT: Effect = Effect::add(Audience::Models);
    const TOOL: ToolView =
        ToolView::FULL.without(&["more", "attachments", "dry_run", "title", "by", "trash"]);

    fn run(call: &Call, args: Import) -> Result<Edited> {
        let to = match &args.to {
            Some(folder) if !args.more.is_empty() => {
                Some(format!("{}/", folder.trim_end_matches('/')))
            }
            to => to.clone(),
        };
        let sources: Vec<_> = std::iter::once(&args.path).chain(&args.more).collect();
        let convert = |source: &&String| convert(call, &args.attachments, source, to.as_deref());
        let notes: Vec<Imported> = sources.iter().map(convert).collect::<Result<_>>()?;
        let paths: Vec<_> = notes.iter().map(|note| note.path.as_str()).collect();
        let title = format!("import {}", paths.join(", "));
        let mut edited = editing::write_or_preview(call, &title, args.dry_run, |draft| {
            for note in &notes {
                draft.create(&note.path, &note.text)?;
            }
            Ok(())
        })?;
        for (source, note) in sources.iter().zip(notes) {
            edited.warn(
                note.warnings
                    .iter()
                    .map(|warning| format!("{source}: {warning}")),
            );
        }
        edited.drawn_from.extend(sources.into_iter().cloned());
        Ok(edited)
    }
}

/// The note for an attached file, or else for a file of the vault.
fn convert(
    call: &Call,
    attached: &[Attachment],
    source: &str,
    to: Option<&str>,
) -> Result<Imported> {
    let bytes = Attachment::bytes_among(attached, source)
        .or_else(|| Attachment::bytes_among(&call.attachments, source));
    let Some(bytes) = bytes else {
        return Ok(call.engine().import_file(source, to)?);
    };
    let name = Path::new(source)
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    Ok(call.engine().import_bytes(&name, &bytes?, to)?)
}

/// The `mind_map` operation.
pub struct MindMapOp;

impl Op for MindMapOp {
    type Args = MindMap;
    type Output = Edited;
    const NAME: &str = "mind_map";
    const DESCRIPTION: &str =
        "Create a canvas from a nested Markdown list; `[[Note]]` shows that note.";
    const EFFECT: Effect = Effect::add(Audience::Models);
    const TOOL: ToolView = EDIT_TOOL;

    fn run(call: &Call, MindMap { path, outline }: MindMap) -> Result<Edited> {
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
            Failure::new(Code::named(error.code()), error.to_string(), "draw several")
        };
        let canvas = notegraph_extract::mind_map(&outline, resolve).map_err(too_large)?;
        editing::write(call, &format!("Create {path}"), |draft| {
            Ok(draft.create(&path, &canvas).map(drop)?)
        })
    }
}

impl Provenance for Canvas {
    fn origin(&self) -> Origin {
        Origin::notes([&self.path])
    }
}
