//! Reads nodes and edges from the index, through the gate.

use notegraph_graph::{Edge, EdgeKind, Graph, Node, NodeKind};
use notegraph_indexer::{LinkRow, NoteMeta, Snapshot, sentence_around};
use notegraph_vault::path::{file_name, fold, is_note};
use notegraph_vault::{Gate, line_of, parse_note};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{EdgeFilter, classes_of};
use crate::view::View;
use crate::{ConnectionKind, Result};

/// The links in `notes`, less those to any other indexed note. Of a link's possible targets, the index
/// leaves only indexed notes for its caller to pass through the gate.
pub(crate) fn links_among(view: &View, notes: &[&NoteMeta]) -> Result<Vec<LinkRow>> {
    let ids: FxHashSet<_> = notes.iter().map(|note| note.id).collect();
    let mut rows = view.engine.index().links(&view.snapshot)?;
    rows.retain(|row| {
        ids.contains(&row.source)
            && dest_note(&view.snapshot, row).is_none_or(|dest| ids.contains(&dest.id))
    });
    Ok(rows)
}

fn dest_note<'s>(snapshot: &'s Snapshot, row: &LinkRow) -> Option<&'s NoteMeta> {
    snapshot.note_at(row.dest.as_deref()?)
}

/// The edges of some kinds.
pub(super) struct Source<'a> {
    view: &'a View<'a>,
    gate: Gate<'a>,
    kinds: &'a [EdgeKind],
    all_targets: bool,
}

impl<'a> Source<'a> {
    pub fn new(view: &'a View<'a>, filter: &'a EdgeFilter) -> Result<Self> {
        let kinds = if filter.kinds.is_empty() {
            &EdgeKind::WRITTEN[..]
        } else {
            &filter.kinds
        };
        Ok(Self {
            view,
            gate: view.engine.vault().gate()?,
            kinds,
            all_targets: filter.all_targets,
        })
    }

    /// Every link that a person wrote, wherever it leads.
    pub fn written(view: &'a View<'a>) -> Result<Self> {
        Ok(Self {
            view,
            gate: view.engine.vault().gate()?,
            kinds: &EdgeKind::WRITTEN,
            all_targets: true,
        })
    }

    /// The edges out of a node and into it. A walk goes on through notes and tags, and ends at anything else.
    pub fn around(&self, path: &str) -> Result<Vec<Edge>> {
        let Some(note) = self.view.snapshot.note_at(path) else {
            let is_tag = path.starts_with('#') && self.kinds.contains(&EdgeKind::Tag);
            let notes = self.view.snapshot.notes_within("").filter(|_| is_tag);
            let tagged = notes
                .flat_map(|note| self.tags(note))
                .filter(|edge| edge.to == path);
            return Ok(tagged
                .filter(|edge| self.gate.is_visible(&edge.from))
                .collect());
        };
        let mut edges = self.links_from(note)?;
        edges.extend(
            self.links_to(path)?
                .into_iter()
                .filter(|edge| edge.from != path),
        );
        edges.extend(self.inferred(note)?);
        edges.extend(self.tags(note));
        Ok(edges)
    }

    /// The links in a note, in the order written.
    pub fn links_from(&self, note: &NoteMeta) -> Result<Vec<Edge>> {
        let rows = self
            .view
            .engine
            .index()
            .links_from(&self.view.snapshot, note.id)?;
        let rows = rows.into_iter().filter(|row| {
            dest_note(&self.view.snapshot, row).is_none_or(|dest| self.gate.is_visible(&dest.path))
        });
        Ok(rows.filter_map(|row| self.link(row)).collect())
    }

    /// The links to a file, by the path of the note that holds them.
    pub fn links_to(&self, path: &str) -> Result<Vec<Edge>> {
        let rows = self
            .view
            .engine
            .index()
            .links_to(&self.view.snapshot, path)?;
        let mut edges: Vec<_> = rows.into_iter().filter_map(|row| self.link(row)).collect();
        edges.retain(|edge| self.gate.is_visible(&edge.from));
        edges.sort_by(|a, b| (&a.from, a.line).cmp(&(&b.from, b.line)));
        Ok(edges)
    }

    /// The edges out of `notes`, which have passed the gate.
    pub fn all_from(&self, notes: &[&NoteMeta]) -> Result<Vec<Edge>> {
        let mut edges = self.links_in(notes, |_| true)?;
        let unwritten = |note: &&NoteMeta| {
            let own = self
                .inferred(note)?
                .into_iter()
                .filter(|edge| edge.from == note.path);
            Ok(own.chain(self.tags(note)).collect())
        };
        edges.extend(
            notes
                .par_iter()
                .map(unwritten)
                .collect::<Result<Vec<Vec<_>>>>()?
                .into_iter()
                .flatten(),
        );
        Ok(edges)
    }

    /// The links in `notes` that lead to no file, or to no heading or block of one of `notes`.
    pub fn broken(&self, notes: &[&NoteMeta]) -> Result<Vec<Edge>> {
        let mut edges = self.links_in(notes, |row| row.dest.is_none())?;
        edges.extend(
            self.to_missing_parts(notes)?
                .into_iter()
                .filter_map(|row| self.link(row)),
        );
        edges.sort_by(|a, b| (&a.from, a.line).cmp(&(&b.from, b.line)));
        Ok(edges)
    }

    /// The index keeps neither fragments nor links within a note, so this parses the notes again.
    fn to_missing_parts(&self, notes: &[&NoteMeta]) -> Result<Vec<LinkRow>> {
        let parse = |note: &&NoteMeta| {
            let text = self
                .view
                .engine
                .index()
                .body(note.id)?
                .map(|body| body.text)
                .unwrap_or_default();
            let parsed = parse_note(&text);
            let fragments = parsed.fragments();
            Ok((note.path.clone(), (note.id, parsed.links, fragments, text)))
        };
        let notes = notes.par_iter().filter(|note| is_note(&note.path));
        let parsed = notes.map(parse).collect::<Result<FxHashMap<_, _>>>()?;
        let resolver = self.view.engine.vault().resolver();
        let mut rows = Vec::new();
        for (path, (source, links, _, text)) in &parsed {
            // Lines are counted on from the last broken link, which keeps a long note linear.
            let mut start = 0;
            let mut line = 1;
            rows.extend(links.iter().filter_map(|link| {
                let fragment = link.fragment.as_deref()?;
                let dest = resolver.resolve(&link.target, path)?;
                let (_, _, fragments, _) = parsed.get(dest)?;
                if fragments.contains(fragment) {
                    return None;
                }
                line += line_of(&text[start..], link.range.start - start) - 1;
                start = link.range.start;
                Some(LinkRow {
                    source: *source,
                    target_text: format!("{dest}#{fragment}"),
                    dest: None,
                    embed: link.embed,
                    relation: link.relation.clone(),
                    start,
                    line,
                    sentence: sentence_around(text, link.range.clone()).to_owned(),
                    canvas: None,
                })
            }));
        }
        Ok(rows)
    }

    fn links_in(&self, notes: &[&NoteMeta], keep: fn(&LinkRow) -> bool) -> Result<Vec<Edge>> {
        let rows = links_among(self.view, notes)?.into_iter().filter(keep);
        let mut edges: Vec<_> = rows.filter_map(|row| self.link(row)).collect();
        edges.sort_by(|a, b| a.from.cmp(&b.from));
        Ok(edges)
    }

    /// The graph of `nodes`, given with their depths, and of the ends of `edges`.
    pub fn graph(&self, nodes: Vec<(&str, Option<u32>)>, edges: Vec<Edge>) -> Result<Graph> {
        let mut paths = nodes;
        let mut seen: FxHashSet<&str> = paths.iter().map(|(path, _)| *path).collect();
        let ends = edges.iter().flat_map(|edge| [edge.from.as_str(), &edge.to]);
        paths.extend(
            ends.filter(|path| seen.insert(path))
                .map(|path| (path, None)),
        );
        let nodes = paths.into_par_iter().map(|(path, depth)| {
            Ok(Node {
                depth,
                ..self.node(path)?
            })
        });
        Ok(Graph::new(nodes.collect::<Result<Vec<_>>>()?, edges))
    }

    fn node(&self, path: &str) -> Result<Node> {
        if let Some(note) = self.view.snapshot.note_at(path) {
            let classes = classes_of(
                &self.view.engine.index().properties(note.id)?,
                path,
                &self.gate,
            );
            return Ok(Node {
                classes,
                ..Node::new(path, &note.title, NodeKind::Note)
            });
        }
        // A link to a folder leads nowhere, though the gate lets the folder through.
        Ok(match self.gate.resolve(&format!("/{path}"), "") {
            notegraph_vault::Resolved::Visible(_) => {
                Node::new(path, file_name(path), NodeKind::Attachment)
            }
            _ if path.starts_with('#') => Node::new(path, path, NodeKind::Tag),
            _ => Node::new(path, path, NodeKind::Missing),
        })
    }

    fn link(&self, row: LinkRow) -> Option<Edge> {
        let from = &self.view.snapshot.note(row.source)?.path;
        let kind = match (&row.relation, row.embed) {
            (Some(_), _) => EdgeKind::Relation,
            (None, true) => EdgeKind::Embed,
            (None, false) => EdgeKind::Link,
        };
        let is_note = dest_note(&self.view.snapshot, &row).is_some();
        let to = row.dest.unwrap_or(row.target_text);
        // A link to one of its own headings joins a note to nothing. Being its own parent is a fault to report.
        let is_wanted = self.kinds.contains(&kind)
            && (is_note || self.all_targets)
            && (to != *from || kind == EdgeKind::Relation);
        is_wanted.then(|| Edge {
            relation: row.relation,
            line: u32::try_from(row.line).ok(),
            sentence: Some(row.sentence),
            ..Edge::new(from, kind, to)
        })
    }

    /// Mentions, both ways, and shared phrases. A phrase has no direction, and is stated from the earlier path.
    fn inferred(&self, note: &NoteMeta) -> Result<Vec<Edge>> {
        if !self
            .kinds
            .iter()
            .any(|kind| matches!(kind, EdgeKind::Mention | EdgeKind::Phrase))
        {
            return Ok(Vec::new());
        }
        let mut edges = Vec::new();
        let mut joined = FxHashSet::default();
        for found in self.view.edges(note)?.iter() {
            let kind = match found.kind {
                ConnectionKind::Mention => EdgeKind::Mention,
                ConnectionKind::Phrase => EdgeKind::Phrase,
                _ => continue,
            };
            let is_new =
                self.kinds.contains(&kind) && joined.insert((found.other, kind, found.inward));
            let Some(other) = self.view.visible(found.other).filter(|_| is_new) else {
                continue;
            };
            let inward = found.inward || (kind == EdgeKind::Phrase && other.path < note.path);
            let (from, to) = if inward {
                (&other.path, &note.path)
            } else {
                (&note.path, &other.path)
            };
            edges.push(Edge {
                sentence: Some(self.view.sentence_of(found)?),
                ..Edge::new(from, kind, to)
            });
        }
        edges.sort();
        Ok(edges)
    }

    fn tags(&self, note: &'a NoteMeta) -> impl Iterator<Item = Edge> {
        let tags = note
            .tags
            .iter()
            .filter(|_| self.kinds.contains(&EdgeKind::Tag));
        tags.map(|tag| Edge::new(&note.path, EdgeKind::Tag, format!("#{}", fold(tag))))
    }
}
