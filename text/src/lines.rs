//! Lines, which end in LF, CRLF or a lone CR, in any mix.

use std::borrow::Cow;

use memchr::{memchr_iter, memchr2_iter};

/// The offset just after each line end.
pub fn line_ends(text: &str) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    memchr2_iter(b'\n', b'\r', bytes)
        .filter(|&at| !bytes[at..].starts_with(b"\r\n"))
        .map(|at| at + 1)
}

/// The lines of a text, each with its line end.
pub fn split_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    line_ends(text)
        .chain([text.len()])
        .map(move |end| &text[std::mem::replace(&mut start, end)..end])
        .filter(|line| !line.is_empty())
}

/// The line, counted from 1, that holds a byte offset.
pub fn line_of(text: &str, offset: usize) -> usize {
    // The character at the offset tells whether a CR just before it ends a line.
    let through = &text[..text.ceil_char_boundary(offset.saturating_add(1))];
    line_ends(through).filter(|&end| end <= offset).count() + 1
}

/// `text` with LF for each lone CR, which leaves every offset as it is.
pub fn without_lone_cr(text: &str) -> Cow<'_, str> {
    let mut result = Cow::Borrowed(text);
    for at in memchr_iter(b'\r', text.as_bytes()) {
        if !text[at..].starts_with("\r\n") {
            result.to_mut().replace_range(at..=at, "\n");
        }
    }
    result
}
