//! XML as a tree whose elements go by their local names.

use std::str::FromStr;

pub(super) use roxmltree::Node;
use roxmltree::{Document, ParsingOptions};

use crate::error::{Error, Result};

/// How deep elements may stand in one another. The readers recurse as deep.
const MAX_DEPTH: u16 = 256;

pub(super) fn parse(xml: &str) -> Result<Document<'_>> {
    let options = ParsingOptions {
        // Formulas name one. It is not fetched.
        allow_dtd: true,
        ..ParsingOptions::default()
    };
    let tree = Document::parse_with_options(xml, options).map_err(Error::broken)?;
    let mut depths: Vec<u16> = Vec::new();
    for node in tree.descendants() {
        let depth = node
            .parent()
            .map_or(0, |parent| depths[parent.id().get_usize()] + 1);
        if depth > MAX_DEPTH {
            return Err(Error::TooLarge(format!(
                "it is nested past the limit of {MAX_DEPTH} levels"
            )));
        }
        depths.push(depth);
    }
    Ok(tree)
}

/// Short ways to move about the tree.
pub(super) trait Element<'a>: Copy {
    /// Its name without the prefix. Text has the empty name.
    fn name(self) -> &'a str;
    /// Its child elements.
    fn elements(self) -> impl Iterator<Item = Self>;
    /// The elements with this name at any depth, itself included.
    fn all(self, name: &str) -> impl Iterator<Item = Self>;
    /// The `val` attribute of the child with this name.
    fn value(self, name: &str) -> Option<&'a str>;
    /// An attribute as a number.
    fn number<T: FromStr>(self, attribute: &str) -> Option<T>;
    /// All the text in it.
    fn inner_text(self) -> String;

    /// Its children with this name.
    fn each(self, name: &str) -> impl Iterator<Item = Self> {
        self.elements().filter(move |child| child.name() == name)
    }

    fn child(self, name: &str) -> Option<Self> {
        self.each(name).next()
    }

    /// All the text in the child with this name.
    fn child_text(self, name: &str) -> String {
        self.child(name).map(Self::inner_text).unwrap_or_default()
    }

    /// The first element with this name at any depth.
    fn find(self, name: &str) -> Option<Self> {
        self.all(name).next()
    }
}

impl<'a> Element<'a> for Node<'a, '_> {
    fn name(self) -> &'a str {
        self.tag_name().name()
    }

    fn elements(self) -> impl Iterator<Item = Self> {
        self.children().filter(Node::is_element)
    }

    fn all(self, name: &str) -> impl Iterator<Item = Self> {
        self.descendants().filter(move |node| node.name() == name)
    }

    fn value(self, name: &str) -> Option<&'a str> {
        self.child(name)?.attribute("val")
    }

    fn number<T: FromStr>(self, attribute: &str) -> Option<T> {
        self.attribute(attribute)?.parse().ok()
    }

    fn inner_text(self) -> String {
        let texts = self.descendants().filter(Node::is_text);
        texts.filter_map(|node| node.text()).collect()
    }
}
