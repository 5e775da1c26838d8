//! PowerPoint's slides, with their speaker notes and comments.

use super::drawing::{Drawings, paragraphs};
use super::open;
use super::package::{Relationships, alternative, main_part, with_part, with_side_part};
use super::xml::{Element, Node};
use crate::error::{Error, Result};
use crate::formats::archive::Archive;
use crate::formats::blocks::{self, Block, Role, comment};
use crate::losses::Losses;
use crate::markdown::escape;
use crate::{Document, Part};

#[derive(Default)]
struct Slide {
    is_hidden: bool,
    title: String,
    blocks: Vec<Block>,
    caveats: Vec<String>,
}

pub(in crate::formats) fn read(bytes: &[u8]) -> Result<Document> {
    let mut archive = open(bytes)?;
    let presentation = main_part(&mut archive, "ppt/presentation.xml")?;
    let paths = with_part(&mut archive, &presentation, |_, root, relationships| {
        let list = root
            .child("sldIdLst")
            .into_iter()
            .flat_map(Element::elements);
        let path = |slide| {
            relationships
                .target(slide, "id")
                .unwrap_or_default()
                .to_owned()
        };
        list.map(path).collect::<Vec<_>>()
    })?;
    let mut document = Document::default();
    let mut losses = Losses::default();
    for (number, path) in (1..).zip(paths) {
        let slide = match with_part(&mut archive, &path, Slide::read) {
            Ok(slide) => slide,
            Err(error @ Error::TooLarge(_)) => return Err(error),
            Err(error) => {
                losses.add(number, error.to_string());
                continue;
            }
        };
        if slide.is_hidden {
            losses.add(number, "hidden, and so left out");
            continue;
        }
        for caveat in slide.caveats {
            losses.add(number, caveat);
        }
        let place = match slide.title.as_str() {
            "" => format!("Slide {number}"),
            title => format!("Slide {number}: {}", escape(title)),
        };
        document
            .parts
            .push(Part::at(place, blocks::markdown(slide.blocks)));
    }
    document.caveats = losses.caveats("slide");
    Ok(document)
}

impl Slide {
    fn read(archive: &mut Archive, root: Node, relationships: &Relationships) -> Self {
        let mut slide = Self {
            is_hidden: matches!(root.attribute("show"), Some("0" | "false")),
            ..Self::default()
        };
        for shape in root.all("spTree").flat_map(Element::elements) {
            slide.add_shape(archive, shape, relationships);
        }
        for path in relationships.targets("notesSlide") {
            let notes = with_side_part(archive, path, &mut slide.caveats, speaker_notes);
            if !notes.is_empty() {
                let heading = Block::Paragraph(Role::Heading(1), "Notes".into());
                slide.blocks.extend([heading].into_iter().chain(notes));
            }
        }
        for path in relationships.targets("comments") {
            let found = with_side_part(archive, path, &mut slide.caveats, comments);
            slide.blocks.extend(found);
        }
        slide
    }

    fn add_shape(&mut self, archive: &mut Archive, shape: Node, relationships: &Relationships) {
        if shape.name() == "AlternateContent" {
            for shape in alternative(shape).into_iter().flat_map(Element::elements) {
                self.add_shape(archive, shape, relationships);
            }
            return;
        }
        match (placeholder(shape), shape.child("txBody")) {
            (Some("sldNum"), _) => {}
            (Some("title" | "ctrTitle"), Some(body)) if self.title.is_empty() => {
                let title = blocks::plain(&paragraphs(body, relationships, false));
                self.title = title.split_whitespace().collect::<Vec<_>>().join(" ");
            }
            (Some("body" | "obj"), Some(body)) => {
                self.blocks.extend(paragraphs(body, relationships, true));
            }
            _ => {
                let mut drawings = Drawings {
                    archive,
                    relationships,
                    caveats: &mut self.caveats,
                };
                drawings.read(shape, &mut self.blocks);
            }
        }
    }
}

/// Which place of the slide's layout a shape fills.
fn placeholder<'a>(shape: Node<'a, '_>) -> Option<&'a str> {
    let placeholder = shape.child("nvSpPr")?.find("ph")?;
    Some(placeholder.attribute("type").unwrap_or("obj"))
}

fn speaker_notes(_: &mut Archive, root: Node, relationships: &Relationships) -> Vec<Block> {
    root.all("sp")
        .filter(|shape| matches!(placeholder(*shape), None | Some("body" | "obj")))
        .filter_map(|shape| shape.child("txBody"))
        .flat_map(|body| paragraphs(body, relationships, false))
        .collect()
}

/// Comments of the older kind, which are plain text, and of the newer one, which have replies.
fn comments(_: &mut Archive, root: Node, relationships: &Relationships) -> Vec<Block> {
    let older = root
        .all("text")
        .map(|it| vec![Block::body(&it.inner_text())]);
    let newer = root
        .all("txBody")
        .map(|it| paragraphs(it, relationships, false));
    older
        .chain(newer)
        .flat_map(|it| comment(None, it))
        .collect()
}
