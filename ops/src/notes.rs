//! Finding and reading notes.

use notegraph_answer::{Origin, Result};
use notegraph_query::{
    Duplicates, DuplicatesRequest, FindRequest, ListRequest, NoteList, NoteText, ReadRequest,
    SearchRequest, SearchResults, SimilarNotes, SimilarRequest,
};

use crate::{Audience, Call, Effect, Op, Operation, ToolView, WithOrigin, editing};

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
        `weak` marks a hit that may be unrelated; `via` is the link that led to it; `pending` counts passages \
        that only words can find so far.";
    const EFFECT: Effect = Effect::read(Audience::Models);
    const TOOL: ToolView =
        ToolView::FULL.without(&["expand", "rerank", "marks", "score", "inward"]);

    fn run(call: &Call, args: SearchRequest) -> Result<SearchResults> {
        Ok(call.engine().search(&args)?)
    }
}

/// The `read` operation.
pub struct ReadOp;

impl Op for ReadOp {
    type Args = ReadRequest;
    type Output = NoteText;
    const NAME: &str = "read";
    const DESCRIPTION: &str = "Read a note's Markdown: all of it, one heading's section, or a range of lines. \
        If `truncated`, go on from the line after `end_line`.";
    const EFFECT: Effect = Effect::read(Audience::Models);

    fn run(call: &Call, args: ReadRequest) -> Result<NoteText> {
        editing::read(call, &args)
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
        let origin = if value.total == value.notes.len() {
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
    const TOOL: ToolView = ToolView::FULL.without(&["marks", "score"]);

    fn run(call: &Call, args: SimilarRequest) -> Result<SimilarNotes> {
        Ok(call.engine().similar(&args)?)
    }
}

/// The `duplicates` operation.
pub struct DuplicatesOp;

impl Op for DuplicatesOp {
    type Args = DuplicatesRequest;
    type Output = Duplicates;
    const NAME: &str = "duplicates";
    const DESCRIPTION: &str = "List pairs of notes that are near copies.";
    const EFFECT: Effect = Effect::read(Audience::Agent);

    fn run(call: &Call, args: DuplicatesRequest) -> Result<Duplicates> {
        Ok(call.engine().duplicates(&args)?)
    }
}
