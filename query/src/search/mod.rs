//! Search: a query is parsed, scored by keywords and by meaning, fused, expanded through the graph
//! and turned into hits.

mod expand;
mod filter;
mod fuse;
pub(crate) mod keyword;
mod meaning;
mod named;
mod passages;
mod rerank;
pub(crate) mod snippet;
mod spelling;
mod syntax;

pub(crate) use filter::Allowed;
pub use filter::Filters;
pub(crate) use fuse::Ranker;
pub use fuse::Signals;
pub use passages::ScoredPassage;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::edges::ConnectionKind;
use crate::engine::Engine;
use crate::error::{Error, Result};

/// The most characters in a query.
const MAX_QUERY_CHARS: usize = 10_000;
/// The most hits that one request may ask for.
const MAX_LIMIT: usize = 10_000;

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

pub(crate) fn default_limit() -> usize {
    10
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

/// A note that was found, at its best passage.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Hit {
    /// The note's path.
    pub path: String,
    /// The note's title.
    pub title: String,
    /// Higher is better. Only comparable within one reply.
    pub score: f32,
    /// Whether it is merely the nearest thing in a vault that may have nothing on the subject.
    pub weak: bool,
    /// The heading above the snippet.
    pub heading: Option<String>,
    /// The line of the snippet, from 1.
    pub line: usize,
    /// The best sentences of the best passage, as plain text.
    pub snippet: String,
    /// Where the query's words stand in the snippet: start and end, counted in characters.
    pub marks: Vec<[usize; 2]>,
    /// How the graph led here, if it did.
    pub via: Option<Via>,
    /// Why a note is similar.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// The step from a better hit that led to this one.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Via {
    /// The path of the hit that it started from.
    pub seed: String,
    /// What made the edge.
    pub edge: ConnectionKind,
    /// Whether this note holds the link or mention, and not the seed.
    pub inward: bool,
    /// The relation, name or phrase.
    pub label: String,
    /// The sentence that made the edge.
    pub sentence: String,
}

impl Engine {
    /// Searches the index as it stands.
    pub fn search(&self, request: &SearchRequest) -> Result<SearchResults> {
        check_limit(request.limit)?;
        let view = self.view()?;
        let ranker = Ranker::new(&view, request)?;
        let hits = ranker
            .rank(request)?
            .iter()
            .map(|ranked| ranker.hit(ranked))
            .collect::<Result<_>>()?;
        let (query, pending) = (request.query.clone(), view.pending()?);
        Ok(SearchResults {
            query,
            pending,
            meaning_missing: ranker.meaning_missing(),
            hits,
        })
    }
}

pub(crate) fn check_limit(limit: usize) -> Result<()> {
    if (1..=MAX_LIMIT).contains(&limit) {
        return Ok(());
    }
    Err(Error::bad_request(
        format!("the limit is {limit}"),
        format!("ask for 1 to {MAX_LIMIT} results"),
    ))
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
