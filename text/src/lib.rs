//! Text as notegraph reads it: lines, sentences, words and the terms that they are searched by.
//!
//! Invariant: nothing here does I/O. Notes and queries both come through here, so they cannot disagree.

mod content;
pub mod dates;
mod folding;
mod languages;
mod lines;
mod phrases;
mod prose;
mod sentences;
mod tokens;
mod variants;
mod words;

pub use content::{content_words, is_function_word};
pub use folding::{fold, fold_case, nfc};
pub use languages::{Language, Languages, stem};
pub use lines::{line_ends, line_of, split_lines, without_lone_cr};
pub use phrases::phrases;
pub use prose::{LineKind, Prose, ProseLine, prose};
pub use sentences::{sentence_around, sentences};
pub use tokens::estimate_tokens;
pub use variants::{
    VARIANT_SEPARATOR, end_prefix, index_terms, stem_prefix, stem_variant, variants,
};
pub use words::{
    TermHash, Word, each_word, is_cjk, is_joining, name_key, term_hash, term_hashes, word_ranges,
    words,
};
