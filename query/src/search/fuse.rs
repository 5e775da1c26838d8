//! Finds the candidates for a query, by words and by meaning, and puts them in order.

use std::sync::atomic::{AtomicBool, Ordering};

use notegraph_indexer::{Neighbour, NoteId, NoteMeta, join, map_in_parallel};
use rustc_hash::{FxHashMap, FxHashSet};

use super::expand::read_edges_ahead;
use super::meaning::Meaning;
use super::named::{Naming, named_notes};
use super::signals::{Scales, Signals};
use super::time::Period;
use super::{Mode, SearchRequest, check_length};
use crate::bm25::Terms;
use crate::error::{Error, Result};
use crate::filter::{Allowed, notes_with};
use crate::pasted;
use crate::view::View;
use crate::weights::{NoteFeatures, SubjectFeatures, Weights};

/// How many notes each of keywords and meaning puts forward at least.
const CANDIDATES: usize = 100;
/// How many more each puts forward from the period that a query speaks of.
const DATED_CANDIDATES: usize = 30;
/// How many notes one thread scores at a time.
const NOTES_PER_TASK: usize = 32;

/// How the graph reached a note.
#[derive(Clone)]
pub(crate) struct Step {
    pub seed: NoteId,
    pub edge: Neighbour,
    /// Whether the seed is a weak hit.
    pub weak: bool,
}

/// A note in the ranking.
#[derive(Clone, Default)]
pub(crate) struct Ranked {
    pub id: NoteId,
    pub score: f32,
    /// Its score for what it says, without the bonus for its name.
    pub merit: f32,
    pub signals: Signals,
    pub features: NoteFeatures,
    pub subject: SubjectFeatures,
    /// Whether nothing shows that the note is on the subject at all.
    pub is_weak: bool,
    /// The BM25 of each of its passages, as far as the query has words.
    pub passages: Vec<f32>,
    /// The step that raised it, if the graph did.
    pub step: Option<Step>,
}

/// One query, ready to score any note.
pub(crate) struct Ranker<'a> {
    pub(super) view: &'a View<'a>,
    pub text: String,
    pub(super) mode: Mode,
    pub(super) weights: &'a Weights,
    pub(super) period: Option<Period>,
    pub terms: Terms,
    pub(super) scales: Scales,
    pub(super) meaning: Option<Meaning<'a>>,
    meaning_missing: Option<String>,
    pub allowed: Allowed,
    /// The notes that the query names.
    pub(super) named: FxHashMap<NoteId, Naming>,
    pub(super) quoted: Vec<FxHashSet<NoteId>>,
    /// The notes that hold pasted text of the query.
    holders: Vec<NoteId>,
    /// The notes that keywords put forward and those that meaning does, best first.
    by_words: Vec<(NoteId, f32)>,
    by_meaning: Vec<(NoteId, f32)>,
    /// Whether the query demands a phrase. What passes a person's own test is not weak, and needs no graph.
    pub(super) is_exact: bool,
    expands: bool,
}

impl<'a> Ranker<'a> {
    pub fn new(view: &'a View<'a>, request: &SearchRequest) -> Result<Self> {
        check_length(&request.query)?;
        let query = pasted::parse(view, &request.query)?;
        let allowed = Allowed::for_query(view, &request.filters, &query)?;
        let is_exact = query.is_exact();
        let needs_meaning =
            request.mode != Mode::Keyword && !query.text.is_empty() && !view.catalog.is_empty();
        let (text, most) = (query.text, request.limit.max(CANDIDATES));
        let expands = request.expand && request.mode == Mode::Hybrid && !is_exact;
        let is_embedded = AtomicBool::new(false);
        let by_meaning = || {
            let meaning = Meaning::of(view, &text);
            is_embedded.store(true, Ordering::Relaxed);
            let meaning = meaning?;
            let best = meaning.best(view, |id| allowed.contains(id), most)?;
            Ok((best, meaning))
        };
        let by_words = || -> Result<_> {
            let terms = Terms::typed(view, &text)?;
            let best = terms.best(view, |id| allowed.contains(id), most);
            let named = named_notes(view, &text, &terms, &allowed);
            if expands && needs_meaning {
                read_edges_ahead(view, &best, || is_embedded.load(Ordering::Relaxed));
            }
            Ok((best, named, terms))
        };
        let (meaning, words) = match needs_meaning {
            true => join(|| Some(by_meaning()), by_words),
            false => (None, by_words()),
        };
        let (by_words, named, terms) = words?;
        let ((by_meaning, meaning), meaning_missing) = match meaning.transpose() {
            Err(Error::NoMeaning(reason)) if request.mode == Mode::Hybrid => {
                ((None, None), Some(reason))
            }
            found => (found?.unzip(), None),
        };
        let by_meaning = by_meaning.unwrap_or_default();
        let closest = meaning.as_ref().zip(by_meaning.first());
        let closest = closest.map(|(meaning, &(_, cosine))| meaning.scaled(cosine));
        Ok(Self {
            quoted: query
                .quoted
                .iter()
                .map(|phrase| notes_with(view, phrase))
                .collect::<Result<_>>()?,
            holders: query.holders,
            scales: Scales::new(&terms, &by_words, closest),
            by_meaning,
            mode: request.mode,
            weights: &view.engine.weights,
            period: Period::in_query(view, &text),
            by_words,
            terms,
            text,
            named,
            view,
            meaning,
            meaning_missing,
            allowed,
            is_exact,
            expands,
        })
    }

    /// The visible hits for `request`, best first.
    pub fn rank(&self, request: &SearchRequest) -> Result<Vec<Ranked>> {
        if self.text.is_empty() {
            return Ok(self.newest(request.limit));
        }
        let mut ranking = self.score(self.candidates()?)?;
        self.favour_newest(&mut ranking);
        if self.expands {
            self.expand(&mut ranking)?;
        }
        if self.mode != Mode::Semantic {
            self.raise_holders(&self.holders, &mut ranking)?;
        }
        let wanted = if request.rerank {
            request.limit.max(super::rerank::DEPTH)
        } else {
            request.limit
        };
        let visible = ranking
            .into_iter()
            .filter(|ranked| self.view.visible(ranked.id).is_some());
        let mut ranking: Vec<_> = visible.take(wanted).collect();
        if request.rerank {
            self.rerank(&mut ranking)?;
            ranking.truncate(request.limit);
        }
        Ok(ranking)
    }

    /// A query of filters alone lists what passes them.
    fn newest(&self, limit: usize) -> Vec<Ranked> {
        let passing = self
            .view
            .catalog
            .notes()
            .filter(|note| !self.allowed.is_everything() && self.allowed.contains(note.id));
        let mut notes: Vec<_> = passing.collect();
        notes.sort_by_cached_key(|note| (std::cmp::Reverse(note.date()), &note.path));
        let signals = Signals {
            coverage: 1.0,
            ..Signals::default()
        };
        let listed = notes
            .into_iter()
            .filter_map(|note| self.view.visible(note.id))
            .take(limit);
        listed
            .map(|note| Ranked {
                id: note.id,
                signals: signals.clone(),
                ..Ranked::default()
            })
            .collect()
    }

    pub(super) fn candidates(&self) -> Result<Vec<NoteId>> {
        let mut by_words = self.by_words.clone();
        let mut by_meaning = self.by_meaning.clone();
        if let Some(period) = &self.period {
            let notes = period.notes(self.view);
            let allowed = |id| notes.contains(&id) && self.allowed.contains(id);
            by_words.extend(self.terms.best(self.view, allowed, DATED_CANDIDATES));
            if let Some(meaning) = self.meaning.as_ref().filter(|_| !notes.is_empty()) {
                by_meaning.extend(meaning.best(self.view, allowed, DATED_CANDIDATES)?);
            }
        }
        let mut found: Vec<NoteId> = by_meaning.into_iter().map(|(id, _)| id).collect();
        if self.mode != Mode::Semantic {
            found.extend(by_words.into_iter().map(|(id, _)| id));
            found.extend(self.named.keys());
        }
        Ok(found)
    }

    /// Why it goes by words alone, wholly or in part, against its mode.
    pub fn meaning_missing(&self) -> Option<String> {
        self.meaning_missing
            .clone()
            .or_else(|| self.meaning.as_ref().and(self.view.store_failure()))
    }

    /// Has the vectors of these notes at hand, if they count.
    pub(super) fn fetch(&self, ids: &[NoteId]) -> Result<()> {
        if self.meaning.is_some() {
            self.view
                .vectors_of(ids.iter().filter_map(|&id| self.view.catalog.note(id)))?;
        }
        Ok(())
    }

    /// Scores notes on their own merits, and orders them.
    pub fn score(&self, mut ids: Vec<NoteId>) -> Result<Vec<Ranked>> {
        ids.sort_unstable();
        ids.dedup();
        self.fetch(&ids)?;
        let score_part = |ids: &[NoteId]| -> Result<Vec<Ranked>> {
            let mut placements = self.terms.placements(self.view, ids)?;
            let notes = ids.iter().filter_map(|&id| self.view.catalog.note(id));
            let ranked = |note: &NoteMeta| {
                self.ranked(note, placements.remove(&note.id).unwrap_or_default())
            };
            Ok(notes.map(ranked).collect())
        };
        let mut ranking = Vec::with_capacity(ids.len());
        for part in map_in_parallel(ids.chunks(NOTES_PER_TASK), score_part) {
            ranking.extend(part?);
        }
        self.order(&mut ranking);
        Ok(ranking)
    }

    /// Best first. Ties go by path, because ids depend on the order in which notes were indexed.
    pub(super) fn order(&self, ranking: &mut [Ranked]) {
        let path = |ranked: &Ranked| self.view.catalog.note(ranked.id).map(|note| &note.path);
        ranking.sort_by(|a, b| {
            b.score
                .total_cmp(&a.score)
                .then_with(|| path(a).cmp(&path(b)))
        });
    }
}
