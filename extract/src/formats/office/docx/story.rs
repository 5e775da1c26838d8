//! The paragraphs and tables of a body, a note, a header or a text box, which Word calls stories.

use super::Shared;
use super::numbering::Label;
use super::styles::is_on;
use crate::formats::archive::Archive;
use crate::formats::blocks::{Block, Role, Row, push_paragraph, push_table};
use crate::formats::field::Field;
use crate::formats::inline::{Inline, Style};
use crate::formats::office::drawing::Drawings;
use crate::formats::office::package::{Relationships, alternative};
use crate::formats::office::xml::{Element, Node};
use crate::formats::office::{COLUMNS, math, unread_object};

/// The list that takes a paragraph out of its style's list.
const NO_LIST: &str = "0";

pub(super) struct Story<'r, 'a> {
    shared: &'r mut Shared,
    archive: &'r mut Archive<'a>,
    relationships: &'r Relationships,
    /// The instructions of the fields that are open.
    fields: Vec<String>,
}

impl<'r, 'a> Story<'r, 'a> {
    pub fn new(
        shared: &'r mut Shared,
        archive: &'r mut Archive<'a>,
        relationships: &'r Relationships,
    ) -> Self {
        Self {
            shared,
            archive,
            relationships,
            fields: Vec::new(),
        }
    }

    pub fn blocks(&mut self, parent: Node) -> Vec<Block> {
        let mut blocks = Vec::new();
        for node in parent.elements() {
            match node.name() {
                "p" => self.paragraph(node, &mut blocks),
                "tbl" => push_table(&mut blocks, self.rows(node)),
                "oMath" => blocks.push(Block::Equation(math::from_omml(node))),
                "AlternateContent" => blocks.extend(self.blocks(alternative(node).unwrap_or(node))),
                "altChunk" => {
                    let path = self.relationships.target(node, "id").unwrap_or_default();
                    let caveat = format!(
                        "the inserted file `{path}` was not read (save the document in Word)"
                    );
                    self.shared.caveats.push(caveat);
                }
                "del" | "moveFrom" => {}
                _ => blocks.extend(self.blocks(node)),
            }
        }
        blocks
    }

    fn rows(&mut self, table: Node) -> Vec<Row> {
        let mut rows = Vec::new();
        for row in wrapped(table, "tr") {
            let count = |node: Node, properties, name| {
                let count: usize = node.child(properties)?.child(name)?.number("val")?;
                Some(count.min(COLUMNS))
            };
            let mut cells = vec![Vec::new(); count(row, "trPr", "gridBefore").unwrap_or(0)];
            for cell in wrapped(row, "tc") {
                cells.push(self.blocks(cell));
                let span = count(cell, "tcPr", "gridSpan").unwrap_or(1);
                cells.extend((1..span).map(|_| Vec::new()));
            }
            rows.push(cells);
        }
        rows
    }

    fn paragraph(&mut self, node: Node, blocks: &mut Vec<Block>) {
        let properties = self.shared.styles.resolve(node);
        let depth = properties.depth.unwrap_or(0);
        let list = properties.list.filter(|id| id != NO_LIST);
        let label = list.map(|id| self.shared.numbering.next(&id, depth));
        let mut text = Inline::default();
        self.inline(node, &Style::default(), &mut text);
        let item = |number| Role::Item { depth, number };
        let role = match (properties.role, label) {
            (Some(heading @ Role::Heading(_)), label) => {
                if let (Some(Label::Text(label)), false) = (label, text.is_blank()) {
                    text.prepend(&label);
                }
                heading
            }
            (_, Some(Label::Text(label))) => {
                let number = label
                    .strip_suffix(['.', ')'])
                    .and_then(|it| it.parse().ok());
                if number.is_none() && !text.is_blank() {
                    text.prepend(&label);
                }
                item(number)
            }
            (_, Some(Label::Bullet)) => item(None),
            (role, None) => role.unwrap_or(Role::Body),
        };
        push_paragraph(blocks, role, text);
    }

    fn inline(&mut self, parent: Node, style: &Style, text: &mut Inline) {
        for node in parent.elements() {
            match node.name() {
                "pPr" | "rPr" | "sdtPr" | "del" | "moveFrom" => {}
                "r" => self.run(node, style, text),
                "t" => text.text(&node.inner_text(), style),
                "tab" | "ptab" => text.text(" ", style),
                "br" | "cr" => text.text("\n", style),
                "noBreakHyphen" => text.text("-", style),
                "sym" => text.text(&String::from_iter(symbol(node)), style),
                "hyperlink" => {
                    let link = self.relationships.target(node, "id").map(Into::into);
                    self.inline(
                        node,
                        &Style {
                            link,
                            ..style.clone()
                        },
                        text,
                    );
                }
                "ruby" => {
                    let side = |name| {
                        let pieces = node.each(name).flat_map(|side| side.all("t"));
                        pieces.map(Element::inner_text).collect::<String>()
                    };
                    text.ruby(&side("rubyBase"), &side("rt"));
                }
                "oMath" => text.tex(&math::from_omml(node)),
                "oMathPara" => {
                    let equations = node.each("oMath").map(math::from_omml);
                    text.anchored.extend(equations.map(Block::Equation));
                }
                "footnoteReference" | "endnoteReference" | "commentReference" => {
                    let kind = node.name().trim_end_matches("Reference");
                    let id = node.attribute("id").unwrap_or_default();
                    let note = self.shared.notes.remove(&(kind.into(), id.into()));
                    text.note(note.unwrap_or_default());
                }
                "fldChar" => self.field_mark(node, text),
                "instrText" => {
                    if let Some(instruction) = self.fields.last_mut() {
                        instruction.push_str(&node.inner_text());
                    }
                }
                "txbxContent" => text.anchored.extend(self.blocks(node)),
                // WordArt, as in a watermark.
                "textpath" => text
                    .anchored
                    .extend(node.attribute("string").map(Block::body)),
                "chart" | "relIds" | "txBody" => {
                    let mut drawings = Drawings {
                        archive: self.archive,
                        relationships: self.relationships,
                        caveats: &mut self.shared.caveats,
                    };
                    drawings.read(node, &mut text.anchored);
                }
                "OLEObject" => self
                    .shared
                    .caveats
                    .push(unread_object(node.attribute("ProgID"))),
                "AlternateContent" => self.inline(alternative(node).unwrap_or(node), style, text),
                _ => self.inline(node, style, text),
            }
        }
    }

    fn run(&mut self, run: Node, outer: &Style, text: &mut Inline) {
        let properties = self.shared.styles.resolve(run);
        if properties.hidden == Some(true) {
            return;
        }
        let field_link = || match Field::parse(self.fields.last()?)? {
            Field::Link(address) => Some(address.to_owned()),
            Field::Ruby { .. } => None,
        };
        let style = properties.style(outer.link.clone().or_else(field_link));
        self.inline(run, &style, text);
    }

    fn field_mark(&mut self, mark: Node, text: &mut Inline) {
        match mark.attribute("fldCharType") {
            Some("begin") => {
                self.fields.push(String::new());
                text.text(form_value(mark).unwrap_or_default(), &Style::default());
            }
            Some("end") => {
                let instruction = self.fields.pop().unwrap_or_default();
                if let Some(Field::Ruby { base, reading }) = Field::parse(&instruction) {
                    text.ruby(base, reading);
                }
            }
            _ => {}
        }
    }
}

/// The children with this name, also those that a content control or the like is wrapped around.
fn wrapped<'a, 'x>(parent: Node<'a, 'x>, name: &str) -> Vec<Node<'a, 'x>> {
    let found = |child: Node<'a, 'x>| {
        if child.name() == name {
            vec![child]
        } else {
            wrapped(child, name)
        }
    };
    parent.elements().flat_map(found).collect()
}

/// What a form's check box or drop-down list shows.
fn form_value<'a>(mark: Node<'a, '_>) -> Option<&'a str> {
    if let Some(check_box) = mark.find("checkBox") {
        let state = check_box.child("checked").or(check_box.child("default"));
        return Some(if state.is_some_and(is_on) {
            "☒"
        } else {
            "☐"
        });
    }
    let list = mark.find("ddList")?;
    let chosen = list.child("result").and_then(|it| it.number("val"));
    list.each("listEntry")
        .nth(chosen.unwrap_or(0))?
        .attribute("val")
}

/// The sign that a `sym` element stands for, if Unicode has it.
fn symbol(node: Node) -> Option<char> {
    let code = u32::from_str_radix(node.attribute("char")?, 16).ok()?;
    let sign = char::from_u32(code)?;
    crate::formats::symbols::from_private_use(sign, node.attribute("font").unwrap_or_default())
}
