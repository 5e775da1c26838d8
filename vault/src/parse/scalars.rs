//! Where each text in the properties is written, and how, so that a part of it can be replaced.

use std::ops::Range;

use saphyr_parser::{Event, Parser, ScalarStyle};

use super::frontmatter::entries;
use crate::limits::FRONTMATTER_BYTES;
use crate::parse::note::Quoting;

/// A key or a value in YAML.
pub(super) struct Scalar {
    /// Where the nearest key above a value stands. Empty for a key.
    pub key: Range<usize>,
    /// As YAML reads it.
    pub value: String,
    /// As written, without its quote marks.
    pub range: Range<usize>,
    pub quoting: Quoting,
}

/// The scalars in `text[yaml]`, in order. In broken YAML, those of the entries that are valid alone.
pub(super) fn scalars(text: &str, yaml: Range<usize>) -> Vec<Scalar> {
    if yaml.len() > FRONTMATTER_BYTES {
        return Vec::new();
    }
    read(text, yaml.clone()).unwrap_or_else(|| {
        entries(text, yaml)
            .into_iter()
            .filter_map(|entry| read(text, entry.range))
            .flatten()
            .collect()
    })
}

/// A list or a map that is being read.
#[derive(Default)]
struct Collection {
    is_map: bool,
    /// How many keys and values it has had.
    nodes: usize,
    /// Its latest key; for a list, the key that it stands under.
    key: Range<usize>,
}

fn read(text: &str, yaml: Range<usize>) -> Option<Vec<Scalar>> {
    let source = &text[yaml.clone()];
    // The parser counts characters, not bytes.
    let offsets: Vec<_> = source.char_indices().map(|(at, _)| at).collect();
    let offset = |index: usize| yaml.start + offsets.get(index).unwrap_or(&source.len());

    let mut scalars = Vec::new();
    let mut open = vec![Collection::default()];
    for event in Parser::new_from_str(source) {
        let (event, span) = event.ok()?;
        let parent = open.last_mut()?;
        match event {
            Event::Scalar(value, style, ..) => {
                let is_key = parent.is_map && parent.nodes % 2 == 0;
                parent.nodes += 1;
                // A value that is left out has no place of its own.
                if value.is_empty() || value == "~" {
                    continue;
                }
                let span = offset(span.start.index())..offset(span.end.index());
                let (range, quoting) = inside(text, span, style)?;
                let key = if is_key {
                    parent.key = range.clone();
                    0..0
                } else {
                    parent.key.clone()
                };
                scalars.push(Scalar {
                    key,
                    value: value.into_owned(),
                    range,
                    quoting,
                });
            }
            Event::Alias(_) => parent.nodes += 1,
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                parent.nodes += 1;
                let collection = Collection {
                    is_map: matches!(event, Event::MappingStart(..)),
                    nodes: 0,
                    key: parent.key.clone(),
                };
                open.push(collection);
            }
            Event::SequenceEnd | Event::MappingEnd => drop(open.pop()),
            _ => {}
        }
    }
    Some(scalars)
}

/// The part of a scalar's span that holds its text.
fn inside(text: &str, span: Range<usize>, style: ScalarStyle) -> Option<(Range<usize>, Quoting)> {
    let written = text.get(span.clone())?.as_bytes();
    let (quoting, quote, escape) = match style {
        ScalarStyle::Plain => return Some((span, Quoting::Unquoted)),
        ScalarStyle::Literal | ScalarStyle::Folded => return Some((span, Quoting::Verbatim)),
        ScalarStyle::SingleQuoted => (Quoting::Single, b'\'', &b"''"[..]),
        ScalarStyle::DoubleQuoted => (Quoting::Double, b'"', &b"\\"[..]),
    };
    // The span runs on past the closing quote mark, over any comment.
    let mut end = 1;
    loop {
        let rest = written.get(end..)?;
        if rest.starts_with(escape) {
            end += 2;
        } else if *rest.first()? == quote {
            return Some((span.start + 1..span.start + end, quoting));
        } else {
            end += 1;
        }
    }
}
