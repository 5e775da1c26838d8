//! Finding and reading notes.

use notegraph_answer::{Origin, Result};
use notegraph_query::{
    Duplicates, DuplicatesRequest, FindRequest, ListRequest, NoteList, NoteText, ReadRequest,
    SearchRequest, SearchResults, SimilarNotes, SimilarRequest,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Access, Audience, Call, Effect, Op, Operation, Passage, Provenance, Role, ToolView, WithOrigin,
    editing,
};

/// The most characters that a tool gets of several notes together, so that the result fits a prompt.
const MAX_CHARS_TOGETHER: usize = 45_000;

pub(crate) fn all() -> Vec<Operation> {
    vec![
        Operation::of::<SearchOp>(),
        Operation::of::<ReadOp>(),
        Operation::of::<ListOp>(),
        Operation::of::<SimilarOp>(),
        Operation::of::<DuplicatesOp>(),
    ]
}

/// The `search` operation.
pub struct SearchOp;

impl Op for SearchOp {
    type Args = SearchRequest;
    type Output = SearchResults;
    const NAME: &str = "search";
    const DESCRIPTION: &str = "Find notes by meaning and by words, in any language. Returns each note's best passage. \
        `weak` marks a hit that may be unrelated; `via` is the link that led to it; an `undated` one has only \
        its file's date; `pending` counts passages that only words can find so far. \
        The modes `literal` and `regex` list matching lines.";
    const EFFECT: Effect = Effect::read(Audience::Models);
    const TOOL: ToolView = ToolView::FULL
        .without(&[
            "expand",
            "rerank",
            "ignore_case",
            "marks",
            "score",
            "inward",
        ])
        .in_core()
        .with_rare_arguments(&["folder", "folders", "tag", "topic"]);

    fn run(call: &Call, args: SearchRequest) -> Result<SearchResults> {
        Ok(call.service.federation().search(&args)?)
    }
}

/// The arguments of `read`.
#[derive(Deserialize, JsonSchema)]
pub struct ReadArgs {
    /// The first note, and which part of each to read.
    #[serde(flatten)]
    pub request: ReadRequest,
    /// Further notes to read.
    #[serde(default)]
    pub more: Vec<String>,
}

/// The result of `read`.
#[derive(Serialize, JsonSchema)]
pub struct NoteTexts {
    /// The first note.
    #[serde(flatten)]
    pub first: NoteText,
    /// The further notes, in the order in which they were asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub more: Vec<NoteText>,
}

impl NoteTexts {
    /// All of them, in order.
    pub fn notes(&self) -> impl Iterator<Item = &NoteText> {
        std::iter::once(&self.first).chain(&self.more)
    }
}

impl Provenance for NoteTexts {
    fn origin(&self) -> Origin {
        Origin::notes(self.notes().map(|note| &note.path))
    }

    fn passages(&self) -> Vec<Passage> {
        let further = self.more.iter().flat_map(NoteText::passages);
        let mut passages = self.first.passages();
        passages.extend(Passage::listed("more", further.map(|it| it.source)));
        passages
    }
}

/// The `read` operation.
pub struct ReadOp;

impl Op for ReadOp {
    type Args = ReadArgs;
    type Output = NoteTexts;
    const NAME: &str = "read";
    const DESCRIPTION: &str = "Read a note's Markdown: all of it, one heading's section, or a range of lines. \
        If `truncated`, go on from the line after `end_line`.";
    const EFFECT: Effect = Effect::read(Audience::Models);
    const TOOL: ToolView = ToolView::FULL
        .in_core()
        .with_rare_arguments(&["to_line", "max_chars"]);

    fn run(call: &Call, ReadArgs { mut request, more }: ReadArgs) -> Result<NoteTexts> {
        if call.caller.role == Role::Tool && !more.is_empty() {
            request.max_chars = request.max_chars.min(MAX_CHARS_TOGETHER / (more.len() + 1));
        }
        let read = |note| {
            call.engine().read(&ReadRequest {
                note,
                ..request.clone()
            })
        };
        let texts = NoteTexts {
            first: call.engine().read(&request)?,
            more: more
                .into_iter()
                .map(read)
                .collect::<notegraph_query::Result<_>>()?,
        };
        // Only now is it certain that the caller will see them.
        for note in texts.notes() {
            editing::record_read(call, &request, note)?;
        }
        Ok(texts)
    }
}

/// The `list` operation.
pub struct ListOp;

impl Op for ListOp {
    type Args = ListRequest;
    type Output = WithOrigin<NoteList>;
    const NAME: &str = "list";
    const DESCRIPTION: &str =
        "List notes by folder, tag, topic or date, with `total` counting all pages.";
    const EFFECT: Effect = Effect::read(Audience::Models);
    const TOOL: ToolView = ToolView::FULL.with_defaults(&[("limit", 50)]);

    fn run(call: &Call, args: ListRequest) -> Result<WithOrigin<NoteList>> {
        let value = call.engine().list(&args)?;
        let origin = if !value.warnings.is_empty() {
            Origin::VAULT
        } else if value.total == value.notes.len() {
            Origin::notes(value.notes.iter().map(|note| &note.path))
        } else {
            // The total counts notes that are on other pages.
            Origin::Matches(Box::new(FindRequest {
                filters: args.filters,
                ..FindRequest::default()
            }))
        };
        Ok(WithOrigin { value, origin })
    }
}

/// The `similar` operation.
pub struct SimilarOp;

impl Op for SimilarOp {
    type Args = SimilarRequest;
    type Output = SimilarNotes;
    const NAME: &str = "similar";
    const DESCRIPTION: &str = "List the notes most like a given one, each with the reason.";
    const EFFECT: Effect = Effect::read(Audience::Models);
    const TOOL: ToolView = ToolView::FULL.without(&["marks", "score", "coded_reasons"]);

    fn run(call: &Call, args: SimilarRequest) -> Result<SimilarNotes> {
        Ok(call.service.federation().similar(&args)?)
    }
}

/// The `duplicates` operation.
pub struct DuplicatesOp;

impl Op for DuplicatesOp {
    type Args = DuplicatesRequest;
    type Output = Duplicates;
    const NAME: &str = "duplicates";
    const DESCRIPTION: &str = "List pairs of notes that are near copies.";
    const EFFECT: Effect = Effect::read(Audience::Agent).on_devices(Access::Read);

    fn run(call: &Call, args: DuplicatesRequest) -> Result<Duplicates> {
        Ok(call.engine().duplicates(&args)?)
    }
}
