//! DrawingML: the shapes, tables, charts and diagrams of slides, which documents and sheets have too.

use std::collections::BTreeMap;

use super::package::{Relationships, alternative, with_side_part};
use super::xml::{Element, Node};
use super::{Counters, math, unread_object};
use crate::formats::archive::Archive;
use crate::formats::blocks::{Block, Role, Row, plain, push_paragraph, push_table};
use crate::formats::inline::{Inline, Style};

/// Reads the drawings of one part.
pub(super) struct Drawings<'r, 'a> {
    pub archive: &'r mut Archive<'a>,
    pub relationships: &'r Relationships,
    pub caveats: &'r mut Vec<String>,
}

impl Drawings<'_, '_> {
    /// Adds the text of `node`, and of all the shapes in it.
    pub fn read(&mut self, node: Node, blocks: &mut Vec<Block>) {
        match node.name() {
            "AlternateContent" => {
                if let Some(branch) = alternative(node) {
                    self.read(branch, blocks);
                }
            }
            "txBody" => blocks.extend(paragraphs(node, self.relationships, false)),
            "tbl" => push_table(blocks, self.rows(node)),
            "chart" => blocks.extend(self.related(node, "id", chart)),
            "relIds" => blocks.extend(self.related(node, "dm", diagram)),
            "oleObj" => self.caveats.push(unread_object(node.attribute("progId"))),
            _ => node.elements().for_each(|child| self.read(child, blocks)),
        }
    }

    fn rows(&self, table: Node) -> Vec<Row> {
        let cell = |cell: Node| {
            let body = cell.child("txBody");
            body.map(|body| paragraphs(body, self.relationships, false))
                .unwrap_or_default()
        };
        let row = |row: Node| row.each("tc").map(cell).collect();
        table.each("tr").map(row).collect()
    }

    /// What `read` makes of the part that an attribute of `node` leads to.
    fn related(&mut self, node: Node, attribute: &str, read: fn(Node) -> Vec<Block>) -> Vec<Block> {
        let Some(path) = self.relationships.target(node, attribute) else {
            return Vec::new();
        };
        with_side_part(self.archive, path, self.caveats, |_, root, _| read(root))
    }
}

/// The paragraphs of a shape. `has_bullets` is what holds for those that do not say.
pub(super) fn paragraphs(body: Node, links: &Relationships, has_bullets: bool) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut counters = Counters::default();
    for paragraph in body.each("p") {
        let mut text = Inline::default();
        runs(paragraph, links, &mut text);
        if text.is_blank() {
            continue;
        }
        let properties = paragraph.child("pPr");
        let property = |name| properties.and_then(|it| it.child(name));
        let depth = properties.and_then(|it| it.number("lvl")).unwrap_or(0);
        let number = property("buAutoNum")
            .map(|numbering| counters.next(depth, numbering.number("startAt").unwrap_or(1)));
        let is_marked = number.is_some() || property("buChar").or(property("buBlip")).is_some();
        let role = if is_marked || (has_bullets && property("buNone").is_none()) {
            Role::Item { depth, number }
        } else {
            Role::Body
        };
        push_paragraph(&mut blocks, role, text);
    }
    blocks
}

fn runs(parent: Node, links: &Relationships, text: &mut Inline) {
    for node in parent.elements() {
        match node.name() {
            "t" => {
                let style = parent.child("rPr").map(|it| style(it, links));
                text.text(&node.inner_text(), &style.unwrap_or_default());
            }
            "br" => text.text("\n", &Style::default()),
            "oMath" => text.tex(&math::from_omml(node)),
            "AlternateContent" => runs(alternative(node).unwrap_or(node), links, text),
            _ => runs(node, links, text),
        }
    }
}

fn style(properties: Node, links: &Relationships) -> Style {
    let is_on = |name| matches!(properties.attribute(name), Some("1" | "true"));
    let link = properties.child("hlinkClick");
    Style {
        bold: is_on("b"),
        italic: is_on("i"),
        struck: matches!(
            properties.attribute("strike"),
            Some("sngStrike" | "dblStrike")
        ),
        raised: properties
            .number::<i32>("baseline")
            .is_some_and(|it| it > 0),
        link: link.and_then(|it| links.target(it, "id")).map(Into::into),
    }
}

/// A chart's titles, and a table of the values that it was last drawn with.
fn chart(root: Node) -> Vec<Block> {
    let mut blocks = Vec::new();
    for title in root.all("title") {
        blocks.extend(title.find("v").map(|it| Block::body(&it.inner_text())));
        for text in title.all("rich") {
            blocks.extend(paragraphs(text, &Relationships::default(), false));
        }
    }
    let points = |series: Node, names: &[&str]| -> BTreeMap<usize, String> {
        let data = series.elements().find(|it| names.contains(&it.name()));
        let points = data.into_iter().flat_map(|data| data.all("pt"));
        let point = |it: Node| Some((it.number("idx")?, it.child("v")?.inner_text()));
        points.filter_map(point).collect()
    };
    let series: Vec<_> = root.all("ser").collect();
    let values: Vec<_> = series
        .iter()
        .map(|it| points(*it, &["val", "yVal"]))
        .collect();
    let categories = series.first().map(|it| points(*it, &["cat", "xVal"]));
    let categories = categories.unwrap_or_default();
    let cell = |text: Option<&String>| Vec::from_iter(text.map(|text| Block::body(text)));
    let name = |series: &Node| {
        let name = series.child("tx").and_then(|it| it.find("v"));
        cell(name.map(Element::inner_text).as_ref())
    };
    let mut rows = vec![
        [Vec::new()]
            .into_iter()
            .chain(series.iter().map(name))
            .collect(),
    ];
    for at in values.first().into_iter().flat_map(BTreeMap::keys) {
        let columns = [&categories].into_iter().chain(&values);
        rows.push(columns.map(|column| cell(column.get(at))).collect());
    }
    push_table(&mut blocks, rows);
    blocks
}

/// The boxes of a SmartArt diagram, as a list.
fn diagram(root: Node) -> Vec<Block> {
    let mut blocks = Vec::new();
    for body in root.all("pt").filter_map(|point| point.child("t")) {
        let text = plain(&paragraphs(body, &Relationships::default(), false));
        let item = Role::Item {
            depth: 0,
            number: None,
        };
        push_paragraph(&mut blocks, item, text.as_str().into());
    }
    blocks
}
