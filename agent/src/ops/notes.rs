//! Finding and reading notes.

use super::{Audience, Operation};

pub(super) fn all() -> Vec<Operation> {
    vec![search(), read(), list(), similar(), duplicates()]
}

fn search() -> Operation {
    let description = "Find notes by meaning and by words, in any language. Returns each note's best passage. \
        `weak` marks a hit that may be unrelated; `via` is the link that led to it; `pending` counts passages \
        that only words can find so far.";
    Operation::blocking("search", Audience::Models, description, |call, request| {
        Ok(call.engine().search(&request)?)
    })
    .tool_omits(&["expand", "rerank", "marks", "score", "inward"])
}

fn read() -> Operation {
    let description = "Read a note's Markdown: all of it, one heading's section, or a range of lines. \
        If `truncated`, go on from the line after `end_line`.";
    Operation::blocking("read", Audience::Models, description, |call, request| {
        crate::editing::read(call, &request)
    })
    .tool_omits(&["hash"])
}

fn list() -> Operation {
    let description = "List notes by folder, tag, topic or date, with `total` counting all pages.";
    Operation::blocking("list", Audience::Models, description, |call, request| {
        Ok(call.engine().list(&request)?)
    })
    .tool_default("limit", 50)
}

fn similar() -> Operation {
    let description = "List the notes most like a given one, each with the reason.";
    Operation::blocking("similar", Audience::Models, description, |call, request| {
        Ok(call.engine().similar(&request)?)
    })
    .tool_omits(&["marks", "score"])
}

fn duplicates() -> Operation {
    let description = "List pairs of notes that are near copies.";
    Operation::blocking(
        "duplicates",
        Audience::Scripts,
        description,
        |call, request| Ok(call.engine().duplicates(&request)?),
    )
}
