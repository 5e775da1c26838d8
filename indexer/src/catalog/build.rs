//! Writes a [base](super::base) from the database.

use std::ops::Range;

use notegraph_vault::link_key;
use rusqlite::Connection;
use tantivy_fst::raw::Builder;

use super::base::{Header, ListRanges};
use super::name_filter::NameFilter;
use super::{Table, Totals};
use crate::error::Result;
use crate::note::{NoteId, NoteMeta};
use crate::store;

/// The keys under which a note stands in a table. Those of its links are not in the note itself.
pub(super) fn keys_of(note: &NoteMeta, table: Table) -> Vec<String> {
    match table {
        Table::Paths => vec![note.path.clone()],
        Table::Targets => vec![link_key(&note.path)],
        Table::Linkers => Vec::new(),
        Table::Names => {
            let mut names: Vec<String> = note.spoken_names().collect();
            names.sort_unstable();
            names.dedup();
            names
        }
    }
}

/// The file for the generation that `db` is at.
pub(super) fn build(db: &Connection) -> Result<Vec<u8>> {
    let mut notes = store::changed_since(db, 0)?;
    notes.sort_unstable_by_key(|note| note.id);
    let mut totals = Totals::default();
    notes.iter().for_each(|note| totals.add(note));

    let id_limit = notes.last().map_or(0, |note| note.id as usize + 1);
    let mut lengths = vec![0; id_limit];
    let mut records = Vec::new();
    let mut record_starts = Vec::with_capacity(id_limit + 1);
    for note in &notes {
        lengths[note.id as usize] = note.length();
        record_starts.resize(note.id as usize + 1, records.len() as u32);
        records = encode(note, records);
    }
    record_starts.push(records.len() as u32);

    let mut file = Sections::default();
    let mut tables = Vec::new();
    let mut name_filter = Vec::new();
    for table in Table::ALL {
        let mut dictionary = DictionaryBuilder::new();
        if matches!(table, Table::Linkers) {
            store::visit_linkers(db, |key, id| dictionary.add(key, id))?;
        } else {
            let entries = |note: &NoteMeta| {
                let id = note.id;
                keys_of(note, table).into_iter().map(move |key| (key, id))
            };
            let mut entries: Vec<_> = notes.iter().flat_map(entries).collect();
            entries.sort_unstable();
            if matches!(table, Table::Names) {
                name_filter = NameFilter::build(entries.iter().map(|(name, _)| name.as_str()));
            }
            entries
                .iter()
                .for_each(|(key, id)| dictionary.add(key, *id));
        }
        tables.push(dictionary.finish(&mut file));
    }
    let header = Header {
        generation: store::meta(db, store::GENERATION)?,
        totals,
        records: file.add(&records),
        record_starts: file.add_numbers(&record_starts),
        lengths: file.add_numbers(&lengths),
        name_filter: file.add_numbers(&name_filter),
        owners: owners(&notes, &mut file),
        tables,
    };
    Ok(file.finish(&header))
}

fn owners(notes: &[NoteMeta], file: &mut Sections) -> ListRanges {
    let mut pairs: Vec<(u32, NoteId)> = notes
        .iter()
        .flat_map(|note| note.slots().map(|slot| (slot, note.id)))
        .collect();
    pairs.sort_unstable();
    let mut starts = Vec::new();
    let mut ids = Vec::with_capacity(pairs.len());
    for (slot, id) in pairs {
        starts.resize(slot as usize + 1, ids.len() as u32);
        ids.push(id);
    }
    file.add_lists(starts, &ids)
}

fn encode(value: &impl serde::Serialize, bytes: Vec<u8>) -> Vec<u8> {
    postcard::to_extend(value, bytes).expect("plain data can be written to memory")
}

struct DictionaryBuilder {
    keys: Builder<Vec<u8>>,
    last_key: Option<String>,
    starts: Vec<u32>,
    ids: Vec<NoteId>,
}

impl DictionaryBuilder {
    fn new() -> Self {
        Self {
            keys: Builder::memory(),
            last_key: None,
            starts: Vec::new(),
            ids: Vec::new(),
        }
    }

    /// Keys must come in order. One that does not, as from a damaged database, is left out.
    fn add(&mut self, key: &str, id: NoteId) {
        if self.last_key.as_deref() != Some(key) {
            if self.keys.insert(key, self.starts.len() as u64).is_err() {
                return;
            }
            self.starts.push(self.ids.len() as u32);
            self.last_key = Some(key.to_owned());
        }
        self.ids.push(id);
    }

    fn finish(self, file: &mut Sections) -> (Range<usize>, ListRanges) {
        let keys = self.keys.into_inner().expect("memory can be written to");
        (file.add(&keys), file.add_lists(self.starts, &self.ids))
    }
}

#[derive(Default)]
struct Sections(Vec<u8>);

impl Sections {
    fn add(&mut self, bytes: &[u8]) -> Range<usize> {
        let start = self.0.len().next_multiple_of(align_of::<u32>());
        self.0.resize(start, 0);
        self.0.extend_from_slice(bytes);
        start..self.0.len()
    }

    fn add_numbers(&mut self, numbers: &[u32]) -> Range<usize> {
        self.add(bytemuck::cast_slice(numbers))
    }

    fn add_lists(&mut self, mut starts: Vec<u32>, ids: &[NoteId]) -> ListRanges {
        starts.push(ids.len() as u32);
        ListRanges {
            starts: self.add_numbers(&starts),
            ids: self.add_numbers(ids),
        }
    }

    fn finish(self, header: &Header) -> Vec<u8> {
        let header_start = self.0.len();
        let mut file = encode(header, self.0);
        let header_length = (file.len() - header_start) as u32;
        file.extend(header_length.to_le_bytes());
        let checksum = blake3::hash(&file);
        file.extend(checksum.as_bytes());
        file
    }
}
