//! Builds [`Prose`] from the parser's events.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::{CELL_SEPARATOR, LineKind, Piece, Prose, noise};

const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_MATH)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_WIKILINKS);
const COMMENT_MARK: &str = "%%";
/// The label of an embedded file of these kinds is its name or its size.
const MEDIA_EXTENSIONS: [&str; 11] = [
    "png", "jpg", "jpeg", "gif", "svg", "webp", "avif", "bmp", "mp3", "mp4", "webm",
];

pub(super) fn read(source: &str, range: Range<usize>) -> Prose {
    // A part of a nested list would be taken for indented code.
    let start = range.end - source[range.clone()].trim_start().len();
    let mut reader = Reader {
        source: &source[..range.end],
        prose: Prose::default(),
        noise: noise::in_text(source, start..range.end)
            .into_iter()
            .peekable(),
        skipped_to: start,
        next_line: Some(LineKind::Paragraph),
        list_depth: 0,
        in_code_block: false,
    };
    reader.prose.text.reserve(range.len());
    for (event, at) in Parser::new_ext(&source[start..range.end], OPTIONS).into_offset_iter() {
        reader.take(event, start + at.start..start + at.end);
    }
    reader.prose
}

struct Reader<'a> {
    source: &'a str,
    prose: Prose,
    noise: std::iter::Peekable<std::vec::IntoIter<Range<usize>>>,
    /// All of the source before this has been read, or is not to be.
    skipped_to: usize,
    /// The kind of line that the next text begins, if it begins one.
    next_line: Option<LineKind>,
    list_depth: u8,
    in_code_block: bool,
}

impl Reader<'_> {
    fn take(&mut self, event: Event, range: Range<usize>) {
        match event {
            Event::Start(tag) => self.open(tag, range),
            Event::End(tag) => self.close(tag),
            Event::Text(_) if self.in_code_block => self.add_code_lines(range),
            Event::Text(text) if *text == self.source[range.clone()] => self.add_text(range),
            Event::Text(text) | Event::Code(text) => self.add(&text, range),
            Event::InlineMath(_) | Event::DisplayMath(_) => self.add_as_written(range),
            Event::InlineHtml(tag) if is_type_argument(&tag) => self.add_as_written(range),
            Event::InlineHtml(tag) if parts_words(&tag) => {
                self.add(" ", range);
            }
            Event::SoftBreak | Event::HardBreak => self.break_line(),
            _ => {}
        }
    }

    fn open(&mut self, tag: Tag, range: Range<usize>) {
        match tag {
            Tag::Paragraph if !matches!(self.next_line, Some(LineKind::Item(_))) => {
                self.next_line = Some(LineKind::Paragraph);
            }
            Tag::Heading { level, .. } => self.next_line = Some(LineKind::Heading(level as u8)),
            Tag::List(_) => self.list_depth = self.list_depth.saturating_add(1),
            Tag::Item => self.next_line = Some(LineKind::Item(self.list_depth)),
            Tag::TableHead => self.begin_line(LineKind::TableHead),
            Tag::TableRow => self.begin_line(LineKind::TableRow),
            Tag::CodeBlock(_) => {
                self.in_code_block = true;
                self.enclose(range);
            }
            Tag::HtmlBlock => self.add_html(range),
            Tag::Link {
                link_type: LinkType::WikiLink { has_pothole },
                dest_url,
                ..
            } => self.skip_folders(&dest_url, has_pothole, range),
            Tag::Image {
                link_type: LinkType::WikiLink { has_pothole },
                dest_url,
                ..
            } => match is_media(&dest_url) {
                true => self.skip_to(range.end),
                false => self.skip_folders(&dest_url, has_pothole, range),
            },
            _ => {}
        }
    }

    fn close(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::List(_) => self.list_depth = self.list_depth.saturating_sub(1),
            TagEnd::TableCell => self.prose.text.push(CELL_SEPARATOR),
            TagEnd::CodeBlock
            | TagEnd::Paragraph
            | TagEnd::Heading(_)
            | TagEnd::Item
            | TagEnd::Table => {
                self.in_code_block = false;
                self.next_line = Some(LineKind::Paragraph);
            }
            _ => {}
        }
    }

    /// `[[People/Ida]]` reads "Ida".
    fn skip_folders(&mut self, target: &str, has_label: bool, link: Range<usize>) {
        let path = target.split('#').next().unwrap_or(target);
        if !has_label
            && let Some(slash) = path.rfind('/')
            && let Some(at) = self.source[link.clone()].find(&path[..=slash])
        {
            self.skip_to(link.start + at + slash + 1);
        }
    }

    /// Adds what is neither noise nor a comment.
    fn add_text(&mut self, range: Range<usize>) {
        while range.start.max(self.skipped_to) < range.end {
            let start = range.start.max(self.skipped_to);
            while self.noise.next_if(|noise| noise.end <= start).is_some() {}
            let noise = self.noise.peek().filter(|it| it.start < range.end).cloned();
            let end = noise.as_ref().map_or(range.end, |it| it.start.max(start));
            if let Some(comment) = self.comment_in(start..end) {
                self.add_words(start..comment.start);
                self.enclose(comment.clone());
                self.skip_to(comment.end);
            } else {
                self.add_words(start..end);
                self.skip_to(noise.map_or(end, |noise| noise.end.min(range.end)));
            }
        }
    }

    /// The first comment that opens in `range`. A mark that nothing closes is text.
    fn comment_in(&self, range: Range<usize>) -> Option<Range<usize>> {
        let start = range.start + self.source[range].find(COMMENT_MARK)?;
        let inside = start + COMMENT_MARK.len();
        let length = self.source[inside..].find(COMMENT_MARK)?;
        Some(start..inside + length + COMMENT_MARK.len())
    }

    /// Adds plain text. The parser takes rows without their header for that, so they are told here.
    fn add_words(&mut self, mut range: Range<usize>) {
        let is_escaped = self.source[..range.start].ends_with('\\');
        let opens_with_bar = !is_escaped && self.source[range.clone()].starts_with('|');
        if opens_with_bar && self.next_line.is_some() {
            self.begin_line(LineKind::TableRow);
            range.start += 1;
        }
        let text = &self.source[range.clone()];
        let in_row = self.next_line.is_none()
            && matches!(self.prose.line_starts.last(), Some((_, LineKind::TableRow)));
        if in_row && !is_escaped && text.contains('|') {
            self.add(
                &text.replace('|', CELL_SEPARATOR.encode_utf8(&mut [0])),
                range,
            );
        } else {
            self.add(text, range);
        }
    }

    fn add_code_lines(&mut self, range: Range<usize>) {
        let mut start = range.start;
        for line in self.source[range].split_inclusive('\n') {
            let code = line.trim_end_matches(['\n', '\r']);
            self.next_line = Some(LineKind::Code);
            for data in noise::data(code) {
                self.add_as_written(start..start + data.start);
                self.skip_to(start + data.end);
            }
            self.add_as_written(start..start + code.len());
            start += line.len();
        }
    }

    fn add_html(&mut self, block: Range<usize>) {
        self.next_line = Some(LineKind::Paragraph);
        let source = self.source;
        let tags = noise::html_tags(&source[block.clone()]);
        let tags = tags.map(|tag| block.start + tag.start..block.start + tag.end);
        let mut start = block.start;
        for tag in tags.chain(std::iter::once(block.end..block.end)) {
            for line in source[start..tag.start].split_inclusive('\n') {
                self.add_text(start..start + line.trim_end_matches(['\n', '\r']).len());
                if line.ends_with('\n') {
                    self.break_line();
                }
                start += line.len();
            }
            self.prose.text.push(' ');
            start = tag.end;
        }
        self.next_line = Some(LineKind::Paragraph);
    }

    fn add_as_written(&mut self, range: Range<usize>) {
        let start = range.start.max(self.skipped_to).min(range.end);
        self.add(&self.source[start..range.end], start..range.end);
    }

    /// Adds `text`, which is how `source` reads.
    fn add(&mut self, text: &str, source: Range<usize>) {
        if text.is_empty() || source.is_empty() || source.start < self.skipped_to {
            return;
        }
        if let Some(kind) = self.next_line {
            self.begin_line(kind);
        }
        self.skip_to(source.end);
        let start = self.prose.text.len();
        match text.contains(['\n', '\r']) {
            true => self.prose.text.push_str(&text.replace(['\n', '\r'], " ")),
            false => self.prose.text.push_str(text),
        }
        let read = start..self.prose.text.len();
        self.prose.pieces.push(Piece { source, read });
    }

    fn break_line(&mut self) {
        self.next_line.get_or_insert(LineKind::Continuation);
    }

    fn begin_line(&mut self, kind: LineKind) {
        self.prose.text.push('\n');
        self.prose.line_starts.push((self.prose.text.len(), kind));
        self.next_line = None;
    }

    fn skip_to(&mut self, offset: usize) {
        self.skipped_to = self.skipped_to.max(offset);
    }

    fn enclose(&mut self, range: Range<usize>) {
        let last = self.prose.enclosures.last();
        if last.is_none_or(|last| last.end <= range.start) {
            self.prose.enclosures.push(range);
        }
    }
}

/// The `<String>` of `Vec<String>`, which nobody means as HTML.
fn is_type_argument(tag: &str) -> bool {
    let name = tag.trim_matches(['<', '>']);
    name.starts_with(char::is_uppercase)
        && (name.len() == 1 || name.contains(char::is_lowercase))
        && !name.contains('=')
}

/// A line break, or the start of a footnote's raised number.
fn parts_words(tag: &str) -> bool {
    let tag = tag.to_ascii_lowercase();
    tag.starts_with("<br") || tag == "<sup>"
}

fn is_media(target: &str) -> bool {
    let path = target
        .split('#')
        .next()
        .unwrap_or(target)
        .trim_end_matches('\\');
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    MEDIA_EXTENSIONS
        .iter()
        .any(|it| it.eq_ignore_ascii_case(extension))
}
