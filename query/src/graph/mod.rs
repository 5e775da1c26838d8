//! Questions about the graph. Those about one note read only the edges that they pass.

mod ontology;
mod requests;
mod source;
#[cfg(test)]
mod tests;

use notegraph_graph::export::{Format, render};
use notegraph_graph::{Direction, Edge, Follow, Graph, Node, NodeKind, Walk};
use notegraph_vault::Resolved;
pub use requests::{
    ClassUse, EdgeFilter, Export, ExportRequest, NeighborsRequest, PathRequest, RelationUse,
    Subgraph, VaultOntology,
};
use rustc_hash::{FxHashMap, FxHashSet};
use source::Source;

use crate::topics::{TopicsRequest, list_topics, topic_members};
use crate::view::View;
use crate::{Engine, Error, Result};

impl Engine {
    /// A note and those around it, nearest first.
    pub fn neighbors(&self, request: &NeighborsRequest) -> Result<Subgraph> {
        let view = View::of(self)?;
        let start = &view.resolve_note(&request.note)?.into_inner().path;
        let (source, limit) = (
            Source::new(&view, &request.edges),
            request.limit.unwrap_or(usize::MAX),
        );
        let class = request
            .class
            .as_deref()
            .map(|class| view.members_of(class))
            .transpose()?;
        let walk_limit = if class.is_some() { usize::MAX } else { limit };
        let mut walk =
            view.follow(&request.edges)
                .neighbors(start, request.depth, walk_limit, |path| source.around(path))?;
        if let Some(class) = class {
            walk.reached
                .retain(|(path, depth)| *depth == 0 || class.contains(path.as_str()));
            walk.truncated = walk.reached.len() - 1 > limit;
            walk.reached.truncate(limit.saturating_add(1));
            let kept: FxHashSet<_> = walk.reached.iter().map(|(path, _)| path).collect();
            walk.edges
                .retain(|edge| kept.contains(&edge.from) && kept.contains(&edge.to));
        }
        let truncated = walk.truncated;
        let graph = walked(&source, walk)?;
        Ok(Subgraph {
            cycles: graph.cycles(&view.ontology()),
            truncated,
            ..graph.into()
        })
    }

    /// A shortest path: its notes in order, and an edge for each step. Empty if there is none.
    pub fn path(&self, request: &PathRequest) -> Result<Subgraph> {
        let view = View::of(self)?;
        let (from, to) = (
            view.resolve_note(&request.from)?,
            view.resolve_note(&request.to)?,
        );
        let source = Source::new(&view, &request.edges);
        let walk = view
            .follow(&request.edges)
            .path(&from.path, &to.path, |path| source.around(path))?;
        Ok(walked(&source, walk.unwrap_or_default())?.into())
    }

    /// The links in a note, in the order written, those to attachments and to missing notes too.
    pub fn links(&self, note: &str) -> Result<Subgraph> {
        let view = View::of(self)?;
        let (note, source) = (view.resolve_note(note)?, Source::written(&view));
        Ok(source
            .graph(
                vec![(note.path.as_str(), Some(0))],
                source.links_from(note)?,
            )?
            .into())
    }

    /// The links to a note or an attachment.
    pub fn backlinks(&self, name: &str) -> Result<Subgraph> {
        let view = View::of(self)?;
        let path = match (view.resolve_note(name), self.vault().resolve(name, "")) {
            (Err(Error::NoteNotFound { .. }), Resolved::Visible(attachment)) => attachment,
            (note, _) => note?.path.clone(),
        };
        let source = Source::written(&view);
        Ok(source
            .graph(vec![(path.as_str(), Some(0))], source.links_to(&path)?)?
            .into())
    }

    /// The notes with no link to or from another note, templates and daily notes aside.
    pub fn orphans(&self) -> Result<Subgraph> {
        let view = View::of(self)?;
        let graph = view.whole_graph(&EdgeFilter::default())?;
        let nodes = graph
            .orphans()
            .filter(|node| !view.config.is_template(&node.path))
            .filter(|node| !view.config.is_daily(&node.path))
            .cloned()
            .collect();
        Ok(Subgraph {
            nodes,
            ..Subgraph::default()
        })
    }

    /// The links that lead nowhere. Those in templates are placeholders, and are left out.
    pub fn broken_links(&self) -> Result<Subgraph> {
        let view = View::of(self)?;
        let source = Source::written(&view);
        let mut notes = view.searcher.visible_notes();
        notes.retain(|note| !view.config.is_template(&note.path));
        Ok(source.graph(Vec::new(), source.broken(&notes)?)?.into())
    }

    /// The graph, or a part of it, as the content of a file.
    pub fn export_graph(&self, request: &ExportRequest) -> Result<Export> {
        let view = View::of(self)?;
        let (mut nodes, edges) = match request.note.clone() {
            Some(note) => {
                let edges = request.edges.clone();
                let around = self.neighbors(&NeighborsRequest {
                    note,
                    edges,
                    depth: request.depth,
                    class: None,
                    limit: None,
                })?;
                (around.nodes, around.edges)
            }
            None => view.whole_graph(&request.edges)?.into_parts(),
        };
        let mut keep_notes = |paths: FxHashSet<&str>| {
            nodes.retain(|node| {
                node.kind != NodeKind::Note
                    || node.depth == Some(0)
                    || paths.contains(node.path.as_str())
            });
        };
        if let Some(topic) = &request.topic {
            keep_notes(
                topic_members(&view, topic)?
                    .iter()
                    .map(String::as_str)
                    .collect(),
            );
        }
        if let Some(class) = &request.class {
            keep_notes(view.members_of(class)?);
        }
        drop_loose_ends(&mut nodes, &edges);
        if matches!(request.format, Format::Canvas | Format::Graphml) && request.note.is_none() {
            name_topics(&view, &mut nodes, request.topic.clone())?;
        }
        let mut graph = Graph::new(nodes, edges);
        if let Some(limit) = request.limit {
            graph.keep_best(limit);
        }
        Ok(Export {
            text: render(&graph, request.format),
            nodes: graph.nodes().count(),
            edges: graph.edges().count(),
        })
    }
}

/// Gives each node its topic; within one topic, its subtopic.
fn name_topics(view: &View, nodes: &mut [Node], within: Option<String>) -> Result<()> {
    let is_within = within.is_some();
    let topics = list_topics(
        view,
        &TopicsRequest {
            topic: within,
            ..Default::default()
        },
    )?
    .topics;
    let topics = if is_within && !topics[0].subtopics.is_empty() {
        &topics[0].subtopics
    } else {
        &topics
    };
    let labels: FxHashMap<_, _> = topics
        .iter()
        .flat_map(|topic| topic.notes.iter().map(|path| (path, &topic.label)))
        .collect();
    for node in nodes {
        node.topic = labels.get(&node.path).map(|&label| label.clone());
    }
    Ok(())
}

impl View<'_> {
    fn follow(&self, filter: &EdgeFilter) -> Follow {
        Follow::new(&self.ontology(), &filter.relations, filter.direction)
    }

    /// Every note and its edges; for a filter by relation, only the notes that those join.
    fn whole_graph(&self, filter: &EdgeFilter) -> Result<Graph> {
        let (source, notes) = (Source::new(self, filter), self.searcher.visible_notes());
        let follow = Follow::new(&self.ontology(), &filter.relations, Some(Direction::Both));
        let mut edges = source.all_from(&notes)?;
        edges.retain(|edge| follow.allows(edge));
        let listed = notes.iter().filter(|_| filter.relations.is_empty());
        source.graph(
            listed.map(|note| (note.path.as_str(), None)).collect(),
            edges,
        )
    }
}

fn walked(source: &Source, walk: Walk) -> Result<Graph> {
    source.graph(
        walk.reached
            .iter()
            .map(|(path, depth)| (path.as_str(), Some(*depth)))
            .collect(),
        walk.edges,
    )
}

/// Removes the tags, attachments and missing notes that no remaining note points at.
fn drop_loose_ends(nodes: &mut Vec<Node>, edges: &[Edge]) {
    let kept: FxHashSet<_> = nodes.iter().map(|node| &node.path).collect();
    let targets: FxHashSet<_> = edges
        .iter()
        .filter(|edge| kept.contains(&edge.from))
        .map(|edge| &edge.to)
        .collect();
    nodes.retain(|node| node.kind == NodeKind::Note || targets.contains(&node.path));
}
