//! E-books, chapter by chapter.

use std::collections::HashMap;

use quick_xml::events::Event;

use super::archive::{Archive, locate};
use super::html;
use crate::error::{Error, Result};
use crate::{Document, Part};

pub(super) fn read(bytes: &[u8]) -> Result<Document> {
    let mut book = Archive::open(bytes)?;
    let roots = attributes(
        &book.text("META-INF/container.xml")?,
        "rootfile",
        ["full-path"],
    )?;
    let [root] = roots
        .first()
        .ok_or_else(|| Error::broken("it names no table of contents"))?;
    let package = book.text(root)?;
    let files = attributes(&package, "item", ["id", "href"])?;
    let files: HashMap<_, _> = files
        .iter()
        .map(|[id, href]| (id, locate(root, href)))
        .collect();
    let protection = book.text("META-INF/encryption.xml").unwrap_or_default();
    let protected = attributes(&protection, "CipherReference", ["URI"])?;
    let mut document = Document::default();
    for [id] in attributes(&package, "itemref", ["idref"])? {
        let Some(path) = files.get(&id) else { continue };
        if protected.iter().any(|[uri]| locate("", uri) == *path) {
            return Err(Error::Encrypted);
        }
        let page = book.text(path)?;
        // As HTML, XHTML's `<title/>` would never close.
        let markdown = html::read(&page[page.find("<body").unwrap_or(0)..])?;
        let (first, rest) = markdown.split_once('\n').unwrap_or((&markdown, ""));
        let heading = first
            .strip_prefix('#')
            .and_then(|line| line.trim_start_matches('#').strip_prefix(' '));
        let (place, markdown) = match heading {
            Some(heading) => (heading.to_owned(), rest),
            None if markdown.trim().is_empty() => continue,
            None => (
                format!("Section {}", document.parts.len() + 1),
                markdown.as_str(),
            ),
        };
        document
            .parts
            .push(Part::at(place, markdown.trim_start().to_owned()));
    }
    Ok(document)
}

/// The attributes `names` of each `element` that has them all.
fn attributes<const N: usize>(
    xml: &str,
    element: &str,
    names: [&str; N],
) -> Result<Vec<[String; N]>> {
    let (mut reader, mut found) = (quick_xml::Reader::from_str(xml), Vec::new());
    loop {
        match reader.read_event().map_err(Error::broken)? {
            Event::Start(tag) | Event::Empty(tag) if tag.local_name().as_ref() == element => {
                let value = |name: &&str| {
                    let attribute = tag.try_get_attribute(name).ok()??;
                    Some(
                        attribute
                            .normalized_value(quick_xml::XmlVersion::Implicit1_0)
                            .ok()?
                            .into_owned(),
                    )
                };
                found.extend(<[String; N]>::try_from(
                    names.iter().filter_map(value).collect::<Vec<_>>(),
                ));
            }
            Event::Eof => return Ok(found),
            _ => {}
        }
    }
}
