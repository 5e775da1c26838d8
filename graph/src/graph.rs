//! Nodes, edges, and the questions that need all of them at once.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Ontology;

/// What a node stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum NodeKind {
    /// An indexed note.
    Note,
    /// Any other file of the vault.
    Attachment,
    /// The target of a link that leads nowhere yet.
    Missing,
    /// A tag.
    Tag,
}

impl NodeKind {
    /// The name used in JSON and in exports.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Attachment => "attachment",
            Self::Missing => "missing",
            Self::Tag => "tag",
        }
    }
}

/// A note, or something that a note points at.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Node {
    /// The file's path; for a missing note, the link's target as written; for a tag, `#name`.
    pub path: String,
    /// The name to show.
    pub title: String,
    /// What the node stands for.
    pub kind: NodeKind,
    /// The note's classes, from its `type` and `categories` properties.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub classes: Vec<String>,
    /// Steps from the note at which a walk began.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub depth: Option<u32>,
    /// The label of the note's top-level topic.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub topic: Option<String>,
}

impl Node {
    /// A node with no class, depth or topic.
    pub fn new(path: impl Into<String>, title: impl Into<String>, kind: NodeKind) -> Self {
        Self {
            path: path.into(),
            title: title.into(),
            kind,
            classes: Vec::new(),
            depth: None,
            topic: None,
        }
    }
}

/// What made an edge.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum EdgeKind {
    /// A link in a property or an inline field, whose name is the relation.
    Relation,
    /// A plain link.
    Link,
    /// An embed.
    Embed,
    /// One note's name in another's text.
    Mention,
    /// A rare phrase that two notes share.
    Phrase,
    /// A note's tag.
    Tag,
}

impl EdgeKind {
    /// Every kind.
    pub const ALL: [Self; 6] = [
        Self::Relation,
        Self::Link,
        Self::Embed,
        Self::Mention,
        Self::Phrase,
        Self::Tag,
    ];
    /// The kinds that a person made by writing a link.
    pub const WRITTEN: [Self; 3] = [Self::Relation, Self::Link, Self::Embed];

    /// The kind of a written link.
    pub fn of_link(has_relation: bool, embeds: bool) -> Self {
        match (has_relation, embeds) {
            (true, _) => Self::Relation,
            (false, true) => Self::Embed,
            (false, false) => Self::Link,
        }
    }

    /// The name used in JSON and in exports.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Relation => "relation",
            Self::Link => "link",
            Self::Embed => "embed",
            Self::Mention => "mention",
            Self::Phrase => "phrase",
            Self::Tag => "tag",
        }
    }
}

/// An edge, pointing the way that it was written.
#[derive(
    Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub struct Edge {
    /// The note whose text made the edge.
    pub from: String,
    /// The node that it points at.
    pub to: String,
    /// What made it.
    pub kind: EdgeKind,
    /// The name of a typed relation.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub relation: Option<String>,
    /// The line in `from`, counted from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// The sentence that made it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sentence: Option<String>,
}

impl Edge {
    /// An edge with no relation, line or sentence.
    pub fn new(from: impl Into<String>, kind: EdgeKind, to: impl Into<String>) -> Self {
        Self {
            from: from.into(),
            to: to.into(),
            kind,
            relation: None,
            line: None,
            sentence: None,
        }
    }

    /// A typed relation: `from` has the property `relation`, which links to `to`.
    pub fn typed(
        from: impl Into<String>,
        relation: impl Into<String>,
        to: impl Into<String>,
    ) -> Self {
        Self {
            relation: Some(relation.into()),
            ..Self::new(from, EdgeKind::Relation, to)
        }
    }

    /// Whether either end is `path`.
    pub fn touches(&self, path: &str) -> bool {
        self.from == path || self.to == path
    }

    /// The relation's name, else the kind's.
    pub fn label(&self) -> &str {
        self.relation.as_deref().unwrap_or(self.kind.as_str())
    }
}

/// Notes that a hierarchy puts above themselves.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Cycle {
    /// The transitive relation that loops.
    pub relation: String,
    /// The notes that it leads from each to every other.
    pub notes: Vec<String>,
}

/// A directed multigraph whose nodes are keyed by path. Nodes and edges keep the order given.
#[derive(Debug, Default)]
pub struct Graph {
    pub(crate) inner: DiGraph<Node, Edge>,
}

impl Graph {
    /// Builds a graph. An edge with an end that is not among `nodes` is left out.
    pub fn new(
        nodes: impl IntoIterator<Item = Node>,
        edges: impl IntoIterator<Item = Edge>,
    ) -> Self {
        let mut inner = DiGraph::new();
        let mut by_path = FxHashMap::default();
        for node in nodes {
            by_path
                .entry(node.path.clone())
                .or_insert_with(|| inner.add_node(node));
        }
        for edge in edges {
            if let (Some(&from), Some(&to)) = (by_path.get(&edge.from), by_path.get(&edge.to)) {
                inner.add_edge(from, to, edge);
            }
        }
        Self { inner }
    }

    /// Every node.
    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.inner.node_weights()
    }

    /// Every edge.
    pub fn edges(&self) -> impl Iterator<Item = &Edge> {
        self.inner.edge_weights()
    }

    /// Takes the graph apart.
    pub fn into_parts(self) -> (Vec<Node>, Vec<Edge>) {
        let (nodes, edges) = self.inner.into_nodes_edges();
        (
            nodes.into_iter().map(|n| n.weight).collect(),
            edges.into_iter().map(|e| e.weight).collect(),
        )
    }

    /// Notes with no edge to or from another note.
    pub fn orphans(&self) -> impl Iterator<Item = &Node> {
        let is_note = |index: NodeIndex| self.inner[index].kind == NodeKind::Note;
        self.inner
            .node_indices()
            .filter(move |&n| {
                is_note(n)
                    && !self
                        .inner
                        .neighbors_undirected(n)
                        .any(|m| m != n && is_note(m))
            })
            .map(|index| &self.inner[index])
    }

    /// Keeps the `limit` nodes nearest the start of a walk, and among equals the best connected.
    pub fn keep_best(&mut self, limit: usize) {
        let mut ranked: Vec<_> = self.inner.node_indices().collect();
        ranked.sort_by_cached_key(|&n| (self.inner[n].depth, Reverse(self.degree(n))));
        let mut kept = vec![false; ranked.len()];
        for index in ranked.into_iter().take(limit) {
            kept[index.index()] = true;
        }
        self.inner = self.inner.filter_map(
            |n, node| kept[n.index()].then(|| node.clone()),
            |_, edge| Some(edge.clone()),
        );
    }

    pub(crate) fn degree(&self, index: NodeIndex) -> usize {
        self.inner.neighbors_undirected(index).count()
    }

    /// Loops in each hierarchy. `A up B` together with `B down A` says one thing twice and is no loop.
    pub fn cycles(&self, ontology: &Ontology) -> Vec<Cycle> {
        let mut hierarchies: BTreeMap<&str, DiGraphMap<&str, ()>> = BTreeMap::new();
        for edge in self.edges() {
            if let Some((name, forward)) = edge
                .relation
                .as_deref()
                .and_then(|name| ontology.hierarchy(name))
            {
                let (from, to) = if forward {
                    (&edge.from, &edge.to)
                } else {
                    (&edge.to, &edge.from)
                };
                hierarchies.entry(name).or_default().add_edge(from, to, ());
            }
        }
        let mut cycles = Vec::new();
        for (relation, hierarchy) in hierarchies {
            // Kosaraju's, because petgraph's Tarjan recurses and a long chain would overflow the stack.
            for mut notes in kosaraju_scc(&hierarchy) {
                if notes.len() > 1 || hierarchy.contains_edge(notes[0], notes[0]) {
                    notes.sort_unstable();
                    let notes = notes.into_iter().map(str::to_owned).collect();
                    cycles.push(Cycle {
                        relation: relation.to_owned(),
                        notes,
                    });
                }
            }
        }
        cycles.sort_by(|a, b| (&a.relation, &a.notes).cmp(&(&b.relation, &b.notes)));
        cycles
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// A graph whose nodes are the ends of `edges`; a name that starts with `?` is missing.
    pub(crate) fn graph_of(edges: Vec<Edge>) -> Graph {
        let node = |path: &String| {
            Node::new(
                path,
                path,
                if path.starts_with('?') {
                    NodeKind::Missing
                } else {
                    NodeKind::Note
                },
            )
        };
        let nodes: Vec<_> = edges
            .iter()
            .flat_map(|edge| [node(&edge.from), node(&edge.to)])
            .collect();
        Graph::new(nodes, edges)
    }

    fn links(pairs: &[(&str, &str)]) -> Graph {
        graph_of(
            pairs
                .iter()
                .map(|&(from, to)| Edge::new(from, EdgeKind::Link, to))
                .collect(),
        )
    }

    #[test]
    fn a_link_to_itself_or_to_nothing_leaves_a_note_an_orphan() {
        let graph = links(&[("a", "b"), ("c", "c"), ("d", "?gone")]);
        assert_eq!(
            graph.orphans().map(|n| &n.path).collect::<Vec<_>>(),
            ["c", "d"]
        );
    }

    #[test]
    fn cycles_are_found_across_a_relation_and_its_inverse() {
        let graph = graph_of(vec![
            Edge::typed("a", "up", "b"),
            Edge::typed("b", "up", "c"),
            Edge::typed("a", "Down", "c"),
            Edge::typed("x", "parent", "y"),
            Edge::typed("y", "children", "x"),
            Edge::typed("x", "same", "y"),
            Edge::typed("y", "same", "x"),
            Edge::typed("z", "part of", "z"),
        ]);
        let found: Vec<_> = graph
            .cycles(&Ontology::default())
            .iter()
            .map(|cycle| format!("{}: {}", cycle.relation, cycle.notes.join(" ")))
            .collect();
        assert_eq!(found, ["part-of: z", "up: a b c"]);
    }

    #[test]
    fn the_best_connected_nodes_survive_a_limit() {
        let mut graph = links(&[("a", "hub"), ("b", "hub"), ("c", "hub"), ("b", "d")]);
        graph.keep_best(2);
        assert_eq!(
            graph.nodes().map(|n| &n.path).collect::<Vec<_>>(),
            ["hub", "b"]
        );
        assert_eq!(graph.edges().count(), 1);
    }
}
