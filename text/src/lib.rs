//! Text as notegraph reads it: lines, sentences, words and the terms that they are searched by.
//!
//! Invariant: nothing here does I/O. Notes and queries both come through here, so they cannot disagree.

pub mod dates;
mod folding;
mod lines;
mod phrases;
mod prose;
mod sentences;
mod words;

pub use folding::{fold, fold_case, nfc};
pub use lines::{line_ends, line_of, split_lines, without_lone_cr};
pub use phrases::phrases;
pub use prose::{document_prose, estimate_tokens, prose};
pub use sentences::{sentence_around, sentences};
pub use words::{
    TermHash, Word, each_word, is_cjk, is_joining, name_key, stem, term_hash, term_hashes, terms,
    word_ranges, words,
};
