//! All notes of one generation without their text: paths, names, passages and who links to whom.
//!
//! A [`Base`] is a mapped file that the writer makes now and then, and opening it does no work for
//! each note. The few notes that changed since are read from SQLite into an [`Overlay`].

mod base;
mod build;
mod dictionary;
mod name_filter;
mod names;
mod overlay;
mod source;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::sync::Arc;

use base::Base;
use dictionary::Lists;
pub use names::NameInText;
use notegraph_vault::path::beneath;
use overlay::Overlay;
pub(crate) use source::CatalogStore;

use crate::model::Model;
use crate::note::{NoteId, NoteMeta};

/// The ways to look notes up by a key.
#[derive(Debug, Clone, Copy)]
enum Table {
    Paths,
    /// By each of a note's [spoken names](NoteMeta::spoken_names).
    Names,
    /// By the [`link_key`](notegraph_vault::link_key) of a note's own path.
    Targets,
    /// By the key of each link in a note.
    Linkers,
}

impl Table {
    const ALL: [Self; 4] = [Self::Paths, Self::Names, Self::Targets, Self::Linkers];
}

/// Sums over all notes.
#[derive(Debug, Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
struct Totals {
    notes: usize,
    documents: usize,
    passages: usize,
    terms: u64,
}

impl Totals {
    fn add(&mut self, note: &NoteMeta) {
        self.notes += 1;
        self.documents += usize::from(note.is_document());
        self.passages += note.passages.len();
        self.terms += u64::from(note.length());
    }

    fn subtract(&mut self, note: &NoteMeta) {
        self.notes -= 1;
        self.documents -= usize::from(note.is_document());
        self.passages -= note.passages.len();
        self.terms -= u64::from(note.length());
    }
}

/// All indexed notes at one generation. It holds no text, and some of its notes may be hidden by now.
#[derive(Clone, Default)]
pub struct Catalog {
    /// Grows with each commit of text.
    pub generation: i64,
    /// The model of the vectors, once there is one.
    pub model: Option<Arc<Model>>,
    base: Option<Arc<Base>>,
    overlay: Overlay,
    totals: Totals,
}

impl Catalog {
    /// The note with this id, unless it has been removed.
    pub fn note(&self, id: NoteId) -> Option<&NoteMeta> {
        match self.overlay.replaces(id) {
            true => self.overlay.note(id),
            false => self.base.as_ref()?.note(id),
        }
    }

    /// The id of the note at exactly this path.
    pub fn id_at(&self, path: &str) -> Option<NoteId> {
        self.get(Table::Paths, path).first().copied()
    }

    /// The note at exactly this path.
    pub fn note_at(&self, path: &str) -> Option<&NoteMeta> {
        self.note(self.id_at(path)?)
    }

    /// All notes, by id.
    pub fn notes(&self) -> impl Iterator<Item = &NoteMeta> {
        (0..self.id_limit() as NoteId).filter_map(|id| self.note(id))
    }

    /// The note at `path` and those beneath it, by path. The empty path holds them all.
    pub fn notes_within<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a NoteMeta> {
        let mut notes = Vec::new();
        self.visit_prefixed(Table::Paths, path, |_, id| notes.extend(self.note(id)));
        notes.retain(|note| is_within(&note.path, path));
        // Two sorted runs, which this sort merges.
        notes.sort_by_key(|note| &note.path);
        notes.into_iter()
    }

    /// The notes whose path has this [`link_key`](notegraph_vault::link_key).
    pub(crate) fn link_targets(&self, key: &str) -> impl Iterator<Item = &NoteMeta> {
        let ids = self.get(Table::Targets, key);
        (0..ids.len()).filter_map(move |at| self.note(ids[at]))
    }

    /// How many notes link to a file with this [`link_key`](notegraph_vault::link_key), counting no
    /// further than `most`.
    pub fn linker_count(&self, key: &str, most: usize) -> usize {
        let kept = self.in_base(Table::Linkers, key).iter();
        let kept = kept.filter(|&&id| !self.overlay.replaces(id));
        let added = self.overlay.get(Table::Linkers, key);
        kept.chain(added).take(most).count()
    }

    /// How many notes there are.
    pub fn len(&self) -> usize {
        self.totals.notes
    }

    /// Whether there are no notes.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many of them are documents or canvases, and not Markdown.
    pub fn document_count(&self) -> usize {
        self.totals.documents
    }

    /// How many passages there are.
    pub fn passage_count(&self) -> usize {
        self.totals.passages
    }

    /// How many terms the notes have together.
    pub fn term_count(&self) -> u64 {
        self.totals.terms
    }

    /// One more than the highest id: the size of a table by id.
    pub fn id_limit(&self) -> usize {
        self.lengths().len()
    }

    /// How many terms each note has, by id.
    pub fn lengths(&self) -> &[u32] {
        let in_base = || self.base.as_ref().map_or(&[][..], |base| base.lengths());
        self.overlay.lengths().unwrap_or_else(in_base)
    }

    /// Which notes have a passage in each slot.
    pub(crate) fn owners(&self) -> Owners<'_> {
        Owners {
            base: self.base.as_ref().map(|it| it.owners()).unwrap_or_default(),
            overlay: &self.overlay,
        }
    }

    fn in_base(&self, table: Table, key: &str) -> &[NoteId] {
        let base = self.base.as_ref();
        base.map_or(&[], |base| base.table(table).get(key))
    }

    /// The notes under `key`, by id.
    fn get(&self, table: Table, key: &str) -> Cow<'_, [NoteId]> {
        let in_base = self.in_base(table, key);
        let added = self.overlay.get(table, key);
        let is_kept = |id: &&NoteId| !self.overlay.replaces(**id);
        if added.is_empty() && in_base.iter().all(|id| is_kept(&id)) {
            return Cow::Borrowed(in_base);
        }
        let mut ids: Vec<NoteId> = in_base
            .iter()
            .filter(is_kept)
            .chain(added)
            .copied()
            .collect();
        ids.sort_unstable();
        Cow::Owned(ids)
    }

    /// Visits each key that starts with `prefix`, once for each of its notes.
    fn visit_prefixed(&self, table: Table, prefix: &str, mut visit: impl FnMut(&str, NoteId)) {
        if let Some(base) = &self.base {
            base.table(table).visit_prefixed(prefix, |key, ids| {
                let kept = ids.iter().filter(|&&id| !self.overlay.replaces(id));
                kept.for_each(|&id| visit(key, id));
            });
        }
        for (key, ids) in self.overlay.prefixed(table, prefix) {
            ids.iter().for_each(|&id| visit(key, id));
        }
    }
}

/// Which notes have a passage in each slot, so that a search can go from rows to notes.
pub(crate) struct Owners<'a> {
    base: Lists<'a>,
    overlay: &'a Overlay,
}

impl Owners<'_> {
    /// A note stands here once for each of its passages in the slot.
    #[inline]
    pub fn of(&self, slot: u32) -> impl Iterator<Item = NoteId> {
        let kept = self.base.get(slot as usize).iter();
        let kept = kept.filter(|&&id| !self.overlay.replaces(id));
        kept.chain(self.overlay.owners(slot)).copied()
    }

    /// The slots that a note may have.
    pub fn slots(&self) -> std::ops::Range<u32> {
        0..self.overlay.slot_limit().max(self.base.len() as u32)
    }
}

/// Whether `path` is `folder` or lies beneath it.
pub(crate) fn is_within(path: &str, folder: &str) -> bool {
    path == folder || beneath(path, folder).is_some()
}
