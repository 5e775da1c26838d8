//! Reads nodes and edges from the index, through the gate.

use notegraph_graph::{Edge, EdgeKind, Graph, Node, NodeKind};
use notegraph_indexer::{LinkRow, NoteMeta, Searcher, VisibleNote};
use notegraph_vault::path::{file_name, fold, is_note};
use notegraph_vault::{Resolved, parse_note};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::EdgeFilter;
use crate::classes::classes_of;
use crate::error::Result;
use crate::view::View;

/// The edges of some kinds.
pub(super) struct Source<'a> {
    view: &'a View<'a>,
    searcher: &'a Searcher<'a>,
    kinds: &'a [EdgeKind],
    all_targets: bool,
}

impl<'a> Source<'a> {
    pub fn new(view: &'a View<'a>, filter: &'a EdgeFilter) -> Self {
        let kinds = match filter.kinds.is_empty() {
            true => &EdgeKind::WRITTEN[..],
            false => &filter.kinds,
        };
        Self {
            kinds,
            all_targets: filter.all_targets,
            ..Self::written(view)
        }
    }

    /// Every link that a person wrote, wherever it leads.
    pub fn written(view: &'a View<'a>) -> Self {
        Self {
            view,
            searcher: &view.searcher,
            kinds: &EdgeKind::WRITTEN,
            all_targets: true,
        }
    }

    /// The edges out of a node and into it. A walk goes on through notes and tags, and ends at anything else.
    pub fn around(&self, path: &str) -> Result<Vec<Edge>> {
        let Some(note) = self.searcher.visible_at(path) else {
            return Ok(self.tagged_with(path));
        };
        let mut edges = self.links_from(note)?;
        let inward = self.links_to(path)?.into_iter();
        edges.extend(inward.filter(|edge| edge.from != path));
        edges.extend(self.inferred(note)?);
        edges.extend(self.tags(&note));
        Ok(edges)
    }

    /// The links in a note, in the order written.
    pub fn links_from(&self, note: VisibleNote) -> Result<Vec<Edge>> {
        let rows = self.searcher.links_from(note)?;
        Ok(rows.into_iter().filter_map(|row| self.link(row)).collect())
    }

    /// The links to a file, by the path of the note that holds them.
    pub fn links_to(&self, path: &str) -> Result<Vec<Edge>> {
        Ok(self.by_place(self.searcher.links_to(path)?))
    }

    /// The edges out of `notes`, which are all the visible ones.
    pub fn all_from(&self, notes: &[VisibleNote]) -> Result<Vec<Edge>> {
        let mut edges = self.by_note(self.searcher.links(notes, |row| !row.is_internal())?);
        let unwritten = |note: &VisibleNote| {
            let inferred = self.inferred(*note)?.into_iter();
            let own = inferred.filter(|edge| edge.from == note.path);
            Ok(own.chain(self.tags(note)).collect())
        };
        let unwritten: Vec<Vec<Edge>> = notes.par_iter().map(unwritten).collect::<Result<_>>()?;
        edges.extend(unwritten.into_iter().flatten());
        Ok(edges)
    }

    /// The typed links of the whole vault.
    pub fn relations(&self) -> Result<Vec<Edge>> {
        Ok(self.by_note(self.searcher.typed_links()?))
    }

    /// The links in `notes` that lead to no file, or to no heading or block of one of `notes`.
    pub fn broken(&self, notes: &[VisibleNote]) -> Result<Vec<Edge>> {
        let by_id: FxHashMap<_, _> = notes.iter().map(|note| (note.id, *note)).collect();
        let may_be_broken = |row: &LinkRow| {
            by_id.contains_key(&row.source) && (row.dest.is_none() || row.fragment.is_some())
        };
        let mut broken = Vec::new();
        let mut to_parts: FxHashMap<_, Vec<LinkRow>> = FxHashMap::default();
        for row in self.searcher.links(notes, may_be_broken)? {
            let Some(dest) = &row.dest else {
                broken.push(row);
                continue;
            };
            let dest = self.view.catalog.id_at(dest).filter(|_| is_note(dest));
            if let Some(dest) = dest.filter(|id| by_id.contains_key(id)) {
                to_parts.entry(dest).or_default().push(row);
            }
        }
        let to_missing_parts = to_parts
            .into_par_iter()
            .map(|(dest, rows)| self.to_missing_parts(by_id[&dest], rows))
            .collect::<Result<Vec<_>>>()?;
        broken.extend(to_missing_parts.into_iter().flatten());
        broken.sort_by_key(|row| row.start);
        Ok(self.by_place(broken))
    }

    /// Those of the links to `dest` that name a heading or block which it lacks.
    fn to_missing_parts(&self, dest: VisibleNote, rows: Vec<LinkRow>) -> Result<Vec<LinkRow>> {
        let fragments = parse_note(&self.searcher.text(dest)?).fragments();
        let missing = rows.into_iter().filter_map(|row| {
            let fragment = row.fragment.as_ref().filter(|it| !fragments.contains(it))?;
            Some(LinkRow {
                target_text: format!("{}#{fragment}", dest.path),
                dest: None,
                ..row
            })
        });
        Ok(missing.collect())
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
        let node = |(path, depth)| {
            Ok(Node {
                depth,
                ..self.node(path)?
            })
        };
        let nodes: Vec<Node> = paths.into_par_iter().map(node).collect::<Result<_>>()?;
        Ok(Graph::new(nodes, edges))
    }

    fn node(&self, path: &str) -> Result<Node> {
        let gate = self.searcher.gate();
        if let Some(note) = self.searcher.visible_at(path) {
            return Ok(Node {
                classes: classes_of(&self.searcher.properties(note)?, path, gate),
                ..Node::new(path, &note.title, NodeKind::Note)
            });
        }
        // A link to a folder leads nowhere, though the gate lets the folder through.
        Ok(match gate.resolve(&format!("/{path}"), "") {
            Resolved::Visible(_) => Node::new(path, file_name(path), NodeKind::Attachment),
            _ if path.starts_with('#') => Node::new(path, path, NodeKind::Tag),
            _ => Node::new(path, path, NodeKind::Missing),
        })
    }

    /// As edges, by the path of the note that holds them.
    fn by_note(&self, rows: Vec<LinkRow>) -> Vec<Edge> {
        let mut edges: Vec<_> = rows.into_iter().filter_map(|row| self.link(row)).collect();
        edges.sort_by(|a, b| a.from.cmp(&b.from));
        edges
    }

    /// As edges, by path and then by line.
    fn by_place(&self, mut rows: Vec<LinkRow>) -> Vec<Edge> {
        rows.sort_by_key(|row| row.line);
        self.by_note(rows)
    }

    fn link(&self, row: LinkRow) -> Option<Edge> {
        let catalog = &self.view.catalog;
        let from = &catalog.note(row.source)?.path;
        let kind = EdgeKind::of_link(row.relation.is_some(), row.embed);
        let is_indexed = row
            .dest
            .as_ref()
            .is_some_and(|dest| catalog.id_at(dest).is_some());
        let to = row.dest.unwrap_or(row.target_text);
        // A link to one of its own headings joins a note to nothing. Being its own parent is a fault to report.
        let is_wanted = self.kinds.contains(&kind)
            && (is_indexed || self.all_targets)
            && (to != *from || kind == EdgeKind::Relation);
        is_wanted.then(|| Edge {
            relation: row.relation,
            line: u32::try_from(row.line).ok(),
            sentence: Some(row.sentence),
            ..Edge::new(from, kind, to)
        })
    }

    /// Mentions, both ways, and shared phrases. A phrase has no direction, and is stated from the earlier path.
    fn inferred(&self, note: VisibleNote) -> Result<Vec<Edge>> {
        let is_inferred = |kind: &EdgeKind| matches!(kind, EdgeKind::Mention | EdgeKind::Phrase);
        if !self.kinds.iter().any(is_inferred) {
            return Ok(Vec::new());
        }
        let mut edges = Vec::new();
        let mut joined = FxHashSet::default();
        for found in self.view.neighbours(note)?.iter() {
            let kind = found.kind;
            let is_wanted = is_inferred(&kind) && self.kinds.contains(&kind);
            if !is_wanted || !joined.insert((found.note, kind, found.inward)) {
                continue;
            }
            let Some(other) = self.view.visible(found.note) else {
                continue;
            };
            let inward = found.inward || (kind == EdgeKind::Phrase && other.path < note.path);
            let edge = match inward {
                true => Edge::new(&other.path, kind, &note.path),
                false => Edge::new(&note.path, kind, &other.path),
            };
            edges.push(Edge {
                sentence: Some(self.searcher.quote(found, other)?.sentence),
                ..edge
            });
        }
        edges.sort();
        Ok(edges)
    }

    fn tags<'n>(&'n self, note: &'n NoteMeta) -> impl Iterator<Item = Edge> {
        let tags = note
            .tags
            .iter()
            .filter(|_| self.kinds.contains(&EdgeKind::Tag));
        tags.map(|tag| Edge::new(&note.path, EdgeKind::Tag, format!("#{}", fold(tag))))
    }

    /// The edges from each visible note to `tag`, which is written with its `#`.
    fn tagged_with(&self, tag: &str) -> Vec<Edge> {
        if !tag.starts_with('#') || !self.kinds.contains(&EdgeKind::Tag) {
            return Vec::new();
        }
        let notes = self.view.catalog.notes_within("");
        let edges = notes.flat_map(|note| self.tags(note));
        let is_visible = |edge: &Edge| self.searcher.visible_at(&edge.from).is_some();
        edges
            .filter(|edge| edge.to == tag && is_visible(edge))
            .collect()
    }
}
