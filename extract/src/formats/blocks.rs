//! Paragraphs, lists and tables as the readers find them, and their Markdown.

use std::collections::VecDeque;

use super::inline::Inline;
use super::table;
use crate::markdown::keep_as_paragraph;

/// Markdown's deepest heading.
const DEEPEST_HEADING: usize = 6;

/// What a paragraph is for.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Role {
    Body,
    /// The outermost has level 1.
    Heading(usize),
    /// An item of a list. The outermost has depth 0, and a bullet has no number.
    Item {
        depth: usize,
        number: Option<usize>,
    },
    Quotation,
    Code,
}

/// The blocks of each cell.
pub(super) type Row = Vec<Vec<Block>>;

#[derive(Debug, Clone)]
pub(super) enum Block {
    Paragraph(Role, Inline),
    Table(Vec<Row>),
    /// An equation on a line of its own, in TeX.
    Equation(String),
}

impl Block {
    pub fn body(text: &str) -> Self {
        Self::Paragraph(Role::Body, text.into())
    }
}

/// Adds a paragraph, unless it is blank, and then what is anchored in it.
pub(super) fn push_paragraph(blocks: &mut Vec<Block>, role: Role, mut text: Inline) {
    let anchored = std::mem::take(&mut text.anchored);
    if !text.is_blank() || role == Role::Code {
        blocks.push(Block::Paragraph(role, text));
    }
    blocks.extend(anchored);
}

/// Adds a table. One of a single cell is only a frame around its text.
pub(super) fn push_table(blocks: &mut Vec<Block>, mut rows: Vec<Row>) {
    rows.retain(|row| row.iter().any(|cell| !cell.is_empty()));
    match &mut rows[..] {
        [] => {}
        [row] if row.len() == 1 => blocks.append(&mut row[0]),
        _ => blocks.push(Block::Table(rows)),
    }
}

/// A comment that says whose it is.
pub(super) fn comment(author: Option<&str>, mut blocks: Vec<Block>) -> Vec<Block> {
    let label = match author.map(str::trim).filter(|name| !name.is_empty()) {
        Some(name) => format!("Comment by {name}:"),
        None => "Comment:".into(),
    };
    if let Some(Block::Paragraph(_, text)) = blocks.first_mut() {
        text.prepend(&label);
    }
    blocks
}

/// The text of `blocks` without any markup, a line for each paragraph.
pub(super) fn plain(blocks: &[Block]) -> String {
    let text = |block: &Block| match block {
        Block::Paragraph(_, text) => text.plain(),
        Block::Table(rows) => plain(&rows.concat().concat()),
        Block::Equation(tex) => tex.clone(),
    };
    blocks.iter().map(text).collect::<Vec<_>>().join("\n")
}

pub(super) fn markdown(blocks: Vec<Block>) -> String {
    let mut writer = Writer::default();
    let mut blocks = blocks.into_iter().peekable();
    while let Some(block) = blocks.next() {
        if !is_code(&block) {
            writer.block(block);
            continue;
        }
        let more = std::iter::from_fn(|| blocks.next_if(is_code));
        writer.code(&plain(&Vec::from_iter([block].into_iter().chain(more))));
    }
    writer.end_list_and_notes();
    writer.markdown
}

fn is_code(block: &Block) -> bool {
    matches!(block, Block::Paragraph(Role::Code, text) if text.is_plain())
}

#[derive(Default)]
struct Writer {
    markdown: String,
    /// The depths of the lists that are open, and whether each is numbered.
    lists: Vec<(usize, bool)>,
    /// How many notes have been given a number.
    note_count: usize,
    /// The notes that have been referred to. They are written soon after, to stay in their section.
    notes: VecDeque<(usize, Vec<Block>)>,
}

impl Writer {
    fn block(&mut self, block: Block) {
        if let Block::Paragraph(Role::Item { depth, number }, text) = block {
            return self.item(depth, number, text);
        }
        self.end_list_and_notes();
        let written = match block {
            Block::Paragraph(Role::Heading(level), mut text) => {
                text.unemphasise();
                let marks = "#".repeat(level.clamp(1, DEEPEST_HEADING));
                format!("{marks} {}", self.lines(text).join(" "))
            }
            Block::Paragraph(Role::Quotation, text) => format!("> {}", self.prose(text, "\n> ")),
            Block::Paragraph(_, text) => self.prose(text, "\n"),
            Block::Equation(tex) => format!("$${}$$", tex.trim().replace("[[", "[ [")),
            Block::Table(rows) => {
                let mut cells =
                    |row: Row| row.into_iter().map(|it| self.flat(it, "<br>")).collect();
                table::write_markdown(&rows.into_iter().map(&mut cells).collect::<Vec<_>>())
            }
        };
        self.markdown.extend([written.trim_end(), "\n\n"]);
    }

    fn item(&mut self, depth: usize, number: Option<usize>, text: Inline) {
        let list = (depth, number.is_some());
        if self
            .lists
            .first()
            .is_some_and(|outermost| outermost.0 == depth && *outermost != list)
        {
            self.end_list_and_notes();
        }
        self.lists.retain(|open| open.0 < depth);
        let indent = "    ".repeat(self.lists.len());
        self.lists.push(list);
        let mark = number.map_or("-".into(), |number| format!("{number}."));
        let text = self.prose(text, &format!("\n{indent}    "));
        self.markdown.extend([&indent, &mark, " ", &text, "\n"]);
    }

    fn code(&mut self, code: &str) {
        if code.trim().is_empty() {
            return;
        }
        self.end_list_and_notes();
        let longest_ticks = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest_ticks.max(2) + 1);
        let code = code.trim_start_matches('\n').trim_end();
        self.markdown
            .extend([&fence, "\n", code, "\n", &fence, "\n\n"]);
    }

    fn end_list_and_notes(&mut self) {
        if !std::mem::take(&mut self.lists).is_empty() {
            self.markdown.push('\n');
        }
        while let Some((number, blocks)) = self.notes.pop_front() {
            let text = keep_as_paragraph(self.flat(blocks, " "));
            self.markdown.push_str(&format!("[^{number}]: {text}\n\n"));
        }
    }

    /// The lines of `text` that are not blank, as Markdown.
    fn lines(&mut self, text: Inline) -> Vec<String> {
        let markdown = text.markdown(|note| {
            self.note_count += 1;
            self.notes.push_back((self.note_count, note));
            self.note_count
        });
        let lines = markdown.lines().map(str::trim);
        lines
            .filter(|line| !line.is_empty())
            .map(Into::into)
            .collect()
    }

    fn prose(&mut self, text: Inline, line_break: &str) -> String {
        let lines = self.lines(text).into_iter().map(keep_as_paragraph);
        lines.collect::<Vec<_>>().join(line_break)
    }

    /// `blocks` in one line, as a cell or a note must be.
    fn flat(&mut self, blocks: Vec<Block>, line_break: &str) -> String {
        let mut lines = Vec::new();
        for block in blocks {
            match block {
                Block::Paragraph(role, mut text) => {
                    if let Role::Item { number, .. } = role {
                        text.prepend(&number.map_or("•".into(), |number| format!("{number}.")));
                    }
                    lines.extend(self.lines(text));
                }
                Block::Equation(tex) => {
                    let mut text = Inline::default();
                    text.tex(&tex);
                    lines.extend(self.lines(text));
                }
                Block::Table(rows) => {
                    for row in rows {
                        let cells: Vec<_> = row.into_iter().map(|it| self.flat(it, " ")).collect();
                        lines.push(cells.join("; "));
                    }
                }
            }
        }
        lines.join(line_break)
    }
}
