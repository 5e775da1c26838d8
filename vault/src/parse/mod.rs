//! Obsidian's Markdown. pulldown-cmark finds the structure; what Obsidian adds to it (wikilinks,
//! tags, fields, comments) is then read from the source, outside code.

mod blocks;
pub mod fragments;
pub mod frontmatter;
pub mod html;
mod inline;
mod lines;
pub mod links;
pub mod note;
pub mod references;
mod scalars;
pub mod yaml;

use std::ops::Range;

pub use blocks::{OPTIONS, QUERY_LANGUAGES};
pub use inline::is_tag;
pub use lines::{line_of, lines, split_lines, without_lone_cr};
use serde_json::Value;

use crate::parse::note::{Note, distinct};
use crate::path::nfc;

/// Parses a note. Anything malformed becomes a diagnostic, and the rest is still read.
///
/// ```
/// let note = notegraph_vault::parse_note("Boil the [[Kettle#Lid|pot]]. #tea");
/// assert_eq!(note.links[0].target, "Kettle");
/// assert_eq!(note.tags, ["tea"]);
/// ```
pub fn parse_note(text: &str) -> Note {
    // pulldown-cmark takes a lone CR for a line end in some places only.
    let text = &*without_lone_cr(text);
    let mut note = parse_header(text);
    let structure = blocks::read(text, &mut note);
    let wikilinks = links::wikilinks(text, note.body_start..text.len(), &structure.literal);
    let in_wikilink = Spans::new(wikilinks.iter().map(|link| link.range.clone()).collect());
    let markdown = structure
        .links
        .into_iter()
        .filter(|link| !in_wikilink.contains(link.range.start));
    note.links.extend(wikilinks.into_iter().chain(markdown));
    note.links.sort_by_key(|link| link.range.start);
    inline::read(
        text,
        &Spans::new([structure.literal.0, in_wikilink.0].concat()),
        &mut note,
    );

    let listed =
        |names: [&str; 2]| names.map(|name| note.property(name).map(strings).unwrap_or_default());
    let [aliases, mut alias] = listed(["aliases", "alias"]);
    // Only the old singular key was a list with commas: a lone alias may well hold one.
    alias = alias
        .iter()
        .flat_map(|names| names.split(','))
        .map(|name| name.trim().to_owned())
        .collect();
    let listed_tags = listed(["tags", "tag"]).concat();
    let tags = listed_tags
        .iter()
        .flat_map(|tags| tags.split([',', ' ']))
        .map(|t| t.trim_start_matches('#'));
    let tags = tags.filter(|tag| is_tag(tag));
    let inline_tags = note
        .tag_ranges
        .iter()
        .map(|range| &text[range.start + 1..range.end]);
    note.tags = distinct(tags.chain(inline_tags).map(|tag| nfc(tag).into_owned()));
    note.aliases = distinct(aliases.into_iter().chain(alias));
    note.title = note
        .property("title")
        .and_then(|title| strings(title).into_iter().next());
    note
}

/// The part of a [`Note`] that its frontmatter gives.
pub fn parse_header(text: &str) -> Note {
    let mut note = Note::default();
    frontmatter::read(text, &mut note);
    note
}

/// [`Note::body_start`], without parsing the body.
pub fn body_start(text: &str) -> usize {
    parse_header(text).body_start
}

/// A property's value as a list of texts, whether it was written as one or as several.
pub fn strings(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) if !text.trim().is_empty() => vec![nfc(text.trim()).into_owned()],
        Value::Number(_) | Value::Bool(_) => vec![value.to_string()],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

/// A line of Markdown as it reads, without its marks.
pub(crate) fn plain(markdown: &str) -> String {
    use pulldown_cmark::{Event, Options, Parser};
    let heading = format!("# {markdown}");
    let words =
        Parser::new_ext(&heading, Options::ENABLE_WIKILINKS).filter_map(|event| match event {
            Event::Text(text) | Event::Code(text) => Some(text.into_string()),
            _ => None,
        });
    nfc(words.collect::<String>().trim()).into_owned()
}

/// Where `part`, a slice of `text`, lies in it.
pub fn range_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr() as usize - text.as_ptr() as usize;
    start..start + part.len()
}

/// Sorted ranges that do not overlap.
#[derive(Debug, Default)]
pub struct Spans(Vec<Range<usize>>);

impl Spans {
    /// Sorts `ranges`, and joins those that overlap.
    pub fn new(mut ranges: Vec<Range<usize>>) -> Self {
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|next, kept| {
            let overlaps = next.start < kept.end;
            if overlaps {
                kept.end = kept.end.max(next.end);
            }
            overlaps
        });
        Self(ranges)
    }

    /// Whether one of them holds the byte `at`.
    pub fn contains(&self, at: usize) -> bool {
        self.0
            .get(self.0.partition_point(|range| range.end <= at))
            .is_some_and(|range| range.start <= at)
    }
}
