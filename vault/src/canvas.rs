//! The links in a `.canvas` file, found in place so that a repair changes no other byte.

use std::ops::Range;

use crate::parse::references::possible_targets;
use crate::parse_note;

/// A JSON string in a canvas that may refer to a file.
pub struct Reference {
    /// `file` or `background` for a path, `subpath` for a fragment, `text` for Markdown, or `url`.
    pub key: &'static str,
    /// The string, decoded.
    pub value: String,
    /// The string as written, with its quotes.
    pub range: Range<usize>,
    /// Where its node starts.
    pub node: usize,
}

/// Every string in a canvas that can name a file or an address, in order.
pub fn references(json: &str) -> Vec<Reference> {
    let (mut found, mut objects) = (Vec::new(), Vec::new());
    let (mut at, mut previous) = (0, String::new());
    while let Some(next) = json[at..].find(['"', '{', '}']) {
        let (gap, start) = (&json[at..at + next], at + next);
        at = start + 1;
        match json.as_bytes()[start] {
            b'{' => objects.push(start),
            b'}' => drop(objects.pop()),
            _ => {
                let mut strings =
                    serde_json::Deserializer::from_str(&json[start..]).into_iter::<String>();
                let Some(Ok(value)) = strings.next() else {
                    break;
                };
                at = start + strings.byte_offset();
                let key = ["file", "background", "subpath", "text", "url"]
                    .into_iter()
                    .find(|key| *key == previous);
                if let (Some(key), ":", &[_, node]) = (key, gap.trim(), objects.as_slice()) {
                    found.push(Reference {
                        key,
                        value: value.clone(),
                        range: start..at,
                        node,
                    });
                }
                previous = value;
            }
        }
    }
    found
}

/// The link targets in a canvas. A card's file is given from the root, with a leading `/`.
pub fn targets(json: &str) -> Vec<String> {
    let targets = references(json)
        .into_iter()
        .flat_map(|reference| match reference.key {
            "text" => parse_note(&reference.value)
                .links
                .into_iter()
                .map(|link| link.target)
                .collect(),
            "subpath" | "url" => Vec::new(),
            _ => vec![format!("/{}", reference.value)],
        });
    targets.collect()
}

/// The [`possible_targets`] of the references in a canvas's text cards.
pub(crate) fn possible_card_targets(json: &str) -> Vec<String> {
    let cards = references(json).into_iter().filter(|it| it.key == "text");
    cards
        .flat_map(|card| possible_targets(&card.value))
        .collect()
}
