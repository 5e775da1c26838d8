//! Lines with their offsets.

use std::ops::Range;

pub use notegraph_text::{line_of, split_lines, without_lone_cr};

/// The lines of `text[range]` with their offsets, line ends included.
pub fn lines(text: &str, range: Range<usize>) -> impl Iterator<Item = (usize, &str)> {
    split_lines(&text[range]).map(move |line| (super::range_in(text, line).start, line))
}
