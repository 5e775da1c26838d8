//! Has passages embedded again whose vectors are lost.

use rusqlite::Connection;
use rustc_hash::FxHashSet;

use super::slots::{self, Key};
use super::{Commit, rows, run, unpack};
use crate::error::Result;
use crate::note::{NoteId, PassageRef};

/// Queues every text that neither waits in SQLite nor is held by the store. The caller holds the commit lock.
pub(crate) fn requeue(db: &Connection, mut is_held: impl FnMut(u32, Key) -> bool) -> Result<()> {
    let lost = slots::unqueued(db)?
        .into_iter()
        .filter(|&(slot, key)| !is_held(slot, key));
    let lost: FxHashSet<u32> = lost.map(|(slot, _)| slot).collect();
    if lost.is_empty() {
        return Ok(());
    }
    // With their keys gone the texts count as new: they get fresh slots, and these are freed.
    lost.iter().try_for_each(|slot| {
        run(
            db,
            "UPDATE slots SET key = randomblob(16) WHERE slot = ?",
            [slot],
        )
    })?;
    let affected = rows(db, "SELECT id, passages FROM notes", [], |row| {
        let passages: Vec<PassageRef> = unpack(row.get_ref(1)?.as_blob()?);
        passages
            .iter()
            .any(|passage| lost.contains(&passage.slot))
            .then(|| row.get(0))
            .transpose()
    })?;
    reembed(db, &affected.into_iter().flatten().collect::<Vec<_>>())
}

/// Forgets every slot and queues every text, for another model.
pub(crate) fn reembed_all(db: &Connection) -> Result<()> {
    db.execute_batch(
        "DELETE FROM slots; DELETE FROM free_slots; DELETE FROM queue;
         DELETE FROM derived WHERE NOT durable; DELETE FROM sqlite_sequence WHERE name = 'slots';
         UPDATE notes SET passages = x''",
    )?;
    reembed(db, &rows(db, "SELECT id FROM notes", [], |row| row.get(0))?)
}

/// Works out again what to embed for these notes, a bounded number at a time.
fn reembed(db: &Connection, ids: &[NoteId]) -> Result<()> {
    for batch in ids.chunks(2000) {
        let mut commit = Commit::begin(db)?;
        commit.reembed(batch)?;
        commit.finish()?;
    }
    Ok(())
}
