//! Reads notes back from the database.

use notegraph_vault::{Skipped, Stamp};
use rusqlite::{Connection, Row};
use serde_json::{Map, Value};

use super::{rows, run, unpack, value};
use crate::error::Result;
use crate::index::Index;
use crate::snapshot::{NoteId, NoteMeta};
use crate::text::Passage;

/// A note's text as it was indexed, and its passages.
#[derive(Debug, Clone, Default)]
pub struct Body {
    /// The whole text, frontmatter included.
    pub text: String,
    /// Its passages, in order.
    pub passages: Vec<Passage>,
}

impl Index {
    /// The indexed text of a note, or `None` if it has been removed. The caller asks the gate
    /// before showing any of it.
    pub fn body(&self, id: NoteId) -> Result<Option<Body>> {
        self.store.read(|db| body(db, id))
    }

    /// The properties of a note.
    pub fn properties(&self, id: NoteId) -> Result<Map<String, Value>> {
        let json = self
            .store
            .read(|db| value::<String>(db, "SELECT json FROM properties WHERE id = ?", [id]))?;
        Ok(json
            .map(|json| serde_json::from_str(&json))
            .transpose()?
            .unwrap_or_default())
    }

    /// The properties of every note that has some.
    pub fn all_properties(&self) -> Result<Vec<(NoteId, Map<String, Value>)>> {
        use rayon::prelude::*;
        let sql = "SELECT id, json FROM properties WHERE json != '{}'";
        let stored: Vec<(NoteId, String)> = self
            .store
            .read(|db| rows(db, sql, [], |row| row.try_into()))?;
        stored
            .into_par_iter()
            .map(|(id, json)| Ok((id, serde_json::from_str(&json)?)))
            .collect()
    }

    /// The text of each Markdown note that matches a pattern of SQLite's `GLOB`. The caller asks the gate.
    pub fn texts_like(&self, pattern: &str) -> Result<Vec<(NoteId, String)>> {
        let sql = "SELECT id, text FROM bodies JOIN notes USING (id) \
                   WHERE text GLOB ? AND path NOT IN (SELECT path FROM documents)";
        self.store
            .read(|db| rows(db, sql, [pattern], |row| row.try_into()))
    }

    /// The notes that could not be read when they were last tried.
    pub fn unread(&self) -> Result<Vec<Skipped>> {
        let read = |row: &Row| {
            Ok(Skipped {
                path: row.get(0)?,
                reason: row.get(1)?,
            })
        };
        self.store
            .read(|db| rows(db, "SELECT path, reason FROM unread", [], read))
    }

    /// What [`set_derived`](Self::set_derived) stored under `key`.
    pub fn derived(&self, key: &str) -> Result<Option<Vec<u8>>> {
        self.store
            .read(|db| value(db, "SELECT value FROM derived WHERE key = ?", [key]))
    }

    /// Caches something worked out from the notes. It is wiped whenever a note is hidden or deleted.
    pub fn set_derived(&self, key: &str, bytes: &[u8]) -> Result<()> {
        self.store
            .write(|db| run(db, "REPLACE INTO derived VALUES (?, 0, ?)", (key, bytes)))
    }

    /// Like [`set_derived`](Self::set_derived) but never wiped, so `bytes` must hold no text of any note.
    pub fn set_derived_durable(&self, key: &str, bytes: &[u8]) -> Result<()> {
        self.store
            .write(|db| run(db, "REPLACE INTO derived VALUES (?, 1, ?)", (key, bytes)))
    }
}

fn body(db: &Connection, id: NoteId) -> Result<Option<Body>> {
    let stored: Vec<(String, String)> = rows(
        db,
        "SELECT text, passages FROM bodies WHERE id = ?",
        [id],
        |row| row.try_into(),
    )?;
    let parse = |(text, passages): (String, String)| {
        Ok(Body {
            text,
            passages: serde_json::from_str(&passages)?,
        })
    };
    stored.into_iter().next().map(parse).transpose()
}

/// The notes written after `generation`.
pub(crate) fn changed_since(db: &Connection, generation: i64) -> Result<Vec<NoteMeta>> {
    let list = |row: &Row, column| -> rusqlite::Result<Vec<String>> {
        Ok(row
            .get_ref(column)?
            .as_str()?
            .split_terminator('\n')
            .map(str::to_owned)
            .collect())
    };
    let sql = "SELECT id, path, stamp, title, names, name_keys, tags, date, passages FROM notes WHERE generation > ?";
    rows(db, sql, [generation], |row| {
        Ok(NoteMeta {
            id: row.get(0)?,
            path: row.get(1)?,
            stamp: unpack_stamp(row.get(2)?),
            title: row.get(3)?,
            names: list(row, 4)?,
            name_keys: list(row, 5)?,
            tags: list(row, 6)?,
            stated_date: row
                .get_ref(7)?
                .as_str_or_null()?
                .and_then(|date| date.parse().ok()),
            passages: unpack(row.get_ref(8)?.as_blob()?),
        })
    })
}

/// The notes removed after `generation`.
pub(crate) fn removed_since(db: &Connection, generation: i64) -> Result<Vec<NoteId>> {
    rows(
        db,
        "SELECT id FROM removed WHERE generation > ?",
        [generation],
        |row| row.get(0),
    )
}

pub(super) fn pack_stamp(stamp: Stamp) -> [u8; 32] {
    bytemuck::cast([
        stamp.size,
        stamp.mtime_ns as u64,
        stamp.ctime_ns as u64,
        stamp.inode,
    ])
}

pub(super) fn unpack_stamp(bytes: [u8; 32]) -> Stamp {
    let [size, mtime, ctime, inode]: [u64; 4] = bytemuck::cast(bytes);
    Stamp {
        size,
        mtime_ns: mtime as i64,
        ctime_ns: ctime as i64,
        inode,
    }
}
