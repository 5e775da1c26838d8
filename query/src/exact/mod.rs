//! Exact search: every line that holds a text, or that a regular expression matches.
//!
//! It reads the indexed text of the notes, and needs neither their keywords nor a model.

mod pattern;

use std::ops::Range;
use std::time::{Duration, Instant};

use notegraph_indexer::{NoteMeta, VisibleNote, map_in_parallel};
use notegraph_text::line_ends;
use pattern::Pattern;

use crate::error::{Error, Result};
use crate::filter::Allowed;
use crate::hit::Hit;
use crate::view::View;

/// The most lines that one search lists.
pub const MAX_LINES: usize = 1_000_000;
const TIME_LIMIT: Duration = Duration::from_secs(10);
/// How many notes a thread reads at a time.
const NOTES_PER_TASK: usize = 64;
/// How much of a long line is shown, and how much of that may stand before its first match.
const MAX_SHOWN_BYTES: usize = 1_000;
const MAX_LEAD_BYTES: usize = 200;

/// What to look for.
pub(crate) struct ExactQuery<'a> {
    /// A line is listed if it matches one of these.
    pub patterns: Vec<&'a str>,
    pub is_regex: bool,
    pub ignore_case: bool,
    pub limit: usize,
}

/// The lines that match.
pub(crate) struct Lines {
    /// The first of them, by path and then by line.
    pub hits: Vec<Hit>,
    pub total: usize,
}

pub(crate) fn find_lines(view: &View, query: &ExactQuery, allowed: &Allowed) -> Result<Lines> {
    let pattern = query.compile()?;
    let deadline = Instant::now() + TIME_LIMIT;
    let find = |text: &str| Some(pattern.first_matches(text, deadline)).filter(|it| !it.is_empty());
    let mut notes = view.searcher.scan_texts(|id| allowed.contains(id), find)?;
    check_deadline(deadline)?;
    notes.sort_unstable_by(|(a, _), (b, _)| a.path.cmp(&b.path));

    let total = notes.iter().map(|(_, matches)| matches.len()).sum();
    let mut room = query.limit;
    notes.retain_mut(|(_, matches)| {
        matches.truncate(room);
        room -= matches.len();
        !matches.is_empty()
    });
    let list = |notes: &[(VisibleNote, Vec<Range<usize>>)]| -> Result<Vec<Hit>> {
        let texts = view.searcher.texts(notes.iter().map(|(note, _)| *note))?;
        let vault = view.engine.name();
        let mut hits = Vec::new();
        for ((note, matches), text) in notes.iter().zip(texts) {
            hits.extend(hits_in(vault, note, &text, matches, &pattern, deadline)?);
        }
        Ok(hits)
    };
    let mut hits = Vec::with_capacity(query.limit - room);
    for listed in map_in_parallel(notes.chunks(NOTES_PER_TASK), list) {
        hits.extend(listed?);
    }
    Ok(Lines { hits, total })
}

impl ExactQuery<'_> {
    fn compile(&self) -> Result<Pattern> {
        crate::limits::check_limit_up_to(self.limit, MAX_LINES)?;
        if self.patterns.contains(&"") {
            return Err(Error::bad_request(
                "there is nothing to search for",
                "give the text or the regular expression as the query",
            ));
        }
        let patterns = self.patterns.iter().copied();
        match self.is_regex {
            true => Pattern::regex(patterns, self.ignore_case),
            false => Pattern::literal(patterns, self.ignore_case),
        }
    }
}

fn check_deadline(deadline: Instant) -> Result<()> {
    if Instant::now() < deadline {
        return Ok(());
    }
    let seconds = TIME_LIMIT.as_secs();
    Err(Error::bad_request(
        format!("the search ran past the limit of {seconds} s"),
        "make the pattern simpler, or search one folder",
    ))
}

/// A hit for the line of each of `matches`, which are in order.
fn hits_in(
    vault: Option<&str>,
    note: &NoteMeta,
    text: &str,
    matches: &[Range<usize>],
    pattern: &Pattern,
    deadline: Instant,
) -> Result<Vec<Hit>> {
    let date = note.date();
    let mut ends = line_ends(text).peekable();
    let mut number = 1;
    let mut start = 0;
    let mut hits = Vec::with_capacity(matches.len());
    for found in matches {
        check_deadline(deadline)?;
        while let Some(end) = ends.next_if(|&end| end <= found.start) {
            number += 1;
            start = end;
        }
        let end = ends.peek().copied().unwrap_or(text.len());
        let line = start..start + text[start..end].trim_end_matches(['\n', '\r']).len();
        let (snippet, marks) = snippet(text, line, found.start, pattern);
        hits.push(Hit {
            vault: vault.map(str::to_owned),
            path: note.path.clone(),
            title: note.title.clone(),
            date,
            undated: note.stated_date.is_none(),
            score: 1.0,
            weak: false,
            heading: None,
            line: number,
            snippet,
            marks,
            via: None,
            reason: None,
            coded_reasons: Vec::new(),
        });
    }
    Ok(hits)
}

/// The `line` as it is written, cut around its `first_match` if it is long, and the marks in it.
fn snippet(
    text: &str,
    line: Range<usize>,
    first_match: usize,
    pattern: &Pattern,
) -> (String, Vec<[usize; 2]>) {
    let start = first_match
        .saturating_sub(MAX_LEAD_BYTES)
        .min(line.end.saturating_sub(MAX_SHOWN_BYTES));
    let start = text.ceil_char_boundary(start.max(line.start));
    let end = text.ceil_char_boundary(line.end.min(start + MAX_SHOWN_BYTES));
    let ellipsis = |is_cut: bool| if is_cut { "…" } else { "" };
    let lead = ellipsis(start > line.start);

    let mut marks: Vec<[usize; 2]> = Vec::new();
    let mut counted = start;
    let mut characters = lead.chars().count();
    for found in pattern.matches_in(text, first_match.min(end)..end) {
        let mark_start = characters + text[counted..found.start].chars().count();
        counted = found.end;
        characters = mark_start + text[found].chars().count();
        match marks.last_mut() {
            Some([_, last_end]) if *last_end == mark_start => *last_end = characters,
            _ => marks.push([mark_start, characters]),
        }
    }
    let shown = [lead, &text[start..end], ellipsis(end < line.end)];
    (shown.concat(), marks)
}
