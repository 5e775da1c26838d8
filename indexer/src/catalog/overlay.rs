//! The notes that were written or removed after the base was made.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::Arc;

use rusqlite::Connection;
use rustc_hash::FxHashMap;

use super::build::keys_of;
use super::{Catalog, Table};
use crate::error::Result;
use crate::note::{NoteId, NoteMeta};
use crate::store;

#[derive(Clone, Default)]
pub(super) struct Overlay {
    /// By id: whether what the base says of a note is out of date.
    replaced: Vec<bool>,
    /// By id, the base's too. Empty while nothing has changed.
    lengths: Vec<u32>,
    notes: FxHashMap<NoteId, Arc<Entry>>,
    tables: [BTreeMap<String, Vec<NoteId>>; Table::ALL.len()],
    owners: FxHashMap<u32, Vec<NoteId>>,
    slot_limit: u32,
}

struct Entry {
    note: NoteMeta,
    link_keys: Vec<String>,
}

impl Entry {
    fn keys(&self, table: Table) -> Vec<String> {
        match table {
            Table::Linkers => self.link_keys.clone(),
            _ => keys_of(&self.note, table),
        }
    }
}

impl Overlay {
    pub fn replaces(&self, id: NoteId) -> bool {
        self.replaced.get(id as usize) == Some(&true)
    }

    pub fn note(&self, id: NoteId) -> Option<&NoteMeta> {
        self.notes.get(&id).map(|entry| &entry.note)
    }

    pub fn lengths(&self) -> Option<&[u32]> {
        (!self.lengths.is_empty()).then_some(&self.lengths)
    }

    pub fn get(&self, table: Table, key: &str) -> &[NoteId] {
        let ids = self.tables[table as usize].get(key);
        ids.map_or(&[], Vec::as_slice)
    }

    pub fn prefixed<'a>(
        &'a self,
        table: Table,
        prefix: &'a str,
    ) -> impl Iterator<Item = (&'a String, &'a Vec<NoteId>)> {
        let from = (Bound::Included(prefix), Bound::Unbounded);
        let entries = self.tables[table as usize].range::<str, _>(from);
        entries.take_while(move |(key, _)| key.starts_with(prefix))
    }

    pub fn owners(&self, slot: u32) -> &[NoteId] {
        self.owners.get(&slot).map_or(&[], Vec::as_slice)
    }

    pub fn slot_limit(&self) -> u32 {
        self.slot_limit
    }

    fn insert(&mut self, entry: Entry) {
        let id = entry.note.id;
        for table in Table::ALL {
            for key in entry.keys(table) {
                self.tables[table as usize].entry(key).or_default().push(id);
            }
        }
        for slot in entry.note.slots() {
            self.owners.entry(slot).or_default().push(id);
            self.slot_limit = self.slot_limit.max(slot + 1);
        }
        self.lengths[id as usize] = entry.note.length();
        self.notes.insert(id, Arc::new(entry));
    }

    fn remove(&mut self, id: NoteId) {
        let size = self.lengths.len().max(id as usize + 1);
        self.lengths.resize(size, 0);
        self.replaced.resize(size, false);
        self.replaced[id as usize] = true;
        let Some(entry) = self.notes.remove(&id) else {
            return;
        };
        let is_left_empty = |ids: &mut Vec<NoteId>| {
            ids.retain(|&other| other != id);
            ids.is_empty()
        };
        for table in Table::ALL {
            let lists = &mut self.tables[table as usize];
            for key in entry.keys(table) {
                if lists.get_mut(&key).is_some_and(is_left_empty) {
                    lists.remove(&key);
                }
            }
        }
        for slot in entry.note.slots() {
            if self.owners.get_mut(&slot).is_some_and(is_left_empty) {
                self.owners.remove(&slot);
            }
        }
    }
}

impl Catalog {
    /// Takes in the commits that `db` has and this catalog lacks. A save costs one row.
    pub(super) fn catch_up(&mut self, db: &Connection) -> Result<()> {
        // All is read first, so that a failure leaves the catalog as it was.
        let generation = store::meta(db, store::GENERATION)?;
        let model = store::model(db)?;
        let removed = match self.generation {
            0 => Vec::new(),
            since => store::removed_since(db, since)?,
        };
        let mut written = Vec::new();
        for note in store::changed_since(db, self.generation)? {
            let link_keys = store::link_keys(db, note.id)?;
            written.push(Entry { note, link_keys });
        }

        removed.into_iter().for_each(|id| self.remove(id));
        for entry in written {
            self.remove(entry.note.id);
            self.totals.add(&entry.note);
            self.overlay.insert(entry);
        }
        self.model = model.map(Arc::new);
        self.generation = generation;
        Ok(())
    }

    fn remove(&mut self, id: NoteId) {
        let mut totals = self.totals;
        if let Some(note) = self.note(id) {
            totals.subtract(note);
        }
        self.totals = totals;
        if self.overlay.lengths.is_empty() {
            self.overlay.lengths = self.lengths().to_vec();
        }
        self.overlay.remove(id);
    }
}
