//! The notes that a query names.

use notegraph_indexer::{NoteId, keep_best};
use notegraph_text::{name_key, words};
use rustc_hash::FxHashMap;

use crate::bm25::Terms;
use crate::filter::Allowed;
use crate::view::View;

/// How many notes one name, or one half-typed query, may stand for.
const MAX_NOTES: usize = 100;
/// The fewest bytes of a name that is taken to have a typo, and of one that is cut short.
const MIN_MISTYPED_BYTES: usize = 4;
const MIN_PREFIX_BYTES: usize = 3;
const MISTYPED_LIKENESS: f32 = 0.8;
/// A name that is cut short has this likeness, and up to `PREFIX_SHARE_LIKENESS` more as it nears the whole.
const PREFIX_LIKENESS: f32 = 0.3;
const PREFIX_SHARE_LIKENESS: f32 = 0.5;
/// A query of words that the vault knows well is less likely to be a slip or half a name.
const KNOWN_WORDS_FACTOR: f32 = 0.3;

/// How a query names a note. See [`Signals`](super::Signals) for both.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Naming {
    pub named: f32,
    pub likeness: f32,
}

/// Each allowed note whose name is in the query or is like it.
pub(super) fn named_notes(
    view: &View,
    query: &str,
    terms: &Terms,
    allowed: &Allowed,
) -> FxHashMap<NoteId, Naming> {
    let mut notes: FxHashMap<NoteId, Naming> = FxHashMap::default();
    for name in view.catalog.names_in(query) {
        let inside: Vec<_> = words(&query[name.range])
            .iter()
            .filter_map(|word| terms.position_of(&word.term))
            .collect();
        let share = terms.share((0..).map(|at| f32::from(inside.contains(&at))));
        let named = name.notes.iter().filter(|&&id| allowed.contains(id));
        for &id in named.take(MAX_NOTES) {
            let naming = notes.entry(id).or_default();
            naming.named = naming.named.max(share);
        }
    }
    let mut all_terms = terms.terms.iter();
    let is_known = all_terms.all(|term| term.forms.len() == 1 && term.is_found());
    for (id, likeness) in notes_named_like(view, query, allowed) {
        let is_doubtful = is_known && likeness < 1.0;
        let factor = if is_doubtful { KNOWN_WORDS_FACTOR } else { 1.0 };
        notes.entry(id).or_default().likeness = likeness * factor;
    }
    notes
}

/// The notes whose names are most like the whole query, best first.
fn notes_named_like(view: &View, query: &str, allowed: &Allowed) -> Vec<(NoteId, f32)> {
    let typed = name_key(query.strip_suffix(".md").unwrap_or(query));
    let mut candidates = Vec::new();
    if typed.len() < MIN_PREFIX_BYTES {
        candidates.extend(view.catalog.named(&typed).iter().map(|&id| (id, 1.0)));
    } else {
        view.catalog.visit_names_like(&typed, |name, id| {
            candidates.push((id, likeness(&typed, name)));
        });
    }
    candidates.retain(|&(id, likeness)| likeness > 0.0 && allowed.contains(id));
    // A note may be here under several names. Only the likeliest are looked at more closely.
    keep_best(&mut candidates, 4 * MAX_NOTES);
    let mut ids: Vec<NoteId> = candidates.into_iter().map(|(id, _)| id).collect();
    ids.sort_unstable();
    ids.dedup();
    let by_full_names = |id: NoteId| {
        let names = view.catalog.note(id)?.name_keys.iter();
        let best = names.map(|name| likeness(&typed, name)).fold(0.0, f32::max);
        (best > 0.0).then_some((id, best))
    };
    let mut alike: Vec<_> = ids.into_iter().filter_map(by_full_names).collect();
    keep_best(&mut alike, MAX_NOTES);
    alike
}

/// How well `typed` stands for `name`, both [`name_key`]s: 1 if they are the same, less for a
/// name cut short or with one typo, and 0 otherwise.
fn likeness(typed: &str, name: &str) -> f32 {
    if typed == name {
        1.0
    } else if typed.len() >= MIN_MISTYPED_BYTES && is_one_edit(typed, name) {
        MISTYPED_LIKENESS
    } else if typed.len() >= MIN_PREFIX_BYTES && name.starts_with(typed) {
        PREFIX_LIKENESS + PREFIX_SHARE_LIKENESS * typed.len() as f32 / name.len() as f32
    } else {
        0.0
    }
}

/// Another number makes another name, and is no typo.
fn is_one_edit(a: &str, b: &str) -> bool {
    let digits = |text| str::bytes(text).filter(u8::is_ascii_digit);
    a.len().abs_diff(b.len()) <= char::MAX.len_utf8()
        && digits(a).eq(digits(b))
        && strsim::osa_distance(a, b) == 1
}
