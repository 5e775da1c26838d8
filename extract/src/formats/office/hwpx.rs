//! HWPX, the format of the Korean word processor Hangul.

use std::collections::HashMap;

use super::xml::{self, Element, Node};
use super::{COLUMNS, Counters, math, open, text_document, unread_object};
use crate::Document;
use crate::error::{Error, Result};
use crate::formats::blocks::{Block, Role, Row, comment, push_paragraph, push_table};
use crate::formats::inline::{Inline, Style};

#[derive(Default)]
struct Reader {
    /// For each paragraph shape that has a mark: its kind, such as `OUTLINE`, and its depth.
    marks: HashMap<String, (String, usize)>,
    styles: HashMap<String, Style>,
    counters: Counters,
    /// Whether the text is inside a tracked deletion.
    is_deleted: bool,
    margins: Vec<Block>,
    caveats: Vec<String>,
}

pub(in crate::formats) fn read(bytes: &[u8]) -> Result<Document> {
    let mut archive = open(bytes)?;
    let mut reader = Reader::default();
    // It holds no text, only how the text looks.
    if let Ok(header) = xml::parse(&archive.text("Contents/header.xml").unwrap_or_default()) {
        reader.read_header(header.root());
    }
    let number = |path: &str| -> Option<usize> {
        path.strip_prefix("Contents/section")?
            .strip_suffix(".xml")?
            .parse()
            .ok()
    };
    let mut sections = archive.paths();
    sections.retain(|path| number(path).is_some());
    sections.sort_by_key(|path| number(path));
    if sections.is_empty() {
        return Err(Error::broken("it has no sections"));
    }
    let mut body = Vec::new();
    for (number, path) in (1..).zip(&sections) {
        let section = archive
            .text(path)
            .and_then(|text| Ok(reader.blocks(xml::parse(&text)?.root())));
        match section {
            Ok(blocks) => body.extend(blocks),
            Err(error @ Error::Broken(_)) if sections.len() > 1 => {
                reader.caveats.push(format!("section {number}: {error}"));
            }
            Err(error) => return Err(error),
        }
    }
    Ok(text_document(body, reader.margins, reader.caveats))
}

impl Reader {
    fn read_header(&mut self, root: Node) {
        let mark = |shape: Node| {
            let mark = shape.find("heading")?;
            let kind = mark.attribute("type")?.into();
            Some((shape.attribute("id")?.into(), (kind, mark.number("level")?)))
        };
        let style = |shape: Node| {
            let style = Style {
                bold: shape.child("bold").is_some(),
                italic: shape.child("italic").is_some(),
                raised: shape.child("supscript").is_some(),
                ..Style::default()
            };
            Some((shape.attribute("id")?.into(), style))
        };
        self.marks = root.all("paraPr").filter_map(mark).collect();
        self.styles = root.all("charPr").filter_map(style).collect();
    }

    fn blocks(&mut self, parent: Node) -> Vec<Block> {
        let mut blocks = Vec::new();
        for node in parent.elements() {
            if node.name() == "p" {
                let role = self.role(node);
                let mut text = Inline::default();
                self.inline(node, &Style::default(), &mut text);
                push_paragraph(&mut blocks, role, text);
            } else {
                blocks.extend(self.blocks(node));
            }
        }
        blocks
    }

    fn role(&mut self, paragraph: Node) -> Role {
        let mark = paragraph
            .attribute("paraPrIDRef")
            .and_then(|id| self.marks.get(id));
        match mark.map(|(kind, depth)| (kind.as_str(), *depth)) {
            Some(("OUTLINE", depth)) => Role::Heading(depth.saturating_add(1)),
            Some(("BULLET", depth)) => Role::Item {
                depth,
                number: None,
            },
            Some(("NUMBER", depth)) => Role::Item {
                depth,
                number: Some(self.counters.next(depth, 1)),
            },
            _ => Role::Body,
        }
    }

    fn inline(&mut self, parent: Node, style: &Style, text: &mut Inline) {
        for node in parent.children() {
            match node.name() {
                "" if matches!(parent.name(), "t" | "text") && !self.is_deleted => {
                    text.text(node.text().unwrap_or_default(), style);
                }
                "run" => {
                    let style = node
                        .attribute("charPrIDRef")
                        .and_then(|id| self.styles.get(id));
                    self.inline(node, &style.cloned().unwrap_or_default(), text);
                }
                "tab" | "nbSpace" | "fwSpace" => text.text(" ", style),
                "lineBreak" => text.text("\n", style),
                "deleteBegin" | "deleteEnd" => self.is_deleted = node.name() == "deleteBegin",
                "dutmal" => text.ruby(&node.child_text("mainText"), &node.child_text("subText")),
                "compose" => text.text(node.attribute("composeText").unwrap_or_default(), style),
                "equation" => text.tex(&math::from_hancom(&node.child_text("script"))),
                "footNote" | "endNote" => text.note(self.blocks(node)),
                "fieldBegin" if node.attribute("type") == Some("MEMO") => {
                    text.note(comment(None, self.blocks(node)));
                }
                "header" | "footer" => {
                    let blocks = self.blocks(node);
                    self.margins.extend(blocks);
                }
                "tbl" => {
                    for caption in node.each("caption") {
                        text.anchored.extend(self.blocks(caption));
                    }
                    push_table(&mut text.anchored, self.rows(node));
                }
                // The text of a box, or a caption.
                "subList" => text.anchored.extend(self.blocks(node)),
                "textart" => text
                    .anchored
                    .extend(node.attribute("text").map(Block::body)),
                "chart" => self.caveats.push(unread_object(Some("a chart"))),
                "ole" => self.caveats.push(unread_object(None)),
                // Its branches show the same thing.
                "switch" => self.inline(node.elements().next().unwrap_or(node), style, text),
                // A field holds the prompt that stands in it while it is empty.
                "fieldBegin" | "hiddenComment" => {}
                _ => self.inline(node, style, text),
            }
        }
    }

    fn rows(&mut self, table: Node) -> Vec<Row> {
        let mut rows = Vec::new();
        for row in table.each("tr") {
            let mut cells = Row::new();
            for cell in row.each("tc") {
                // Cells that a merged one covers are left out of the file.
                let column = cell.child("cellAddr").and_then(|it| it.number("colAddr"));
                let column = column.unwrap_or(0).min(COLUMNS);
                cells.resize(cells.len().max(column), Vec::new());
                cells.push(self.blocks(cell));
            }
            rows.push(cells);
        }
        rows
    }
}
