//! Neighbourhoods and paths.
//!
//! A walk asks its caller for the edges around one node at a time, so it costs what it visits and not
//! what the vault holds.

use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Edge, EdgeKind, Ontology, Relation, relation_key};

/// Which way to follow edges.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// The way that they point.
    Out,
    /// Against the way that they point.
    In,
    /// Either way.
    Both,
}

/// The nodes and edges that a walk found.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Walk {
    /// Each node with its distance from the start, nearest first. The start is the first.
    pub reached: Vec<(String, u32)>,
    /// The edges followed, as they were written.
    pub edges: Vec<Edge>,
    /// Whether the limit kept a node out.
    pub truncated: bool,
}

/// Which edges a walk may follow.
#[derive(Debug, Clone)]
pub struct Follow {
    relations: Vec<Relation>,
    direction: Direction,
}

impl Follow {
    /// Follows `relations`, stated from either end, or every edge if there are none. The direction
    /// defaults to `Out` for a relation and to `Both` otherwise.
    pub fn new(ontology: &Ontology, relations: &[String], direction: Option<Direction>) -> Self {
        let default = if relations.is_empty() {
            Direction::Both
        } else {
            Direction::Out
        };
        let relations = relations
            .iter()
            .flat_map(|name| ontology.expand(name))
            .collect();
        Self {
            relations,
            direction: direction.unwrap_or(default),
        }
    }

    /// The nodes within `depth` steps of `start`, at most `limit` of them besides `start`.
    ///
    /// With no depth, transitive relations are followed to their end, and other edges for one step.
    /// `around` returns the edges into and out of a node.
    pub fn neighbors<E>(
        &self,
        start: &str,
        depth: Option<u32>,
        limit: usize,
        mut around: impl FnMut(&str) -> Result<Vec<Edge>, E>,
    ) -> Result<Walk, E> {
        let mut walk = Walk {
            reached: vec![(start.to_owned(), 0)],
            ..Walk::default()
        };
        let mut seen = FxHashSet::from_iter([start.to_owned()]);
        let mut followed = FxHashSet::default();
        let transitive = self
            .relations
            .iter()
            .filter(|relation| relation.transitive)
            .cloned()
            .collect();
        let onward = if depth.is_some() {
            self.clone()
        } else {
            Self {
                relations: transitive,
                ..*self
            }
        };
        let depth = depth.unwrap_or(if onward.relations.is_empty() {
            1
        } else {
            u32::MAX
        });
        // Followed up and down at once, a hierarchy would reach cousins, which it does not imply.
        let sweeps = match self.direction {
            Direction::Both if depth == u32::MAX && !onward.relations.is_empty() => {
                vec![Direction::Out, Direction::In]
            }
            direction => vec![direction],
        };
        for direction in sweeps {
            let mut queue = vec![(start.to_owned(), 0)];
            let mut queued = FxHashSet::from_iter([start.to_owned()]);
            let mut next = 0;
            while let Some((at, steps)) =
                queue.get(next).filter(|(_, steps)| *steps < depth).cloned()
            {
                next += 1;
                let rule = if steps == 0 { self } else { &onward };
                for edge in around(&at)? {
                    let Some(other) = rule.step(&edge, &at, direction) else {
                        continue;
                    };
                    if !seen.contains(other) {
                        if walk.reached.len() > limit {
                            walk.truncated = true;
                            continue;
                        }
                        seen.insert(other.to_owned());
                        walk.reached.push((other.to_owned(), steps + 1));
                    }
                    if onward.step(&edge, &at, direction).is_some()
                        && queued.insert(other.to_owned())
                    {
                        queue.push((other.to_owned(), steps + 1));
                    }
                    if followed.insert(edge.clone()) {
                        walk.edges.push(edge);
                    }
                }
                if walk.truncated {
                    break;
                }
            }
        }
        walk.reached.sort_by_key(|(_, steps)| *steps);
        Ok(walk)
    }

    /// A shortest path from `from` to `to`, with one edge for each step, or `None` if there is none.
    pub fn path<E>(
        &self,
        from: &str,
        to: &str,
        mut around: impl FnMut(&str) -> Result<Vec<Edge>, E>,
    ) -> Result<Option<Walk>, E> {
        let backward = match self.direction {
            Direction::Out => Direction::In,
            Direction::In => Direction::Out,
            Direction::Both => Direction::Both,
        };
        // Searching from both ends visits about the square root of what one search would.
        let mut sides = [Side::new(from, self.direction), Side::new(to, backward)];
        let mut meeting = (from == to).then(|| from.to_owned());
        while meeting.is_none() && sides.iter().all(|side| !side.frontier.is_empty()) {
            let [a, b] = &mut sides;
            let (near, far) = if a.frontier.len() <= b.frontier.len() {
                (a, b)
            } else {
                (b, a)
            };
            'level: for at in std::mem::take(&mut near.frontier) {
                for edge in around(&at)? {
                    let Some(other) = self.step(&edge, &at, near.direction).map(str::to_owned)
                    else {
                        continue;
                    };
                    if near.came_by.contains_key(&other) {
                        continue;
                    }
                    near.came_by.insert(other.clone(), Some(edge));
                    if far.came_by.contains_key(&other) {
                        meeting = Some(other);
                        break 'level;
                    }
                    near.frontier.push(other);
                }
            }
        }
        let Some(meeting) = meeting else {
            return Ok(None);
        };
        let mut edges = sides[0].trail(&meeting);
        edges.reverse();
        edges.extend(sides[1].trail(&meeting));
        let mut reached = vec![(from.to_owned(), 0)];
        for edge in &edges {
            let (at, steps) = &reached[reached.len() - 1];
            reached.push((other_end(edge, at).to_owned(), steps + 1));
        }
        Ok(Some(Walk {
            reached,
            edges,
            truncated: false,
        }))
    }

    /// Whether `edge` may be followed from the note that wrote it.
    pub fn allows(&self, edge: &Edge) -> bool {
        self.step(edge, &edge.from, self.direction).is_some()
    }

    /// The far end of `edge`, if it may be followed from `at`.
    fn step<'e>(&self, edge: &'e Edge, at: &str, direction: Direction) -> Option<&'e str> {
        let leaves = edge.from == at;
        let allows = |outward: bool| {
            direction == Direction::Both || outward == (direction == Direction::Out)
        };
        let allowed = if self.relations.is_empty() {
            edge.kind == EdgeKind::Phrase || allows(leaves)
        } else {
            let name = relation_key(edge.relation.as_deref()?);
            self.relations.iter().any(|relation| {
                (relation.name == name && allows(leaves))
                    || (relation.inverse.as_ref() == Some(&name) && allows(!leaves))
            })
        };
        allowed.then(|| other_end(edge, at))
    }
}

fn other_end<'e>(edge: &'e Edge, at: &str) -> &'e str {
    if edge.from == at {
        &edge.to
    } else {
        &edge.from
    }
}

/// One half of a search from both ends.
struct Side {
    direction: Direction,
    frontier: Vec<String>,
    came_by: FxHashMap<String, Option<Edge>>,
}

impl Side {
    fn new(start: &str, direction: Direction) -> Self {
        let came_by = FxHashMap::from_iter([(start.to_owned(), None)]);
        Self {
            direction,
            frontier: vec![start.to_owned()],
            came_by,
        }
    }

    /// The edges from `at` back to this side's start.
    fn trail<'a>(&'a self, mut at: &'a str) -> Vec<Edge> {
        let mut edges = Vec::new();
        while let Some(Some(edge)) = self.came_by.get(at) {
            at = other_end(edge, at);
            edges.push(edge.clone());
        }
        edges
    }
}

#[cfg(test)]
mod tests {
    use petgraph::algo::dijkstra;
    use petgraph::graphmap::DiGraphMap;

    use super::*;

    fn around(edges: &[Edge]) -> impl FnMut(&str) -> Result<Vec<Edge>, ()> {
        |path| {
            Ok(edges
                .iter()
                .filter(|edge| edge.touches(path))
                .cloned()
                .collect())
        }
    }

    fn project() -> Vec<Edge> {
        vec![
            Edge::typed("task", "up", "phase"),
            Edge::typed("project", "down", "phase"),
            Edge::typed("budget", "up", "project"),
            Edge::typed("receipt", "part of", "budget"),
            Edge::typed("project", "owner", "ada"),
            Edge::typed("ada", "up", "team"),
            Edge::new("diary", EdgeKind::Link, "project"),
        ]
    }

    fn reach(
        start: &str,
        relations: &[&str],
        direction: Option<Direction>,
        depth: Option<u32>,
    ) -> String {
        let relations: Vec<_> = relations.iter().map(|name| (*name).to_owned()).collect();
        let follow = Follow::new(&Ontology::default(), &relations, direction);
        let walk = follow
            .neighbors(start, depth, usize::MAX, around(&project()))
            .unwrap();
        walk.reached[1..]
            .iter()
            .map(|(path, steps)| format!("{path}{steps}"))
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[test]
    fn a_transitive_relation_is_followed_to_its_end_however_it_was_stated() {
        assert_eq!(
            reach("project", &["down"], None, None),
            "phase1 budget1 task2"
        );
        assert_eq!(
            reach("project", &["up"], Some(Direction::In), None),
            "phase1 budget1 task2"
        );
        assert_eq!(reach("project", &["down"], None, Some(1)), "phase1 budget1");
        assert_eq!(reach("task", &["up"], None, None), "phase1 project2");
        assert_eq!(
            reach("project", &["descendants"], None, None),
            "phase1 budget1 task2 receipt2"
        );
    }

    #[test]
    fn a_hierarchy_implies_neither_cousins_nor_what_lies_past_another_relation() {
        assert_eq!(
            reach("phase", &["up"], Some(Direction::Both), None),
            "project1 task1"
        );
        assert_eq!(reach("project", &["up", "owner"], None, None), "ada1");
    }

    #[test]
    fn without_a_relation_every_edge_counts_for_one_step() {
        assert_eq!(
            reach("project", &[], None, None),
            "phase1 budget1 ada1 diary1"
        );
        assert_eq!(
            reach("project", &[], Some(Direction::Out), Some(2)),
            "phase1 ada1 team2"
        );
    }

    #[test]
    fn a_limit_is_reported_and_leaves_no_loose_edge() {
        let follow = Follow::new(&Ontology::default(), &[], None);
        let walk = follow
            .neighbors("project", Some(9), 2, around(&project()))
            .unwrap();
        assert!(walk.truncated);
        assert_eq!((walk.reached.len(), walk.edges.len()), (3, 2));
    }

    #[test]
    fn paths_are_as_short_as_dijkstra_finds() {
        let mut rng = fastrand::Rng::with_seed(1);
        let follow = Follow::new(&Ontology::default(), &[], Some(Direction::Out));
        for _ in 0..200 {
            let pairs: Vec<_> = (0..40).map(|_| (rng.u8(..20), rng.u8(..20))).collect();
            let edges: Vec<_> = pairs
                .iter()
                .map(|(a, b)| Edge::new(a.to_string(), EdgeKind::Link, b.to_string()))
                .collect();
            let (from, to) = (pairs[0].0, pairs[1].1);
            let expected = dijkstra(
                &DiGraphMap::<u8, ()>::from_edges(&pairs),
                from,
                None,
                |_| 1_usize,
            );
            let found = follow
                .path(&from.to_string(), &to.to_string(), around(&edges))
                .unwrap();
            assert_eq!(
                found.as_ref().map(|walk| walk.edges.len()),
                expected.get(&to).copied()
            );
            let Some(walk) = found else { continue };
            for (edge, ends) in walk.edges.iter().zip(walk.reached.windows(2)) {
                assert_eq!((&edge.from, &edge.to), (&ends[0].0, &ends[1].0));
            }
        }
    }
}
