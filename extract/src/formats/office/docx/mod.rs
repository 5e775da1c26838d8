//! Word's documents, with their text boxes, notes, comments, headers and footers.

mod numbering;
mod story;
mod styles;

use std::collections::HashMap;

use self::numbering::Numbering;
use self::story::Story;
use self::styles::Styles;
use super::package::{Relationships, main_part, with_part, with_side_part};
use super::xml::{Element, Node};
use super::{open, text_document};
use crate::Document;
use crate::error::Result;
use crate::formats::archive::Archive;
use crate::formats::blocks::{Block, comment};

/// What the parts of one document share.
#[derive(Default)]
struct Shared {
    styles: Styles,
    numbering: Numbering,
    /// Footnotes, endnotes and comments, by their element's name and their id.
    notes: HashMap<(String, String), Vec<Block>>,
    caveats: Vec<String>,
}

pub(in crate::formats) fn read(bytes: &[u8]) -> Result<Document> {
    let mut archive = open(bytes)?;
    let path = main_part(&mut archive, "word/document.xml")?;
    let mut parts = Relationships::of(&mut archive, &path)?;
    parts.assume(
        &archive,
        &path,
        &["styles", "numbering", "comments", "footnotes", "endnotes"],
    );
    let mut shared = Shared::default();
    let mut caveats = Vec::new();
    for path in parts.targets("styles") {
        shared.styles = with_side_part(&mut archive, path, &mut caveats, |_, root, _| {
            Styles::read(root)
        });
    }
    for path in parts.targets("numbering") {
        shared.numbering = with_side_part(&mut archive, path, &mut caveats, |_, root, _| {
            Numbering::read(root)
        });
    }
    // A footnote may have a comment, so comments come first.
    for kind in ["comments", "footnotes", "endnotes"] {
        for path in parts.targets(kind) {
            with_side_part(&mut archive, path, &mut caveats, |archive, root, links| {
                shared.add_notes(archive, root, links);
            });
        }
    }
    let mut story = |archive: &mut Archive, root: Node, links: &Relationships| {
        Story::new(&mut shared, archive, links).blocks(root)
    };
    let body = with_part(&mut archive, &path, &mut story)?;
    let mut margins = Vec::new();
    for path in parts.targets("header").chain(parts.targets("footer")) {
        margins.extend(with_side_part(&mut archive, path, &mut caveats, &mut story));
    }
    caveats.append(&mut shared.caveats);
    Ok(text_document(body, margins, caveats))
}

impl Shared {
    fn add_notes(&mut self, archive: &mut Archive, root: Node, links: &Relationships) {
        for note in root.elements() {
            let mut blocks = Story::new(self, archive, links).blocks(note);
            if note.name() == "comment" {
                blocks = comment(note.attribute("author"), blocks);
            }
            let id = note.attribute("id").unwrap_or_default();
            self.notes.insert((note.name().into(), id.into()), blocks);
        }
    }
}
