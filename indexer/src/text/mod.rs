//! Pure functions from a note's text to what the stores keep.

mod passages;
mod phrases;
mod prose;
mod sentences;
mod words;

pub use passages::Passage;
pub(crate) use passages::{Cut, Line, cut};
pub use phrases::phrases;
pub use prose::{document_prose, estimate_tokens, prose};
pub use sentences::{sentence_around, sentences};
pub use words::{
    TermHash, Word, fold, is_cjk, is_joining, name_key, stem, term_hash, term_hashes, terms,
    word_ranges, words,
};
