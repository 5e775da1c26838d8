//! Which lines stand in so many notes that they are a template's and not the writer's.

use rusqlite::Connection;
use rustc_hash::FxHashMap;

use super::{rows, run};
use crate::draft::Draft;
use crate::error::Result;
use crate::note::NoteId;

/// A line in this many notes is boilerplate.
pub const BOILERPLATE_NOTES: usize = 8;

/// Changes to the lines of notes, and what is known of each line after them.
#[derive(Default)]
pub(super) struct Boilerplate {
    /// A line's hash, the note, and whether the note gains the line or loses it.
    moves: Vec<(i64, NoteId, bool)>,
    verdicts: FxHashMap<i64, bool>,
}

impl Boilerplate {
    /// Notes that `note` had the sorted lines `old` and now has `new`.
    pub fn replace(&mut self, note: NoteId, old: &[i64], new: &[i64]) {
        for (these, others, gained) in [(old, new, false), (new, old, true)] {
            let only_here = these
                .iter()
                .filter(|hash| others.binary_search(hash).is_err());
            self.moves
                .extend(only_here.map(|&hash| (hash, note, gained)));
        }
    }

    /// Stores the changes, and returns the notes that had a line whose verdict has changed. These
    /// are few: on one side of the change the line stood in fewer than [`BOILERPLATE_NOTES`].
    pub fn store(&mut self, db: &Connection) -> Result<Vec<NoteId>> {
        self.moves.sort_unstable();
        let mut affected = Vec::new();
        let mut insert = db.prepare_cached("INSERT INTO lines VALUES (?, ?)")?;
        for moves in self.moves.chunk_by(|a, b| a.0 == b.0) {
            let hash = moves[0].0;
            let lost = moves.iter().filter(|&&(_, _, gained)| !gained).count();
            let before = notes_with(db, hash, BOILERPLATE_NOTES + lost)?;
            let verdict = before.len() + (moves.len() - lost) >= BOILERPLATE_NOTES + lost;
            if verdict != (before.len() >= BOILERPLATE_NOTES) {
                affected.extend(before);
            }
            self.verdicts.insert(hash, verdict);
            for &(_, note, gained) in moves {
                if gained {
                    insert.execute((hash, note))?;
                } else {
                    run(
                        db,
                        "DELETE FROM lines WHERE hash = ? AND note = ?",
                        (hash, note),
                    )?;
                }
            }
        }
        affected.sort_unstable();
        affected.dedup();
        Ok(affected)
    }

    /// Looks up those of `lines` that the changes did not touch.
    pub fn learn(&mut self, db: &Connection, lines: &[i64]) -> Result<()> {
        for &hash in lines {
            if let std::collections::hash_map::Entry::Vacant(unknown) = self.verdicts.entry(hash) {
                unknown.insert(notes_with(db, hash, BOILERPLATE_NOTES)?.len() == BOILERPLATE_NOTES);
            }
        }
        Ok(())
    }

    /// Whether a line that was stored or learnt is boilerplate.
    pub fn contains(&self, hash: i64) -> bool {
        self.verdicts[&hash]
    }
}

/// A note's prose without markup and boilerplate, a line of it to a line.
pub(crate) fn own_text(db: &Connection, draft: &Draft) -> Result<String> {
    let mut boilerplate = Boilerplate::default();
    boilerplate.learn(db, &draft.lines)?;
    let lines = draft.cuts.iter().flat_map(|cut| &cut.lines);
    let own = lines.filter(|line| !boilerplate.contains(line.hash));
    Ok(own.flat_map(|line| [line.text.as_str(), "\n"]).collect())
}

fn notes_with(db: &Connection, hash: i64, most: usize) -> Result<Vec<NoteId>> {
    rows(
        db,
        "SELECT note FROM lines WHERE hash = ? LIMIT ? + 0",
        (hash, most as i64),
        |row| row.get(0),
    )
}
