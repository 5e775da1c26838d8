//! One score per note from its words, its meaning and its names.

use std::sync::atomic::{AtomicBool, Ordering};

use notegraph_indexer::{Neighbour, NoteId, NoteMeta, join, map_in_parallel};
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::expand::read_edges_ahead;
use super::meaning::Meaning;
use super::named::{Naming, named_notes};
use super::{Mode, SearchRequest, check_length};
use crate::bm25::Terms;
use crate::error::{Error, Result};
use crate::filter::{Allowed, notes_with};
use crate::pasted;
use crate::view::View;

/// How many notes each of keywords and meaning puts forward at least.
const CANDIDATES: usize = 100;
/// How many notes one thread scores at a time.
const NOTES_PER_TASK: usize = 32;
/// What is left of the score of a template or a demoted note.
const DEMOTED: f32 = 0.6;

/// What a note's score is made of. Each part is about 0 to 1.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Signals {
    /// BM25 of its text, as a share of the most that the query allows.
    pub text: f32,
    /// BM25 of its best passage.
    pub passage: f32,
    /// The share of the query's words that its names have.
    pub name_words: f32,
    /// The share of the query's words that it has anywhere.
    pub coverage: f32,
    /// The share of the query that is one of its names, word for word.
    pub named: f32,
    /// How like one of its names the whole query is: 1 if it is one.
    pub likeness: f32,
    /// The share of the query's quotations that it has.
    pub quoted: f32,
    /// Closeness in meaning of its best passage, its first, and all together. Absent with no vector.
    pub meaning: Option<[f32; 3]>,
}

impl Signals {
    /// What a query that is a name, or nearly one, adds. An exact name beats any other score.
    fn name_bonus(&self) -> f32 {
        if self.likeness == 1.0 {
            2.0
        } else {
            0.8 * self.likeness
        }
    }

    /// Whether nothing shows that the note is on the subject at all.
    pub(super) fn is_weak(&self) -> bool {
        let is_on_subject = match self.meaning {
            Some([best, ..]) => {
                best >= 0.37 || self.coverage >= 0.55 || best + self.coverage >= 0.7
            }
            None => self.coverage >= 0.3,
        };
        !is_on_subject && self.likeness == 0.0
    }
}

/// How the graph reached a note.
#[derive(Clone)]
pub(crate) struct Step {
    pub seed: NoteId,
    pub edge: Neighbour,
    /// Whether the seed is a weak hit.
    pub weak: bool,
}

/// A note in the ranking.
#[derive(Clone)]
pub(crate) struct Ranked {
    pub id: NoteId,
    pub score: f32,
    pub signals: Signals,
    /// The BM25 of each of its passages, as far as the query has words.
    pub passages: Vec<f32>,
    /// The step that raised it, if the graph did.
    pub step: Option<Step>,
}

impl Ranked {
    /// Its score for what it says, without the bonus for its name.
    pub(super) fn merit(&self) -> f32 {
        self.score - self.signals.name_bonus().min(self.score.max(0.0))
    }
}

/// One query, ready to score any note.
pub(crate) struct Ranker<'a> {
    pub(super) view: &'a View<'a>,
    pub(super) text: String,
    mode: Mode,
    pub terms: Terms,
    pub(super) meaning: Option<Meaning<'a>>,
    meaning_missing: Option<String>,
    pub allowed: Allowed,
    /// The notes that the query names.
    named: FxHashMap<NoteId, Naming>,
    quoted: Vec<FxHashSet<NoteId>>,
    /// The notes that hold pasted text of the query.
    holders: Vec<NoteId>,
    /// The notes that keywords put forward and those that meaning does, best first.
    by_words: Vec<(NoteId, f32)>,
    by_meaning: Vec<(NoteId, f32)>,
    /// Whether the query demands a phrase. What passes a person's own test is not weak, and needs no graph.
    is_exact: bool,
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
        Ok(Self {
            quoted: query
                .quoted
                .iter()
                .map(|phrase| notes_with(view, phrase))
                .collect::<Result<_>>()?,
            holders: query.holders,
            by_meaning: by_meaning.unwrap_or_default(),
            mode: request.mode,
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
        let mut ranking = self.score(self.candidates())?;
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
                score: 0.0,
                signals: signals.clone(),
                passages: Vec::new(),
                step: None,
            })
            .collect()
    }

    fn candidates(&self) -> Vec<NoteId> {
        let mut found: Vec<NoteId> = self.by_meaning.iter().map(|(id, _)| *id).collect();
        if self.mode != Mode::Semantic {
            found.extend(
                self.by_words
                    .iter()
                    .map(|(id, _)| id)
                    .chain(self.named.keys()),
            );
        }
        found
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
            let mut passages = self.terms.placements(self.view, ids)?;
            let notes = ids.iter().filter_map(|&id| self.view.catalog.note(id));
            let ranked = |note: &NoteMeta| {
                self.ranked(note, passages.remove(&note.id).unwrap_or_default().passages)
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

    fn ranked(&self, note: &NoteMeta, passages: Vec<f32>) -> Ranked {
        let signals = self.signals(note, &passages);
        let mut score = self.fuse(&signals);
        if self.view.is_demoted(note) && signals.likeness < 1.0 {
            score = score.min(score * DEMOTED);
        }
        Ranked {
            id: note.id,
            score,
            signals,
            passages,
            step: None,
        }
    }

    fn signals(&self, note: &NoteMeta, passages: &[f32]) -> Signals {
        let id = note.id;
        let terms = &self.terms;
        let Naming { named, likeness } = self.named.get(&id).copied().unwrap_or_default();
        let closeness = self.meaning.as_ref().and_then(|it| it.closeness(note));
        let quotations = self.quoted.iter().filter(|notes| notes.contains(&id));
        Signals {
            text: terms.share(terms.term_scores(self.view, id)),
            passage: passages.iter().copied().fold(0.0, f32::max),
            name_words: terms.share(terms.terms.iter().map(|term| term.in_names(id))),
            coverage: match self.is_exact {
                true => 1.0,
                false => terms.share(terms.terms.iter().map(|term| term.presence(id))),
            },
            named,
            likeness,
            quoted: quotations.count() as f32 / self.quoted.len().max(1) as f32,
            meaning: closeness.map(|it| [it.best, it.first, it.whole]),
        }
    }

    /// Words and meaning are added on absolute scales, so that a note which shares one stray word, or
    /// none as in another language, is judged by its meaning.
    fn fuse(&self, signals: &Signals) -> f32 {
        let meaning = signals
            .meaning
            .map(|[best, first, whole]| 0.2 * best + 0.25 * first + 0.2 * whole);
        if self.mode == Mode::Semantic {
            return meaning.unwrap_or(0.0);
        }
        // No note earns much of a long query's words. Scaling halfway to the best makes up for that.
        let best = self
            .by_words
            .first()
            .map_or(0.0, |(_, score)| score / self.terms.total_idf)
            .max(0.2);
        let words = (0.32 * signals.text + 0.2 * signals.passage + 0.08 * signals.name_words)
            / (2.0 * best).sqrt();
        // A note that waits for its vector is taken to mean what it says, so that it does not sink.
        let meaning =
            meaning.unwrap_or(0.45 * signals.coverage.powi(2) * f32::from(self.meaning.is_some()));
        // Whoever types one word that only one note has, such as a code, wants that note and no lookalike.
        let is_sole =
            matches!(&self.terms.terms[..], [term] if term.notes() == 1) && signals.coverage == 1.0;
        words
            + meaning
            + 0.4 * f32::from(is_sole)
            + 0.2 * signals.named
            + 0.05 * signals.quoted
            + signals.name_bonus()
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
