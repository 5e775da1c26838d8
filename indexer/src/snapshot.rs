//! What a reader keeps in memory of every note. It follows the database by generation, so a save
//! costs a reader one row.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::civil::Date;
use notegraph_vault::Stamp;
use rusqlite::Connection;
use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::model::Model;
use crate::owners::Owners;
use crate::store::{self, slots};

/// Names a note for as long as it keeps its path. Never used for another.
pub type NoteId = u32;

/// Where a passage is found among the vectors and among its note's terms.
#[repr(C)]
#[derive(Debug, Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct PassageRef {
    pub(crate) slot: u32,
    /// The position after its last term.
    pub terms_end: u32,
}

impl PassageRef {
    /// Its row among the vectors, unless it has nothing to embed.
    pub fn vector_slot(&self) -> Option<u32> {
        (self.slot != slots::NONE).then_some(self.slot)
    }
}

/// A note without its text.
#[derive(Debug, Clone)]
pub struct NoteMeta {
    /// Its id.
    pub id: NoteId,
    /// Its path in the vault.
    pub path: String,
    /// Its `title` property, else its file stem.
    pub title: String,
    /// Its file stem, `title` property, aliases and leading H1.
    pub names: Vec<String>,
    /// The [`name_key`](crate::name_key) of each name.
    pub name_keys: Vec<String>,
    /// Its tags as written, without `#`.
    pub tags: Vec<String>,
    /// The date in its properties or name.
    pub stated_date: Option<Date>,
    /// The file as it was when indexed.
    pub stamp: Stamp,
    /// Its passages, in order.
    pub passages: Vec<PassageRef>,
}

impl NoteMeta {
    /// The date that it states, else the local day on which its file last changed.
    pub fn date(&self) -> Date {
        self.stated_date.unwrap_or_else(|| {
            let changed =
                jiff::Timestamp::from_nanosecond(self.stamp.mtime_ns.into()).unwrap_or_default();
            changed.to_zoned(jiff::tz::TimeZone::system()).date()
        })
    }

    /// The slots of its passages that have something to embed.
    pub fn slots(&self) -> impl Iterator<Item = u32> {
        self.passages.iter().filter_map(PassageRef::vector_slot)
    }

    /// How many terms its text has.
    pub fn length(&self) -> u32 {
        self.passages.last().map_or(0, |last| last.terms_end)
    }

    /// Its names as other notes would write them in running text: "Mercury (planet)" is "mercury".
    pub fn spoken_names(&self) -> impl Iterator<Item = String> {
        let bare = self.names.iter().filter_map(|name| {
            Some(crate::name_key(
                name.strip_suffix(')')?.rsplit_once(" (")?.0,
            ))
        });
        self.name_keys
            .iter()
            .cloned()
            .chain(bare)
            .filter(|key| !key.is_empty())
    }
}

/// All indexed notes at one generation. The index may lag the vault: ask the gate before showing any.
#[derive(Debug, Clone, Default)]
pub struct Snapshot {
    /// Grows with each commit of text.
    pub generation: i64,
    /// The model of the vectors, once there is one.
    pub model: Option<Arc<Model>>,
    notes: Vec<Option<Arc<NoteMeta>>>,
    /// The lengths again, side by side, because BM25 reads one for each posting.
    lengths: Vec<u32>,
    by_path: BTreeMap<String, NoteId>,
    by_name: FxHashMap<String, Vec<NoteId>>,
    pub(crate) owners: Owners,
    terms: u64,
    passages: usize,
}

impl Snapshot {
    /// The note with this id, unless it has been removed.
    pub fn note(&self, id: NoteId) -> Option<&NoteMeta> {
        self.notes.get(id as usize)?.as_deref()
    }

    /// The note at exactly this path.
    pub fn note_at(&self, path: &str) -> Option<&NoteMeta> {
        self.note(*self.by_path.get(path)?)
    }

    /// The notes that go by this [`name_key`](crate::name_key), with or without a qualifier in brackets.
    pub fn named(&self, key: &str) -> &[NoteId] {
        self.by_name.get(key).map_or(&[], Vec::as_slice)
    }

    /// Every key that [`named`](Self::named) knows, with its notes.
    pub fn name_keys(&self) -> impl Iterator<Item = (&str, &Vec<NoteId>)> {
        self.by_name.iter().map(|(key, ids)| (key.as_str(), ids))
    }

    /// All notes, by id.
    pub fn notes(&self) -> impl Iterator<Item = &NoteMeta> {
        self.notes.iter().flatten().map(Arc::as_ref)
    }

    /// The note at `path` and those beneath it, by path. The empty path holds them all.
    pub fn notes_within<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a NoteMeta> {
        let from = self
            .by_path
            .range(path.to_owned()..)
            .take_while(move |(found, _)| found.starts_with(path));
        from.filter(move |(found, _)| is_within(found, path))
            .filter_map(|(_, &id)| self.note(id))
    }

    /// How many notes there are.
    pub fn len(&self) -> usize {
        self.by_path.len()
    }

    /// How many of them are documents or canvases, and not Markdown.
    pub fn document_count(&self) -> usize {
        self.by_path
            .keys()
            .filter(|path| !notegraph_vault::path::is_note(path))
            .count()
    }

    /// Whether there are no notes.
    pub fn is_empty(&self) -> bool {
        self.by_path.is_empty()
    }

    /// One more than the highest id: the size of a table by id.
    pub fn id_limit(&self) -> usize {
        self.notes.len()
    }

    /// How many passages there are.
    pub fn passage_count(&self) -> usize {
        self.passages
    }

    /// How many terms each note has, by id.
    pub fn lengths(&self) -> &[u32] {
        &self.lengths
    }

    /// How many terms the notes have together.
    pub fn term_count(&self) -> u64 {
        self.terms
    }

    pub(crate) fn catch_up(&mut self, db: &Connection) -> Result<()> {
        let generation = store::meta(db, store::GENERATION)?;
        if store::meta::<i64>(db, store::CLEARED)? > self.generation {
            *self = Self::default();
        }
        if self.generation > 0 {
            store::removed_since(db, self.generation)?
                .into_iter()
                .for_each(|id| self.remove(id));
        }
        for note in store::changed_since(db, self.generation)? {
            self.remove(note.id);
            self.insert(note);
        }
        self.model = Model::stored(db)?.map(Arc::new);
        self.generation = generation;
        Ok(())
    }

    fn insert(&mut self, note: NoteMeta) {
        let at = note.id as usize;
        if at >= self.notes.len() {
            self.notes.resize(at + 1, None);
            self.lengths.resize(at + 1, 0);
        }
        self.lengths[at] = note.length();
        self.terms += u64::from(note.length());
        self.passages += note.passages.len();
        self.owners.add(&note);
        self.by_path.insert(note.path.clone(), note.id);
        for key in note.spoken_names() {
            let ids = self.by_name.entry(key).or_default();
            if ids.last() != Some(&note.id) {
                ids.push(note.id);
            }
        }
        self.notes[at] = Some(Arc::new(note));
    }

    fn remove(&mut self, id: NoteId) {
        let Some(note) = self.notes.get_mut(id as usize).and_then(Option::take) else {
            return;
        };
        self.terms -= u64::from(note.length());
        self.passages -= note.passages.len();
        self.owners.remove(&note);
        self.by_path.remove(&note.path);
        for key in note.spoken_names() {
            self.by_name
                .entry(key)
                .and_modify(|ids| ids.retain(|&other| other != id));
        }
    }
}

/// Whether `path` is `folder` or lies beneath it.
pub(crate) fn is_within(path: &str, folder: &str) -> bool {
    path == folder || notegraph_vault::path::beneath(path, folder).is_some()
}
