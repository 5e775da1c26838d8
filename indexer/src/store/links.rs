//! Writes a note's links. An index page has thousands, of which a save changes few.

use rusqlite::{Connection, params};

use super::{rows, run};
use crate::draft::Draft;
use crate::error::Result;
use crate::note::NoteId;

/// Makes the stored links of the note `id` those of `draft`.
pub(super) fn replace(db: &Connection, id: NoteId, draft: &Draft) -> Result<()> {
    let sql = "SELECT key FROM links WHERE source = ? ORDER BY position";
    let stored_keys: Vec<String> = rows(db, sql, [id], |row| row.get(0))?;
    let mut insert =
        db.prepare_cached("REPLACE INTO links VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)")?;
    // This leaves the index of keys alone.
    let mut update = db.prepare_cached(
        "UPDATE links SET (target, embed, relation, start, line, sentence, fragment) \
         = (?4, ?5, ?6, ?7, ?8, ?9, ?10) WHERE source = ?1 AND position = ?2",
    )?;
    for (position, (link, extra)) in draft.note.links.iter().zip(&draft.links).enumerate() {
        let statement = match stored_keys.get(position) == Some(&extra.key) {
            true => &mut update,
            false => &mut insert,
        };
        statement.execute(params![
            id,
            position as i64,
            extra.key,
            link.target,
            link.embed,
            link.relation,
            link.range.start as i64,
            extra.line as i64,
            extra.sentence,
            link.fragment
        ])?;
    }
    if stored_keys.len() > draft.links.len() {
        let sql = "DELETE FROM links WHERE source = ? AND position >= ?";
        run(db, sql, (id, draft.links.len() as i64))?;
    }
    Ok(())
}
