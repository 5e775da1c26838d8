//! What Word's styles and direct formatting say of a paragraph or a run.

use std::collections::HashMap;

use crate::formats::blocks::Role;
use crate::formats::inline::Style;
use crate::formats::office::xml::{Element, Node};

/// How many styles may be based on one another.
const LONGEST_CHAIN: usize = 16;
/// The outline level that stands for body text.
const BODY_LEVEL: usize = 9;

/// The properties that matter here. What is `None` is inherited.
#[derive(Clone, Default)]
pub(super) struct Properties {
    pub role: Option<Role>,
    /// The id of a paragraph's list.
    pub list: Option<String>,
    pub depth: Option<usize>,
    pub hidden: Option<bool>,
    bold: Option<bool>,
    italic: Option<bool>,
    struck: Option<bool>,
    raised: Option<bool>,
}

impl Properties {
    /// Those that a paragraph, a run or a style states itself.
    fn of(node: Node) -> Self {
        let paragraph = node.child("pPr");
        let outline = paragraph.and_then(|it| it.child("outlineLvl")?.number::<usize>("val"));
        let numbering = paragraph.and_then(|it| it.child("numPr"));
        let run = node.child("rPr");
        let switch = |name| run.and_then(|it| it.child(name)).map(is_on);
        Self {
            role: outline.map(|level| match level {
                BODY_LEVEL.. => Role::Body,
                _ => Role::Heading(level + 1),
            }),
            list: numbering.and_then(|it| it.value("numId")).map(Into::into),
            depth: numbering.and_then(|it| it.child("ilvl")?.number("val")),
            hidden: switch("vanish"),
            bold: switch("b"),
            italic: switch("i"),
            struck: switch("strike").or(switch("dstrike")),
            raised: run
                .and_then(|it| it.value("vertAlign"))
                .map(|it| it == "superscript"),
        }
    }

    fn inherit(self, base: &Self) -> Self {
        Self {
            role: self.role.or_else(|| base.role.clone()),
            list: self.list.or_else(|| base.list.clone()),
            depth: self.depth.or(base.depth),
            hidden: self.hidden.or(base.hidden),
            bold: self.bold.or(base.bold),
            italic: self.italic.or(base.italic),
            struck: self.struck.or(base.struck),
            raised: self.raised.or(base.raised),
        }
    }

    pub fn style(&self, link: Option<String>) -> Style {
        Style {
            bold: self.bold == Some(true),
            italic: self.italic == Some(true),
            struck: self.struck == Some(true),
            raised: self.raised == Some(true),
            link,
        }
    }
}

/// Whether an element such as `<w:b/>` turns its property on.
pub(super) fn is_on(switch: Node) -> bool {
    !matches!(switch.attribute("val"), Some("0" | "false" | "off"))
}

/// Each style's properties and the style that it is based on, by its id.
#[derive(Default)]
pub(super) struct Styles(HashMap<String, (Properties, Option<String>)>);

impl Styles {
    pub fn read(root: Node) -> Self {
        let style = |node: Node| {
            let mut properties = Properties::of(node);
            properties.role = node.value("name").and_then(role_named).or(properties.role);
            let base = node.value("basedOn").map(Into::into);
            Some((node.attribute("styleId")?.into(), (properties, base)))
        };
        Self(root.each("style").filter_map(style).collect())
    }

    /// The properties of a paragraph or a run.
    pub fn resolve(&self, node: Node) -> Properties {
        let mut properties = Properties::of(node);
        let paragraph_style = node.child("pPr").and_then(|it| it.value("pStyle"));
        let mut next = paragraph_style.or_else(|| node.child("rPr")?.value("rStyle"));
        for _ in 0..LONGEST_CHAIN {
            let Some(id) = next else { break };
            let Some((inherited, base)) = self.0.get(id) else {
                // Programs use the built-in styles without defining them.
                properties.role = properties.role.or_else(|| role_named(id));
                break;
            };
            properties = properties.inherit(inherited);
            next = base.as_deref();
        }
        properties
    }
}

/// The role of a built-in style. Word stores their names in English in every language.
fn role_named(name: &str) -> Option<Role> {
    let name = name.to_lowercase().replace(' ', "");
    match name.as_str() {
        "title" => Some(Role::Heading(1)),
        "quote" | "intensequote" | "blocktext" | "quotations" => Some(Role::Quotation),
        "sourcecode" | "code" | "codeblock" | "htmlpreformatted" | "preformattedtext" => {
            Some(Role::Code)
        }
        _ => Some(Role::Heading(name.strip_prefix("heading")?.parse().ok()?)),
    }
}
