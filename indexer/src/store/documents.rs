//! The record of documents: which wait to be read, and what the others were read from.

use notegraph_vault::{Skipped, Stamp};
use rusqlite::Connection;

use super::state::want_purge;
use super::{Commit, rows, run, value};
use crate::draft::Draft;
use crate::error::Result;

/// How far a document has got.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum State {
    Waiting,
    /// It took longer than a query may spend on it.
    Slow,
    /// Something that reading it needs is missing from this machine.
    Blocked,
    Done,
}

/// A row of the record.
#[derive(Debug, Clone)]
pub(crate) struct Record {
    pub path: String,
    pub stamp: Stamp,
    pub recipe: String,
    pub state: State,
}

/// An arrow between two files on a canvas.
pub(crate) struct Arrow {
    pub source: String,
    pub target: String,
    pub relation: Option<String>,
    pub sentence: String,
}

/// What came of reading a document.
pub(crate) struct Reading {
    /// The record as it is to be stored.
    pub record: Record,
    pub content: Option<[u8; 32]>,
    pub draft: Option<Draft>,
    /// Why there is no text, or what is missing from it.
    pub problem: Option<String>,
    pub arrows: Vec<Arrow>,
}

/// The records of all documents, or of those that are not done.
pub(crate) fn records(db: &Connection, all: bool) -> Result<Vec<Record>> {
    let sql = "SELECT path, stamp, recipe, state FROM documents WHERE ? OR state != ?";
    rows(db, sql, (all, State::Done as u8), |row| {
        let state =
            [State::Waiting, State::Slow, State::Blocked].get(usize::from(row.get::<_, u8>(3)?));
        let state = state.copied().unwrap_or(State::Done);
        Ok(Record {
            path: row.get(0)?,
            stamp: Stamp::from_bytes(row.get(1)?),
            recipe: row.get(2)?,
            state,
        })
    })
}

/// How many documents wait to be read.
pub(crate) fn pending(db: &Connection) -> Result<usize> {
    let waiting = records(db, false)?.into_iter();
    Ok(waiting
        .filter(|record| record.state != State::Blocked)
        .count())
}

/// The text and the problem that came of reading this `content` before, under any path.
pub(crate) fn known(
    db: &Connection,
    content: &[u8; 32],
) -> Result<Option<(Option<String>, Option<String>)>> {
    let sql = "SELECT text, reason FROM documents LEFT JOIN unread USING (path) \
               LEFT JOIN notes USING (path) LEFT JOIN bodies USING (id) WHERE content = ? LIMIT 1";
    Ok(rows(db, sql, [content], |row| row.try_into())?.pop())
}

/// Drops the record of `path`. Even its name must not linger, since it may have been hidden.
pub(super) fn forget(db: &Connection, path: &str) -> Result<()> {
    if value::<u8>(
        db,
        "DELETE FROM documents WHERE path = ? RETURNING state",
        [path],
    )?
    .is_some()
    {
        run(db, "DELETE FROM arrows WHERE canvas = ?", [path])?;
        want_purge(db)?;
    }
    Ok(())
}

impl Commit<'_> {
    /// Notes that a document waits to be read. If it was only moved `from` another path, it keeps
    /// its text and vectors meanwhile.
    pub fn queue(&mut self, record: &Record, from: Option<&str>) -> Result<()> {
        let (db, from) = (self.db, from.unwrap_or(&record.path));
        if from != record.path {
            let sql = "SELECT text FROM notes JOIN bodies USING (id) WHERE path = ?";
            match value(db, sql, [from])? {
                Some(text) => self
                    .put(Draft::new(record.path.clone(), record.stamp, text))
                    .map(drop)?,
                None => self.remove_text(&record.path).map(drop)?,
            }
            run(
                db,
                "REPLACE INTO unread SELECT ?, reason FROM unread WHERE path = ?",
                (&record.path, from),
            )?;
        }
        let sql = "REPLACE INTO documents VALUES (?, ?, ?, ?, (SELECT content FROM documents WHERE path = ?))";
        run(
            db,
            sql,
            (
                &record.path,
                record.stamp.to_bytes(),
                &record.recipe,
                record.state as u8,
                from,
            ),
        )
    }

    /// Stores what came of a document, unless it has been queued anew or removed in the meantime.
    pub fn put_reading(&mut self, reading: Reading) -> Result<()> {
        let Reading {
            record:
                Record {
                    path,
                    stamp,
                    recipe,
                    state,
                },
            content,
            draft,
            problem,
            arrows,
        } = reading;
        let (db, stamp) = (self.db, stamp.to_bytes());
        let sql = "UPDATE documents SET state = ? WHERE path = ? AND stamp = ? RETURNING state";
        if value::<u8>(db, sql, (state as u8, &path, stamp))?.is_none() || state == State::Slow {
            return Ok(());
        }
        run(
            db,
            "UPDATE documents SET recipe = ?, content = ? WHERE path = ?",
            (recipe, content, &path),
        )?;
        run(db, "DELETE FROM arrows WHERE canvas = ?", [&path])?;
        for Arrow {
            source,
            target,
            relation,
            sentence,
        } in arrows
        {
            run(
                db,
                "INSERT INTO arrows VALUES (?, ?, ?, ?, ?)",
                (&path, source, target, relation, sentence),
            )?;
        }
        match draft {
            Some(draft) => self.put(draft).map(drop)?,
            None => self.remove_text(&path).map(drop)?,
        }
        run(db, "DELETE FROM unread WHERE path = ?", [&path])?;
        problem.map_or(Ok(()), |reason| {
            self.list_as_unread(&Skipped { path, reason })
        })
    }
}
