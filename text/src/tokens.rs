//! Sizes in model tokens.

use crate::words::{is_cjk, is_joining};

/// About how many model tokens `text` takes, erring high. It needs no tokenizer, so passages are the
/// same for every model and can be cut before one is downloaded.
pub fn estimate_tokens(text: &str) -> usize {
    let quarters = |c: char| match c {
        'a'..='z' | 'A'..='Z' | ' ' => 1,
        '\r' => 0,
        _ if is_joining(c) => 0,
        _ if is_cjk(c) => 3,
        _ => 2,
    };
    text.chars().map(quarters).sum::<usize>().div_ceil(4)
}
