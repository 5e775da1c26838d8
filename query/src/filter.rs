//! Which notes may be hits. It is decided before any list is cut short.

pub use notegraph_bases::Filters;
use notegraph_bases::{Files, is_under};
use notegraph_indexer::{NoteId, NoteMeta};
use notegraph_text::fold;

use crate::error::Result;
use crate::syntax::{Query, Test};
use crate::topics::topic_members;
use crate::view::View;

/// The notes that pass. Without any filter it holds no table.
#[derive(Default)]
pub(crate) struct Allowed(Option<Vec<bool>>);

impl Allowed {
    pub fn contains(&self, id: NoteId) -> bool {
        self.0
            .as_ref()
            .is_none_or(|table| table.get(id as usize) == Some(&true))
    }

    pub fn is_everything(&self) -> bool {
        self.0.is_none()
    }

    fn keep(&mut self, view: &View, test: impl Fn(&NoteMeta) -> bool) {
        let mut table = vec![false; view.catalog.id_limit()];
        view.catalog
            .notes()
            .filter(|note| self.contains(note.id) && test(note))
            .for_each(|note| table[note.id as usize] = true);
        self.0 = Some(table);
    }

    fn keep_paths(&mut self, view: &View, paths: &[String]) {
        let paths: rustc_hash::FxHashSet<&String> = paths.iter().collect();
        self.keep(view, |note| paths.contains(&note.path));
    }

    pub fn new(view: &View, filters: &Filters) -> Result<Self> {
        let mut allowed = Self::default();
        let folders: Vec<String> = filters.all_folders().map(folder_key).collect();
        if !folders.is_empty() {
            allowed.keep(view, |note| {
                let holds_note =
                    |folder: &String| folder.is_empty() || is_under(&note.path, folder);
                folders.iter().any(holds_note)
            });
        }
        if let Some(tag) = &filters.tag {
            allowed.require(view, &Test::Tag(tag.clone()), true)?;
        }
        if let Some(paths) = &filters.paths {
            allowed.keep_paths(view, paths);
        }
        if let Some(topic) = &filters.topic {
            allowed.keep_paths(view, &topic_members(view, topic)?);
        }
        Ok(allowed)
    }

    /// The notes that pass both `filters` and the tests of `query`.
    pub fn for_query(view: &View, filters: &Filters, query: &Query) -> Result<Self> {
        let mut allowed = Self::new(view, filters)?;
        for requirement in &query.requirements {
            allowed.require(view, &requirement.test, requirement.wanted)?;
        }
        Ok(allowed)
    }

    pub(crate) fn require(&mut self, view: &View, test: &Test, wanted: bool) -> Result<()> {
        let mut keep =
            |test: &dyn Fn(&NoteMeta) -> bool| self.keep(view, |note| test(note) == wanted);
        match test {
            Test::Phrase(phrase) => {
                let (holders, key) = (notes_with(view, phrase)?, notegraph_text::name_key(phrase));
                let is_in_name = |note: &NoteMeta| {
                    note.name_keys
                        .iter()
                        .any(|name| format!(" {name} ").contains(&format!(" {key} ")))
                };
                let might_be =
                    |note: &NoteMeta| note.name_keys.iter().any(|name| name.contains(&key));
                keep(&|note| holders.contains(&note.id) || (might_be(note) && is_in_name(note)));
            }
            Test::Tag(tag) => {
                let tag = tag_key(tag);
                keep(&|note| note.tags.iter().any(|found| is_under(found, &tag)));
            }
            Test::Path(part) => keep(&|note| fold(&note.path).contains(&*fold(part))),
            Test::File(part) => keep(&|note| {
                fold(note.path.rsplit('/').next().unwrap_or_default()).contains(&*fold(part))
            }),
            Test::Dated(dated) => {
                let days = dated.days(view)?;
                keep(&|note| days.contains(&note.date()));
            }
            Test::Property(condition) => {
                let condition = condition.clone().in_order(view.config.dating.order())?;
                let files = Files::new(&view.searcher, view.properties()?);
                keep(&|note| condition.holds(&files, note.into()));
            }
            Test::Any(choices) => {
                let mut passes = vec![false; view.catalog.id_limit()];
                for (choice, wanted) in choices {
                    let mut passing = Self::default();
                    passing.require(view, choice, *wanted)?;
                    for (passes, id) in passes.iter_mut().zip(0..) {
                        *passes |= passing.contains(id);
                    }
                }
                keep(&|note| passes[note.id as usize]);
            }
        }
        Ok(())
    }
}

/// A folder as it is compared. It is empty for the whole vault.
pub(crate) fn folder_key(folder: &str) -> String {
    let folder = folder.replace('\\', "/");
    match folder.trim_start_matches("./").trim_matches('/') {
        "." => String::new(),
        folder => fold(folder).into_owned(),
    }
}

/// A tag as it is compared.
pub(crate) fn tag_key(tag: &str) -> String {
    fold(tag.trim_start_matches('#').trim_end_matches('/')).into_owned()
}

/// The notes whose text has the words of `phrase` one after the other.
pub(crate) fn notes_with(view: &View, phrase: &str) -> Result<rustc_hash::FxHashSet<NoteId>> {
    Ok(view
        .keywords
        .phrase(phrase, usize::MAX)?
        .into_iter()
        .collect())
}
