//! Reads a note, one of its sections or some of its lines.

use notegraph_text::{name_key, split_lines};
use notegraph_vault::path::is_note;
use notegraph_vault::{ContentHash, line_of, parse_note};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::view::View;

/// A request for a note's text.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ReadRequest {
    /// The note's path or name.
    pub note: String,
    /// Only the section under this heading.
    #[serde(default)]
    pub heading: Option<String>,
    /// The first line to return, from 1.
    #[serde(default)]
    pub from_line: Option<usize>,
    /// The last line to return.
    #[serde(default)]
    pub to_line: Option<usize>,
    /// The most characters to return.
    #[serde(default = "default_max_chars")]
    pub max_chars: usize,
}

fn default_max_chars() -> usize {
    20_000
}

impl ReadRequest {
    /// A request for a whole note, up to the default size.
    pub fn new(note: impl Into<String>) -> Self {
        Self {
            note: note.into(),
            heading: None,
            from_line: None,
            to_line: None,
            max_chars: default_max_chars(),
        }
    }
}

/// Text of a note as it is on disk now.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct NoteText {
    /// The note's path.
    pub path: String,
    /// The note's title.
    pub title: String,
    /// The Markdown, as written.
    pub text: String,
    /// The first line of the text, from 1.
    pub line: usize,
    /// The last line of the text.
    pub end_line: usize,
    /// How many lines the whole note has.
    pub total_lines: usize,
    /// Whether the size cap cut the text short. The rest starts after `end_line`.
    pub truncated: bool,
    /// The hash of the whole file, which an edit of it must name.
    pub hash: ContentHash,
}

impl Engine {
    /// Reads from the file and through the gate. A hidden note is not found. Of a document it
    /// reads the text that was indexed.
    pub fn read(&self, request: &ReadRequest) -> Result<NoteText> {
        let view = View::of(self)?;
        let (note, linked_heading) = view.resolve_section(&request.note)?;
        let (whole, hash) = if is_note(&note.path) {
            self.vault()
                .read(&note.path)
                .map(|file| (file.text, file.hash))?
        } else {
            // This is not the file's hash, so no edit can put the text that was read in the file's place.
            let text = view.searcher.text(note)?;
            let hash = ContentHash::of(format!("text of {}\n{text}", note.path).as_bytes());
            (text, hash)
        };
        let lines: Vec<&str> = split_lines(&whole).collect();
        let (mut first, mut last) = (1, lines.len());
        if let Some(heading) = request.heading.as_deref().or(linked_heading) {
            (first, last) = section(&whole, heading).or_else(|error| {
                // A hit in a document names its place before its heading.
                section(&whole, heading.split_once(" > ").ok_or(error)?.0)
            })?;
        }
        let (first, last) = (
            first.max(request.from_line.unwrap_or(1)),
            last.min(request.to_line.unwrap_or(usize::MAX)),
        );
        let Some(wanted) = lines
            .get(first - 1..last)
            .filter(|wanted| !wanted.is_empty() || lines.is_empty())
        else {
            let problem = format!("`{}` has no lines in that range", note.path);
            return Err(Error::bad_request(
                problem,
                format!("it has {} lines", lines.len()),
            ));
        };
        let mut text = wanted.concat();
        let cap = text.char_indices().nth(request.max_chars).map(|(at, _)| at);
        if let Some(cap) = cap {
            let whole_lines = &wanted[..line_of(&text, cap) - 1];
            let length = whole_lines.iter().map(|line| line.len()).sum();
            text.truncate(if length == 0 { cap } else { length });
        }
        Ok(NoteText {
            end_line: first + split_lines(&text).count().saturating_sub(1),
            path: note.path.clone(),
            title: note.title.clone(),
            text,
            line: first,
            total_lines: lines.len(),
            truncated: cap.is_some(),
            hash,
        })
    }
}

/// The first and last line of the section under `heading`, with its subsections.
fn section(text: &str, heading: &str) -> Result<(usize, usize)> {
    let headings = parse_note(text).headings;
    let Some(at) = headings
        .iter()
        .position(|found| name_key(&found.text) == name_key(heading))
    else {
        let known: Vec<&str> = headings
            .iter()
            .take(40)
            .map(|found| found.text.as_str())
            .collect();
        let hint = if known.is_empty() {
            "it has no headings".into()
        } else {
            format!("its headings are `{}`", known.join("`, `"))
        };
        return Err(Error::bad_request(
            format!("the note has no heading `{heading}`"),
            hint,
        ));
    };
    let next = headings[at + 1..]
        .iter()
        .find(|next| next.level <= headings[at].level);
    let lines_before = |offset: usize| line_of(text, offset) - 1;
    Ok((
        lines_before(headings[at].range.start) + 1,
        next.map_or_else(
            || split_lines(text).count(),
            |next| lines_before(next.range.start),
        ),
    ))
}
