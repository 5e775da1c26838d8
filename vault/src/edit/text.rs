//! A file's text, with what it takes to write it back as it was saved.

use std::ops::Range;

use encoding_rs::{Encoding, UTF_8, UTF_16LE};

use crate::{Error, Note, Result, decode, parse_note};

pub(super) struct Text {
    pub path: String,
    pub text: String,
    /// The encoding that its byte order mark names, if it has one.
    marked: Option<&'static Encoding>,
    pub eol: &'static str,
}

impl Text {
    pub fn new(path: &str, bytes: &[u8]) -> Result<Self> {
        let (text, clean) = decode(bytes);
        let crlf = text.find('\n').is_some_and(|at| text[..at].ends_with('\r'));
        let marked = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
        let file = Self {
            path: path.to_owned(),
            text,
            marked,
            eol: if crlf { "\r\n" } else { "\n" },
        };
        match clean && !file.text.contains('\0') {
            true => Ok(file),
            false => Err(file.refuse(
                "it holds bytes that are not valid text, and rewriting it would lose them",
            )),
        }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let marked = || ["\u{feff}", &self.text].concat();
        match self.marked {
            None => self.text.clone().into_bytes(),
            Some(encoding) if encoding == UTF_8 => marked().into_bytes(),
            Some(encoding) if encoding == UTF_16LE => {
                marked().encode_utf16().flat_map(u16::to_le_bytes).collect()
            }
            Some(_) => marked().encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }

    pub fn refuse(&self, cause: impl Into<String>) -> Error {
        Error::BadEdit {
            path: self.path.clone(),
            cause: cause.into(),
        }
    }

    /// The file parsed as a note, which it must be.
    pub fn note(&self) -> Result<Note> {
        crate::path::is_note(&self.path)
            .then(|| parse_note(&self.text))
            .ok_or_else(|| self.refuse("it is not a note"))
    }

    /// New text with this file's line ends.
    pub fn native(&self, text: &str) -> String {
        text.replace("\r\n", "\n").replace('\n', self.eol)
    }

    /// Replaces a range with new text, which takes this file's line ends.
    pub fn put(&mut self, range: Range<usize>, text: &str) {
        let text = self.native(text);
        self.text.replace_range(range, &text);
    }

    /// The whole lines that a range touches, with the last one's line end.
    pub fn lines_around(&self, range: Range<usize>) -> Range<usize> {
        let start = self.text[..range.start].rfind('\n').map_or(0, |at| at + 1);
        start
            ..self.text[range.end..]
                .find('\n')
                .map_or(self.text.len(), |at| range.end + at + 1)
    }
}

/// `text` with each range replaced. Of ranges that overlap, the first counts.
pub(super) fn splice(text: &str, mut changes: Vec<(Range<usize>, String)>) -> String {
    changes.sort_by_key(|(range, _)| range.start);
    let (mut spliced, mut at) = (String::with_capacity(text.len()), 0);
    for (range, new) in changes {
        if range.start >= at {
            spliced.extend([&text[at..range.start], &new]);
            at = range.end;
        }
    }
    spliced + &text[at..]
}
