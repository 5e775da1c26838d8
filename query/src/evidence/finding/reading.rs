//! Has the models read the candidates.

use std::sync::Arc;

use notegraph_embed::Embedder;
use notegraph_indexer::cosine;
use notegraph_text::dates::wants_latest;
use notegraph_text::{content_words, is_cjk};

use super::asked::Asked;
use super::candidates::Candidate;
use crate::bm25::Terms;
use crate::error::{Error, Result};
use crate::view::View;

/// The reader's scores are about this far from 0.
const READER_RANGE: f32 = 5.0;
/// Brings closeness in meaning to the scale of those, where it stands in for them.
const CLOSENESS_SCALE: f32 = 5.0;
/// With no model, a unit that has all the question's words is taken to be this close.
const PRESUMED_CLOSENESS: f32 = 0.7;
/// The most words of a question and of a unit that are compared one by one.
const MAX_MISSING_WORDS: usize = 5;
const MAX_UNIT_WORDS: usize = 24;

/// A question and its candidates, as the models have read them.
pub(super) struct Reading<'a> {
    pub view: &'a View<'a>,
    pub question: &'a str,
    pub terms: &'a Terms,
    pub asked: Option<Asked>,
    pub wants_latest: bool,
    pub candidates: &'a [Candidate<'a>],
    /// By candidate, and from about -2 to 2.
    pub by_reader: Option<Vec<f32>>,
    pub closeness: Vec<f32>,
    /// Why there is no reader, if one was to be downloaded.
    pub reader_missing: Option<String>,
    meaning: Option<Meaning>,
}

struct Meaning {
    embedder: Arc<dyn Embedder>,
    question: Vec<f32>,
    units: Vec<Vec<f32>>,
}

impl Meaning {
    /// `None` if the model cannot be used, which the search has reported already.
    fn of(view: &View, question: &str, texts: &[&str]) -> Option<Self> {
        view.vectors()?;
        let embedder = view.engine.index().models().embedder(false).ok()?;
        Some(Self {
            question: embedder.embed_query(question).ok()?,
            units: embedder.embed_passages(texts).ok()?.vectors,
            embedder,
        })
    }

    fn closeness(&self, a: &[f32], b: &[f32]) -> f32 {
        let unrelated = self.embedder.info().unrelated;
        (cosine(a, b) - unrelated) / (1.0 - unrelated)
    }
}

impl<'a> Reading<'a> {
    /// With `download`, a missing reader is fetched.
    pub fn of(
        view: &'a View,
        question: &'a str,
        terms: &'a Terms,
        candidates: &'a [Candidate<'a>],
        download: bool,
    ) -> Result<Self> {
        let texts: Vec<String> = candidates.iter().map(Candidate::in_context).collect();
        let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
        let (reader, reader_missing) = match view.engine.index().models().reader(download) {
            Ok(reader) => (reader, None),
            Err(error) => (None, download.then(|| Error::from(error).with_hint())),
        };
        let scores = reader.map(|it| it.score(question, &texts)).transpose()?;
        let meaning = Meaning::of(view, question, &texts);
        let closeness = |(at, candidate): (usize, &Candidate)| match &meaning {
            Some(meaning) => meaning.closeness(&meaning.question, &meaning.units[at]),
            None => PRESUMED_CLOSENESS * share(terms, |term| candidate.has_anywhere(term)),
        };
        Ok(Self {
            view,
            question,
            terms,
            asked: Asked::by(question),
            wants_latest: wants_latest(question).is_some(),
            candidates,
            by_reader: scores.map(|all| all.iter().map(|it| it / READER_RANGE).collect()),
            closeness: candidates.iter().enumerate().map(closeness).collect(),
            reader_missing,
            meaning,
        })
    }

    /// Whether any model has read them.
    pub fn has_model(&self) -> bool {
        self.by_reader.is_some() || self.meaning.is_some()
    }

    /// The reader's score, or what stands in for it.
    pub fn score(&self, at: usize) -> f32 {
        match &self.by_reader {
            Some(scores) => scores[at],
            None => CLOSENESS_SCALE * self.closeness[at],
        }
    }

    /// The share of the question's terms that `counts`.
    pub fn share(&self, counts: impl Fn(usize) -> bool) -> f32 {
        share(self.terms, counts)
    }

    /// The closeness of two candidates in meaning.
    pub fn likeness(&self, a: usize, b: usize) -> f32 {
        let meaning = self.meaning.as_ref();
        meaning.map_or(0.0, |it| it.closeness(&it.units[a], &it.units[b]))
    }

    /// Whether a candidate has what the question asks for. `None` if the question does not say.
    pub fn has_kind(&self, at: usize) -> Option<bool> {
        let Candidate { note, unit, .. } = &self.candidates[at];
        let asked = self.asked?;
        let is_dated_by_note =
            asked == Asked::Date && self.wants_latest && note.stated_date.is_some();
        Some(is_dated_by_note || asked.is_in(&unit.text, self.question))
    }

    /// Tells "stash" for "hide", which is only another word, from "breed" for nothing at all.
    pub fn alignment(&self, at: usize) -> f32 {
        let candidate = &self.candidates[at];
        let is_word = |word: &&str| !word.starts_with(is_cjk) || word.chars().nth(1).is_some();
        let terms = self.terms.terms.iter().enumerate();
        let missing = terms.filter(|(at, _)| !candidate.has_anywhere(*at));
        let missing = missing.map(|(_, term)| &self.question[term.range.clone()]);
        let missing: Vec<_> = missing.filter(is_word).take(MAX_MISSING_WORDS).collect();
        if missing.is_empty() {
            return 1.0;
        }
        let text = candidate.in_context();
        let own = content_words(&text)
            .into_iter()
            .map(|word| &text[word.range]);
        let words: Vec<_> = missing
            .iter()
            .copied()
            .chain(own.filter(is_word).take(MAX_UNIT_WORDS))
            .collect();
        let least = |meaning: &Meaning| {
            let vectors = meaning.embedder.embed_passages(&words).ok()?.vectors;
            let (missing, own) = vectors.split_at(missing.len());
            let nearest = |word: &Vec<f32>| {
                own.iter()
                    .map(|it| meaning.closeness(word, it))
                    .fold(0.0, f32::max)
            };
            missing.iter().map(nearest).reduce(f32::min)
        };
        self.meaning.as_ref().and_then(least).unwrap_or(0.0)
    }
}

fn share(terms: &Terms, counts: impl Fn(usize) -> bool) -> f32 {
    terms.share((0..terms.terms.len()).map(|term| f32::from(counts(term))))
}
