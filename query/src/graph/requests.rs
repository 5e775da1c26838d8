//! What can be asked of the graph, and what it answers.

use notegraph_graph::export::Format;
use notegraph_graph::{Cycle, Direction, Edge, EdgeKind, Graph, Node};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Which edges count.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct EdgeFilter {
    /// Only these typed relations, stated from either end: `down` also finds the notes whose `up`
    /// points here. `descendants` and `ancestors` span all built-in hierarchies.
    pub relations: Vec<String>,
    /// Which way to follow edges. The default is `out` for a relation, and `both` otherwise.
    pub direction: Option<Direction>,
    /// The kinds of edge. The default is `link`, `embed` and `relation`.
    pub kinds: Vec<EdgeKind>,
    /// Also keep edges to attachments and to notes that do not exist yet.
    pub all_targets: bool,
}

/// A request for the notes around one.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct NeighborsRequest {
    /// The note's path or name.
    pub note: String,
    /// Which edges to follow.
    #[serde(flatten)]
    pub edges: EdgeFilter,
    /// How many steps to go. The default is to the end for a transitive relation, and 1 otherwise.
    pub depth: Option<u32>,
    /// Return only notes of this class, though the walk passes through others.
    pub class: Option<String>,
    /// The most notes to return, the nearest first.
    pub limit: Option<usize>,
}

/// A request for a shortest path between two notes.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct PathRequest {
    /// The path or name of the note to start at.
    pub from: String,
    /// The path or name of the note to reach.
    pub to: String,
    /// Which edges to follow.
    #[serde(flatten)]
    pub edges: EdgeFilter,
}

/// A request for the graph, or a part of it, in a file format.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ExportRequest {
    /// The format.
    pub format: Format,
    /// Only the notes around this one.
    pub note: Option<String>,
    /// With `note`, how many steps to go.
    pub depth: Option<u32>,
    /// Only the notes of the topic with this id or label.
    pub topic: Option<String>,
    /// Only the notes of this class.
    pub class: Option<String>,
    /// Which edges to draw.
    #[serde(flatten)]
    pub edges: EdgeFilter,
    /// The most nodes to keep: the nearest, then the best connected.
    pub limit: Option<usize>,
}

/// A graph in a file format.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Export {
    /// The file's content.
    pub text: String,
    /// How many nodes it has.
    pub nodes: usize,
    /// How many edges it has.
    pub edges: usize,
}

/// A part of the graph. Both ends of every edge are among its nodes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Subgraph {
    /// The nodes. The note that was asked about is the first, at depth 0.
    pub nodes: Vec<Node>,
    /// The edges, each pointing the way that it was written.
    pub edges: Vec<Edge>,
    /// The loops that these edges make in a hierarchy.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cycles: Vec<Cycle>,
    /// Whether a limit left nodes out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
}

impl From<Graph> for Subgraph {
    fn from(graph: Graph) -> Self {
        let (nodes, edges) = graph.into_parts();
        Self {
            nodes,
            edges,
            ..Self::default()
        }
    }
}

/// The classes and relations that a vault uses.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct VaultOntology {
    /// The values of `type` and `categories`, the most used first.
    pub classes: Vec<ClassUse>,
    /// The relations that are stated somewhere or declared, the most used first.
    pub relations: Vec<RelationUse>,
    /// Loops in its hierarchies.
    pub cycles: Vec<Cycle>,
}

/// A class.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ClassUse {
    /// Its name.
    pub name: String,
    /// How many notes state it, templates aside.
    pub notes: usize,
}

/// A relation.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RelationUse {
    /// Its name and meaning.
    #[serde(flatten)]
    pub relation: notegraph_graph::Relation,
    /// How many links state it under this name.
    pub links: usize,
}
