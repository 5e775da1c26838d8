//! A note as search and `similar` show it.

mod snippet;

use notegraph_graph::EdgeKind;
use notegraph_indexer::{NoteMeta, Passage};
use notegraph_vault::Notice;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::bm25::Terms;

/// A note that was found, at its best passage.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Hit {
    /// The name of the note's vault, if it is one of several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub vault: Option<String>,
    /// The note's path.
    pub path: String,
    /// The note's title.
    pub title: String,
    /// The note's date: from a property or its name, else of its last change.
    #[schemars(with = "String")]
    pub date: jiff::civil::Date,
    /// Whether the note states no date, so that `date` does not say when it was written.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub undated: bool,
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
    /// The same, as codes and values.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub coded_reasons: Vec<Notice>,
}

/// The step from a better hit that led to this one.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Via {
    /// The path of the hit that it started from.
    pub seed: String,
    /// The name of that hit's vault, if it is another than this note's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub vault: Option<String>,
    /// What made the edge.
    pub edge: EdgeKind,
    /// Whether this note holds the link or mention, and not the seed.
    pub inward: bool,
    /// The relation, name or phrase.
    pub label: String,
    /// The sentence that made the edge.
    pub sentence: String,
}

impl Hit {
    /// A hit on one passage of `text`, which is the note's. It has no score yet.
    pub(crate) fn at(note: &NoteMeta, text: &str, passage: Passage, terms: &Terms) -> Self {
        snippet::hit(note, text, passage, terms)
    }
}
