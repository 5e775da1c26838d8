//! The numbers of Word's lists and headings, which the file leaves to its reader to count.

use std::collections::HashMap;

use crate::formats::office::Counters;
use crate::formats::office::xml::{Element, Node};

/// Larger numbers are written in digits, whatever their format.
const LARGEST_ROMAN: usize = 3999;

struct Level {
    start: usize,
    /// Such as `decimal`, `lowerLetter` or `bullet`.
    format: String,
    /// Such as `%1.%2`.
    pattern: String,
}

/// The levels that several lists may share, and with them the count.
#[derive(Default)]
struct Definition {
    levels: HashMap<usize, Level>,
    counters: Counters,
}

struct List {
    definition: String,
    /// The numbers at which it restarts each depth, until it has done so.
    restarts: HashMap<usize, usize>,
}

#[derive(Default)]
pub(super) struct Numbering {
    definitions: HashMap<String, Definition>,
    lists: HashMap<String, List>,
}

/// What stands before an item.
pub(super) enum Label {
    Bullet,
    /// Such as `3.`, `(b)` or `2.1`.
    Text(String),
}

impl Numbering {
    pub fn read(root: Node) -> Self {
        let level = |node: Node| {
            let level = Level {
                start: node
                    .child("start")
                    .and_then(|it| it.number("val"))
                    .unwrap_or(1),
                format: node.value("numFmt").unwrap_or("decimal").into(),
                pattern: node.value("lvlText").unwrap_or_default().into(),
            };
            Some((node.number("ilvl")?, level))
        };
        let definition = |node: Node| {
            let definition = Definition {
                levels: node.each("lvl").filter_map(level).collect(),
                counters: Counters::default(),
            };
            Some((node.attribute("abstractNumId")?.into(), definition))
        };
        let restart = |it: Node| {
            Some((
                it.number("ilvl")?,
                it.child("startOverride")?.number("val")?,
            ))
        };
        let list = |node: Node| {
            let list = List {
                definition: node.value("abstractNumId")?.into(),
                restarts: node.each("lvlOverride").filter_map(restart).collect(),
            };
            Some((node.attribute("numId")?.into(), list))
        };
        Self {
            definitions: root.each("abstractNum").filter_map(definition).collect(),
            lists: root.each("num").filter_map(list).collect(),
        }
    }

    /// Counts an item of the list `id`.
    pub fn next(&mut self, id: &str, depth: usize) -> Label {
        self.next_text(id, depth).map_or(Label::Bullet, Label::Text)
    }

    fn next_text(&mut self, id: &str, depth: usize) -> Option<String> {
        let list = self.lists.get_mut(id)?;
        let Definition { levels, counters } = self.definitions.get_mut(&list.definition)?;
        let level = levels.get(&depth)?;
        let restart = list.restarts.remove(&depth);
        if restart.is_some() {
            counters.0.truncate(depth);
        }
        counters.next(depth, restart.unwrap_or(level.start));
        if level.format == "bullet" {
            return None;
        }
        let mut text = level.pattern.clone();
        for depth in 0..=depth.min(Counters::DEEPEST) {
            let Some(level) = levels.get(&depth) else {
                continue;
            };
            let number = counters.current(depth).unwrap_or(level.start);
            text = text.replace(&format!("%{}", depth + 1), &written(number, &level.format));
        }
        Some(text)
    }
}

fn written(number: usize, format: &str) -> String {
    match (format, number) {
        ("none", _) => String::new(),
        ("lowerLetter", 1..=26) => char::from(b'a' + number as u8 - 1).into(),
        ("upperLetter", 1..=26) => char::from(b'A' + number as u8 - 1).into(),
        ("lowerRoman", 1..=LARGEST_ROMAN) => roman(number).to_lowercase(),
        ("upperRoman", 1..=LARGEST_ROMAN) => roman(number),
        _ => number.to_string(),
    }
}

fn roman(mut number: usize) -> String {
    let values = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
    let mut roman = String::new();
    for (value, letters) in values
        .into_iter()
        .zip("M CM D CD C XC L XL X IX V IV I".split(' '))
    {
        roman.push_str(&letters.repeat(number / value));
        number %= value;
    }
    roman
}
