//! JSON as nested lists, and records of one shape as a table.
//!
//! Invariant: a value stays as it is written, so `1.10` keeps its zero and a long id its digits.

use std::collections::HashMap;
use std::fmt;

use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::table;
use crate::error::{self, Error};
use crate::markdown::escape_block;

/// Deeper levels are not indented further.
const MAX_INDENT: usize = 8;

/// A JSON value. Unlike the library's own, it rounds no number and keeps a key that is repeated.
enum Node {
    Scalar(String),
    List(Vec<Node>),
    Object(Vec<(String, Node)>),
}

pub(super) fn read(json: &str) -> error::Result<String> {
    // The text as given is checked first, so that an error names the right column.
    serde_json::from_str::<IgnoredAny>(json).map_err(Error::broken)?;
    let node: Node = serde_json::from_str(&with_scalars_quoted(json)).map_err(Error::broken)?;
    if let Some(rows) = records(&node) {
        return Ok(table::write(&rows));
    }
    let mut markdown = String::new();
    list(&node, 0, &mut markdown);
    Ok(markdown)
}

/// Valid JSON with its numbers, booleans and nulls turned into strings of the same characters.
fn with_scalars_quoted(json: &str) -> String {
    let mut quoted = String::with_capacity(json.len());
    let mut in_string = false;
    let mut in_scalar = false;
    let mut is_escaped = false;
    for c in json.chars() {
        let is_scalar = !in_string && (c.is_ascii_alphanumeric() || matches!(c, '+' | '-' | '.'));
        if is_scalar != in_scalar {
            quoted.push('"');
        }
        quoted.push(c);
        in_scalar = is_scalar;
        in_string ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
    }
    if in_scalar {
        quoted.push('"');
    }
    quoted
}

impl Node {
    /// Its text, if it holds no other values.
    fn text(&self) -> Option<&str> {
        match self {
            Self::Scalar(text) => Some(text),
            Self::List(items) => items.is_empty().then_some("[]"),
            Self::Object(fields) => fields.is_empty().then_some("{}"),
        }
    }
}

/// The header and rows of a list of objects that have the same keys and hold nothing nested.
fn records(node: &Node) -> Option<Vec<Vec<String>>> {
    let Node::List(items) = node else {
        return None;
    };
    let Node::Object(first) = items.first()? else {
        return None;
    };
    let keys: Vec<String> = first.iter().map(|(key, _)| key.clone()).collect();
    let row = |item: &Node| {
        let Node::Object(fields) = item else {
            return None;
        };
        let by_key: HashMap<_, _> = fields.iter().map(|(key, value)| (key, value)).collect();
        if fields.len() != keys.len() || by_key.len() != keys.len() {
            return None;
        }
        keys.iter()
            .map(|key| Some(by_key.get(key)?.text()?.to_owned()))
            .collect()
    };
    std::iter::once(Some(keys.clone()))
        .chain(items.iter().map(row))
        .collect()
}

fn list(node: &Node, depth: usize, markdown: &mut String) {
    let items: Vec<(Option<&String>, &Node)> = match node {
        Node::List(items) => items.iter().map(|item| (None, item)).collect(),
        Node::Object(fields) => fields.iter().map(|(key, item)| (Some(key), item)).collect(),
        Node::Scalar(_) => vec![(None, node)],
    };
    for (number, (key, item)) in (1_u32..).zip(items) {
        let line = match (key, item.text()) {
            (Some(key), text) => format!("{key}: {}", text.unwrap_or_default()),
            (None, Some(text)) => text.to_owned(),
            (None, None) => format!("{number}:"),
        };
        markdown.extend([
            &"  ".repeat(depth.min(MAX_INDENT)),
            "- ",
            &escape_block(line.trim()),
            "\n",
        ]);
        if item.text().is_none() {
            list(item, depth + 1, markdown);
        }
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NodeVisitor)
    }
}

struct NodeVisitor;

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string, a list or an object")
    }

    fn visit_str<E>(self, text: &str) -> Result<Node, E> {
        Ok(Node::Scalar(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Node, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            items.push(item);
        }
        Ok(Node::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Node, A::Error> {
        let mut fields = Vec::new();
        while let Some(field) = object.next_entry()? {
            fields.push(field);
        }
        Ok(Node::Object(fields))
    }
}
