//! The notes that a query names.

use notegraph_indexer::{NoteId, NoteMeta, keep_best, name_key, words};
use rustc_hash::{FxHashMap, FxHashSet};

use super::filter::Allowed;
use super::keyword::Terms;
use crate::names::{likeness, names_in};
use crate::view::View;

/// How many notes one name, or one half-typed query, may stand for.
const MOST: usize = 100;

/// Each allowed note whose name is in the query or is like it, with its
/// [`named`](super::Signals::named) and its [`likeness`](super::Signals::likeness).
pub(super) fn named_notes(
    view: &View,
    query: &str,
    terms: &Terms,
    allowed: &Allowed,
) -> FxHashMap<NoteId, (f32, f32)> {
    let mut notes: FxHashMap<NoteId, (f32, f32)> = FxHashMap::default();
    for found in names_in(&view.snapshot, query) {
        let inside: Vec<_> = words(&query[found.range])
            .iter()
            .filter_map(|word| terms.position_of(&word.term))
            .collect();
        let share = terms.share((0..).map(|at| f32::from(inside.contains(&at))));
        for &id in found
            .notes
            .iter()
            .filter(|&&id| allowed.contains(id))
            .take(MOST)
        {
            let named = &mut notes.entry(id).or_default().0;
            *named = named.max(share);
        }
    }
    let typed = name_key(query.strip_suffix(".md").unwrap_or(query));
    let best = |note: &NoteMeta| {
        (
            note.id,
            note.name_keys
                .iter()
                .map(|name| likeness(&typed, name))
                .fold(0.0, f32::max),
        )
    };
    let close = view
        .snapshot
        .name_keys()
        .filter(|(key, _)| likeness(&typed, key) > 0.0);
    let candidates: FxHashSet<NoteId> = close.flat_map(|(_, ids)| ids).copied().collect();
    let candidates = candidates
        .into_iter()
        .filter(|&id| allowed.contains(id))
        .filter_map(|id| view.snapshot.note(id));
    let mut alike: Vec<_> = candidates
        .map(best)
        .filter(|(_, likeness)| *likeness > 0.0)
        .collect();
    keep_best(&mut alike, MOST);
    // A query of words that the vault knows well is less likely to be a slip or half a name.
    let doubt = if terms
        .terms
        .iter()
        .all(|term| term.forms.len() == 1 && term.is_found())
    {
        0.3
    } else {
        1.0
    };
    for (id, likeness) in alike {
        notes.entry(id).or_default().1 = if likeness < 1.0 {
            likeness * doubt
        } else {
            1.0
        };
    }
    notes
}
