//! BM25 over a note's text, its names and its best passage.

mod forms;
mod frequencies;
mod key_terms;
mod placement;
mod spelling;

use std::ops::Range;

use frequencies::Frequencies;
pub(crate) use key_terms::{key_terms, key_terms_in};
use notegraph_indexer::{Field, NoteId, keep_best};
use notegraph_text::dates::wants_latest;
use notegraph_text::{
    Language, Languages, TermHash, content_words, each_word, term_hash, variants, words,
};
pub(crate) use placement::Placement;

use crate::corpus::Corpus;
use crate::error::Result;
use crate::view::View;

const K1: f32 = 1.2;
const B: f32 = 0.75;
/// What a word in a note's names adds when candidates are chosen, against 1 for any number in its text.
const NAME_WEIGHT: f32 = 0.25;
/// A long query is searched by this many of its rarest terms.
const MAX_TERMS: usize = 96;
const ROOT_CHARS: usize = 3;
const SENTENCE_TERMS: usize = 12;
/// In a query of no more words than this each is meant, as in "my will" and "the who".
const MAX_TERSE_WORDS: usize = 2;

/// One word of the query, and the notes that have it.
pub(crate) struct Term {
    /// The terms that count as this word, each with its share.
    pub forms: Vec<(String, f32)>,
    pub idf: f32,
    /// Its idf with no guess counted, which is the highest if no note has the word itself.
    pub sure_idf: f32,
    /// Whether all its forms are guesses.
    pub is_guessed: bool,
    /// Where it first stands in the query. Empty if it was not typed.
    pub range: Range<usize>,
    hashes: Vec<TermHash>,
    text: Frequencies,
    names: Frequencies,
    notes_in_text: usize,
    notes_in_names: usize,
}

impl Term {
    /// The word for each vault. Its postings are that vault's, and its counts those of all together.
    fn for_each(corpus: Corpus, forms: Vec<(String, f32)>) -> Result<Vec<Self>> {
        let mut postings = Vec::with_capacity(corpus.views.len());
        let mut notes_in_text = 0;
        let mut notes_in_names = 0;
        let mut weighted_notes = 0.0;
        for view in corpus.views {
            let text = Frequencies::read(view, Field::Body, &forms)?;
            let names = Frequencies::read(view, Field::Names, &forms)?;
            let (notes, weighted) = text.document_frequency();
            notes_in_text += notes;
            weighted_notes += weighted;
            notes_in_names += names.document_frequency().0;
            postings.push((text, names));
        }
        let idf = corpus.idf(notes_in_names.max(weighted_notes.ceil() as usize));
        let is_sure =
            |(form, share): &(String, f32)| *share == 1.0 && forms::notes_with(corpus, form) > 0;
        let is_guessed = forms.len() > 1 && !forms.iter().any(is_sure);
        let term = |(text, names)| Self {
            idf,
            sure_idf: if is_guessed { corpus.idf(0) } else { idf },
            is_guessed,
            hashes: forms.iter().map(|(form, _)| term_hash(form)).collect(),
            range: 0..0,
            forms: forms.clone(),
            text,
            names,
            notes_in_text,
            notes_in_names,
        };
        Ok(postings.into_iter().map(term).collect())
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

    /// Whether the note has the word itself, and not only a guess at it or a compound of it.
    pub fn is_itself_in(&self, view: &View, id: NoteId) -> Result<bool> {
        let mut own_forms = self.forms.clone();
        own_forms.retain(|(_, share)| *share == 1.0);
        let text = Frequencies::read(view, Field::Body, &own_forms)?;
        let names = Frequencies::read(view, Field::Names, &own_forms)?;
        Ok(text.get(id) + names.get(id) > 0.0)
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
    /// The languages whose [`variants`] are among the forms.
    languages: Languages,
    /// The first letters of the terms that have such forms. Stemming a word without them is wasted.
    roots: Vec<String>,
}

impl Terms {
    /// The terms of what a person typed, in its order and without its function words. Unknown words
    /// may be typos or unfinished. Each vault gets the same terms, with postings of its own.
    pub fn typed(corpus: Corpus, text: &str) -> Result<Vec<Self>> {
        let all = words(text);
        let length = all.len();
        let mut kept = content_words(text);
        // "Latest" says which match is wanted, and not what it is about.
        if let Some(said) = wants_latest(text) {
            kept.retain(|word| !said.contains(&word.range.start));
        }
        if kept.is_empty() || length <= MAX_TERSE_WORDS {
            kept = all;
        }
        kept.sort_by(|a, b| a.term.cmp(&b.term));
        kept.dedup_by(|a, b| a.term == b.term);
        if kept.len() > MAX_TERMS {
            kept.sort_by_cached_key(|word| {
                let notes = forms::notes_with(corpus, &word.term);
                (notes == 0, notes)
            });
            kept.truncate(MAX_TERMS);
        }
        kept.sort_by_key(|word| (word.range.start, word.range.end));
        let mut all_terms = Vec::with_capacity(kept.len());
        let mut roots = Vec::new();
        for word in kept {
            let forms = forms::of(corpus, text, &word, length)?;
            if forms.len() > 1 {
                roots.push(word.term.chars().take(ROOT_CHARS).collect());
            }
            let mut terms = Term::for_each(corpus, forms)?;
            for term in &mut terms {
                term.range = word.range.clone();
            }
            all_terms.push(terms);
        }
        let languages = corpus.languages().iter().chain([Language::ENGLISH]);
        let languages: Languages = languages.collect();
        let with_variants = |terms| Self {
            languages,
            roots: roots.clone(),
            ..terms
        };
        let by_vault = Self::by_vault(corpus, all_terms);
        Ok(by_vault.into_iter().map(with_variants).collect())
    }

    /// Terms that are already stemmed, each with a factor for its idf.
    fn weighted(
        corpus: Corpus,
        weighted: impl Iterator<Item = (String, f32)>,
    ) -> Result<Vec<Self>> {
        let mut all_terms = Vec::new();
        for (term, factor) in weighted {
            let mut terms = Term::for_each(corpus, vec![(term, 1.0)])?;
            for term in &mut terms {
                term.idf *= factor;
            }
            all_terms.push(terms);
        }
        Ok(Self::by_vault(corpus, all_terms))
    }

    /// `words` holds what [`Term::for_each`] made of each word.
    fn by_vault(corpus: Corpus, words: Vec<Vec<Term>>) -> Vec<Self> {
        let mut by_vault: Vec<Vec<Term>> = corpus.views.iter().map(|_| Vec::new()).collect();
        for word in words {
            for (terms, term) in by_vault.iter_mut().zip(word) {
                terms.push(term);
            }
        }
        let all = corpus.term_count().max(1) as f32;
        let of_vault = |terms: Vec<Term>| Self {
            total_idf: terms.iter().map(|term| term.idf).sum::<f32>().max(1e-6),
            terms,
            languages: Languages::default(),
            roots: Vec::new(),
            mean_length: all / corpus.note_count().max(1) as f32,
            mean_passage: all / corpus.passage_count().max(1) as f32,
        };
        by_vault.into_iter().map(of_vault).collect()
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

    /// The logarithm of how many terms there are, up to the length of a sentence.
    pub fn log_length(&self) -> f32 {
        (self.terms.len().min(SENTENCE_TERMS) as f32).ln_1p()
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

    /// The words of `text` that count as one of the terms: where each stands, and which term it is.
    pub fn matches(&self, text: &str) -> Vec<(Range<usize>, usize)> {
        let mut found = Vec::new();
        each_word(text, |range, term| {
            let word = &text[range.clone()];
            let position = self
                .position_of(term)
                .or_else(|| self.position_of_variant(word, term));
            found.extend(position.map(|position| (range, position)));
        });
        found
    }

    fn position_of_variant(&self, word: &str, term: &str) -> Option<usize> {
        self.roots
            .iter()
            .find(|root| term.contains(root.as_str()))?;
        let mut variants = self
            .languages
            .iter()
            .flat_map(|it| variants(word, term, it));
        variants.find_map(|variant| self.position_of(&variant))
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
