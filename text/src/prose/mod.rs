//! Markdown as a reader sees it, which is what is embedded, matched and shown.

mod noise;
mod reader;
#[cfg(test)]
mod tests;

use std::ops::Range;

use crate::folding::nfc;

/// Stands between the cells of a table row in [`Prose::text`].
const CELL_SEPARATOR: char = '\t';

/// What a line is a part of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LineKind {
    /// The first line of a paragraph.
    Paragraph,
    /// A later line of a paragraph or a list item.
    Continuation,
    /// A heading, with its level.
    Heading(u8),
    /// A list item, with the number of lists that it is in.
    Item(u8),
    /// A table's header.
    TableHead,
    /// Another row of a table.
    TableRow,
    /// A line of a code block.
    Code,
}

/// The text of some Markdown, and where each piece of it stands in the source.
///
/// Code and mathematics are kept as written. Left out are markup, the targets of links, addresses,
/// comments and encoded data. All ranges that it takes and gives are in bytes of the source.
#[derive(Debug, Default)]
pub struct Prose {
    text: String,
    /// In order, both in the source and in `text`.
    pieces: Vec<Piece>,
    /// Where each line begins in `text`.
    line_starts: Vec<(usize, LineKind)>,
    /// Code blocks and comments, in order. A part of one cannot be read without the rest.
    enclosures: Vec<Range<usize>>,
}

#[derive(Debug)]
struct Piece {
    source: Range<usize>,
    /// Its range in the text. Unless the two are of one length, only their ends correspond.
    read: Range<usize>,
}

/// One line of [`Prose`], or the part of it that was asked for.
#[derive(Debug, Clone)]
pub struct ProseLine<'a> {
    /// What it is a part of.
    pub kind: LineKind,
    /// From its first word to its last in the source.
    pub source: Range<usize>,
    raw: &'a str,
}

impl Prose {
    /// Reads the part of `source` at `range`.
    pub fn of(source: &str, range: Range<usize>) -> Self {
        reader::read(source, range)
    }

    /// What is read of `range`, a line to a line.
    pub fn text(&self, range: Range<usize>) -> &str {
        &self.text[self.read_offset(range.start)..self.read_offset(range.end)]
    }

    /// The lines of `range` that have a letter or a digit, and all its lines of code.
    pub fn lines(&self, range: Range<usize>) -> impl Iterator<Item = ProseLine<'_>> {
        let start = self.read_offset(range.start);
        let end = self.read_offset(range.end);
        let first = self.line_starts.partition_point(|(at, _)| *at <= start);
        let numbers = first.saturating_sub(1)..self.line_starts.len();
        let within = numbers.take_while(move |&number| self.line_starts[number].0 < end);
        within.filter_map(move |number| {
            let (line_start, kind) = self.line_starts[number];
            let next = self.line_starts.get(number + 1);
            let line_end = next.map_or(self.text.len(), |(at, _)| *at);
            let from = line_start.max(start);
            let raw = self.text[from..line_end.min(end)].trim_end_matches('\n');
            let is_read = match kind {
                LineKind::Code => !raw.trim().is_empty(),
                _ => raw.contains(char::is_alphanumeric),
            };
            is_read.then(|| ProseLine {
                kind,
                source: self.source_range(from..from + raw.len()),
                raw,
            })
        })
    }

    /// The parts of `range` that are not read.
    pub fn unread(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let first = self
            .pieces
            .partition_point(|it| it.source.end <= range.start);
        let pieces = self.pieces[first..].iter().map(|it| it.source.clone());
        let pieces = pieces.take_while(move |piece| piece.start < range.end);
        let mut from = range.start;
        let gaps = pieces.chain(std::iter::once(range.end..range.end));
        gaps.map(move |piece| std::mem::replace(&mut from, piece.end)..piece.start)
            .filter(|gap| !gap.is_empty())
    }

    /// `range`, widened to the code blocks and comments that its ends lie in.
    pub fn enclosing(&self, range: Range<usize>) -> Range<usize> {
        let around = |at: usize| {
            let next = self.enclosures.partition_point(|it| it.end <= at);
            self.enclosures.get(next).filter(|it| it.start < at)
        };
        let start = around(range.start).map_or(range.start, |it| it.start);
        start..around(range.end).map_or(range.end, |it| it.end)
    }

    fn read_offset(&self, source: usize) -> usize {
        let next = self.pieces.partition_point(|it| it.source.end <= source);
        match self.pieces.get(next) {
            Some(piece) if piece.source.len() == piece.read.len() => {
                let inside = source.saturating_sub(piece.source.start);
                self.text.floor_char_boundary(piece.read.start + inside)
            }
            Some(piece) => piece.read.start,
            None => self.text.len(),
        }
    }

    /// `read` holds a part of some piece.
    fn source_range(&self, read: Range<usize>) -> Range<usize> {
        let first = &self.pieces[self.pieces.partition_point(|it| it.read.end <= read.start)];
        let last = &self.pieces[self.pieces.partition_point(|it| it.read.start < read.end) - 1];
        let cut_from = |piece: &Piece, bytes: usize| match piece.source.len() == piece.read.len() {
            true => bytes,
            false => 0,
        };
        let start =
            first.source.start + cut_from(first, read.start.saturating_sub(first.read.start));
        start..last.source.end - cut_from(last, last.read.end.saturating_sub(read.end))
    }
}

impl ProseLine<'_> {
    /// Its text in NFC, with single spaces. The cells of a row are set off by dots.
    pub fn text(&self) -> String {
        match self.kind {
            LineKind::TableHead | LineKind::TableRow => {
                let cells: Vec<_> = self.cells().filter(|cell| !cell.is_empty()).collect();
                cells.join(" · ")
            }
            _ => tidy(self.raw),
        }
    }

    /// The cells of a table's row.
    pub fn cells(&self) -> impl Iterator<Item = String> {
        self.raw.split_terminator(CELL_SEPARATOR).map(tidy)
    }
}

fn tidy(raw: &str) -> String {
    let mut text = String::with_capacity(raw.len());
    for word in nfc(raw).split_whitespace() {
        if !text.is_empty() {
            text.push(' ');
        }
        text.push_str(word);
    }
    text
}

/// A line or a few of Markdown as one line of [`Prose`]. Empty if no letter or digit is left.
pub fn prose(markdown: &str) -> String {
    let whole = 0..markdown.len();
    let prose = Prose::of(markdown, whole.clone());
    let lines: Vec<_> = prose.lines(whole).map(|line| line.text()).collect();
    lines.join(" ")
}
