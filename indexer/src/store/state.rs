//! What the database records about the index as a whole.

use jiff::Timestamp;
use notegraph_vault::{Epoch, Fingerprint};
use rusqlite::types::FromSql;
use rusqlite::{Connection, ToSql};
use serde::{Deserialize, Serialize};

use super::{run, value};
use crate::error::Result;
use crate::model::Model;

/// Counts commits. A note carries the generation that last wrote it.
pub(crate) const GENERATION: &str = "generation";
/// The generation that last emptied the index. A reader from before it starts over.
pub(crate) const CLEARED: &str = "cleared";
/// The name of the file that holds the catalog's base.
pub(crate) const CATALOG: &str = "catalog";
/// How many rows the vector files must have at least.
pub(crate) const VECTOR_ROWS: &str = "vector_rows";
/// How many texts waited in PostgreSQL's queue when it was last counted, with those sent since.
pub(crate) const SENT: &str = "sent";
/// The second since which text of a removed note may linger in some file, or 0.
const NEEDS_PURGE: &str = "needs_purge";
/// The [`Model`] of the vectors, as JSON.
const MODEL: &str = "model";
/// The [`LastScan`], as JSON.
const LAST_SCAN: &str = "last_scan";

const TABLES: [&str; 15] = [
    "meta",
    "notes",
    "properties",
    "bodies",
    "removed",
    "links",
    "lines",
    "slots",
    "free_slots",
    "queue",
    "unread",
    "derived",
    "documents",
    "arrows",
    "sqlite_sequence",
];

/// A value of the `meta` table, or the type's default.
pub(crate) fn meta<T: FromSql + Default>(db: &Connection, key: &str) -> Result<T> {
    Ok(value(db, "SELECT value FROM meta WHERE key = ?", [key])?.unwrap_or_default())
}

pub(crate) fn set_meta(db: &Connection, key: &str, value: impl ToSql) -> Result<()> {
    run(db, "REPLACE INTO meta VALUES (?, ?)", (key, value))
}

fn json<T: serde::de::DeserializeOwned>(db: &Connection, key: &str) -> Result<Option<T>> {
    let json: Option<String> = meta(db, key)?;
    Ok(json.map(|json| serde_json::from_str(&json)).transpose()?)
}

/// Empties every table, as a generation of its own.
pub(crate) fn clear(db: &Connection) -> Result<()> {
    let generation = meta::<i64>(db, GENERATION)? + 1;
    for table in TABLES {
        run(db, &format!("DELETE FROM {table}"), [])?;
    }
    set_meta(db, GENERATION, generation)?;
    set_meta(db, CLEARED, generation)?;
    want_purge(db)
}

/// The model that made the stored vectors.
pub(crate) fn model(db: &Connection) -> Result<Option<Model>> {
    json(db, MODEL)
}

pub(crate) fn set_model(db: &Connection, model: &Model) -> Result<()> {
    set_meta(db, MODEL, serde_json::to_string(model)?)
}

pub(super) fn want_purge(db: &Connection) -> Result<()> {
    match purge_wanted_since(db)? {
        Some(_) => Ok(()),
        None => set_meta(db, NEEDS_PURGE, Timestamp::now().as_second().max(1)),
    }
}

/// Since when text of a removed note may linger.
pub(crate) fn purge_wanted_since(db: &Connection) -> Result<Option<Timestamp>> {
    let second = Some(meta::<i64>(db, NEEDS_PURGE)?).filter(|&second| second != 0);
    Ok(second.map(|second| Timestamp::from_second(second).unwrap_or_default()))
}

pub(crate) fn mark_purged(db: &Connection) -> Result<()> {
    set_meta(db, NEEDS_PURGE, 0)
}

/// The last scan of the whole vault that the index has followed to its end.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct LastScan {
    /// Every indexed note was visible in this epoch, and none that it hides is left in any file.
    pub epoch: Epoch,
    /// It holds only while the index is at `generation`.
    pub fingerprint: Option<Fingerprint>,
    pub generation: i64,
}

impl LastScan {
    pub fn read(db: &Connection) -> Result<Option<Self>> {
        json(db, LAST_SCAN)
    }

    pub fn write(&self, db: &Connection) -> Result<()> {
        set_meta(db, LAST_SCAN, serde_json::to_string(self)?)
    }

    /// To be called before notes are written that were read in `epoch`.
    pub fn forget_unless(db: &Connection, epoch: Epoch) -> Result<()> {
        if Self::read(db)?.is_some_and(|scan| scan.epoch != epoch) {
            run(db, "DELETE FROM meta WHERE key = ?", [LAST_SCAN])?;
        }
        Ok(())
    }
}
