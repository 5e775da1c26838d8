//! The units of the best passages, and which of them are worth a close reading.

use std::ops::Range;

use notegraph_indexer::{Body, NoteMeta, keep_best};
use notegraph_text::{line_of, name_key};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::bm25::Terms;
use crate::error::Result;
use crate::evidence::keywords::{find, spaced_key};
use crate::evidence::pack::Candidate as ScoredPassage;
use crate::evidence::units::{Kind, Unit, units};
use crate::evidence::{Source, clip_to_tokens};
use crate::view::View;

/// How many passages are cut into units.
const PASSAGES: usize = 30;
/// A list or table may go on in the passages next to one. So many bytes of those are read on each side.
const REACH_BYTES: usize = 4096;
/// A sentence is cited with the rest of its line, if that has no more bytes than this.
const MAX_CONTEXT_BYTES: usize = 400;
/// The most units that a model reads, and about the most tokens of them all and of one.
const MAX_UNITS: usize = 36;
const MAX_TOKENS: usize = 1500;
const MAX_UNIT_TOKENS: usize = 110;
/// What the question's words count for, in the unit and in its caption, against the fit of its passage.
const OWN_WORDS_WEIGHT: f32 = 1.0;
const CAPTION_WORDS_WEIGHT: f32 = 0.3;
/// A whole list is read before its items, and a passage's later units after its first.
const WHOLE_BONUS: f32 = 0.1;
const LATER_UNIT_PENALTY: f32 = 0.03;

/// A unit of a note against a question.
pub(super) struct Candidate<'a> {
    pub note: &'a NoteMeta,
    pub unit: Unit,
    /// Its lines, with no id yet.
    pub source: Source,
    /// How well its passage fits the question, the best being 1.
    pub fit: f32,
    /// The [`spaced_key`] of its text.
    pub key: String,
    pub opens_note: bool,
    /// For each term of the question, whether the unit has it, and whether its caption does.
    pub has: Vec<bool>,
    pub caption_has: Vec<bool>,
}

impl Candidate<'_> {
    /// The unit with what it takes for granted, as a model reads it.
    pub fn in_context(&self) -> String {
        let text = self.unit.text.replace("```", "").replace('\n', " ");
        let whole = format!("{}: {}", self.caption().join(", "), text.trim());
        clip_to_tokens(&whole, MAX_UNIT_TOKENS).to_owned()
    }

    /// Its note's title, its heading and the line that leads into it, as far as they differ.
    pub fn caption(&self) -> Vec<&str> {
        let parts = [
            Some(&self.note.title),
            self.unit.heading.as_ref(),
            self.unit.lead.as_ref(),
        ];
        let parts = parts
            .into_iter()
            .flatten()
            .map(|part| part.trim_end_matches([':', '：', '.']));
        let mut said = FxHashSet::default();
        parts
            .filter(|part| !part.is_empty() && said.insert(name_key(part)))
            .collect()
    }

    /// Whether one holds the other, or both say the same.
    pub fn overlaps(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.source, &other.source);
        let has_whole = self.unit.kind.is_whole() || other.unit.kind.is_whole();
        let share_lines = ours.path == theirs.path
            && ours.line <= theirs.end_line
            && theirs.line <= ours.end_line;
        has_whole && share_lines || self.unit.text == other.unit.text
    }

    /// Whether it has one of these [`name_key`]s.
    pub fn has_one_of(&self, names: &[String]) -> bool {
        names.iter().any(|name| find(&self.key, name).is_some())
    }

    pub fn has_anywhere(&self, term: usize) -> bool {
        self.has[term] || self.caption_has[term]
    }

    fn is_asked_for(&self, terms: &Terms) -> bool {
        let leading = self.unit.lead.as_ref().or(self.unit.heading.as_ref());
        leading.is_some_and(|it| !terms.matches(it).is_empty())
    }

    fn promise(&self, terms: &Terms) -> f32 {
        let share = |holds: &[bool]| terms.share(holds.iter().copied().map(f32::from));
        let own: Vec<_> = self
            .has
            .iter()
            .zip(&self.caption_has)
            .map(|(has, also)| *has && !also)
            .collect();
        self.fit
            + OWN_WORDS_WEIGHT * share(&own)
            + CAPTION_WORDS_WEIGHT * share(&self.caption_has)
            + WHOLE_BONUS * f32::from(self.unit.kind.is_whole())
    }
}

/// The most promising units of `passages`, which come best first.
pub(super) fn promising<'a>(
    view: &View,
    passages: &[ScoredPassage<'a>],
    terms: &Terms,
) -> Result<Vec<Candidate<'a>>> {
    let mut bodies = FxHashMap::default();
    let mut seen = FxHashSet::default();
    let mut all = Vec::new();
    let mut order = Vec::new();
    for passage in passages.iter().take(PASSAGES) {
        let Some(note) = view
            .visible(passage.note.id)
            .filter(|it| !view.config.is_template(&it.path))
        else {
            continue;
        };
        let body = match bodies.entry(note.id) {
            std::collections::hash_map::Entry::Occupied(known) => known.into_mut(),
            std::collections::hash_map::Entry::Vacant(new) => new.insert(view.searcher.body(note)?),
        };
        let mut found = of_passage(passage, body, terms);
        // The lines of a day make a list only under a heading that the question asks for.
        let is_diary = view.config.is_daily(&note.path);
        found.retain(|it| !(is_diary && it.unit.kind == Kind::List) || it.is_asked_for(terms));
        found.retain(|it| seen.insert((note.id, it.source.line, it.unit.text.clone())));
        let mut promises: Vec<_> = found
            .iter()
            .map(|it| it.promise(terms))
            .enumerate()
            .collect();
        keep_best(&mut promises, MAX_UNITS);
        for (place, (at, promise)) in promises.into_iter().enumerate() {
            order.push((all.len() + at, promise - LATER_UNIT_PENALTY * place as f32));
        }
        all.extend(found.into_iter().map(Some));
    }
    keep_best(&mut order, MAX_UNITS);
    let mut tokens = 0;
    let best = order.into_iter().filter_map(|(at, _)| all[at].take());
    let affordable = best.take_while(|candidate| {
        let is_within = tokens < MAX_TOKENS;
        tokens += notegraph_text::estimate_tokens(&candidate.in_context());
        is_within
    });
    Ok(affordable.collect())
}

fn of_passage<'a>(scored: &ScoredPassage<'a>, body: &Body, terms: &Terms) -> Vec<Candidate<'a>> {
    let (note, passage) = (scored.note, &scored.passage);
    let section = body.passages.iter().filter(|other| {
        other.heading == passage.heading
            && other.range.start + REACH_BYTES >= passage.range.start
            && other.range.end <= passage.range.end + REACH_BYTES
    });
    let first = section.clone().next().unwrap_or(passage);
    let end = section
        .map(|it| it.range.end)
        .max()
        .unwrap_or(passage.range.end);
    // Properties with no prose are in no passage, and belong to the first.
    let opens_note = body.passages.first() == Some(passage);
    let start = match body.passages.first() == Some(first) && first.range.start <= REACH_BYTES {
        true => 0,
        false => first
            .within
            .as_ref()
            .map_or(first.range.start, |it| it.start),
    };
    let start = start.max(first.range.start.saturating_sub(REACH_BYTES));
    let start = body.text.floor_char_boundary(start);
    let text = &body.text[start..end];
    let own = if opens_note {
        0
    } else {
        passage.range.start - start
    }..passage.range.end - start;
    let first_line = first.line.max(1) + 1 - line_of(text, first.range.start - start);

    let mut found = units(text, note.stated_date.is_some());
    found.retain(|unit| unit.range.start < own.end && own.start < unit.range.end);
    let held_by = |text: &str| {
        let mut held = vec![false; terms.terms.len()];
        terms
            .matches(text)
            .into_iter()
            .for_each(|(_, term)| held[term] = true);
        held
    };
    let candidate = |(position, mut unit): (usize, Unit)| {
        if unit.heading.is_none() && unit.kind != Kind::Property {
            unit.heading = passage
                .heading
                .as_deref()
                .filter(|_| !opens_note)
                .map(notegraph_text::prose);
        }
        let caption =
            [unit.heading.as_deref(), unit.lead.as_deref()].map(Option::unwrap_or_default);
        let source = Source {
            path: note.path.clone(),
            title: note.title.clone(),
            heading: unit.heading.as_ref().and(passage.heading.clone()),
            line: first_line + line_of(text, unit.range.start) - 1,
            end_line: first_line + line_of(text, unit.range.end) - 1,
            date: note.stated_date.map(|date| date.to_string()),
            text: text[cited_range(text, unit.range.clone())].replace("\r\n", "\n"),
            ..Source::default()
        };
        Candidate {
            note,
            source,
            fit: scored.fit,
            key: spaced_key(&unit.text),
            opens_note: opens_note && position == 0,
            has: held_by(&unit.text),
            caption_has: held_by(&format!("{} {}", note.names.join(" "), caption.join(" "))),
            unit,
        }
    };
    found.into_iter().enumerate().map(candidate).collect()
}

/// The whole lines of a unit, unless they are long.
fn cited_range(text: &str, unit: Range<usize>) -> Range<usize> {
    let start = text[..unit.start].rfind('\n').map_or(0, |at| at + 1);
    let rest = text[unit.end..].lines().next().unwrap_or_default();
    let lines = start..unit.end + rest.len();
    match lines.len() - unit.len() <= MAX_CONTEXT_BYTES {
        true => lines,
        false => unit,
    }
}
