//! The few words of a passage that show why it was found.

use std::ops::Range;

use notegraph_indexer::{NoteMeta, Passage};
use notegraph_text::{document_prose, prose, sentences};
use notegraph_vault::body_start;
use notegraph_vault::path::is_note;

use super::Hit;
use crate::bm25::Terms;

/// About how long a snippet is, and how much may stand before its first match.
const MAX_CHARS: usize = 220;
const MAX_LEAD_CHARS: usize = 90;

/// A hit on `passage`, with no score yet.
pub(super) fn hit(note: &NoteMeta, text: &str, passage: Passage, terms: &Terms) -> Hit {
    let body_start = body_start(text).saturating_sub(passage.range.start);
    let text = &text[passage.range];
    let found = sentences(text);
    let prose = if is_note(&note.path) {
        prose
    } else {
        document_prose
    };
    let weight = |sentence: &str| {
        let mut matched: Vec<_> = terms
            .matches(sentence)
            .into_iter()
            .map(|(_, term)| term)
            .collect();
        matched.sort_unstable();
        matched.dedup();
        matched.iter().map(|&at| terms.terms[at].idf).sum::<f32>()
    };
    let worth = |range: &Range<usize>| {
        // A match inside an address counts only when there is no other.
        let written = weight(&text[range.clone()]);
        let read = if written > 0.0 {
            weight(&prose(&text[range.clone()]))
        } else {
            0.0
        };
        // The title and heading are shown anyway, and properties read worse than prose.
        let is_prose = range.start >= body_start && !text[range.clone()].starts_with('#');
        (read + 0.001 * written + 1e-6) * if is_prose { 1.0 } else { 0.3 }
    };
    let scored = found.iter().map(worth).enumerate().rev();
    let best = scored
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map_or(0, |(at, _)| at);
    // In hard-wrapped text the best line may begin in the middle of its sentence.
    let runs_on = |at: usize| {
        let (before, line) = (&text[found[at - 1].clone()], &text[found[at].clone()]);
        line.starts_with(char::is_lowercase)
            && !before.starts_with('#')
            && found[at - 1].start >= body_start
            && before.ends_with(|c: char| c.is_alphanumeric() || matches!(c, ',' | ']'))
    };
    let first = (1..=best).rev().find(|&at| !runs_on(at)).unwrap_or(0);
    let mut snippet = String::new();
    for (at, range) in found.iter().enumerate().skip(first) {
        let (raw, clean) = (&text[range.clone()], prose(&text[range.clone()]));
        // A match inside an address is shown as written.
        let lost = at == best && marks(&clean, terms).is_empty() && !marks(raw, terms).is_empty();
        let gap = match raw.starts_with(['-', '*', '+']) && raw[1..].starts_with(' ') {
            _ if snippet.is_empty() || clean.is_empty() => "",
            // The items of a list would run together.
            true if snippet.ends_with(char::is_alphanumeric) => " · ",
            _ => " ",
        };
        snippet.extend([gap, if lost { raw } else { &clean }]);
        if at >= best && snippet.chars().count() > MAX_CHARS * 2 / 3 {
            break;
        }
    }
    let snippet = shorten(&snippet, terms);
    let start = found.get(best).map_or(0, |range| range.start);
    Hit {
        path: note.path.clone(),
        title: note.title.clone(),
        date: note.date(),
        score: 0.0,
        weak: false,
        heading: passage.heading,
        line: passage.line.max(1) + text[..start].matches('\n').count(),
        marks: marks(&snippet, terms),
        snippet,
        via: None,
        reason: None,
    }
}

fn shorten(snippet: &str, terms: &Terms) -> String {
    let chars: Vec<char> = snippet.chars().collect();
    let first_match = marks(snippet, terms).first().map_or(0, |[start, _]| *start);
    let mut start = first_match
        .saturating_sub(MAX_LEAD_CHARS)
        .min(chars.len().saturating_sub(MAX_CHARS));
    let mut end = chars.len().min(start + MAX_CHARS);
    if start > 0 {
        start += chars[start..]
            .iter()
            .take(20)
            .position(|&c| c == ' ')
            .map_or(0, |space| space + 1);
    }
    if end < chars.len() {
        end -= chars[..=end]
            .iter()
            .rev()
            .take(20)
            .position(|&c| c == ' ')
            .unwrap_or(0);
    }
    let dots = |cut: bool| cut.then_some('…');
    dots(start > 0)
        .into_iter()
        .chain(chars[start..end].iter().copied())
        .chain(dots(end < chars.len()))
        .collect()
}

/// The character ranges of the query's words, joined where they touch. Words that nearly every note
/// has are marked only if the query has no others.
fn marks(text: &str, terms: &Terms) -> Vec<[usize; 2]> {
    let bar = terms
        .terms
        .iter()
        .filter(|term| term.is_found())
        .map(|term| term.idf)
        .fold(0.0, f32::max)
        * 0.15;
    let mut marks: Vec<[usize; 2]> = Vec::new();
    let matches = terms.matches(text).into_iter();
    for (range, _) in matches.filter(|&(_, term)| terms.terms[term].idf >= bar) {
        let [start, end] = [range.start, range.end].map(|byte| text[..byte].chars().count());
        match marks.last_mut() {
            Some(last) if start <= last[1] => *last = [last[0].min(start), last[1].max(end)],
            _ => marks.push([start, end]),
        }
    }
    marks
}
