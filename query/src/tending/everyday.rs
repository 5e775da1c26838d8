//! Words that people use all the time without meaning a note of that name.

use std::sync::LazyLock;

use notegraph_indexer::Field;
use notegraph_text::{TermHash, Word, is_cjk, term_hash, term_hashes, word_ranges, words};
use rustc_hash::FxHashSet;

use crate::view::View;

/// A word is an everyday one in a vault if this many notes have it, and this share of all.
const MIN_NOTES: u32 = 10;
const MIN_SHARE: f32 = 0.02;
/// The most characters of a word in a script without spaces.
const MAX_CJK_WORD: usize = 2;

/// English words of many meanings. A small vault is too little text to tell them by.
static LISTED: LazyLock<FxHashSet<TermHash>> = LazyLock::new(|| {
    term_hashes(include_str!("everyday.txt"))
        .into_iter()
        .collect()
});

/// Whether `name` is one everyday word, or a phrase of nothing else, as "the end" is.
pub(super) fn is_everyday(view: &View, name: &str) -> bool {
    let words = words(name);
    let is_listed = |word: &Word| {
        is_function_word(&name[word.range.clone()]) || LISTED.contains(&term_hash(&word.term))
    };
    let is_one_word = match name.starts_with(is_cjk) {
        true => word_ranges(name).count() <= MAX_CJK_WORD,
        false => {
            words
                .iter()
                .filter(|it| !is_function_word(&name[it.range.clone()]))
                .count()
                == 1
        }
    };
    words.iter().all(is_listed) || (is_one_word && share_of_notes(view, name) >= MIN_SHARE)
}

/// The share of all notes that have the rarest word of `name`. It is 0 if they are too few to tell.
pub(super) fn share_of_notes(view: &View, name: &str) -> f32 {
    let frequency = |word: Word| view.keywords.frequency(Field::Body, &word.term);
    match words(name).into_iter().map(frequency).min() {
        Some(notes @ MIN_NOTES..) => (notes as f32 / view.catalog.len() as f32).min(1.0),
        _ => 0.0,
    }
}

/// Whether `word` serves grammar alone, in English or in a language of another script.
pub(super) fn is_function_word(word: &str) -> bool {
    notegraph_text::is_function_word(word, notegraph_text::Language::ENGLISH)
}
