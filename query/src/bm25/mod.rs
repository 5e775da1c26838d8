//! BM25 over a note's text, its names and its best passage.

mod frequencies;
mod key_terms;
mod spelling;

use std::ops::Range;

use frequencies::Frequencies;
pub(crate) use key_terms::key_terms;
use notegraph_indexer::{Field, NoteId, keep_best};
use notegraph_text::{TermHash, Word, each_word, term_hash, words};
use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::view::View;

const K1: f32 = 1.2;
const B: f32 = 0.75;
/// What a word in a note's names adds when candidates are chosen, against 1 for any number in its text.
const NAME_WEIGHT: f32 = 0.25;
/// A word that stands in this many notes is whole, and longer ones are other words.
const WHOLE_WORD_NOTES: u32 = 3;
/// A long query is searched by this many of its rarest terms.
const MAX_TERMS: usize = 96;
/// In a longer query than this, the other words make up for a typo.
const MAX_CORRECTED_WORDS: usize = 10;
/// What a guess counts for against a word as typed, and a completion of a word that is whole already.
const GUESS: f32 = 0.7;
const NEEDLESS_GUESS: f32 = 0.3;
/// A query of more words than this was not typed against the results, so its last word is whole.
const MAX_TYPING_WORDS: usize = 4;

/// One word of the query, and the notes that have it.
pub(crate) struct Term {
    /// The terms that count as this word, each with its share.
    pub forms: Vec<(String, f32)>,
    pub idf: f32,
    hashes: Vec<TermHash>,
    text: Frequencies,
    names: Frequencies,
    notes_in_text: usize,
    notes_in_names: usize,
}

impl Term {
    fn new(view: &View, forms: Vec<(String, f32)>) -> Result<Self> {
        let text = Frequencies::read(view, Field::Body, &forms)?;
        let names = Frequencies::read(view, Field::Names, &forms)?;
        let (notes_in_text, weighted_notes) = text.document_frequency();
        let (notes_in_names, _) = names.document_frequency();
        Ok(Self {
            idf: view.idf(notes_in_names.max(weighted_notes.ceil() as usize)),
            hashes: forms.iter().map(|(form, _)| term_hash(form)).collect(),
            forms,
            text,
            names,
            notes_in_text,
            notes_in_names,
        })
    }

    /// How often the note's text has it.
    pub fn count(&self, id: NoteId) -> f32 {
        self.text.get(id)
    }

    /// 1 if one of the note's names has it, and less for a guess.
    pub fn in_names(&self, id: NoteId) -> f32 {
        self.names.get(id).min(1.0)
    }

    /// 1 if the note has it anywhere, and less for a guess.
    pub fn presence(&self, id: NoteId) -> f32 {
        self.count(id).min(1.0).max(self.in_names(id))
    }

    /// How many notes have it in their text.
    pub fn notes(&self) -> usize {
        self.notes_in_text
    }

    /// Whether any note has it.
    pub fn is_found(&self) -> bool {
        self.notes_in_text + self.notes_in_names > 0
    }

    /// Whether one of its forms is among these terms.
    pub fn is_among(&self, terms: &[TermHash]) -> bool {
        self.hashes.iter().any(|hash| terms.contains(hash))
    }
}

/// The words of a query against the vault. Scores are shares of [`total_idf`](Self::total_idf), so that a note
/// with few of the words scores low even when it is the best there is.
#[derive(Default)]
pub(crate) struct Terms {
    pub terms: Vec<Term>,
    /// The summed idf of the terms, those that no note has too.
    pub total_idf: f32,
    mean_length: f32,
    mean_passage: f32,
}

impl Terms {
    /// The terms of what a person typed. Unknown words may be typos or unfinished.
    pub fn typed(view: &View, text: &str) -> Result<Self> {
        let all = words(text);
        let frequency = |word: &Word| {
            [Field::Body, Field::Names]
                .map(|field| view.keywords.frequency(field, &word.term))
                .iter()
                .sum::<u32>()
        };
        let mut distinct: Vec<(u32, &Word)> =
            all.iter().map(|word| (frequency(word), word)).collect();
        distinct.sort_by_key(|&(notes, word)| {
            (
                notes == 0,
                notes,
                &word.term,
                std::cmp::Reverse(word.range.end),
            )
        });
        distinct.dedup_by_key(|&mut (_, word)| &word.term);
        distinct.truncate(MAX_TERMS);
        let mut terms = Vec::new();
        for (notes, word) in distinct {
            let typed = &text[word.range.clone()];
            let mut guesses = Vec::new();
            if word.range.end == text.len() && (notes == 0 || all.len() <= MAX_TYPING_WORDS) {
                guesses = spelling::completions(view, typed)?;
            }
            if notes == 0 && guesses.is_empty() && all.len() <= MAX_CORRECTED_WORDS {
                guesses = spelling::corrections(view, typed);
            }
            let share = if notes == 0 { GUESS } else { NEEDLESS_GUESS };
            let guesses = guesses
                .into_iter()
                .filter(|guess| notes < WHOLE_WORD_NOTES && *guess != word.term)
                .map(|guess| (guess, share));
            terms.push(Term::new(
                view,
                [(word.term.clone(), 1.0)]
                    .into_iter()
                    .chain(guesses)
                    .collect(),
            )?);
        }
        Ok(Self::of(view, terms))
    }

    /// Terms that are already stemmed, each with a factor for its idf.
    pub fn weighted(view: &View, weighted: impl Iterator<Item = (String, f32)>) -> Result<Self> {
        let term = |(term, factor): (String, f32)| {
            Term::new(view, vec![(term, 1.0)]).map(|term| Term {
                idf: term.idf * factor,
                ..term
            })
        };
        Ok(Self::of(view, weighted.map(term).collect::<Result<_>>()?))
    }

    fn of(view: &View, terms: Vec<Term>) -> Self {
        let all = view.catalog.term_count().max(1) as f32;
        Self {
            total_idf: terms.iter().map(|term| term.idf).sum::<f32>().max(1e-6),
            terms,
            mean_length: all / view.catalog.len().max(1) as f32,
            mean_passage: all / view.catalog.passage_count().max(1) as f32,
        }
    }

    /// The `most` notes among the `allowed` with the best score of text and names.
    pub fn best(
        &self,
        view: &View,
        allowed: impl Fn(NoteId) -> bool,
        most: usize,
    ) -> Vec<(NoteId, f32)> {
        let lengths = view.catalog.lengths();
        let mut scores = vec![0.0; lengths.len()];
        for term in &self.terms {
            term.text.add_scores(lengths, &mut scores, |count, length| {
                term.idf * saturated(count, length as f32 / self.mean_length)
            });
            term.names.add_scores(lengths, &mut scores, |share, _| {
                term.idf * share.min(1.0) * NAME_WEIGHT
            });
        }
        let mut scored: Vec<_> = (0..)
            .zip(scores)
            .filter(|&(id, score)| score > 0.0 && allowed(id))
            .collect();
        keep_best(&mut scored, most);
        scored
    }

    /// The note's BM25 for each term, from 0 to 1, before it is weighted by idf.
    pub fn term_scores(&self, view: &View, id: NoteId) -> impl Iterator<Item = f32> {
        let length = view.catalog.lengths()[id as usize] as f32 / self.mean_length;
        self.terms
            .iter()
            .map(move |term| saturated(term.count(id), length))
    }

    /// The note's BM25 for `some` of the terms, as a share of the most that all allow.
    pub fn score_of(&self, some: &[&Term], view: &View, id: NoteId) -> f32 {
        let length = view.catalog.lengths().get(id as usize);
        let length = length.map_or(0.0, |&length| length as f32 / self.mean_length);
        let scores = some
            .iter()
            .map(|term| term.idf * saturated(term.count(id), length));
        scores.sum::<f32>() / self.total_idf
    }

    /// The mean of one value per term, weighted by idf.
    pub fn share(&self, values: impl Iterator<Item = f32>) -> f32 {
        self.terms
            .iter()
            .zip(values)
            .map(|(term, value)| term.idf * value)
            .sum::<f32>()
            / self.total_idf
    }

    /// The score of each passage of each of `notes`, read from the positions of the terms.
    pub fn passage_scores(
        &self,
        view: &View,
        notes: impl Iterator<Item = NoteId>,
    ) -> Result<FxHashMap<NoteId, Vec<f32>>> {
        let notes = notes.filter_map(|id| view.catalog.note(id));
        let mut scores: FxHashMap<_, _> = notes
            .map(|note| (note.id, vec![0.0; note.passages.len()]))
            .collect();
        let ids: Vec<NoteId> = scores.keys().copied().collect();
        let forms = self.terms.iter().flat_map(|term| {
            term.forms
                .iter()
                .map(|(form, share)| (form.as_str(), (term.idf, *share)))
        });
        let (forms, weights): (Vec<_>, Vec<_>) = forms.unzip();
        view.keywords
            .positions(&forms, &ids, |form, id, mut positions| {
                let (Some(note), Some(scores)) = (view.catalog.note(id), scores.get_mut(&id))
                else {
                    return;
                };
                let (idf, share) = weights[form];
                while let Some(&first) = positions.first() {
                    let at = note
                        .passages
                        .partition_point(|passage| passage.terms_end <= first);
                    let Some(passage) = note.passages.get(at) else {
                        return;
                    };
                    let start = at
                        .checked_sub(1)
                        .map_or(0, |before| note.passages[before].terms_end);
                    let count = positions.partition_point(|&position| position < passage.terms_end);
                    let length = (passage.terms_end - start) as f32 / self.mean_passage;
                    scores[at] += idf / self.total_idf * saturated(count as f32 * share, length);
                    positions = &positions[count..];
                }
            })?;
        Ok(scores)
    }

    /// The words of `text` that count as one of the terms: where each stands, and which term it is.
    pub fn matches(&self, text: &str) -> Vec<(Range<usize>, usize)> {
        let mut found = Vec::new();
        each_word(text, |range, word| {
            found.extend(self.position_of(word).map(|term| (range, term)));
        });
        found
    }

    /// The term that a word of a note counts as.
    pub fn position_of(&self, word: &str) -> Option<usize> {
        self.terms
            .iter()
            .position(|term| term.forms.iter().any(|(form, _)| form == word))
    }
}

/// BM25's curve from 0 to 1, for a text of `length` times the usual.
fn saturated(count: f32, length: f32) -> f32 {
    count / (count + K1 * (1.0 - B + B * length))
}
