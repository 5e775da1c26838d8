//! OpenDocument's text, as it stands in a document or in the cells of a sheet.

use std::collections::{HashMap, HashSet};

use super::xml::{self, Element, Node};
use super::{COLUMNS, Counters, math, open, text_document, unread_object};
use crate::Document;
use crate::error::Result;
use crate::formats::archive::{Archive, locate};
use crate::formats::blocks::{Block, Role, Row, comment, push_paragraph, push_table};
use crate::formats::inline::{Inline, Style};

/// How many styles may be based on one another.
const LONGEST_CHAIN: usize = 16;
/// The most spaces that one element stands for.
const MOST_SPACES: usize = 64;

/// A style's parent, and the attributes of its text and table properties.
struct NamedStyle {
    parent: Option<String>,
    properties: HashMap<String, String>,
}

pub(super) struct Reader<'a> {
    archive: Archive<'a>,
    styles: HashMap<String, NamedStyle>,
    /// The list styles, and their depths, that have numbers.
    numbered: HashSet<(String, usize)>,
    counters: Counters,
    pub caveats: Vec<String>,
}

pub(in crate::formats) fn read(bytes: &[u8]) -> Result<Document> {
    let mut archive = open(bytes)?;
    let content = archive.text("content.xml")?;
    let content = xml::parse(&content)?;
    let styles = archive.text("styles.xml").unwrap_or_default();
    let mut reader = Reader::new(archive);
    let mut margins = Vec::new();
    match xml::parse(&styles) {
        Ok(styles) => {
            reader.add_styles(styles.root());
            margins.extend(
                styles
                    .root()
                    .all("master-page")
                    .flat_map(|page| reader.blocks(page)),
            );
        }
        Err(_) if styles.is_empty() => {}
        Err(error) => reader
            .caveats
            .push(format!("its headers and footers were not read, as {error}")),
    }
    reader.add_styles(content.root());
    let body = content
        .root_element()
        .each("body")
        .flat_map(|body| reader.blocks(body))
        .collect();
    Ok(text_document(body, margins, reader.caveats))
}

impl<'a> Reader<'a> {
    pub fn new(archive: Archive<'a>) -> Self {
        Self {
            archive,
            styles: HashMap::new(),
            numbered: HashSet::new(),
            counters: Counters::default(),
            caveats: Vec::new(),
        }
    }

    pub fn add_styles(&mut self, root: Node) {
        for style in root.all("style") {
            let groups = style
                .each("text-properties")
                .chain(style.each("table-properties"));
            let properties = groups.flat_map(|group| group.attributes());
            let named = NamedStyle {
                parent: style.attribute("parent-style-name").map(Into::into),
                properties: properties
                    .map(|it| (it.name().into(), it.value().into()))
                    .collect(),
            };
            self.styles
                .insert(style.attribute("name").unwrap_or_default().into(), named);
        }
        for level in root.all("list-level-style-number") {
            let style = level.parent().and_then(|style| style.attribute("name"));
            let depth = level
                .number::<usize>("level")
                .unwrap_or(1)
                .saturating_sub(1);
            self.numbered
                .insert((style.unwrap_or_default().into(), depth));
        }
    }

    /// The names of the style of `node` and of those that it is based on.
    fn style_names<'s>(&'s self, node: Node<'s, '_>) -> impl Iterator<Item = &'s str> {
        let parent = |name: &&str| self.styles.get(*name)?.parent.as_deref();
        std::iter::successors(node.attribute("style-name"), parent).take(LONGEST_CHAIN)
    }

    fn property<'s>(&'s self, node: Node<'s, '_>, property: &str) -> Option<&'s str> {
        let stated = |name| self.styles.get(name)?.properties.get(property);
        self.style_names(node).find_map(stated).map(String::as_str)
    }

    pub fn is_hidden(&self, node: Node) -> bool {
        let display = node
            .attribute("display")
            .or_else(|| self.property(node, "display"));
        matches!(display, Some("none" | "false")) && node.name() != "annotation"
    }

    /// The blocks in `parent`, at any depth.
    pub fn blocks(&mut self, parent: Node) -> Vec<Block> {
        let mut blocks = Vec::new();
        parent
            .elements()
            .for_each(|node| self.block(node, &mut blocks));
        blocks
    }

    pub fn block(&mut self, node: Node, blocks: &mut Vec<Block>) {
        match node.name() {
            "tracked-changes" | "image" => {}
            _ if self.is_hidden(node) => {}
            "p" | "h" => {
                let mut text = Inline::default();
                self.inline(node, &Style::default(), &mut text);
                push_paragraph(blocks, self.role(node), text);
            }
            "list" => {
                let continues = node.attribute("continue-numbering") == Some("true");
                if !continues && !node.has_attribute("continue-list") {
                    self.counters = Counters::default();
                }
                self.list(node, "", 0, blocks);
            }
            "table" => {
                let mut rows = Vec::new();
                self.rows(node, &mut rows);
                push_table(blocks, rows);
            }
            "object" | "object-ole" => {
                let mut text = Inline::default();
                self.object(node, &mut text);
                push_paragraph(blocks, Role::Body, text);
            }
            _ => blocks.extend(self.blocks(node)),
        }
    }

    fn role(&self, paragraph: Node) -> Role {
        if paragraph.name() == "h" {
            return Role::Heading(paragraph.number("outline-level").unwrap_or(1));
        }
        let role = |name| match name {
            "Title" => Some(Role::Heading(1)),
            "Quotations" => Some(Role::Quotation),
            "Preformatted_20_Text" => Some(Role::Code),
            _ => None,
        };
        self.style_names(paragraph)
            .find_map(role)
            .unwrap_or(Role::Body)
    }

    fn list(&mut self, list: Node, outer_style: &str, depth: usize, blocks: &mut Vec<Block>) {
        let style = list.attribute("style-name").unwrap_or(outer_style);
        let is_numbered = self.numbered.contains(&(style.to_owned(), depth));
        for item in list.elements() {
            for (at, node) in item.elements().enumerate() {
                if node.name() == "list" {
                    self.list(node, style, depth + 1, blocks);
                    continue;
                }
                let first = blocks.len();
                self.block(node, blocks);
                if let (0, Some(Block::Paragraph(role @ Role::Body, _))) =
                    (at, blocks.get_mut(first))
                {
                    let start = item.number("start-value").unwrap_or(1);
                    let number = is_numbered.then(|| self.counters.next(depth, start));
                    *role = Role::Item { depth, number };
                }
            }
        }
    }

    fn rows(&mut self, parent: Node, rows: &mut Vec<Row>) {
        for node in parent.elements() {
            if node.name() != "table-row" {
                self.rows(node, rows);
                continue;
            }
            let mut row = Row::new();
            for cell in node.elements() {
                let repeats: usize = cell.number("number-columns-repeated").unwrap_or(1);
                row.extend(std::iter::repeat_n(self.blocks(cell), repeats.min(COLUMNS)));
            }
            rows.push(row);
        }
    }

    fn inline(&mut self, parent: Node, style: &Style, text: &mut Inline) {
        for node in parent.children() {
            match node.name() {
                "" if node.is_text() => {
                    text.text(&node.text().unwrap_or_default().replace('\n', " "), style);
                }
                "title" | "desc" if parent.name() == "frame" => {}
                "hidden-text" | "hidden-paragraph" | "binary-data" => {}
                _ if self.is_hidden(node) => {}
                "s" => text.text(
                    &" ".repeat(node.number("c").unwrap_or(1).min(MOST_SPACES)),
                    style,
                ),
                "tab" => text.text(" ", style),
                "line-break" => text.text("\n", style),
                "span" | "a" => self.inline(node, &self.style(node, style), text),
                "ruby" => text.ruby(&node.child_text("ruby-base"), &node.child_text("ruby-text")),
                "note" => text.note(self.blocks(node)),
                "annotation" => text.note(self.annotation(node)),
                "object" | "object-ole" => self.object(node, text),
                // The text of a box or a shape.
                "p" | "h" | "list" | "table" => self.block(node, &mut text.anchored),
                _ => self.inline(node, style, text),
            }
        }
    }

    pub fn annotation(&mut self, node: Node) -> Vec<Block> {
        let author = node.child("creator").map(Element::inner_text);
        comment(author.as_deref(), self.blocks(node))
    }

    fn style(&self, span: Node, outer: &Style) -> Style {
        let is = |name, off: &[&str], inherited| {
            let value = self
                .property(span, name)
                .and_then(|it| it.split(' ').next());
            value.map_or(inherited, |value| !off.contains(&value))
        };
        let position = self.property(span, "text-position");
        Style {
            bold: is("font-weight", &["normal", "400"], outer.bold),
            italic: is("font-style", &["normal"], outer.italic),
            struck: is("text-line-through-style", &["none"], outer.struck),
            raised: position
                .is_some_and(|it| !it.starts_with(['0', '-']) && !it.starts_with("sub")),
            link: span
                .attribute("href")
                .map(Into::into)
                .or(outer.link.clone()),
        }
    }

    /// An equation, or a chart or the like, which is a document of its own in the archive.
    fn object(&mut self, node: Node, text: &mut Inline) {
        if let Some(equation) = node.child("math") {
            return text.tex(&math::from_mathml(equation));
        }
        let folder = locate("", node.attribute("href").unwrap_or_default());
        let content = self
            .archive
            .text(&format!("{folder}/content.xml"))
            .unwrap_or_default();
        let tree = xml::parse(&content);
        match tree.as_ref().map(|tree| tree.root_element()) {
            Ok(root) if root.name() == "math" => text.tex(&math::from_mathml(root)),
            // Objects within objects could name one another.
            Ok(root) if root.find("object").is_none() => text.anchored.extend(self.blocks(root)),
            _ => self.caveats.push(unread_object(Some(&folder))),
        }
    }
}
