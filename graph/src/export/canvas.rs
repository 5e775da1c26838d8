//! The JSON Canvas format that Obsidian opens.

use serde_json::{Value, json};

use super::arrows;
use super::layout::{Cell, layout};
use super::text::escape;
use crate::{Graph, NodeKind};

const CARD: Cell = (360, 220);
/// Room between cards for a file's name, an arrow and its label.
const GAP: i64 = 160;
const GROUP_PADDING: i64 = 80;

pub(super) fn canvas(graph: &Graph) -> Value {
    let (cells, blocks) = layout(graph);
    let pixels = |(x, y): Cell| (x * (CARD.0 + GAP), y * (CARD.1 + GAP));

    // Nodes are drawn back to front, so groups come first.
    let mut nodes = Vec::new();
    for (number, block) in blocks.iter().enumerate() {
        let Some(topic) = block.topic else { continue };
        let ((x, y), (width, height)) = (pixels(block.corner), pixels(block.size));
        nodes.push(json!({
            "id": format!("g{number}"), "type": "group", "label": topic, "color": (number % 6 + 1).to_string(),
            "x": x - GROUP_PADDING, "y": y - GROUP_PADDING,
            "width": width - GAP + 2 * GROUP_PADDING, "height": height - GAP + 2 * GROUP_PADDING,
        }));
    }
    for (number, (node, &cell)) in graph.nodes().zip(&cells).enumerate() {
        let (x, y) = pixels(cell);
        let (kind, content) = match node.kind {
            NodeKind::Note | NodeKind::Attachment => ("file", node.path.clone()),
            NodeKind::Missing | NodeKind::Tag => (
                "text",
                escape(&node.title, |c| {
                    c.is_ascii_punctuation().then(|| format!("\\{c}"))
                }),
            ),
        };
        let mut card = json!({
            "id": format!("n{number}"), "type": kind, kind: content,
            "x": x, "y": y, "width": CARD.0, "height": CARD.1,
        });
        if node.depth == Some(0) {
            card["color"] = "6".into();
        }
        nodes.push(card);
    }

    let mut edges = Vec::new();
    for (number, arrow) in arrows(graph).into_iter().enumerate() {
        let (from_side, to_side) = facing(cells[arrow.from], cells[arrow.to]);
        let mut edge = json!({
            "id": format!("e{number}"),
            "fromNode": format!("n{}", arrow.from), "fromSide": from_side,
            "toNode": format!("n{}", arrow.to), "toSide": to_side,
        });
        if arrow.mutual {
            edge["fromEnd"] = "arrow".into();
        }
        if arrow.edge.relation.is_some() || arrow.inferred() {
            edge["label"] = arrow.edge.label().into();
        }
        edges.push(edge);
    }
    json!({ "nodes": nodes, "edges": edges })
}

/// The sides of two cards that face each other.
fn facing(from: Cell, to: Cell) -> (&'static str, &'static str) {
    match (to.0 - from.0, to.1 - from.1) {
        (0, 0) => ("right", "top"),
        (dx, dy) if dx >= dy.abs() => ("right", "left"),
        (dx, dy) if -dx >= dy.abs() => ("left", "right"),
        (_, 1..) => ("bottom", "top"),
        _ => ("top", "bottom"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::tests::graph_of;
    use crate::{Edge, EdgeKind, Node};

    fn bounds(node: &Value) -> [i64; 4] {
        let [x, y, width, height] =
            ["x", "y", "width", "height"].map(|key| node[key].as_i64().unwrap());
        [x, y, x + width, y + height]
    }

    #[test]
    fn a_card_overlaps_only_the_group_of_its_topic_and_lies_within_it() {
        let mut rng = fastrand::Rng::with_seed(3);
        let nodes: Vec<_> = (0..150)
            .map(|n| Node {
                topic: (n % 10 > 0).then(|| rng.u8(..5).min(rng.u8(..9)).to_string()),
                ..Node::new(n.to_string(), "", NodeKind::Note)
            })
            .collect();
        let edges = (0..300).map(|_| {
            Edge::new(
                rng.u8(..150).to_string(),
                EdgeKind::Link,
                rng.u8(..150).to_string(),
            )
        });
        let drawn = canvas(&Graph::new(nodes.clone(), edges));
        let drawn = drawn["nodes"].as_array().unwrap();
        assert_eq!(drawn.len(), 150 + 5);
        for (position, back) in drawn.iter().enumerate() {
            for front in &drawn[position + 1..] {
                let (a, b) = (bounds(back), bounds(front));
                let topic = front["file"]
                    .as_str()
                    .and_then(|n| nodes[n.parse::<usize>().unwrap()].topic.as_deref());
                if topic.is_some() && topic == back["label"].as_str() {
                    assert!(
                        a[0] < b[0] && a[1] < b[1] && b[2] < a[2] && b[3] < a[3],
                        "{front} outside {back}"
                    );
                } else {
                    assert!(
                        a[2] < b[0] || b[2] < a[0] || a[3] < b[1] || b[3] < a[1],
                        "{front} overlaps {back}"
                    );
                }
            }
        }
    }

    #[test]
    fn a_missing_name_is_not_read_as_markdown() {
        let drawn = canvas(&graph_of(vec![Edge::typed("a.md", "up", "?![[x]]")]));
        assert_eq!(drawn["nodes"][1]["text"], r"\?\!\[\[x\]\]");
        assert_eq!(drawn["edges"][0]["label"], "up");
    }
}
