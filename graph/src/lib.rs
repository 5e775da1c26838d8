//! The graph of a vault: typed edges, an ontology of relations, walks, topics and export.
//!
//! Invariant: nothing here reads a file or calls a model. The caller supplies notes and edges, so a
//! note that it withholds is never a node, a step on a path or a word in a label.
//!
//! Invariant: the same input gives the same output. All randomness is seeded.
//!
//! Invariant: in an export, a name is only ever text, whatever characters it holds.
//!
//! ```
//! use notegraph_graph::{Edge, EdgeKind, Follow, Ontology};
//!
//! let edges = [
//!     Edge::typed("Wheel.md", "part-of", "Bike.md"),
//!     Edge::typed("Wheel.md", "has-part", "Spoke.md"),
//!     Edge::new("Shop.md", EdgeKind::Link, "Bike.md"),
//! ];
//! let follow = Follow::new(&Ontology::default(), &["has-part".into()], None);
//! let around = |path: &str| Ok::<_, ()>(edges.iter().filter(|e| e.touches(path)).cloned().collect());
//! let walk = follow.neighbors("Bike.md", None, usize::MAX, around).unwrap();
//! assert_eq!(walk.reached[1..], [("Wheel.md".into(), 1), ("Spoke.md".into(), 2)]);
//! ```

pub mod expand;
pub mod export;
mod features;
mod graph;
mod ontology;
mod select;
pub mod topics;
mod walk;

pub use graph::{Cycle, Edge, EdgeKind, Graph, Node, NodeKind};
pub use ontology::{Ontology, Relation, relation_key};
pub use select::keep_best;
pub use walk::{Direction, Follow, Walk};
