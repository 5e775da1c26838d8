//! The catalog of one generation as a mapped file.
//!
//! The file holds its sections, then a [`Header`] that locates them, the header's length, and a
//! checksum of all that.

use std::fs::File;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use memmap2::Mmap;
use serde::{Deserialize, Serialize};
use tantivy_fst::raw::Fst;

use super::dictionary::{Dictionary, Lists, Section};
use super::name_filter::NameFilter;
use super::{Table, Totals};
use crate::files::CheckedFiles;
use crate::note::{NoteId, NoteMeta};

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    pub generation: i64,
    pub totals: Totals,
    /// Each note in postcard, by id, and where each starts.
    pub records: Range<usize>,
    pub record_starts: Range<usize>,
    pub lengths: Range<usize>,
    pub name_filter: Range<usize>,
    /// The notes of each slot.
    pub owners: ListRanges,
    /// The keys and the lists of each [`Table`].
    pub tables: Vec<(Range<usize>, ListRanges)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ListRanges {
    pub starts: Range<usize>,
    pub ids: Range<usize>,
}

pub(super) struct Base {
    pub generation: i64,
    pub totals: Totals,
    records: Section,
    record_starts: Section,
    lengths: Section,
    name_filter: Section,
    owner_starts: Section,
    owner_ids: Section,
    tables: Vec<Dictionary>,
    /// By id. A note is decoded when it is first asked for.
    notes: Vec<OnceLock<Option<Box<NoteMeta>>>>,
}

impl Base {
    /// Maps a catalog, unless its file is missing or damaged.
    pub fn open(path: &Path, checked: &CheckedFiles) -> Option<Self> {
        let file = File::open(path).ok()?;
        // SAFETY: a catalog is written once, under a name of its own, and is never changed.
        let file = Arc::new(unsafe { Mmap::map(&file) }.ok()?);
        let (body, checksum) = file.split_last_chunk::<{ blake3::OUT_LEN }>()?;
        let check = || Ok::<_, ()>(blake3::hash(body) == *checksum);
        if checked.is_whole(path, check) != Ok(true) {
            return None;
        }
        let (body, header_length) = body.split_last_chunk()?;
        let header_start = body.len() - u32::from_le_bytes(*header_length) as usize;
        let header: Header = postcard::from_bytes(&body[header_start..]).ok()?;

        let section = |range| Section {
            file: file.clone(),
            range,
        };
        let tables = header.tables.into_iter().map(|(keys, lists)| {
            Some(Dictionary {
                keys: Fst::new(section(keys)).ok()?,
                starts: section(lists.starts),
                ids: section(lists.ids),
            })
        });
        let lengths = section(header.lengths);
        Some(Self {
            generation: header.generation,
            totals: header.totals,
            tables: tables.collect::<Option<_>>()?,
            records: section(header.records),
            name_filter: section(header.name_filter),
            record_starts: section(header.record_starts),
            owner_starts: section(header.owners.starts),
            owner_ids: section(header.owners.ids),
            notes: vec![OnceLock::new(); lengths.numbers().len()],
            lengths,
        })
    }

    pub fn note(&self, id: NoteId) -> Option<&NoteMeta> {
        let id = id as usize;
        let decode = || {
            let starts = self.record_starts.numbers();
            let record = &self.records[starts[id] as usize..starts[id + 1] as usize];
            // The record of an id that no note has is empty.
            postcard::from_bytes(record).ok()
        };
        self.notes.get(id)?.get_or_init(decode).as_deref()
    }

    pub fn lengths(&self) -> &[u32] {
        self.lengths.numbers()
    }

    pub fn name_filter(&self) -> NameFilter<'_> {
        NameFilter(self.name_filter.numbers())
    }

    pub fn owners(&self) -> Lists<'_> {
        Lists {
            starts: self.owner_starts.numbers(),
            ids: self.owner_ids.numbers(),
        }
    }

    pub fn table(&self, table: Table) -> &Dictionary {
        &self.tables[table as usize]
    }
}
