//! A parsed note. Every range counts bytes in the text that was parsed.

use std::collections::HashSet;
use std::ops::Range;

use serde_json::{Map, Value};

use crate::parse::fragments::Fragments;
use crate::path::{fold, stem};

/// What [`parse_note`](crate::parse_note) finds in a note.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Note {
    /// The frontmatter; from broken YAML, the entries that can be read on their own.
    pub properties: Map<String, Value>,
    /// Why the frontmatter is not valid, if it is not.
    pub properties_error: Option<String>,
    /// The `title` property.
    pub title: Option<String>,
    /// The `aliases` property.
    pub aliases: Vec<String>,
    /// Tags from the properties and the body, once each, as first written, without `#`.
    pub tags: Vec<String>,
    /// Each `#tag` in the body, its `#` included.
    pub tag_ranges: Vec<Range<usize>>,
    /// Where the text after the frontmatter starts.
    pub body_start: usize,
    /// Headings in order, without those in `%% comments %%`.
    pub headings: Vec<Heading>,
    /// All of the body that is not blank, in order, without overlap.
    pub blocks: Vec<Block>,
    /// Links within the vault, in order, those in properties included.
    pub links: Vec<Link>,
    /// The `^ids` that links can name.
    pub block_ids: Vec<BlockId>,
    /// Inline `key:: value` fields.
    pub fields: Vec<Field>,
    /// List items with a checkbox.
    pub tasks: Vec<Task>,
    /// Fenced code blocks.
    pub fences: Vec<Fence>,
    /// HTML blocks and inline tags, without comments.
    pub html: Vec<Range<usize>>,
    /// What is malformed, in words.
    pub diagnostics: Vec<String>,
}

/// A heading.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Heading {
    /// From 1 to 6.
    pub level: u8,
    /// As written, without the `#` marks.
    pub text: String,
    /// The whole heading, without the line end.
    pub range: Range<usize>,
    /// Where `text` stands.
    pub text_range: Range<usize>,
}

/// A paragraph, heading, list item, table row or code block, in whole lines.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Block {
    /// What it holds.
    pub kind: BlockKind,
    /// From the start of its first line to its last visible character.
    pub range: Range<usize>,
}

/// What a [`Block`] holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BlockKind {
    /// One of the note's headings.
    Heading,
    /// Prose.
    Text,
    /// Code, with its fences.
    Code,
    /// Data for a plugin, not for reading: a drawing, a query, a board's settings.
    Opaque,
}

/// A link to something in the vault.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Link {
    /// The path part, decoded and in NFC. Empty for a link within the same note.
    pub target: String,
    /// What follows the first `#`: headings, or `^id`.
    pub fragment: Option<String>,
    /// The text shown in its place.
    pub label: Option<String>,
    /// Whether it starts with `!`.
    pub embed: bool,
    /// The property or inline field that holds it, in lower case.
    pub relation: Option<String>,
    /// The whole link.
    pub range: Range<usize>,
    /// The path and fragment as written; for `[text][id]`, in the definition of `id`.
    pub destination: Range<usize>,
    /// How it is written.
    pub syntax: LinkSyntax,
    /// How the property value that holds it is written.
    pub quoting: Quoting,
}

/// How a value in the properties is written, which decides how new text in it is escaped.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    /// No character is special: in a `|` or `>` block, amid other text, or outside the properties.
    Verbatim,
    /// `name: [[Note]]` or `name: photo.png`, which some names make invalid.
    Unquoted,
    /// `name: '[[Note]]'`
    Single,
    /// `name: "[[Note]]"`
    Double,
}

/// How a [`Link`] is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LinkSyntax {
    /// `[[My note]]`
    Wiki,
    /// `[text](My%20note.md)`
    Markdown,
    /// `[text](<My note.md>)`
    Angled,
    /// `<img src="My%20photo.png">`. Only edits follow it: it is never among a note's `links`.
    Html,
    /// `cover: My photo.png`. Only edits follow it: it is never among a note's `links`.
    Path,
}

/// A `^id` at the end of a line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BlockId {
    /// Without the `^`.
    pub id: String,
    /// The block that it names.
    pub range: Range<usize>,
}

/// An inline field: `key:: value`, `[key:: value]` or `(key:: value)`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Field {
    /// In lower case, with `-` for spaces.
    pub key: String,
    /// As written.
    pub value: String,
    /// The whole field, with its brackets.
    pub range: Range<usize>,
}

/// A list item with a checkbox.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Task {
    /// The character in the box.
    pub status: char,
    /// The rest of its first line.
    pub text: String,
    /// From the box to the end of that line.
    pub range: Range<usize>,
}

/// A fenced code block.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fence {
    /// The first word after the opening marks, in lower case.
    pub language: String,
    /// The whole block.
    pub range: Range<usize>,
    /// False if the closing marks are missing.
    pub closed: bool,
}

impl Note {
    /// A property, whatever the case of its name.
    pub fn property(&self, name: &str) -> Option<&Value> {
        let any_case = || {
            self.properties
                .iter()
                .find(|(key, _)| key.eq_ignore_ascii_case(name))
        };
        self.properties
            .get(name)
            .or_else(|| any_case().map(|(_, value)| value))
    }

    /// What the note at `path` is called: file stem, title, aliases and leading H1, once each.
    pub fn names(&self, path: &str) -> Vec<String> {
        let first = self
            .blocks
            .first()
            .filter(|block| block.kind == BlockKind::Heading);
        let h1 = first
            .and(self.headings.first())
            .filter(|heading| heading.level == 1);
        let stem = stem(path);
        let names = [stem.strip_suffix(".excalidraw").unwrap_or(stem)].into_iter();
        let names = names
            .chain(self.title.as_deref())
            .chain(self.aliases.iter().map(String::as_str));
        let names = names
            .map(str::to_owned)
            .chain(h1.map(|heading| crate::parse::plain(&heading.text)));
        distinct(names.filter(|name| name.len() <= crate::limits::NAME_BYTES))
    }

    /// Its headings and blocks by name, for looking up the fragments of many links.
    pub fn fragments(&self) -> Fragments {
        Fragments::new(self)
    }

    /// The index of the heading that a link's fragment, such as `Firing#Cones`, names.
    pub fn find_heading(&self, fragment: &str) -> Option<usize> {
        self.fragments().heading(fragment)
    }

    /// The section under the heading with this index, heading and subsections included.
    pub fn section(&self, index: usize) -> Range<usize> {
        let heading = &self.headings[index];
        let next = self.headings[index + 1..]
            .iter()
            .find(|next| next.level <= heading.level);
        let end = next.map_or(usize::MAX, |next| next.range.start);
        let last =
            self.blocks[..self.blocks.partition_point(|block| block.range.start < end)].last();
        heading.range.start..last.map_or(heading.range.end, |block| block.range.end)
    }

    /// The section or block that a link's fragment names.
    pub fn fragment_range(&self, fragment: &str) -> Option<Range<usize>> {
        let Some(id) = fragment.strip_prefix('^') else {
            return self.find_heading(fragment).map(|index| self.section(index));
        };
        let index = self.fragments().block(id)?;
        Some(self.block_ids[index].range.clone())
    }
}

/// A heading as links compare it: without case or most punctuation.
pub fn heading_key(text: &str) -> String {
    let gap = |c: char| c.is_whitespace() || (c.is_ascii_punctuation() && !"-_'".contains(c));
    fold(text)
        .split(gap)
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

/// The names that are not empty, without those that repeat an earlier one in another case.
pub(crate) fn distinct(names: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut seen = HashSet::new();
    names
        .into_iter()
        .filter(|name| !name.is_empty() && seen.insert(fold(name)))
        .collect()
}
