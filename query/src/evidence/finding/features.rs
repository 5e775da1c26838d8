//! Measures what speaks for each candidate on its own.

use notegraph_indexer::NoteMeta;
use notegraph_text::{Language, is_cjk};
use rustc_hash::FxHashSet;

use super::asked::Asked;
use super::candidates::Candidate;
use super::reading::Reading;
use crate::bm25::Term;
use crate::evidence::keywords::{find, spaced_key};
use crate::evidence::units::Kind;
use crate::weights::UnitFeatures;

/// How many of the best notes may lead to each other.
const LEADING_NOTES: usize = 4;
/// How many of a note's names are looked for.
const MAX_NAMES: usize = 4;
/// A unit whose score is lower than the best by this much leads about a third as well.
const SCORE_TOLERANCE: f32 = 1.2;
/// A greater length tells no more.
const MAX_CHARS: usize = 400;

/// The features of each candidate, but for those of the verdict alone.
pub(super) fn of_all(reading: &Reading) -> Vec<UnitFeatures> {
    let shared = Shared::of(reading);
    (0..reading.candidates.len())
        .map(|at| shared.features(at))
        .collect()
}

/// What is worked out once for all candidates.
struct Shared<'a> {
    reading: &'a Reading<'a>,
    /// The places of the terms that are parts of names.
    names: Vec<usize>,
    /// The notes of the candidates, best first, each with its names that the question lacks.
    notes: Vec<(&'a NoteMeta, Vec<String>)>,
    best_score: f32,
}

impl<'a> Shared<'a> {
    fn of(reading: &'a Reading<'a>) -> Self {
        let mut by_fit: Vec<&Candidate> = reading.candidates.iter().collect();
        by_fit.sort_by(|a, b| b.fit.total_cmp(&a.fit));
        let mut seen = FxHashSet::default();
        by_fit.retain(|it| seen.insert(it.note.id));
        let question = spaced_key(reading.question);
        let with_names = |candidate: &Candidate<'a>| {
            let names = candidate.note.spoken_names().take(MAX_NAMES);
            (
                candidate.note,
                names
                    .filter(|name| find(&question, name).is_none())
                    .collect(),
            )
        };
        let scores = (0..reading.candidates.len()).map(|at| reading.score(at));
        Self {
            reading,
            names: name_terms(reading),
            notes: by_fit.into_iter().map(with_names).collect(),
            best_score: scores.fold(f32::MIN, f32::max),
        }
    }

    fn features(&self, at: usize) -> UnitFeatures {
        let reading = self.reading;
        let candidate = &reading.candidates[at];
        let Candidate { note, unit, .. } = candidate;
        let note_has =
            |note: &NoteMeta, term: usize| reading.terms.terms[term].presence(note.id) > 0.0;
        let others = self.notes.iter().filter(|(other, _)| other.id != note.id);
        let others: Vec<_> = others.take(LEADING_NOTES - 1).collect();
        let words = reading.share(|term| candidate.has_anywhere(term));
        let own_words = reading.share(|term| candidate.has[term] && !candidate.caption_has[term]);
        let is_new = |term| {
            others
                .first()
                .is_some_and(|(other, _)| !note_has(other, term))
        };
        let with_other =
            |other| reading.share(|term| note_has(note, term) || note_has(other, term));
        let has_kind = reading.has_kind(at);
        let is_whole = f32::from(unit.kind.is_whole());
        let is_property = f32::from(unit.kind == Kind::Property);
        let is_dated = f32::from(note.stated_date.is_some());
        let latest = f32::from(reading.wants_latest);
        UnitFeatures {
            constant: 1.0,
            reader: reading.by_reader.as_ref().map_or(0.0, |scores| scores[at]),
            closeness: reading.closeness[at],
            fit: candidate.fit,
            words,
            own_words,
            new_words: reading.share(|term| candidate.has[term] && is_new(term)),
            pair_words: others
                .iter()
                .map(|(other, _)| with_other(other))
                .fold(words, f32::max),
            unknown_words: reading.share(|term| !reading.terms.terms[term].is_found()),
            lacks_name: f32::from(self.names.iter().any(|&name| !candidate.has_anywhere(name))),
            has_kind: f32::from(has_kind == Some(true)),
            lacks_kind: f32::from(has_kind == Some(false)),
            lacks_number: f32::from(
                has_kind == Some(false) && reading.asked.is_some_and(Asked::is_numeric),
            ),
            is_whole,
            whole_asked: is_whole * f32::from(reading.asked.is_none()),
            whole_caption: is_whole * reading.share(|term| candidate.caption_has[term]),
            is_property,
            property_words: is_property * f32::from(own_words > 0.0),
            is_code: f32::from(unit.kind == Kind::Code),
            is_dated,
            latest_dated: latest * is_dated,
            is_open: f32::from(unit.is_open()),
            length: (unit.text.chars().count().min(MAX_CHARS) as f32).ln_1p(),
            opens_note: f32::from(candidate.opens_note),
            is_foreign: f32::from(is_foreign(reading.question, &unit.text)),
            leads_on: f32::from(others.iter().any(|(_, names)| candidate.has_one_of(names))),
            led_to: self.led_to(note),
            latest,
            best_score: self.best_score,
            chance: 0.0,
            alignment: 0.0,
        }
    }

    fn led_to(&self, note: &NoteMeta) -> f32 {
        let Some((_, names)) = self.notes.iter().find(|(it, _)| it.id == note.id) else {
            return 0.0;
        };
        let candidates = self.reading.candidates.iter().enumerate();
        let leading = candidates.filter(|(_, it)| it.note.id != note.id && it.has_one_of(names));
        let standing = |at| ((self.reading.score(at) - self.best_score) / SCORE_TOLERANCE).exp();
        leading.map(|(at, _)| standing(at)).fold(0.0, f32::max)
    }
}

/// The capitalised words that some note has: those within the question, and those of a note's name.
fn name_terms(reading: &Reading) -> Vec<usize> {
    let question = reading.question;
    let capitalises_nouns = Language::of(question).is_some_and(|it| it.code() == "de");
    let names = reading.view.catalog.names_in(question);
    let is_name = |term: &Term| {
        let start = term.range.start;
        let is_within = start > 0 && !capitalises_nouns;
        term.is_found()
            && question[start..].starts_with(char::is_uppercase)
            && (is_within || names.iter().any(|name| name.range.contains(&start)))
    };
    let terms = &reading.terms.terms;
    (0..terms.len()).filter(|&at| is_name(&terms[at])).collect()
}

/// Whether the two are plainly in different languages.
fn is_foreign(question: &str, text: &str) -> bool {
    let scripts = |text: &str| {
        [is_cjk, |c| ('\u{400}'..='\u{4FF}').contains(&c)].map(|test| text.contains(test))
    };
    let languages = Language::of(question).zip(Language::of(text));
    scripts(question) != scripts(text) || languages.is_some_and(|(a, b)| a != b)
}
