//! The places where a note names a file without linking to it.
//!
//! Obsidian counts none of them as a link, so they make no edge. A move breaks them all the same.

use std::ops::Range;

use super::scalars::{Scalar, scalars};
use super::{Spans, frontmatter, html, inline, links, range_in};
use crate::limits::PATH_BYTES;
use crate::parse::note::{Link, LinkSyntax, Note, Quoting};
use crate::path::{file_name, fold};

/// A property whose name holds one of these words shows a picture, in a plugin or on a site.
const PICTURE_WORDS: [&str; 6] = ["cover", "banner", "image", "thumbnail", "poster", "icon"];

/// Whether a property of this name shows a picture.
pub fn shows_picture(property: &str) -> bool {
    let property = fold(property);
    PICTURE_WORDS.iter().any(|word| property.contains(word))
}

/// A note's references, each in order.
#[derive(Default)]
pub struct References {
    /// Addresses in HTML, and paths in properties that show a picture.
    pub certain: Vec<Link>,
    /// Paths in other properties, and what is written like a link where it is none. Their ranges
    /// tell only on which line they stand.
    pub doubtful: Vec<Link>,
}

/// The references in a note.
pub fn references(text: &str, note: &Note) -> References {
    let mut found = References::default();
    if let Some(header) = frontmatter::split(text).filter(|_| note.body_start > 0) {
        for link in link_like(text, header.yaml.clone()) {
            found.add_unless_linked(note, link);
        }
        for scalar in scalars(text, header.yaml) {
            found.add_scalar(text, note, &scalar);
        }
    }
    for field in &note.fields {
        found.add_path(
            text,
            &field.key,
            &field.value,
            field.range.clone(),
            Quoting::Verbatim,
        );
    }
    for html in &note.html {
        found.certain.extend(html::addresses(text, html.clone()));
        found.doubtful.extend(link_like(text, html.clone()));
    }
    found.certain.sort_by_key(|link| link.range.start);
    found.doubtful.sort_by_key(|link| link.range.start);
    found
}

/// The targets of all of a note's references, and maybe others, without parsing its Markdown.
pub fn possible_targets(text: &str) -> Vec<String> {
    let body_start = frontmatter::split(text).map_or(0, |header| header.body_start);
    let body = body_start..text.len();
    let note = Note {
        body_start,
        fields: inline::fields(text, body.clone(), &Spans::default()),
        html: vec![body],
        ..Note::default()
    };
    let References { certain, doubtful } = references(text, &note);
    let all = certain.into_iter().chain(doubtful);
    all.map(|link| link.target).collect()
}

impl References {
    fn add_scalar(&mut self, text: &str, note: &Note, scalar: &Scalar) {
        let Scalar { value, range, .. } = scalar;
        let key = &text[scalar.key.clone()];
        self.add_path(text, key, value.trim(), range.clone(), scalar.quoting);
        // An escape or a line break can keep a link from being seen in the text as written.
        if *value != text[range.clone()] {
            for link in link_like(value, 0..value.len()) {
                let range = range.clone();
                self.add_unless_linked(note, Link { range, ..link });
            }
        }
    }

    /// Adds the value of a property or field, written within `place`, if it may be a path.
    fn add_path(
        &mut self,
        text: &str,
        key: &str,
        value: &str,
        place: Range<usize>,
        quoting: Quoting,
    ) {
        let has_extension = file_name(value).contains('.');
        let may_be_path = (has_extension || value.contains('/'))
            && value.len() <= PATH_BYTES
            && !value.contains([':', '\n'])
            && !value.contains("[[")
            && !value.contains("](")
            && !key.eq_ignore_ascii_case("tags");
        if !may_be_path {
            return;
        }
        // Only a block or a field holds more than its value. Quotes may hold it with escapes.
        let range = match text[place.clone()].rfind(value) {
            Some(at) if quoting == Quoting::Verbatim => {
                place.start + at..place.start + at + value.len()
            }
            _ => place,
        };
        let link = if value.contains("%20") {
            links::markdown(text, range.clone(), range, value, "")
        } else {
            links::link(text, range.clone(), range, value, "", LinkSyntax::Path)
        };
        let list = if has_extension && shows_picture(key) {
            &mut self.certain
        } else {
            &mut self.doubtful
        };
        list.extend(link.map(|link| Link { quoting, ..link }));
    }

    fn add_unless_linked(&mut self, note: &Note, found: Link) {
        let first = note
            .links
            .partition_point(|link| link.range.start < found.range.start);
        let is_linked = note.links[first..]
            .iter()
            .take_while(|link| link.range.start < found.range.end)
            .any(|link| link.target == found.target);
        if !is_linked {
            self.doubtful.push(found);
        }
    }
}

/// All in `text[within]` that is written like a wikilink or a Markdown link.
fn link_like(text: &str, within: Range<usize>) -> Vec<Link> {
    let mut found = links::wikilinks(text, within.clone(), &Spans::default());
    let markdown = text[within].split("](").skip(1).filter_map(|rest| {
        let (written, _) = rest.split_once(')')?;
        let url = match written.strip_prefix('<') {
            Some(angled) => angled.split('>').next()?,
            None => written.split_whitespace().next()?,
        };
        let range = range_in(text, written);
        links::markdown(text, range.clone(), range, url, "")
    });
    found.extend(markdown);
    found
}
