//! Places nodes on a grid, so that none overlap and linked ones lie close.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use petgraph::graph::NodeIndex;

use crate::Graph;

/// How many free cells, nearest the centre first, a node chooses among. It keeps the layout linear.
const CHOICES: usize = 48;

/// A column and a row.
pub(super) type Cell = (i64, i64);

/// A rectangle of cells that holds one topic.
pub(super) struct Block<'g> {
    pub topic: Option<&'g str>,
    pub corner: Cell,
    pub size: Cell,
}

/// A cell for each node, and a block for each topic, the largest first.
pub(super) fn layout(graph: &Graph) -> (Vec<Cell>, Vec<Block<'_>>) {
    let mut by_topic: BTreeMap<Option<&str>, Vec<NodeIndex>> = BTreeMap::new();
    // A neighbourhood reads best as rings around its note, whatever topics it crosses.
    let is_walk = graph.nodes().any(|node| node.depth.is_some());
    for index in graph.inner.node_indices() {
        by_topic
            .entry(graph.inner[index].topic.as_deref().filter(|_| !is_walk))
            .or_default()
            .push(index);
    }
    let mut topics: Vec<_> = by_topic.into_iter().collect();
    topics.sort_by_key(|(topic, members)| (topic.is_none(), Reverse(members.len())));

    let mut cells = vec![(0, 0); graph.inner.node_count()];
    let shelf_width = (cells.len() as f64 * 2.5).sqrt().ceil() as i64;
    let (mut corner, mut shelf_height) = ((0, 0), 0);
    let mut blocks = Vec::new();
    for (topic, members) in topics {
        let placed = place(graph, members);
        let span = |axis: fn(&Cell) -> i64| {
            let (low, high) = placed
                .values()
                .map(axis)
                .fold((0, 0), |(low, high), v| (v.min(low), v.max(high)));
            (low, high - low + 1)
        };
        let ((left, width), (top, height)) = (span(|cell| cell.0), span(|cell| cell.1));
        if corner.0 > 0 && corner.0 + width > shelf_width {
            (corner, shelf_height) = ((0, corner.1 + shelf_height + 1), 0);
        }
        for (index, (x, y)) in placed {
            cells[index.index()] = (corner.0 + x - left, corner.1 + y - top);
        }
        blocks.push(Block {
            topic,
            corner,
            size: (width, height),
        });
        corner.0 += width + 1;
        shelf_height = shelf_height.max(height);
    }
    (cells, blocks)
}

/// Fills a square outward from the most central node. Each node takes the free cell nearest to its
/// neighbours that already have one.
fn place(graph: &Graph, mut members: Vec<NodeIndex>) -> BTreeMap<NodeIndex, Cell> {
    members.sort_by_cached_key(|&index| (graph.inner[index].depth, Reverse(graph.degree(index))));
    let radius = ((members.len() as f64).sqrt() / 2.0).ceil() as i64;
    let mut free: Vec<Cell> = (-radius..=radius)
        .flat_map(|y| (-radius..=radius).map(move |x| (x, y)))
        .collect();
    free.sort_by_key(|&(x, y)| (x.abs().max(y.abs()), x * x + y * y));
    free.truncate(members.len());
    let mut free = VecDeque::from(free);

    let mut placed = BTreeMap::new();
    for index in members {
        let anchors: Vec<Cell> = graph
            .inner
            .neighbors_undirected(index)
            .filter_map(|other| placed.get(&other).copied())
            .collect();
        let distance = |(x, y): Cell| {
            anchors
                .iter()
                .map(|a| (a.0 - x).pow(2) + (a.1 - y).pow(2))
                .sum::<i64>()
        };
        let best = (0..free.len().min(CHOICES)).min_by_key(|&slot| distance(free[slot]));
        placed.extend(
            best.and_then(|slot| free.remove(slot))
                .map(|cell| (index, cell)),
        );
    }
    placed
}
