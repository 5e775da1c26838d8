//! The edges at one note: links, relations, mentions and shared rare phrases.
//!
//! Only links are stored. A mention or a shared phrase depends on what all other notes are called
//! and say, so it is read from the names and the keyword index when it is needed, and is never stale.

use std::sync::Arc;

use notegraph_indexer::{Field, LinkRow, NoteId, NoteMeta, phrases, sentence_around, words};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::Engine;
use crate::error::Result;
use crate::names::names_in;
use crate::view::View;

/// A name or link target in more notes than this says little about any of them, and makes no edge inward.
pub(crate) const MAX_SHARING: usize = 64;
/// A phrase in more notes than this is not rare.
const MAX_PHRASE_NOTES: usize = 24;
/// How much of a note is read for mentions and phrases, and how many of its links are followed.
const MAX_BYTES: usize = 32 << 10;
const MAX_LINKS: usize = 200;

/// What made an edge.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ConnectionKind {
    /// A link.
    Link,
    /// An embed.
    Embed,
    /// A link that is the value of a property or inline field.
    Relation,
    /// One note's name in the other's text.
    Mention,
    /// A rare capitalised phrase in both.
    Phrase,
}

/// An edge as seen from one of its notes.
#[derive(Debug, Clone)]
pub(crate) struct Edge {
    pub other: NoteId,
    pub kind: ConnectionKind,
    /// Whether the other note holds the link or the mention.
    pub inward: bool,
    /// The relation, name or phrase.
    pub label: Arc<str>,
    /// The sentence that made it. Empty for an inward mention, which only the other's text can give.
    pub sentence: Arc<str>,
    /// How many notes share its target, name or phrase.
    pub sharing: usize,
    /// How many notes the name could mean.
    pub meanings: usize,
}

/// An edge between a note and another, with the sentence that made it.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Connection {
    /// The other note.
    pub path: String,
    /// What made the edge.
    pub kind: ConnectionKind,
    /// Whether the other note holds the link or the mention.
    pub inward: bool,
    /// The relation, name or phrase.
    pub label: String,
    /// The sentence that made it.
    pub sentence: String,
}

impl Engine {
    /// The mentions, both ways, and the shared rare phrases of a note.
    pub fn mentions(&self, id: NoteId) -> Result<Vec<Connection>> {
        let view = self.view()?;
        let Some(note) = view.visible(id) else {
            return Ok(Vec::new());
        };
        let edges = view.edges(note)?;
        let unlinked = edges
            .iter()
            .filter(|edge| matches!(edge.kind, ConnectionKind::Mention | ConnectionKind::Phrase));
        let connect = |(edge, other): (&Edge, &NoteMeta)| {
            let (path, label) = (other.path.clone(), edge.label.to_string());
            Ok(Connection {
                path,
                kind: edge.kind,
                inward: edge.inward,
                label,
                sentence: view.sentence_of(edge)?,
            })
        };
        unlinked
            .filter_map(|edge| Some((edge, view.visible(edge.other)?)))
            .map(connect)
            .collect()
    }
}

impl View<'_> {
    /// Every edge at `note`. Two notes may be joined by several.
    pub fn edges(&self, note: &NoteMeta) -> Result<Arc<Vec<Edge>>> {
        self.engine.edges.get(
            self.snapshot.generation.min(self.keywords.generation()),
            note.id,
            || {
                let body = self.body(note.id)?;
                let text = &body.text[..body.text.floor_char_boundary(MAX_BYTES)];
                let mut edges = self.link_edges(note)?;
                self.add_mentions(note, text, &mut edges)?;
                self.add_phrases(text, &mut edges)?;
                edges.retain(|edge| edge.other != note.id);
                Ok(edges)
            },
        )
    }

    /// The sentence that made an edge.
    pub fn sentence_of(&self, edge: &Edge) -> Result<String> {
        if !edge.sentence.is_empty() {
            return Ok(edge.sentence.to_string());
        }
        let text = self.body(edge.other)?.text;
        let (found, name) = (words(&text), words(&edge.label));
        let mut places = found.windows(name.len().max(1));
        let place = places.find(|place| {
            place
                .iter()
                .map(|word| &word.term)
                .eq(name.iter().map(|word| &word.term))
        });
        Ok(place
            .map_or("", |place| sentence_around(&text, place[0].range.clone()))
            .to_owned())
    }

    /// The edges that links make, outward and inward.
    pub fn link_edges(&self, note: &NoteMeta) -> Result<Vec<Edge>> {
        let (index, snapshot) = (self.engine.index(), &self.snapshot);
        let outward = index.links_from(snapshot, note.id)?.into_iter();
        let outward =
            outward.filter_map(|link| Some((snapshot.note_at(link.dest.as_ref()?)?, link)));
        let outward: Vec<_> = outward.take(MAX_LINKS).collect();
        let paths: Vec<&str> = outward
            .iter()
            .map(|(other, _)| *other)
            .chain([note])
            .map(|note| note.path.as_str())
            .collect();
        let counts = index.linker_counts(&paths, MAX_SHARING as u32 + 1)?;
        let edge = |other, link: LinkRow, inward, sharing: u32| {
            let kind = match (&link.relation, link.embed) {
                (Some(_), _) => ConnectionKind::Relation,
                (None, true) => ConnectionKind::Embed,
                (None, false) => ConnectionKind::Link,
            };
            let label = link.relation.unwrap_or(link.target_text).into();
            Edge {
                other,
                kind,
                inward,
                label,
                sentence: link.sentence.into(),
                sharing: sharing as usize,
                meanings: 1,
            }
        };
        let mut edges: Vec<_> = outward
            .into_iter()
            .zip(&counts)
            .map(|((other, link), &count)| edge(other.id, link, false, count))
            .collect();
        if let Some(&count) = counts
            .last()
            .filter(|&&count| count as usize <= MAX_SHARING)
        {
            edges.extend(
                index
                    .links_to(snapshot, &note.path)?
                    .into_iter()
                    .map(|link| edge(link.source, link, true, count)),
            );
        }
        Ok(edges)
    }

    /// The notes whose text has `name`, up to one more than [`MAX_SHARING`].
    pub fn holders(&self, name: &str) -> Result<Arc<Vec<NoteId>>> {
        self.engine
            .name_holders
            .get(self.keywords.generation(), name.to_lowercase(), || {
                Ok(self.keywords.phrase(name, MAX_SHARING + 1)?)
            })
    }

    fn add_mentions(&self, note: &NoteMeta, text: &str, edges: &mut Vec<Edge>) -> Result<()> {
        let mention = |other, inward, label: &Arc<str>, sentence: &Arc<str>, sharing, meanings| {
            let (label, sentence) = (label.clone(), sentence.clone());
            Edge {
                other,
                kind: ConnectionKind::Mention,
                inward,
                label,
                sentence,
                sharing,
                meanings,
            }
        };
        // A link's own words would mention its target again.
        let mut seen: FxHashSet<NoteId> = edges
            .iter()
            .filter(|edge| !edge.inward)
            .map(|edge| edge.other)
            .collect();
        let named = names_in(&self.snapshot, text)
            .into_iter()
            .filter(|named| named.notes.len() <= 8);
        for named in named.take(4 * MAX_LINKS) {
            let fresh: Vec<_> = named
                .notes
                .iter()
                .filter(|&&other| other != note.id && seen.insert(other))
                .collect();
            if !fresh.is_empty() {
                let label: Arc<str> = text[named.range.clone()].into();
                let (sentence, sharing) = (
                    sentence_around(text, named.range).into(),
                    self.holders(&label)?.len(),
                );
                edges.extend(fresh.into_iter().map(|&other| {
                    mention(other, false, &label, &sentence, sharing, named.notes.len())
                }));
            }
        }
        let mut seen: FxHashSet<NoteId> = edges
            .iter()
            .filter(|edge| edge.inward)
            .map(|edge| edge.other)
            .collect();
        for name in note.spoken_names().filter(|name| name.len() > 2).take(12) {
            let (holders, meanings) = (self.holders(&name)?, self.snapshot.named(&name).len());
            if holders.len() <= MAX_SHARING {
                let (label, none) = (name.into(), "".into());
                let fresh = holders.iter().filter(|&&other| seen.insert(other));
                edges
                    .extend(fresh.map(|&other| {
                        mention(other, true, &label, &none, holders.len(), meanings)
                    }));
            }
        }
        Ok(())
    }

    fn add_phrases(&self, text: &str, edges: &mut Vec<Edge>) -> Result<()> {
        let mut seen = FxHashSet::default();
        for (range, key) in phrases(text)
            .into_iter()
            .filter(|(_, key)| seen.insert(key.clone()))
            .take(MAX_LINKS)
        {
            if !(2..=2 * MAX_PHRASE_NOTES)
                .contains(&(self.keywords.frequency(Field::Phrases, &key) as usize))
            {
                continue;
            }
            let holders = self.keywords.postings(Field::Phrases, &key)?;
            if holders.len() <= MAX_PHRASE_NOTES {
                let (label, sentence): (Arc<str>, Arc<str>) = (
                    text[range.clone()].into(),
                    sentence_around(text, range).into(),
                );
                edges.extend(holders.iter().map(|&(other, _)| {
                    let (label, sentence) = (label.clone(), sentence.clone());
                    Edge {
                        other,
                        kind: ConnectionKind::Phrase,
                        inward: false,
                        label,
                        sentence,
                        sharing: holders.len(),
                        meanings: 1,
                    }
                }));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use notegraph_indexer::testing::Scratch;

    use super::*;

    #[test]
    fn a_link_past_the_limit_makes_no_edge() {
        let vault = Scratch::new(&[("Near.md", "Mud."), ("Far.md", "Ash.")]);
        vault.write("Hub.md", "[[Near]]\n".repeat(200) + "[[Far]]");
        let engine = Engine::open_with(&vault.root(), &vault.home(), vault.options()).unwrap();
        engine.refresh_text().unwrap();
        let view = engine.view().unwrap();
        let [hub, near] = ["Hub", "Near"].map(|name| view.resolve_note(name).unwrap());
        let others: Vec<_> = view
            .link_edges(hub)
            .unwrap()
            .iter()
            .map(|edge| edge.other)
            .collect();
        assert_eq!(others, [near.id; 200]);
    }
}
