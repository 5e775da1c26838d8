//! The paragraphs and tables of each page as Markdown.

use rustc_hash::FxHashSet;

use super::hyphens::{self, Vocabulary, words};
use super::lines::RAISED;
use super::marks::{Marker, marker};
use super::paragraphs::{INDENT, Paragraph, Piece};
use crate::formats::blocks::{self, Block, Role, push_table};
use crate::formats::inline::{Inline, Style};
use crate::{Part, Unfinished};

/// A part for each page. Of the `running` lines, those that say something new follow the last text.
pub(super) fn parts(
    pages: Vec<Vec<Piece>>,
    mut asides: Vec<Vec<Block>>,
    running: &[String],
) -> Vec<Part> {
    let pieces = pages.iter().flatten();
    let long = pieces
        .clone()
        .filter_map(Piece::paragraph)
        .filter(|it| it.line_count > 2);
    let is_justified = long.clone().filter(|it| it.is_justified).count() * 2 > long.count();
    let vocabulary = Vocabulary::of(pieces.flat_map(texts), is_justified);
    let last_with_text = pages
        .iter()
        .rposition(|pieces| !pieces.is_empty())
        .unwrap_or(0);
    let mut said = FxHashSet::default();
    for line in running {
        let new_words =
            words(line).filter(|word| !vocabulary.has(word) && said.insert(word.to_lowercase()));
        if new_words.count() > 0 {
            asides[last_with_text].push(Block::Paragraph(Role::Body, inline(line)));
        }
    }
    let mut parts = Vec::new();
    for (at, asides) in asides.into_iter().enumerate() {
        let mut writer = Writer {
            vocabulary: &vocabulary,
            part: Part::at(format!("Page {}", at + 1), String::new()),
            blocks: Vec::new(),
            list_starts: Vec::new(),
        };
        for piece in &pages[at] {
            writer.add(piece);
            if let Some(paragraph) = piece.paragraph().filter(|it| it.is_unfinished) {
                let second_half = pages[at + 1]
                    .iter()
                    .flat_map(texts)
                    .next()
                    .unwrap_or_default();
                writer.flush();
                writer.part.unfinished = Some(Unfinished {
                    end: writer.part.markdown.trim_end().len(),
                    gap: hyphens::gap(&paragraph.text, second_half).into(),
                });
            }
        }
        writer.blocks.extend(asides);
        writer.flush();
        parts.push(writer.part);
    }
    parts
}

fn texts(piece: &Piece) -> Vec<&str> {
    match piece {
        Piece::Paragraph(paragraph) => vec![&paragraph.text],
        Piece::Table(rows) => rows.iter().flatten().map(String::as_str).collect(),
    }
}

fn inline(text: &str) -> Inline {
    let mut inline = Inline::default();
    for (at, piece) in text.split(RAISED).enumerate() {
        let raised = at % 2 == 1;
        inline.text(
            piece,
            &Style {
                raised,
                ..Style::default()
            },
        );
    }
    inline
}

struct Writer<'a> {
    vocabulary: &'a Vocabulary,
    part: Part,
    /// What is not yet in the part's Markdown.
    blocks: Vec<Block>,
    /// Where the items of each open list start.
    list_starts: Vec<f32>,
}

impl Writer<'_> {
    fn add(&mut self, piece: &Piece) {
        match piece {
            Piece::Paragraph(paragraph) => {
                let block = self.paragraph(paragraph);
                if !matches!(block, Block::Paragraph(Role::Item { .. }, _)) {
                    self.list_starts.clear();
                }
                self.blocks.push(block);
            }
            Piece::Table(rows) => {
                let mut cell = |text: &String| {
                    Vec::from_iter(
                        (!text.is_empty()).then(|| Block::Paragraph(Role::Body, self.joined(text))),
                    )
                };
                let rows = rows
                    .iter()
                    .map(|row| row.iter().map(&mut cell).collect())
                    .collect();
                push_table(&mut self.blocks, rows);
            }
        }
    }

    fn paragraph(&mut self, paragraph: &Paragraph) -> Block {
        let text = paragraph.text.as_str();
        let (number, item) = match (&paragraph.role, marker(text)) {
            (Role::Code, _) => {
                return Block::Paragraph(Role::Code, text.replace(RAISED, "").as_str().into());
            }
            (Role::Body, Some((Marker::Bullet | Marker::Dash, item))) if !item.is_empty() => {
                (None, item)
            }
            (Role::Body, Some((Marker::Number(number), item))) => (Some(number), item),
            (role, _) => return Block::Paragraph(role.clone(), self.joined(text)),
        };
        let line = &paragraph.first;
        let start = if line.is_from_right {
            -line.end()
        } else {
            line.start()
        };
        // An item far to the side is in the next column.
        let outer_items = INDENT * line.size..10.0 * line.size;
        self.list_starts
            .retain(|outer| outer_items.contains(&(start - outer)));
        let depth = self.list_starts.len();
        self.list_starts.push(start);
        Block::Paragraph(Role::Item { depth, number }, self.joined(item))
    }

    fn joined(&mut self, text: &str) -> Inline {
        inline(
            &self
                .vocabulary
                .join_lines(text, &mut self.part.other_spellings),
        )
    }

    fn flush(&mut self) {
        self.part
            .markdown
            .push_str(&blocks::markdown(std::mem::take(&mut self.blocks)));
    }
}
