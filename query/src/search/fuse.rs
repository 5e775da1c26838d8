//! Finds each vault's candidates for a query, by words and by meaning, and scores them.

use std::sync::atomic::{AtomicBool, Ordering};

use notegraph_indexer::{Neighbour, NoteId, NoteMeta, join, map_in_parallel};
use rustc_hash::{FxHashMap, FxHashSet};

use super::expand::read_edges_ahead;
use super::meaning::Meaning;
use super::named::{Naming, named_notes};
use super::ranking::Rankers;
use super::signals::{Scales, Signals};
use super::time::Period;
use super::{Mode, SearchRequest, check_length};
use crate::bm25::Terms;
use crate::corpus::{Corpus, best_of_all};
use crate::error::{Error, Result};
use crate::filter::{Allowed, Filters, notes_with};
use crate::pasted;
use crate::syntax::Query;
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
    /// The place of the seed's vault in the corpus.
    pub seed_vault: usize,
    pub seed: NoteId,
    /// It gives the note that was reached by its id in its own vault.
    pub edge: Neighbour,
    /// Whether the seed is a weak hit.
    pub weak: bool,
}

/// A note in the ranking.
#[derive(Clone, Default)]
pub(crate) struct Ranked {
    /// The place of its vault in the corpus.
    pub vault: usize,
    pub id: NoteId,
    pub score: f32,
    /// Its score for what it says, without the bonus for its name.
    pub merit: f32,
    pub signals: Signals,
    pub features: NoteFeatures,
    pub subject: SubjectFeatures,
    /// Whether nothing shows that the note is on the subject at all.
    pub is_weak: bool,
    /// Whether it has the name, the phrase or all the words of the query. Such a note is never weak.
    pub is_asked_for: bool,
    /// The BM25 of each of its passages, as far as the query has words.
    pub passages: Vec<f32>,
    /// The step that raised it, if the graph did.
    pub step: Option<Step>,
}

/// Notes of one vault with their scores, best first.
pub(super) type Scored = Vec<(NoteId, f32)>;

/// One query, ready to score any note of one vault.
pub(crate) struct Ranker<'a> {
    pub(super) corpus: Corpus<'a>,
    pub(super) vault: usize,
    pub view: &'a View<'a>,
    pub text: String,
    pub(super) mode: Mode,
    pub(super) weights: &'a Weights,
    pub(super) period: Option<Period>,
    pub terms: Terms,
    pub(super) scales: Scales,
    pub(super) meaning: Option<Meaning<'a>>,
    meaning_missing: Option<String>,
    /// Whether any vault has vectors. The notes of one that has none count as waiting for theirs.
    pub(super) goes_by_meaning: bool,
    pub allowed: Allowed,
    /// The notes that the query names.
    pub(super) named: FxHashMap<NoteId, Naming>,
    pub(super) quoted: Vec<FxHashSet<NoteId>>,
    /// The notes that hold pasted text of the query.
    pub(super) holders: Vec<NoteId>,
    /// The notes that keywords put forward and those that meaning does, best first.
    by_words: Scored,
    by_meaning: Scored,
    /// Whether the query demands a phrase. What passes a person's own test is not weak, and needs no graph.
    pub(super) is_exact: bool,
    pub(super) expands: bool,
}

/// What the query's vector found in one vault.
#[derive(Default)]
struct ByMeaning<'a> {
    meaning: Option<Meaning<'a>>,
    /// Why there is none, against the mode of the search.
    missing: Option<String>,
}

impl<'a> Ranker<'a> {
    /// The ranker of one vault on its own.
    pub fn new(view: &'a View<'a>, request: &SearchRequest) -> Result<Self> {
        let filters = std::slice::from_ref(&request.filters);
        Ok(Self::for_each(Corpus::of(view), request, filters)?.remove(0))
    }

    /// A ranker for each vault, all on one scale. Each vault's `filters` take the place of the request's.
    pub fn for_each(
        corpus: Corpus<'a>,
        request: &SearchRequest,
        filters: &[Filters],
    ) -> Result<Vec<Self>> {
        check_length(&request.query)?;
        let views = corpus.views;
        let (query, mut holders) = parse(corpus, &request.query)?;
        let allowed = views.iter().zip(filters);
        let allowed: Vec<Allowed> = allowed
            .map(|(view, filters)| Allowed::for_query(view, filters, &query))
            .collect::<Result<_>>()?;
        let is_exact = query.is_exact();
        let text = &query.text;
        let most = request.limit.max(CANDIDATES);
        let needs_meaning =
            request.mode != Mode::Keyword && !text.is_empty() && corpus.note_count() > 0;
        let expands = request.expand && request.mode == Mode::Hybrid && !is_exact;
        let is_embedded = AtomicBool::new(false);
        let by_meaning = |(view, allowed): (&'a View<'a>, &Allowed)| {
            if !needs_meaning || view.catalog.is_empty() {
                return Ok(Default::default());
            }
            let meaning = Meaning::of(corpus, view, text);
            is_embedded.store(true, Ordering::Relaxed);
            ByMeaning::search(meaning, view, allowed, most)
        };
        let by_meaning =
            || -> Result<(Vec<_>, Vec<_>)> { views.iter().zip(&allowed).map(by_meaning).collect() };
        let mut by_words = || -> Result<_> {
            let terms = Terms::typed(corpus, text)?;
            let mut best = Vec::new();
            let mut named = Vec::new();
            for ((view, terms), allowed) in views.iter().zip(&terms).zip(&allowed) {
                best.push(terms.best(view, |id| allowed.contains(id), most));
                named.push(named_notes(view, text, terms, allowed));
            }
            for (view, holders) in views.iter().zip(&mut holders) {
                holders.extend(pasted::holders_of_whole(view, &query)?);
            }
            if expands && needs_meaning {
                read_edges_ahead(corpus, &best, || is_embedded.load(Ordering::Relaxed));
            }
            Ok((best, named, terms))
        };
        let (by_meaning, by_words) = match needs_meaning {
            true => join(by_meaning, by_words),
            false => (by_meaning(), by_words()),
        };
        let (by_words, mut named, terms) = by_words?;
        let (by_meaning, meanings) = by_meaning?;
        let goes_by_meaning = meanings.iter().any(|it| it.meaning.is_some());
        if request.mode == Mode::Semantic
            && !goes_by_meaning
            && let Some(reason) = meanings.iter().find_map(|it| it.missing.clone())
        {
            return Err(Error::NoMeaning(reason));
        }
        let scales = Scales::new(&terms[0], best_score(&by_words), best_score(&by_meaning));
        let mut by_words = best_of_all(by_words, most);
        let mut by_meaning = best_of_all(by_meaning, most);

        let mut rankers = Vec::with_capacity(views.len());
        let parts = terms.into_iter().zip(meanings).zip(allowed);
        for (vault, ((terms, found), allowed)) in parts.enumerate() {
            let view = &views[vault];
            let quoted = query.quoted.iter().map(|phrase| notes_with(view, phrase));
            rankers.push(Self {
                quoted: quoted.collect::<Result<_>>()?,
                holders: std::mem::take(&mut holders[vault]),
                by_words: std::mem::take(&mut by_words[vault]),
                by_meaning: std::mem::take(&mut by_meaning[vault]),
                named: std::mem::take(&mut named[vault]),
                mode: request.mode,
                weights: &view.engine.weights,
                period: Period::in_query(view, text),
                text: text.clone(),
                meaning: found.meaning,
                meaning_missing: found.missing,
                goes_by_meaning,
                scales,
                terms,
                corpus,
                vault,
                view,
                allowed,
                is_exact,
                expands,
            });
        }
        Ok(rankers)
    }

    /// The visible hits for `request` of a vault on its own, best first.
    pub fn rank(&self, request: &SearchRequest) -> Result<Vec<Ranked>> {
        Rankers(std::slice::from_ref(self)).rank(request)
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

    /// Scores notes on their own merits.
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
        Ok(ranking)
    }
}

impl<'a> ByMeaning<'a> {
    /// The `most` closest notes. A vault with no vectors has none, which is no error here.
    fn search(
        meaning: Result<Meaning<'a>>,
        view: &View,
        allowed: &Allowed,
        most: usize,
    ) -> Result<(Scored, Self)> {
        let mut found = Self::default();
        let best = meaning.and_then(|meaning| {
            let best = meaning.best(view, |id| allowed.contains(id), most)?;
            found.meaning = Some(meaning);
            Ok(best)
        });
        match best {
            Err(Error::NoMeaning(reason)) => {
                found.missing = Some(reason);
                Ok((Vec::new(), found))
            }
            best => Ok((best?, found)),
        }
    }
}

/// One reading of a query for all vaults, and the notes of each that hold pasted text of it. What
/// one vault shows to be pasted text is no operator in the others.
pub(super) fn parse(corpus: Corpus, query: &str) -> Result<(Query, Vec<Vec<NoteId>>)> {
    let readings = corpus.views.iter().map(|view| pasted::parse(view, query));
    let mut readings: Vec<Query> = readings.collect::<Result<_>>()?;
    let holders = readings.iter_mut();
    let holders = holders.map(|it| std::mem::take(&mut it.holders)).collect();
    let plainest = readings.into_iter().min_by_key(|it| it.requirements.len());
    Ok((plainest.unwrap_or_default(), holders))
}

fn best_score(lists: &[Scored]) -> Option<f32> {
    let firsts = lists.iter().filter_map(|list| list.first());
    firsts.map(|(_, score)| *score).reduce(f32::max)
}
