//! Search: a query is parsed, scored by keywords and by meaning, fused, expanded through the graph
//! and turned into hits.

mod expand;
mod fuse;
mod meaning;
mod named;
mod passages;
mod rerank;

pub(crate) use fuse::Ranker;
pub use fuse::Signals;
use notegraph_indexer::map_in_parallel;
pub use passages::ScoredPassage;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::filter::Filters;
use crate::hit::Hit;
use crate::limits::{check_limit, default_limit};
use crate::view::View;

/// The most characters in a query.
const MAX_QUERY_CHARS: usize = 10_000;

/// What a search goes by.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// Words and meaning together.
    #[default]
    Hybrid,
    /// Words alone. It needs no model, and every hit holds one of them.
    Keyword,
    /// Meaning alone.
    Semantic,
}

/// A search.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct SearchRequest {
    /// Words or a question. It may hold "a phrase", -word, tag:x, path:x, [property:value], after:2024-01-31 and before:2025.
    pub query: String,
    /// What to go by.
    #[serde(default)]
    pub mode: Mode,
    /// The most hits to return.
    #[serde(default = "default_limit")]
    pub limit: usize,
    /// Which notes may be hits.
    #[serde(flatten)]
    pub filters: Filters,
    /// Whether to add notes that the best hits lead to.
    #[serde(default = "yes")]
    pub expand: bool,
    /// Whether a cross-encoder orders the best hits again. Slower, and for English.
    #[serde(default)]
    pub rerank: bool,
}

fn yes() -> bool {
    true
}

impl SearchRequest {
    /// A search with default settings.
    pub fn new(query: impl Into<String>) -> Self {
        let (mode, filters) = Default::default();
        Self {
            query: query.into(),
            mode,
            limit: default_limit(),
            filters,
            expand: true,
            rerank: false,
        }
    }
}

/// What a search found.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct SearchResults {
    /// The query as given.
    pub query: String,
    /// How many passages have no vector yet, and so are found by their words alone.
    pub pending: usize,
    /// Why the search went by words alone, if it did against its mode.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub meaning_missing: Option<String>,
    /// One hit per note, best first.
    pub hits: Vec<Hit>,
}

impl Engine {
    /// Searches the index as it stands.
    pub fn search(&self, request: &SearchRequest) -> Result<SearchResults> {
        check_limit(request.limit)?;
        let view = View::of(self)?;
        let ranker = Ranker::new(&view, request)?;
        let mut hits = Vec::new();
        for hit in map_in_parallel(ranker.rank(request)?, |ranked| ranker.hit(&ranked)) {
            hits.extend(hit?);
        }
        Ok(SearchResults {
            query: request.query.clone(),
            pending: view.pending()?,
            meaning_missing: ranker.meaning_missing(),
            hits,
        })
    }
}

fn check_length(query: &str) -> Result<()> {
    if query.chars().nth(MAX_QUERY_CHARS).is_none() {
        return Ok(());
    }
    let problem = format!("the query is longer than {MAX_QUERY_CHARS} characters");
    Err(Error::bad_request(
        problem,
        "shorten it, or save it as a note and use `similar`",
    ))
}
