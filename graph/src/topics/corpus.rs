//! Notes reduced to counts of terms, and the phrases that could name them.

use notegraph_text::{Language, is_function_word};
use rustc_hash::FxHashMap;

use super::phrases::{Origin, Phrase, runs, surface_words};

/// The text read from all notes together. Past it, a large vault's notes are known by their beginnings.
const TEXT_BUDGET: usize = 128 << 20;
const NOTE_TEXT: std::ops::RangeInclusive<usize> = 1 << 10..=32 << 10;
/// A word in the title counts as this many in the body.
const TITLE_COUNT: usize = 5;
/// The count at which a term is half as present as it can be, in a note of average length.
const SATURATION: f32 = 1.5;

/// What topics need to know of a note, besides its text.
#[derive(Debug, Clone, Default)]
pub struct Note {
    /// A hash of the path, by which a [`Memory`](super::Memory) knows the note.
    pub key: u64,
    /// The path.
    pub path: String,
    /// The title.
    pub title: String,
    /// Tags, without `#`.
    pub tags: Vec<String>,
    /// Classes.
    pub classes: Vec<String>,
    /// A template or the like: a member of its topic, but the last to speak for it.
    pub minor: bool,
}

/// The notes to find topics in, numbered from 0 in the order given.
pub struct Corpus {
    tokenize: fn(&str) -> Vec<String>,
    term_ids: FxHashMap<String, u32>,
    phrase_ids: FxHashMap<(Origin, String), u32>,
    word_ids: FxHashMap<Language, FxHashMap<String, u32>>,
    /// The language of the note that is being read.
    language: Language,
    /// A term for each pair of words that stand together in some title, by the first terms of both.
    pair_ids: FxHashMap<(u32, u32), u32>,
    pub(super) notes: Vec<Note>,
    /// From, to and how often, in ascending order.
    pub(super) links: Vec<(u32, u32, u32)>,
    pub(super) entries: Vec<Entry>,
    pub(super) phrases: Vec<Phrase>,
    /// How many notes hold each term.
    frequencies: Vec<u32>,
    total_length: u64,
}

/// One note's share of a corpus.
#[derive(Default)]
pub(super) struct Entry {
    /// Terms in ascending order, with their counts.
    pub counts: Vec<(u32, u32)>,
    /// The phrases that this note offers as labels.
    pub phrases: Vec<u32>,
    /// The phrase that is its whole title, if it offers that.
    pub title: Option<u32>,
    /// The notes that it links to or that link to it.
    pub linked: Vec<u32>,
    length: u32,
}

impl Corpus {
    /// The bytes of each text that are read in a vault of so many notes.
    pub fn text_limit(notes: usize) -> usize {
        (TEXT_BUDGET / notes.max(1)).clamp(*NOTE_TEXT.start(), *NOTE_TEXT.end())
    }

    /// Reads `notes`, with the plain text of each and the `links` between them by number.
    /// `tokenize` turns a word into its folded, stemmed terms.
    pub fn new(
        notes: Vec<Note>,
        texts: impl IntoIterator<Item = String>,
        mut links: Vec<(u32, u32)>,
        tokenize: fn(&str) -> Vec<String>,
    ) -> Self {
        links.retain(|(from, to)| from != to);
        links.sort_unstable();
        let mut corpus = Self {
            tokenize,
            term_ids: FxHashMap::default(),
            phrase_ids: FxHashMap::default(),
            word_ids: FxHashMap::default(),
            language: Language::ENGLISH,
            pair_ids: FxHashMap::default(),
            notes: Vec::new(),
            links: links
                .chunk_by(|a, b| a == b)
                .map(|same| (same[0].0, same[0].1, same.len() as u32))
                .collect(),
            entries: Vec::new(),
            phrases: Vec::new(),
            frequencies: Vec::new(),
            total_length: 0,
        };
        for note in &notes {
            let words: Vec<_> = surface_words(&note.title)
                .map(|word| corpus.word(word))
                .collect();
            let heads: Vec<_> = words
                .iter()
                .filter_map(|&word| corpus.phrases[word as usize].head)
                .collect();
            for pair in heads.windows(2) {
                let term = corpus.term(format!("{} {}", pair[0], pair[1]));
                corpus.pair_ids.insert((pair[0], pair[1]), term);
            }
        }
        let limit = Self::text_limit(notes.len());
        for (note, text) in notes.iter().zip(texts) {
            corpus.add(note, &text[..text.floor_char_boundary(limit)]);
        }
        for &(from, to, _) in &corpus.links {
            corpus.entries[from as usize].linked.push(to);
            corpus.entries[to as usize].linked.push(from);
        }
        Self { notes, ..corpus }
    }

    fn add(&mut self, note: &Note, text: &str) {
        // A note too short to tell is most likely in the language of the one before it.
        self.language = Language::of(text).unwrap_or(self.language);
        let mut entry = Entry::default();
        let mut terms = self
            .terms_of(&note.title, &mut entry.phrases)
            .repeat(TITLE_COUNT);
        terms.extend(self.terms_of(text, &mut entry.phrases));
        entry.length = terms.len() as u32;

        for (origin, run) in runs(&note.title, self.language) {
            // "Recipe Template" names no subject, though "Recipe" may.
            let origin = if note.minor {
                Origin::PartOfTitle
            } else {
                origin
            };
            if note.minor && run.contains(' ') {
                continue;
            }
            let id = self.phrase(origin, run, |corpus| corpus.terms_of(run, &mut Vec::new()));
            entry.phrases.push(id);
            if origin == Origin::Title && self.phrases[id as usize].is_readable {
                entry.title = Some(id);
            }
        }
        // A class is counted by its words, which also finds its own note and those that speak of it.
        for class in &note.classes {
            let words = self.terms_of(class, &mut Vec::new());
            terms.extend(words.repeat(TITLE_COUNT));
            entry
                .phrases
                .push(self.phrase(Origin::Class, class, |_| words));
        }
        let folder = note.path.rsplit_once('/').map(|(folder, _)| folder);
        let tags = note.tags.iter().map(|tag| (Origin::Tag, tag.as_str()));
        for (origin, name) in tags.chain(folder.map(|folder| (Origin::Folder, folder))) {
            // No tokenizer yields a space, so these terms cannot collide with words.
            let term = self.term(format!("{origin:?} {}", name.to_lowercase()));
            terms.extend([term; TITLE_COUNT]);
            entry
                .phrases
                .push(self.phrase(origin, name, |_| vec![term]));
        }

        terms.sort_unstable();
        entry.counts = terms
            .chunk_by(|a, b| a == b)
            .map(|same| (same[0], same.len() as u32))
            .collect();
        entry
            .counts
            .iter()
            .for_each(|&(term, _)| self.frequencies[term as usize] += 1);
        entry.phrases.sort_unstable();
        entry.phrases.dedup();
        entry
            .phrases
            .retain(|&id| self.phrases[id as usize].is_readable);
        entry.phrases.shrink_to_fit();
        self.total_length += u64::from(entry.length);
        self.entries.push(entry);
    }

    /// The terms of `text`, those of known pairs of words too. Its words are added to `words`.
    fn terms_of(&mut self, text: &str, words: &mut Vec<u32>) -> Vec<u32> {
        let mut terms = Vec::new();
        let mut previous = None;
        for word in surface_words(text) {
            let id = self.word(word);
            let word = &self.phrases[id as usize];
            let Some(head) = word.head else { continue };
            terms.extend(&word.terms);
            terms.extend(
                previous
                    .replace(head)
                    .and_then(|before| self.pair_ids.get(&(before, head))),
            );
            words.push(id);
        }
        terms
    }

    pub(super) fn term_count(&self) -> usize {
        self.frequencies.len()
    }

    pub(super) fn frequency(&self, term: u32) -> u32 {
        self.frequencies[term as usize]
    }

    /// How rare a term is: near 0 when every note has it.
    pub(super) fn idf(&self, term: u32) -> f32 {
        ((self.notes.len() as f32 + 1.0) / self.frequency(term).max(1) as f32).ln()
    }

    /// How much a note is about each of its terms, from 0 to 1.
    pub(super) fn presence(&self, note: usize) -> impl Iterator<Item = (u32, f32)> + '_ {
        let entry = &self.entries[note];
        let average = (self.total_length as f32 / self.notes.len() as f32).max(1.0);
        let half = SATURATION * (0.25 + 0.75 * entry.length as f32 / average);
        entry
            .counts
            .iter()
            .map(move |&(term, count)| (term, count as f32 / (count as f32 + half)))
    }

    /// The terms of the words that a phrase is shown as. For a tag, these are not the term that it is counted by.
    pub(super) fn spelling(&self, phrase: &Phrase) -> Vec<String> {
        surface_words(&phrase.text)
            .filter(|word| !is_function_word(word, phrase.language))
            .flat_map(self.tokenize)
            .collect()
    }

    /// Each spelling of a word is tokenized once, which is most of the cost of reading a vault.
    fn word(&mut self, word: &str) -> u32 {
        let language = self.language;
        if let Some(&id) = self.word_ids.get(&language).and_then(|ids| ids.get(word)) {
            return id;
        }
        // Notes in other languages quote English, and its function words are no better labels there.
        let is_grammar = [language, Language::ENGLISH]
            .iter()
            .any(|&it| is_function_word(word, it));
        let mut tokens = if is_grammar {
            Vec::new()
        } else {
            (self.tokenize)(word)
        };
        // A note with "note" here and "codes" there is not about "note-codes".
        if word.contains('-') && tokens.len() > 1 {
            tokens.push(tokens.join("-"));
        }
        let terms = tokens.into_iter().map(|token| self.term(token)).collect();
        let id = self.phrases.len() as u32;
        self.phrases
            .push(Phrase::new(Origin::Word, word, language, terms));
        self.word_ids
            .entry(language)
            .or_default()
            .insert(word.to_owned(), id);
        id
    }

    fn phrase(
        &mut self,
        origin: Origin,
        text: &str,
        terms: impl FnOnce(&mut Self) -> Vec<u32>,
    ) -> u32 {
        let key = (origin, text.to_lowercase());
        if let Some(&id) = self.phrase_ids.get(&key) {
            return id;
        }
        let phrase = Phrase::new(origin, text, self.language, terms(self));
        let id = self.phrases.len() as u32;
        self.phrases.push(phrase);
        self.phrase_ids.insert(key, id);
        id
    }

    fn term(&mut self, token: String) -> u32 {
        *self.term_ids.entry(token).or_insert_with(|| {
            self.frequencies.push(0);
            self.frequencies.len() as u32 - 1
        })
    }
}
