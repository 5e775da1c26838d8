//! How a model's publisher means it to be used: pooling, prefixes and the length limit.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Error, Result};

/// The files of sentence-transformers that say so. A model may lack any of them.
pub(crate) const FILES: [&str; 4] = [
    "1_Pooling/config.json",
    "modules.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
];

/// Time grows with the square of a text's length, and passages are far shorter than this.
const MAX_TOKENS: usize = 1024;

const SEARCH_PREFIX: &str = "Represent this sentence for searching relevant passages: ";

/// Families whose prefixes stand only in their model cards: part of the name, query, passage.
const PREFIXES: [(&str, &str, &str); 9] = [
    ("e5-small", "query: ", "passage: "),
    ("e5-base", "query: ", "passage: "),
    ("e5-large", "query: ", "passage: "),
    ("bge-small-en", SEARCH_PREFIX, ""),
    ("bge-base-en", SEARCH_PREFIX, ""),
    ("bge-large-en", SEARCH_PREFIX, ""),
    ("mxbai-embed-large", SEARCH_PREFIX, ""),
    ("nomic-embed-text", "search_query: ", "search_document: "),
    ("modernbert-embed", "search_query: ", "search_document: "),
];

/// What to put before a text.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Prefixes {
    pub(crate) query: String,
    pub(crate) passage: String,
}

impl Prefixes {
    pub(crate) fn by_name(model: &str) -> Self {
        let name = short_name(model).to_lowercase();
        let known = PREFIXES.iter().find(|(family, ..)| name.contains(family));
        known
            .map(|(_, query, passage)| Self {
                query: (*query).into(),
                passage: (*passage).into(),
            })
            .unwrap_or_default()
    }
}

/// The last part of a model's id or folder.
pub(crate) fn short_name(model: &str) -> &str {
    Path::new(model)
        .file_name()
        .and_then(|name| name.to_str())
        .unwrap_or(model)
}

/// How the tokens' vectors become the text's.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Pooling {
    First,
    Mean,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Usage {
    pub(crate) pooling: Pooling,
    pub(crate) prefixes: Prefixes,
    pub(crate) max_tokens: usize,
}

impl Usage {
    /// Reads the files in `folder`. `pooling` stands where they are silent; `positions` caps the length.
    pub(crate) fn read(
        folder: &Path,
        model: &str,
        pooling: Pooling,
        positions: usize,
    ) -> Result<Self> {
        let [modes, modules, limits, prompts] = FILES.map(|file| read_json(&folder.join(file)));
        let (modes, modules, limits, prompts) = (modes?, modules?, limits?, prompts?);
        let mut kinds = modules
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|module| module["type"].as_str());
        if let Some(kind) = kinds.find(|kind| {
            !["Transformer", "Pooling", "Normalize"]
                .iter()
                .any(|known| kind.ends_with(known))
        }) {
            return Err(Error::unsupported(format!(
                "it ends in a module of the kind {kind}"
            )));
        }
        let pooling = if modes.is_null() {
            pooling
        } else if modes["pooling_mode_cls_token"] == true || modes["pooling_mode"] == "cls" {
            Pooling::First
        } else if modes["pooling_mode_mean_tokens"] == true || modes["pooling_mode"] == "mean" {
            Pooling::Mean
        } else {
            return Err(Error::unsupported(
                "it pools neither by the first token nor by the mean",
            ));
        };
        let prompt = |names: &[&str]| {
            names
                .iter()
                .filter_map(|name| prompts["prompts"][name].as_str())
                .find(|text| !text.is_empty())
                .map(str::to_owned)
        };
        let known = Prefixes::by_name(model);
        let prefixes = Prefixes {
            query: prompt(&["query"]).unwrap_or(known.query),
            passage: prompt(&["document", "passage"]).unwrap_or(known.passage),
        };
        let limit = limits["max_seq_length"]
            .as_u64()
            .map_or(positions, |limit| positions.min(limit as usize));
        if limit < 8 {
            return Err(Error::unsupported(format!("it reads only {limit} tokens")));
        }
        Ok(Self {
            pooling,
            prefixes,
            max_tokens: limit.min(MAX_TOKENS),
        })
    }
}

/// A file's JSON, or null if there is no such file.
pub(crate) fn read_json(path: &Path) -> Result<Value> {
    match std::fs::read(path) {
        Ok(bytes) => serde_json::from_slice(&bytes).map_err(|error| Error::damaged(path, error)),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(Value::Null),
        Err(error) => Err(Error::io(path)(error)),
    }
}
