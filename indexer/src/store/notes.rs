//! Reads notes back from the database, without their text.

use notegraph_vault::{Entry, Skipped, Stamp};
use rusqlite::{Connection, Row};

use super::{rows, run, unpack, value};
use crate::draft::TextHash;
use crate::error::Result;
use crate::note::{NoteId, NoteMeta};

/// The notes written after `generation`.
pub(crate) fn changed_since(db: &Connection, generation: i64) -> Result<Vec<NoteMeta>> {
    let list = |row: &Row, column| -> rusqlite::Result<Vec<String>> {
        let lines = row.get_ref(column)?.as_str()?.split_terminator('\n');
        Ok(lines.map(str::to_owned).collect())
    };
    let sql = "SELECT id, path, stamp, title, names, name_keys, tags, date, passages \
               FROM notes WHERE generation > ?";
    rows(db, sql, [generation], |row| {
        let date = row.get_ref(7)?.as_str_or_null()?;
        Ok(NoteMeta {
            id: row.get(0)?,
            path: row.get(1)?,
            stamp: Stamp::from_bytes(row.get(2)?),
            title: row.get(3)?,
            names: list(row, 4)?,
            name_keys: list(row, 5)?,
            tags: list(row, 6)?,
            stated_date: date.and_then(|date| date.parse().ok()),
            passages: unpack(row.get_ref(8)?.as_blob()?),
        })
    })
}

/// The notes removed after `generation`.
pub(crate) fn removed_since(db: &Connection, generation: i64) -> Result<Vec<NoteId>> {
    let sql = "SELECT id FROM removed WHERE generation > ?";
    rows(db, sql, [generation], |row| row.get(0))
}

/// How many notes were written or removed after `generation`.
pub(crate) fn changes_since(db: &Connection, generation: i64) -> Result<usize> {
    let sql = "SELECT (SELECT count(*) FROM notes WHERE generation > ?1) \
               + (SELECT count(*) FROM removed WHERE generation > ?1)";
    Ok(value::<u32>(db, sql, [generation])?.unwrap_or(0) as usize)
}

/// Those of `entries` that the database lacks or has with another stamp, each with its stored hash.
pub(crate) fn not_yet_written<'a>(
    db: &Connection,
    entries: &'a [Entry],
) -> Result<Vec<(&'a Entry, Option<TextHash>)>> {
    let mut stale = Vec::new();
    for entry in entries {
        let sql = "SELECT stamp, hash FROM notes WHERE path = ?";
        let stored = rows(db, sql, [&entry.path], |row| row.try_into())?.pop();
        let (stamp, hash): (_, Option<Vec<u8>>) = stored.unzip();
        if stamp != Some(entry.stamp.to_bytes()) {
            // The hash is empty for a note that must be written again whatever its text.
            stale.push((entry, hash.and_then(|hash| hash.try_into().ok())));
        }
    }
    Ok(stale)
}

/// The distinct keys of a note's links to other files.
pub(crate) fn link_keys(db: &Connection, id: NoteId) -> Result<Vec<String>> {
    let sql = "SELECT DISTINCT key FROM links WHERE source = ? AND key > ''";
    rows(db, sql, [id], |row| row.get(0))
}

/// Visits the key of each link to another file, once for each note that has one, in order of both.
pub(crate) fn visit_linkers(db: &Connection, mut visit: impl FnMut(&str, NoteId)) -> Result<()> {
    let sql = "SELECT DISTINCT key, source FROM links WHERE key > '' ORDER BY key, source";
    let read = |row: &Row| {
        visit(row.get_ref(0)?.as_str()?, row.get(1)?);
        Ok(())
    };
    rows(db, sql, [], read).map(drop)
}

/// The files that could not be read when they were last tried.
pub(crate) fn unread(db: &Connection) -> Result<Vec<Skipped>> {
    rows(db, "SELECT path, reason FROM unread", [], |row| {
        Ok(Skipped {
            path: row.get(0)?,
            reason: row.get(1)?,
        })
    })
}

/// Caches `bytes` for the layers above. What is `durable` outlives a purge.
pub(crate) fn set_derived(db: &Connection, key: &str, durable: bool, bytes: &[u8]) -> Result<()> {
    run(
        db,
        "REPLACE INTO derived VALUES (?, ?, ?)",
        (key, durable, bytes),
    )
}
