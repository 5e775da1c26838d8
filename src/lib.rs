//! Semantic search and GraphRAG for Obsidian and Markdown vaults.
//!
//! Start with [`Engine`]: it opens a vault, keeps its index and answers questions about it.
//! `examples/search.rs` is a whole program. Each module is a crate that can also be used alone:
//!
//! | Module | Holds |
//! |---|---|
//! | [`text`] | Lines, sentences, words and search terms |
//! | [`vault`] | Parsing, links, and the gate that hides notes |
//! | [`edit`] | Edits that can be undone |
//! | [`embed`] | Text to vectors |
//! | [`extract`] | PDFs and other documents as Markdown |
//! | [`indexer`] | The index, and the watcher that keeps it current |
//! | [`graph`] | Walks, topics and exports |
//! | [`bases`] | Property queries, tasks and Obsidian's Bases |
//! | [`query`] | The [`Engine`] with its requests and results |
//! | [`llm`] | Chat providers and coding agents |
//! | [`answer`] | Cited answers and conversations |
//! | [`ops`] | The operations that every front end calls |
//! | [`agent`] | The editing agent |
//!
//! ```
//! use notegraph::{Engine, Home, Mode, SearchRequest};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let (notes, home) = (tempfile::tempdir()?, tempfile::tempdir()?);
//! std::fs::write(notes.path().join("Kiln.md"), "Fire the kiln slowly to 1220 degrees.")?;
//!
//! // `Home::from_env()` shares the index with the command line.
//! let engine = Engine::open(notes.path(), &Home::at(home.path()))?;
//! // `engine.build(|_| {})` would also embed the notes, for search by meaning.
//! engine.refresh_text()?;
//!
//! let found = engine.search(&SearchRequest { mode: Mode::Keyword, ..SearchRequest::new("firing") })?;
//! assert_eq!(found.hits[0].path, "Kiln.md");
//! # Ok(())
//! # }
//! ```

pub use notegraph_agent as agent;
pub use notegraph_answer as answer;
pub use notegraph_bases as bases;
pub use notegraph_edit as edit;
pub use notegraph_embed as embed;
pub use notegraph_extract as extract;
pub use notegraph_graph as graph;
pub use notegraph_indexer as indexer;
pub use notegraph_llm as llm;
pub use notegraph_ops as ops;
pub use notegraph_query as query;
pub use notegraph_query::{Engine, Hit, Mode, SearchRequest, SearchResults, SimilarRequest};
pub use notegraph_text as text;
pub use notegraph_vault as vault;
pub use notegraph_vault::{Home, Vault};
