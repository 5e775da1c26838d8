//! The [`Engine`]: search, similar notes, topics and evidence over one vault.
//!
//! Invariant: the index may lag, so every path passes the gate again before it is returned.
//! Invariant: no query is a syntax error.
//! Invariant: nothing here calls a language model or writes in the vault.

mod cache;
mod edges;
mod editing;
mod engine;
mod error;
mod eval;
pub mod evidence;
mod find;
mod graph;
mod import;
mod list;
mod names;
mod read;
mod search;
mod similar;
mod status;
mod topics;
mod view;
mod why;

pub use edges::{Connection, ConnectionKind};
pub use editing::Mention;
pub use engine::Engine;
pub use error::{Error, Result};
pub use eval::{LabelledQuery, Scores};
pub use find::{FindRequest, FindResults, FoundRow, Group, TaskState};
pub use graph::{
    ClassUse, EdgeFilter, Export, ExportRequest, NeighborsRequest, PathRequest, RelationUse,
    Subgraph, VaultOntology,
};
pub use import::Imported;
pub use list::{ListRequest, ListedNote, NoteList};
pub use read::{NoteText, ReadRequest};
pub use search::{Filters, Hit, Mode, ScoredPassage, SearchRequest, SearchResults, Signals, Via};
pub use similar::{Duplicates, DuplicatesRequest, SimilarNotes, SimilarRequest};
pub use status::{IndexReport, LeftOut, Status};
pub use topics::{TopicList, TopicsRequest};
pub use why::{Explanation, Ranking, WhyRequest};
