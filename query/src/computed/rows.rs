//! A computed answer, and the lines of notes that it rests on.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::ops::Range;

use notegraph_bases::{FindRequest, FindResults, TaskState};
use notegraph_indexer::NoteMeta;
use notegraph_text::line_of;
use notegraph_vault::body_start;

/// The most rows in an answer.
pub(super) const MAX_ROWS: usize = 30;
/// The most bytes of a note that one row cites.
const MAX_CITED_BYTES: usize = 2000;

/// What `find` made of a question.
#[derive(Debug, Clone, Default)]
pub(crate) struct Computed {
    /// What the rows come to, such as their number. With no rows, why there are none.
    pub summary: Option<String>,
    pub rows: Vec<Row>,
    /// How many rows there are, those that are not listed included.
    pub total: usize,
    /// The command that gives them.
    pub command: String,
    /// The notes that the summary and the command tell of, besides those of the rows.
    pub notes: Vec<String>,
}

/// A part of an answer, and the lines that say so.
#[derive(Debug, Clone)]
pub(crate) struct Row {
    /// One line, which is followed by its citation.
    pub says: String,
    /// The lines under it.
    pub details: Vec<String>,
    pub path: String,
    pub title: String,
    pub date: Option<jiff::civil::Date>,
    /// The first line and the last, counted from 1.
    pub lines: (usize, usize),
    /// Those lines as they stand in the note.
    pub text: String,
}

impl Row {
    /// A row that rests on the bytes `cited` of `text`, which is the note's.
    pub(super) fn new(says: String, note: &NoteMeta, text: &str, cited: Range<usize>) -> Self {
        let start = cited.start;
        let cited = &text[cited];
        let cited = cited[..cited.floor_char_boundary(MAX_CITED_BYTES)].trim_end();
        let first = line_of(text, start);
        Self {
            says,
            details: Vec::new(),
            path: note.path.clone(),
            title: note.title.clone(),
            date: note.stated_date,
            lines: (first, first + cited.matches('\n').count()),
            text: cited.replace("\r\n", "\n"),
        }
    }
}

/// The lines of `text`, each with its end, and where each starts.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |start, line| {
        let at = std::mem::replace(start, *start + line.len());
        Some((at, line))
    })
}

/// From the first of these properties to the last in the note's `text`, or else its first line of text.
pub(super) fn property_lines(text: &str, names: &[String]) -> Range<usize> {
    let body = body_start(text);
    let mut cited: Option<Range<usize>> = None;
    let mut is_wanted = false;
    for (start, line) in lines(&text[..body]).filter(|(_, line)| !line.starts_with("---")) {
        if !line.starts_with([' ', '\t', '-']) {
            let key = line
                .split(':')
                .next()
                .unwrap_or_default()
                .trim_matches([' ', '"', '\'']);
            is_wanted = names
                .iter()
                .any(|name| name.to_lowercase() == key.to_lowercase());
        }
        if is_wanted {
            cited = Some(cited.map_or(start, |cited| cited.start)..start + line.len());
        }
    }
    cited.unwrap_or_else(|| {
        let first = lines(&text[body..]).find(|(_, line)| !line.trim().is_empty());
        first.map_or(0..body, |(start, line)| {
            body + start..body + start + line.len()
        })
    })
}

/// `request` as it is typed in a shell.
pub(super) fn command(request: &FindRequest) -> String {
    let mut command = String::from("notegraph find");
    command += match request.tasks {
        None => "",
        Some(TaskState::Open) => " --tasks",
        Some(TaskState::Done) => " --tasks=done",
        Some(TaskState::Cancelled) => " --tasks=cancelled",
        Some(TaskState::All) => " --tasks=all",
    };
    for condition in &request.conditions {
        let _ = write!(command, " {}", argument(condition));
    }
    let filters = &request.filters;
    let lists = [
        ("columns", &request.columns),
        ("sort", &request.sort),
        ("summary", &request.summaries),
    ];
    let lists = lists.into_iter().filter(|(_, list)| !list.is_empty());
    let options = filters
        .all_folders()
        .map(|folder| ("folder", folder.to_owned()))
        .chain(filters.tag.clone().map(|tag| ("tag", tag)))
        .chain(filters.topic.clone().map(|topic| ("topic", topic)))
        .chain(lists.map(|(option, list)| (option, list.join(","))));
    for (option, value) in options {
        let _ = write!(command, " --{option} {}", argument(&value));
    }
    command
}

fn argument(text: &str) -> String {
    match text
        .chars()
        .all(|c| c.is_alphanumeric() || "=-_./,:".contains(c))
    {
        true => text.to_owned(),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}

/// The notes of all rows, each once. A count tells of those that are not listed too.
pub(super) fn paths(found: &FindResults) -> impl Iterator<Item = String> {
    let paths: BTreeSet<&String> = found.rows.iter().map(|row| &row.path).collect();
    paths.into_iter().cloned()
}

/// "1 task", "3 tasks".
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
