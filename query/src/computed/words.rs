//! When two words count as the same.

use std::ops::Range;

use notegraph_text::{fold, stem, word_ranges};

/// The endings of plurals and possessives in English, German, Spanish and French.
const ENDINGS: [&str; 6] = ["s", "es", "e", "n", "en", "x"];
/// A shorter word with an ending is too often another word.
const MIN_INFLECTED_BYTES: usize = 3;

/// A folded word, or one character of CJK.
#[derive(Debug, Clone)]
pub(super) struct Word {
    pub range: Range<usize>,
    pub folded: String,
}

pub(super) fn split(text: &str) -> Vec<Word> {
    let word = |range: Range<usize>| Word {
        folded: fold(&text[range.clone()]).into_owned(),
        range,
    };
    word_ranges(text).map(word).collect()
}

/// How far two words may differ.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// As "book" and "books". "Read" and "reading" are two states of a book.
    Inflected,
    /// As "director" and "directed" too.
    Derived,
}

impl Form {
    pub fn are_same(self, a: &str, b: &str) -> bool {
        let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
        if short == long {
            return true;
        }
        if short.len() < MIN_INFLECTED_BYTES || short.chars().next() != long.chars().next() {
            return false;
        }
        let ending = long.strip_prefix(short);
        // "Car" is not "care", but "Ida" is "Idas".
        let is_inflected = ending.is_some_and(|ending| {
            ending == "s" || short.len() > MIN_INFLECTED_BYTES && ENDINGS.contains(&ending)
        });
        match self {
            _ if is_inflected => true,
            Self::Inflected if short.is_ascii() => {
                let root = short.strip_suffix('y');
                root.is_some() && root == long.strip_suffix("ies")
            }
            Self::Inflected => stem(short) == stem(long),
            Self::Derived => root(short) == root(long),
        }
    }

    /// Whether `words` begin with `phrase`.
    pub fn starts_with(self, words: &[Word], phrase: &[Word]) -> bool {
        let mut pairs = words.iter().zip(phrase);
        (1..=words.len()).contains(&phrase.len())
            && pairs.all(|(word, wanted)| self.are_same(&word.folded, &wanted.folded))
    }
}

/// The stem, without the ending that makes a doer of a verb.
fn root(word: &str) -> String {
    let stem = stem(word);
    let verb = stem.strip_suffix("or").filter(|verb| verb.len() > 4);
    verb.unwrap_or(&stem).to_owned()
}
