//! The tags of a vault, and the notes that have one.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use notegraph_edit::TagRename;
use notegraph_indexer::VisibleNote;
use notegraph_vault::path::fold;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::alike_tags::{AlikeTags, alike_tags};
use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::unknown::unknown_tag;
use crate::view::View;

/// The tags of a vault.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct TagList {
    /// The most used first.
    pub tags: Vec<TagCount>,
    /// Pairs that are probably one tag.
    pub alike: Vec<AlikeTags>,
}

/// A tag that is in use.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TagCount {
    /// As most notes write it, without `#`.
    pub tag: String,
    /// How many notes have it. Tags nested under it are counted apart.
    pub count: usize,
}

impl Engine {
    /// Lists the tags of visible notes.
    pub fn tags(&self) -> Result<TagList> {
        let view = View::of(self)?;
        let tags = count_tags(&view.searcher.visible_notes());
        Ok(TagList {
            alike: alike_tags(&tags),
            tags,
        })
    }

    /// The paths of the visible notes that have the tag `old`, which `rename` renames.
    pub fn notes_to_retag(&self, old: &str, rename: &TagRename) -> Result<Vec<String>> {
        let view = View::of(self)?;
        let notes = view.catalog.notes_within("").filter(|note| {
            let has_tag = note.tags.iter().any(|tag| rename.apply(tag).is_some());
            has_tag && !note.is_document() && view.visible(note.id).is_some()
        });
        let paths: Vec<String> = notes.map(|note| note.path.clone()).collect();
        if !paths.is_empty() {
            return Ok(paths);
        }
        let problem = unknown_tag(&view, old).unwrap_or(format!("no note has the tag `{old}`"));
        Err(Error::bad_request(problem, "`tags` lists them"))
    }
}

/// Tags that differ only in case are one, as in Obsidian.
pub(super) fn count_tags(notes: &[VisibleNote]) -> Vec<TagCount> {
    let mut spellings: BTreeMap<String, BTreeMap<&str, usize>> = BTreeMap::new();
    for tag in notes.iter().flat_map(|note| &note.tags) {
        *spellings
            .entry(fold(tag))
            .or_default()
            .entry(tag)
            .or_default() += 1;
    }
    let count = |spellings: BTreeMap<&str, usize>| {
        let (usual, _) = spellings.iter().max_by_key(|(_, count)| **count)?;
        Some(TagCount {
            tag: (*usual).to_owned(),
            count: spellings.values().sum(),
        })
    };
    let mut tags: Vec<_> = spellings.into_values().filter_map(count).collect();
    tags.sort_by_key(|tag| Reverse(tag.count));
    tags
}
