//! A file's text, with what it takes to write it back as it was saved.

use std::ops::Range;

use encoding_rs::{Encoding, UTF_8, UTF_16LE};
use notegraph_vault::parse::split_lines;
use notegraph_vault::{Error, Note, Result, decode, parse_note};

/// The characters that end a line, alone or together.
pub(super) const LINE_ENDS: [char; 2] = ['\r', '\n'];

#[derive(Clone)]
pub(super) struct Text {
    pub path: String,
    pub text: String,
    /// The encoding that its byte order mark names, if it has one.
    marked: Option<&'static Encoding>,
    /// The line end that new text takes.
    eol: &'static str,
}

impl Text {
    pub fn new(path: &str, bytes: &[u8]) -> Result<Self> {
        let (text, clean) = decode(bytes);
        let eol = usual_line_end(&text);
        let marked = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
        let file = Self {
            path: path.to_owned(),
            text,
            marked,
            eol,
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
        notegraph_vault::path::is_note(&self.path)
            .then(|| parse_note(&self.text))
            .ok_or_else(|| self.refuse("it is not a note"))
    }

    /// New text with this file's line ends.
    pub fn native(&self, text: &str) -> String {
        with_lf(text).replace('\n', self.eol)
    }

    /// The places where `wanted` stands, whatever line ends it and the file have.
    pub fn find_all(&self, wanted: &str) -> Vec<Range<usize>> {
        if wanted.is_empty() {
            return Vec::new();
        }
        // Where each CRLF stands once it is an LF. All that follows it lies one byte earlier.
        let shortened: Vec<_> = (0..)
            .zip(self.text.match_indices("\r\n"))
            .map(|(earlier, (at, _))| at - earlier)
            .collect();
        let original = |at: usize| at + shortened.partition_point(|&line_end| line_end < at);
        with_lf(&self.text)
            .match_indices(&with_lf(wanted))
            .map(|(at, found)| original(at)..original(at + found.len()))
            .collect()
    }

    /// Replaces a range with new text, which takes this file's line ends.
    pub fn put(&mut self, range: Range<usize>, text: &str) {
        let text = self.native(text);
        self.text.replace_range(range, &text);
    }

    /// The whole lines that a range touches, with the last one's line end.
    pub fn lines_around(&self, range: Range<usize>) -> Range<usize> {
        let line_end = self.text[..range.start].rfind(LINE_ENDS);
        let rest = split_lines(&self.text[range.end..]).next();
        line_end.map_or(0, |at| at + 1)..range.end + rest.map_or(0, str::len)
    }
}

fn with_lf(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// The line end that most of a text's lines have. In a tie, LF comes first and CR last.
fn usual_line_end(text: &str) -> &'static str {
    let crlf = text.matches("\r\n").count();
    let lf = text.matches('\n').count() - crlf;
    let cr = text.matches('\r').count() - crlf;
    if lf >= crlf.max(cr) {
        "\n"
    } else if crlf >= cr {
        "\r\n"
    } else {
        "\r"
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
