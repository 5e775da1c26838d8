//! Lists notes by folder, tag or date.

use jiff::civil::Date;
use notegraph_indexer::NoteMeta;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::engine::Engine;
use crate::error::Result;
use crate::filter::{Allowed, Filters};
use crate::limits::check_limit;
use crate::syntax::Query;
use crate::unknown::unknown_filters;
use crate::view::View;

/// A request for a list of notes.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ListRequest {
    /// Which notes to list.
    #[serde(flatten)]
    pub filters: Filters,
    /// Only notes dated this day (YYYY-MM-DD) or later.
    #[schemars(with = "Option<String>")]
    pub since: Option<Date>,
    /// Only notes dated this day (YYYY-MM-DD) or earlier.
    #[schemars(with = "Option<String>")]
    pub until: Option<Date>,
    /// List the newest first, and not by path.
    pub recent: bool,
    /// How many notes to pass over.
    pub offset: usize,
    /// The most notes to return.
    pub limit: usize,
}

impl Default for ListRequest {
    fn default() -> Self {
        Self {
            filters: Filters::default(),
            since: None,
            until: None,
            recent: false,
            offset: 0,
            limit: 100,
        }
    }
}

/// A page of notes.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct NoteList {
    /// How many notes pass, on all pages.
    pub total: usize,
    /// The notes of this page.
    pub notes: Vec<ListedNote>,
    /// The folders and tags that were asked for and that no note has.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// A note in a list.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ListedNote {
    /// Its path.
    pub path: String,
    /// Its title.
    pub title: String,
    /// The date in its properties or name, else of its last change.
    #[schemars(with = "String")]
    pub date: Date,
    /// Its tags.
    pub tags: Vec<String>,
}

impl Engine {
    /// Lists visible notes.
    pub fn list(&self, request: &ListRequest) -> Result<NoteList> {
        check_limit(request.limit)?;
        let view = View::of(self)?;
        let allowed = Allowed::new(&view, &request.filters)?;
        let days = request.since.unwrap_or(Date::MIN)..=request.until.unwrap_or(Date::MAX);
        let passes = |note: &&NoteMeta| {
            allowed.contains(note.id)
                && days.contains(&note.date())
                && view.visible(note.id).is_some()
        };
        let mut notes: Vec<_> = view.catalog.notes_within("").filter(passes).collect();
        if request.recent {
            notes.sort_by_cached_key(|note| std::cmp::Reverse((note.date(), note.stamp.mtime_ns)));
        }
        let listed = |note: &&NoteMeta| ListedNote {
            path: note.path.clone(),
            title: note.title.clone(),
            date: note.date(),
            tags: note.tags.clone(),
        };
        Ok(NoteList {
            total: notes.len(),
            warnings: unknown_filters(&view, &request.filters, &Query::default()),
            notes: notes
                .iter()
                .skip(request.offset)
                .take(request.limit)
                .map(listed)
                .collect(),
        })
    }
}
