//! The structure of the body: blocks, headings, fences, tasks and Markdown links.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, CowStr, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::{Spans, line_of, links, range_in};
use crate::parse::note::{Block, BlockKind, Fence, Heading, Link, Note, Task};
use crate::path::nfc;

/// The extensions of Markdown that Obsidian has.
pub const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_MATH);

/// Fences that hold a query over the vault.
pub const QUERY_LANGUAGES: [&str; 5] = ["dataview", "dataviewjs", "query", "tasks", "base"];

pub(super) struct Structure {
    /// Code, mathematics and HTML, where links and tags do not count.
    pub literal: Spans,
    pub links: Vec<Link>,
}

struct OpenLink<'a> {
    url: CowStr<'a>,
    /// The definition that holds the destination, for a link by reference.
    definition: Option<Range<usize>>,
    label: Range<usize>,
}

pub(super) fn read(text: &str, note: &mut Note) -> Structure {
    let base = note.body_start;
    let drawing = note.property("excalidraw-plugin").is_some();
    let mut cuts = Cuts {
        text,
        seen: base,
        cuts: vec![(base, BlockKind::Text)],
    };
    let (mut literal, mut links, mut open) = (Vec::new(), Vec::new(), Vec::<OpenLink>::new());
    let mut events = Parser::new_ext(&text[base..], OPTIONS).into_offset_iter();
    while let Some((event, range)) = events.next() {
        let range = range.start + base..range.end + base;
        if matches!(event, Event::End(TagEnd::Link | TagEnd::Image)) {
            links.extend(
                open.pop()
                    .and_then(|link| close_link(text, link, range.clone(), open.len())),
            );
        }
        if let Some(link) = open.last_mut() {
            link.label.end = link.label.end.max(range.end);
        }
        let is_html = matches!(event, Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_));
        if is_html && !text[range.clone()].trim_start().starts_with("<!--") {
            note.html.push(range.clone());
        }
        match event {
            Event::Start(Tag::Heading { level, .. }) => {
                cuts.enclose(range.clone(), BlockKind::Heading);
                note.headings.push(heading(text, level as u8, range));
            }
            Event::Start(Tag::CodeBlock(kind)) => {
                let mut block = BlockKind::Code;
                if let CodeBlockKind::Fenced(info) = kind {
                    let fence = fence(text, &info, range.clone());
                    let language = fence.language.as_str();
                    let is_drawing =
                        language == "compressed-json" || (drawing && language == "json");
                    if is_drawing || QUERY_LANGUAGES.contains(&language) {
                        block = BlockKind::Opaque;
                    }
                    note.fences.push(fence);
                }
                cuts.enclose(range.clone(), block);
                literal.push(range);
            }
            Event::Start(Tag::Item) => {
                // After a tab, the parser lets an item begin at the end of the line before.
                let bullet = range.end - text[range.clone()].trim_start().len();
                cuts.start(bullet, BlockKind::Text);
                note.tasks.extend(task(text, range));
            }
            Event::Start(Tag::HtmlBlock) => {
                cuts.start(range.start, BlockKind::Text);
                literal.push(range);
            }
            Event::Start(Tag::Paragraph | Tag::TableHead | Tag::TableRow) | Event::Rule => {
                cuts.start(range.start, BlockKind::Text);
            }
            Event::Start(
                Tag::Link {
                    link_type,
                    dest_url,
                    id,
                    ..
                }
                | Tag::Image {
                    link_type,
                    dest_url,
                    id,
                    ..
                },
            ) => {
                let definition = events
                    .reference_definitions()
                    .get(&id)
                    .filter(|_| link_type != LinkType::Inline);
                let definition =
                    definition.map(|found| found.span.start + base..found.span.end + base);
                let label = range.start
                    + if text[range.start..].starts_with('!') {
                        2
                    } else {
                        1
                    };
                open.push(OpenLink {
                    url: dest_url,
                    definition,
                    label: label..label,
                });
            }
            Event::Code(_)
            | Event::InlineMath(_)
            | Event::DisplayMath(_)
            | Event::InlineHtml(_) => {
                literal.push(range);
            }
            _ => {}
        }
    }
    let literal = Spans::new(literal);
    note.blocks = cuts.blocks();
    mark_comments(text, &literal, note);
    if let Some(fence) = note.fences.iter().find(|fence| !fence.closed) {
        let line = line_of(text, fence.range.start);
        note.diagnostics
            .push(format!("the code fence on line {line} is never closed"));
    }
    Structure { literal, links }
}

fn close_link(text: &str, link: OpenLink, range: Range<usize>, depth: usize) -> Option<Link> {
    let from = match link.definition {
        Some(definition) => {
            definition.start + text[definition.clone()].find("]:")? + 2..definition.end
        }
        None => {
            link.label.end + text.get(link.label.end..range.end)?.find("](")? + 2..range.end - 1
        }
    };
    // Images can nest without end, and each label holds all those inside it.
    let label = if depth < 2 { text.get(link.label)? } else { "" };
    links::markdown(text, range, from, &link.url, label)
}

fn heading(text: &str, level: u8, range: Range<usize>) -> Heading {
    let whole = text[range].trim_end();
    let inner = match whole.rsplit_once('\n') {
        Some((underlined, _)) => underlined.trim(),
        None => {
            let inner = whole.trim_start().trim_start_matches('#');
            let unclosed = inner.trim_end_matches('#');
            if unclosed.ends_with([' ', '\t']) {
                unclosed.trim()
            } else {
                inner.trim()
            }
        }
    };
    let text_range = range_in(text, inner);
    Heading {
        level,
        text: nfc(inner).replace("\r\n", " ").replace('\n', " "),
        range: range_in(text, whole),
        text_range,
    }
}

fn fence(text: &str, info: &str, range: Range<usize>) -> Fence {
    let source = text[range.clone()].trim();
    let marks = &source[..source.len() - source.trim_start_matches(['`', '~']).len()];
    let last = source
        .rsplit_once('\n')
        .map_or("", |(_, last)| last.trim_start_matches([' ', '\t', '>']));
    let closed = last.starts_with(marks) && last.trim_matches(['`', '~']).is_empty();
    Fence {
        language: info
            .split_whitespace()
            .next()
            .unwrap_or_default()
            .to_lowercase(),
        range,
        closed,
    }
}

fn task(text: &str, item: Range<usize>) -> Option<Task> {
    let marked = text[item]
        .trim_start()
        .trim_start_matches(|c: char| c.is_ascii_digit());
    let boxed = marked
        .strip_prefix(['-', '*', '+', '.', ')'])?
        .trim_start_matches([' ', '\t']);
    let mut rest = boxed.strip_prefix('[')?.chars();
    let status = rest
        .next()
        .filter(|status| !matches!(status, '\n' | '\r'))?;
    let rest = rest
        .as_str()
        .strip_prefix(']')
        .filter(|rest| rest.chars().next().is_none_or(char::is_whitespace))?;
    let words = rest.lines().next().unwrap_or_default().trim().to_owned();
    Some(Task {
        status,
        text: words,
        range: range_in(text, boxed.lines().next()?.trim_end()),
    })
}

/// Headings in `%% comments %%` do not count, and what plugins keep for themselves is not prose.
fn mark_comments(text: &str, literal: &Spans, note: &mut Note) {
    let marks = memchr::memmem::find_iter(text.as_bytes(), "%%");
    let marks: Vec<_> = marks
        .filter(|&at| at >= note.body_start && !literal.contains(at))
        .collect();
    let comments: Vec<_> = marks
        .chunks_exact(2)
        .map(|pair| pair[0]..pair[1] + 2)
        .collect();
    let settings = comments
        .iter()
        .filter(|&comment| text[comment.clone()].starts_with("%% kanban:settings"));
    let settings = Spans::new(settings.cloned().collect());
    let comments = Spans::new(comments);
    let in_comment = |at: usize| at > 0 && comments.contains(at - 1) && comments.contains(at);
    note.headings
        .retain(|heading| !in_comment(heading.range.start));
    let mut headings = note.headings.iter().peekable();
    for block in &mut note.blocks {
        let mut has_heading = false;
        while headings
            .next_if(|heading| heading.range.start < block.range.end)
            .is_some()
        {
            has_heading = true;
        }
        if settings.contains(block.range.start)
            || text[block.range.clone()].starts_with("==⚠  Switch to EXCALIDRAW")
        {
            block.kind = BlockKind::Opaque;
        } else if block.kind == BlockKind::Heading && !has_heading {
            block.kind = BlockKind::Text;
        }
    }
}

/// The line starts at which blocks begin. Each block runs to the next cut, so nothing is left out.
struct Cuts<'a> {
    text: &'a str,
    /// No line end lies between the last cut and this offset, which keeps long lines linear.
    seen: usize,
    cuts: Vec<(usize, BlockKind)>,
}

impl Cuts<'_> {
    fn start(&mut self, at: usize, kind: BlockKind) {
        let unseen = self.text.as_bytes().get(self.seen..at).unwrap_or_default();
        match (memchr::memrchr2(b'\n', b'\r', unseen), self.cuts.last_mut()) {
            (Some(line_end), _) => self.cuts.push((self.seen + line_end + 1, kind)),
            (None, Some(last)) if kind != BlockKind::Text => last.1 = kind,
            _ => {}
        }
        self.seen = self.seen.max(at);
    }

    fn enclose(&mut self, range: Range<usize>, kind: BlockKind) {
        self.start(range.start, kind);
        let end = range.start + self.text[range].trim_end().len();
        let line_end = memchr::memchr2(b'\n', b'\r', &self.text.as_bytes()[end..]);
        self.seen = self
            .seen
            .max(line_end.map_or(self.text.len(), |at| end + at + 1));
        self.cuts.push((self.seen, BlockKind::Text));
    }

    fn blocks(self) -> Vec<Block> {
        let ends = self
            .cuts
            .iter()
            .skip(1)
            .map(|cut| cut.0)
            .chain([self.text.len()]);
        let blocks = self
            .cuts
            .iter()
            .zip(ends)
            .filter_map(|(&(start, kind), end)| {
                let source = self.text[start..end]
                    .trim_end()
                    .trim_start_matches(['\n', '\r']);
                (!source.is_empty()).then(|| Block {
                    kind,
                    range: range_in(self.text, source),
                })
            });
        blocks.collect()
    }
}
