//! Says when a filter names a folder or a tag that no visible note has, and which one is nearest.

use notegraph_bases::is_under;
use notegraph_indexer::NoteMeta;
use notegraph_text::fold;
use notegraph_vault::path::{ancestors, file_name};
use rustc_hash::FxHashMap;

use crate::engine::Engine;
use crate::error::Result;
use crate::filter::{Filters, folder_key, tag_key};
use crate::syntax::Query;
use crate::view::View;

/// How alike two names must be, by Jaro-Winkler, for one to be offered in place of the other.
const MIN_LIKENESS: f64 = 0.7;
/// How many characters of a name are compared.
const MAX_COMPARED_CHARS: usize = 200;

impl Engine {
    /// A sentence for each folder and tag of `filters` that no visible note has.
    pub fn unknown_filters(&self, filters: &Filters) -> Result<Vec<String>> {
        Ok(unknown_filters(
            &View::of(self)?,
            filters,
            &Query::default(),
        ))
    }
}

/// [`Engine::unknown_filters`], with the tags that `query` asks for.
pub(crate) fn unknown_filters(view: &View, filters: &Filters, query: &Query) -> Vec<String> {
    let folders = filters
        .all_folders()
        .filter_map(|it| unknown_folder(view, it));
    let tags = filters
        .tag
        .as_deref()
        .into_iter()
        .chain(query.wanted_tags());
    folders
        .chain(tags.filter_map(|tag| unknown_tag(view, tag)))
        .collect()
}

fn unknown_folder(view: &View, folder: &str) -> Option<String> {
    let key = folder_key(folder);
    if key.is_empty() || is_true_of_a_note(view, |note| is_under(&note.path, &key)) {
        return None;
    }
    let closest = closest(view, &key, |note| ancestors(&note.path).collect());
    Some(format!(
        "no note is in a folder `{folder}`{}",
        offer(closest)
    ))
}

/// Says so if no visible note has `tag`, or one nested under it.
pub(crate) fn unknown_tag(view: &View, tag: &str) -> Option<String> {
    let key = tag_key(tag);
    if is_true_of_a_note(view, |note| note.tags.iter().any(|it| is_under(it, &key))) {
        return None;
    }
    let closest = closest(view, &key, |note| {
        let tags = note.tags.iter().map(String::as_str);
        tags.flat_map(|tag| ancestors(tag).chain([tag])).collect()
    });
    Some(format!("no note has the tag `{tag}`{}", offer(closest)))
}

fn offer(closest: Option<&str>) -> String {
    let offer = closest.map(|name| format!("; the closest is `{name}`"));
    offer.unwrap_or_default()
}

fn is_true_of_a_note(view: &View, test: impl Fn(&NoteMeta) -> bool) -> bool {
    let mut notes = view.catalog.notes();
    notes.any(|note| test(note) && view.visible(note.id).is_some())
}

/// Of the nested `names` that visible notes have, the one most like `key`, whole or by its last part.
fn closest<'a>(
    view: &'a View,
    key: &str,
    names: impl Fn(&'a NoteMeta) -> Vec<&'a str>,
) -> Option<&'a str> {
    let mut bearers: FxHashMap<&str, Vec<&NoteMeta>> = FxHashMap::default();
    for note in view.catalog.notes() {
        for name in names(note) {
            bearers.entry(name).or_default().push(note);
        }
    }
    let key: String = key.chars().take(MAX_COMPARED_CHARS).collect();
    let likeness = |name: &str| {
        let name = fold(name);
        let by_last_part = strsim::jaro_winkler(file_name(&key), file_name(&name));
        // The whole name decides between those with the same last part.
        0.9 * by_last_part + 0.1 * strsim::jaro_winkler(&key, &name)
    };
    let mut alike: Vec<(f64, &str)> = bearers.keys().map(|&it| (likeness(it), it)).collect();
    alike.retain(|(likeness, _)| *likeness >= MIN_LIKENESS);
    alike.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    let is_visible = |name: &&str| bearers[name].iter().any(|it| view.visible(it.id).is_some());
    alike.into_iter().map(|(_, name)| name).find(is_visible)
}
