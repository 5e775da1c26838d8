//! The parts of an Office Open XML file, and the relationships that lead from one to another.

use std::collections::HashMap;

use super::xml::{self, Element, Node};
use crate::error::{Error, Result};
use crate::formats::archive::{Archive, locate};

struct Relationship {
    /// The last word of its type, such as `footnotes`.
    kind: String,
    /// A path in the archive, or an address.
    target: String,
}

/// The relationships of one part.
#[derive(Default)]
pub(super) struct Relationships {
    list: Vec<Relationship>,
    by_id: HashMap<String, usize>,
}

impl Relationships {
    pub fn of(archive: &mut Archive, part: &str) -> Result<Self> {
        let name = part.rsplit('/').next().unwrap_or_default();
        let path = locate(part, &format!("_rels/{name}.rels"));
        let mut found = Self::default();
        if !archive.has(&path) {
            return Ok(found);
        }
        let text = archive.text(&path)?;
        for node in xml::parse(&text)?.root().all("Relationship") {
            let attribute = |name| node.attribute(name).unwrap_or_default();
            let kind = attribute("Type").rsplit('/').next().unwrap_or_default();
            let target = match attribute("TargetMode") {
                "External" => attribute("Target").to_owned(),
                _ => locate(part, attribute("Target")),
            };
            found.by_id.insert(attribute("Id").into(), found.list.len());
            found.list.push(Relationship {
                kind: kind.into(),
                target,
            });
        }
        Ok(found)
    }

    /// Adds a relationship of each of these kinds that is not stated, if a part beside `part` is named for it.
    pub fn assume(&mut self, archive: &Archive, part: &str, kinds: &[&str]) {
        for kind in kinds {
            let target = locate(part, &format!("{kind}.xml"));
            if self.targets(kind).next().is_none() && archive.has(&target) {
                self.list.push(Relationship {
                    kind: (*kind).into(),
                    target,
                });
            }
        }
    }

    /// Where the relationship leads that an attribute of `node` names, such as `id` for `r:id`.
    pub fn target(&self, node: Node, attribute: &str) -> Option<&str> {
        let id = node
            .attributes()
            .find(|it| it.name() == attribute && it.namespace().is_some())?;
        Some(&self.list[*self.by_id.get(id.value())?].target)
    }

    pub fn targets(&self, kind: &str) -> impl Iterator<Item = &str> {
        let of_kind = self.list.iter().filter(move |it| it.kind == kind);
        of_kind.map(|it| it.target.as_str())
    }
}

/// The path of the document, presentation or workbook itself.
pub(super) fn main_part(archive: &mut Archive, usual: &str) -> Result<String> {
    let relationships = Relationships::of(archive, "")?;
    let named = relationships.targets("officeDocument").next();
    Ok(named.unwrap_or(usual).to_owned())
}

/// Calls `read` with the outermost element of the part at `path`, and with its relationships.
pub(super) fn with_part<T>(
    archive: &mut Archive,
    path: &str,
    read: impl FnOnce(&mut Archive, Node, &Relationships) -> T,
) -> Result<T> {
    let text = archive.text(path)?;
    let tree = xml::parse(&text)?;
    let relationships = Relationships::of(archive, path)?;
    Ok(read(archive, tree.root_element(), &relationships))
}

/// [`with_part`] for a part that the rest can do without. If it cannot be read, `caveats` says so.
pub(super) fn with_side_part<T: Default>(
    archive: &mut Archive,
    path: &str,
    caveats: &mut Vec<String>,
    read: impl FnOnce(&mut Archive, Node, &Relationships) -> T,
) -> T {
    with_part(archive, path, read).unwrap_or_else(|error: Error| {
        caveats.push(format!("`{path}` was not read, as {error}"));
        T::default()
    })
}

/// The one branch of an `AlternateContent` to read. All of them show the same thing.
pub(super) fn alternative<'a, 'x>(content: Node<'a, 'x>) -> Option<Node<'a, 'x>> {
    let has_text = |branch: &Node| branch.find("t").is_some();
    content
        .elements()
        .find(has_text)
        .or(content.elements().next())
}
