//! A graph in the formats that other tools open.
//!
//! Nodes get generated ids, and names appear only inside escaped labels, so no name can change the
//! structure of an export.

mod canvas;
mod layout;
mod text;

use petgraph::visit::EdgeRef;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Edge, EdgeKind, Graph};

/// A file format for a graph.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// `{nodes, edges}`, with every edge's line and sentence.
    #[default]
    Json,
    /// GraphML, for Gephi, yEd, Cytoscape and NetworkX.
    Graphml,
    /// DOT, for Graphviz.
    Dot,
    /// A Mermaid flowchart.
    Mermaid,
    /// An Obsidian canvas, laid out with a group for each topic.
    Canvas,
}

/// Writes `graph` in `format`.
pub fn render(graph: &Graph, format: Format) -> String {
    match format {
        Format::Json => {
            let (nodes, edges): (Vec<_>, Vec<_>) =
                (graph.nodes().collect(), graph.edges().collect());
            format!(
                "{}\n",
                serde_json::json!({ "nodes": nodes, "edges": edges })
            )
        }
        Format::Graphml => text::graphml(graph),
        Format::Dot => text::dot(graph),
        Format::Mermaid => text::mermaid(graph),
        Format::Canvas => format!("{:#}\n", canvas::canvas(graph)),
    }
}

/// An edge as a picture shows it: repeats are drawn once, and a mutual pair as one line with two heads.
struct Arrow<'g> {
    from: usize,
    to: usize,
    edge: &'g Edge,
    mutual: bool,
}

impl Arrow<'_> {
    /// Whether notegraph found the edge, rather than a person writing it.
    fn inferred(&self) -> bool {
        matches!(self.edge.kind, EdgeKind::Mention | EdgeKind::Phrase)
    }
}

fn arrows(graph: &Graph) -> Vec<Arrow<'_>> {
    let mut arrows: Vec<Arrow> = Vec::new();
    let mut drawn = FxHashMap::default();
    for reference in graph.inner.edge_references() {
        let (from, to, edge) = (
            reference.source().index(),
            reference.target().index(),
            reference.weight(),
        );
        let slot = *drawn
            .entry((from.min(to), from.max(to), edge.label()))
            .or_insert(arrows.len());
        match arrows.get_mut(slot) {
            Some(arrow) => arrow.mutual |= arrow.from != from,
            None => arrows.push(Arrow {
                from,
                to,
                edge,
                mutual: false,
            }),
        }
    }
    arrows
}
