//! The few words of a passage that show why it was found.

use std::ops::Range;

use notegraph_indexer::{NoteMeta, Passage};
use notegraph_text::{LineKind, Prose, line_of, prose, sentences};
use notegraph_vault::parse::range_in;
use notegraph_vault::{Note, parse_header, strings};

use super::Hit;
use crate::bm25::Terms;

/// About how long a snippet is, and how much may stand before its first match.
const MAX_CHARS: usize = 220;
const MAX_LEAD_CHARS: usize = 90;
/// A snippet of this length takes no further sentence.
const ENOUGH_CHARS: usize = 150;
/// What a match counts for in a heading or a property. The heading is shown anyway, and properties
/// read worse than prose.
const CAPTION_WORTH: f32 = 0.3;
/// What a sentence is worth with no match.
const LEAST_WORTH: f32 = 1e-6;
/// A word is marked if its idf is this share of the highest.
const MIN_MARKED_IDF_SHARE: f32 = 0.15;

/// A sentence as it reads, or another short piece of a passage.
struct Sentence {
    text: String,
    /// Where its line begins in the note.
    line_start: usize,
    joint: Joint,
    is_caption: bool,
}

/// How a sentence follows the one before it.
#[derive(Clone, Copy, PartialEq)]
enum Joint {
    /// In hard-wrapped text, it is the rest of that one.
    RunsOn,
    Follows,
    NewLine,
}

/// A hit on `passage`, with no score yet.
pub(super) fn hit(note: &NoteMeta, text: &str, passage: Passage, terms: &Terms) -> Hit {
    let header = parse_header(text);
    let body = passage.prose(text, header.body_start);
    let mut all = read(text, &passage, &header, &body);
    let mut weights: Vec<f32> = all.iter().map(|it| weight(&it.text, terms)).collect();
    if weights.iter().all(|&weight| weight == 0.0) {
        let Range { start, end } = passage.range;
        let in_body = start.max(header.body_start).min(end)..end;
        all.extend(unread_match(text, in_body, &body, terms));
        weights.resize(all.len(), 1.0);
    }
    let worth = |(sentence, weight): (&Sentence, f32)| {
        let factor = if sentence.is_caption {
            CAPTION_WORTH
        } else {
            1.0
        };
        factor * (weight + LEAST_WORTH)
    };
    // Reversed, so that the first of equals wins.
    let scored = all.iter().zip(weights).map(worth).enumerate().rev();
    let best = scored
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map_or(0, |(at, _)| at);
    let snippet = shorten(&join_from(&all, best), terms);
    let start = all
        .get(best)
        .map_or(passage.range.start, |it| it.line_start);
    let before = &text[passage.range.start..start.max(passage.range.start)];
    Hit {
        vault: None,
        path: note.path.clone(),
        title: note.title.clone(),
        date: note.date(),
        undated: note.stated_date.is_none(),
        score: 0.0,
        weak: false,
        heading: passage.heading,
        line: passage.line.max(1) + line_of(before, before.len()) - 1,
        marks: marks(&snippet, terms),
        snippet,
        via: None,
        reason: None,
        coded_reasons: Vec::new(),
    }
}

/// The properties and sentences of a passage.
fn read(text: &str, passage: &Passage, header: &Note, body: &Prose) -> Vec<Sentence> {
    let mut all = Vec::new();
    if passage.range.start < header.body_start {
        for (key, value) in &header.properties {
            let values: Vec<_> = strings(value).iter().map(|it| prose(it)).collect();
            let line_start = text[..header.body_start].find(&format!("\n{key}:"));
            all.extend((!values.is_empty()).then(|| Sentence {
                text: format!("{key}: {}", values.join(", ")),
                line_start: line_start.map_or(0, |at| at + 1),
                joint: Joint::NewLine,
                is_caption: true,
            }));
        }
    }
    for line in body.lines(passage.range.clone()) {
        let read = line.text();
        let is_unfinished = |last: &Sentence| {
            last.text
                .ends_with(|c: char| c.is_alphanumeric() || c == ',')
        };
        let runs_on = line.kind == LineKind::Continuation
            && read.starts_with(char::is_lowercase)
            && all.last().is_some_and(is_unfinished);
        let mut joint = if runs_on {
            Joint::RunsOn
        } else {
            Joint::NewLine
        };
        for range in sentences(&read) {
            all.push(Sentence {
                text: read[range].to_owned(),
                line_start: line.source.start,
                joint: std::mem::replace(&mut joint, Joint::Follows),
                is_caption: matches!(line.kind, LineKind::Heading(_)),
            });
        }
    }
    all
}

/// The address, link target or comment that has most of the query's words, if any has one.
fn unread_match(text: &str, range: Range<usize>, body: &Prose, terms: &Terms) -> Option<Sentence> {
    let lines = body.unread(range).flat_map(|range| text[range].lines());
    let weighed = lines.map(|line| (line, weight(line, terms)));
    let (line, _) = weighed
        .filter(|it| it.1 > 0.0)
        .max_by(|a, b| a.1.total_cmp(&b.1))?;
    Some(Sentence {
        text: line.trim_matches(|c: char| !c.is_alphanumeric()).to_owned(),
        line_start: range_in(text, line).start,
        joint: Joint::NewLine,
        is_caption: false,
    })
}

/// The summed idf of the query's words in `text`.
fn weight(text: &str, terms: &Terms) -> f32 {
    let mut matched: Vec<_> = terms
        .matches(text)
        .into_iter()
        .map(|(_, term)| term)
        .collect();
    matched.sort_unstable();
    matched.dedup();
    matched.iter().map(|&at| terms.terms[at].idf).sum()
}

/// The `best` sentence from its beginning, and those after it that there is room for.
fn join_from(all: &[Sentence], best: usize) -> String {
    let first = (1..=best).rev().find(|&at| all[at].joint != Joint::RunsOn);
    let mut snippet = String::new();
    for (at, sentence) in all.iter().enumerate().skip(first.unwrap_or(0)) {
        let would_run_together =
            sentence.joint == Joint::NewLine && !snippet.ends_with(['.', '!', '?', ':', ',', '。']);
        if !snippet.is_empty() {
            snippet.push_str(if would_run_together { " · " } else { " " });
        }
        snippet.push_str(&sentence.text);
        if at >= best && snippet.chars().count() > ENOUGH_CHARS {
            break;
        }
    }
    snippet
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
        * MIN_MARKED_IDF_SHARE;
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
