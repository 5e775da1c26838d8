//! Keeps the dates of notes in step with the way in which their vault writes dates.

use notegraph_vault::Dating;
use rusqlite::Connection;

use super::{Commit, meta, rows, run, set_meta};
use crate::error::Result;

/// The namings by which the stored notes were dated, as JSON.
const DATING: &str = "dating";

/// How the stored notes were dated.
pub(crate) fn dating(db: &Connection) -> Result<Dating> {
    let json: Option<String> = meta(db, DATING)?;
    let namings = json.map(|json| serde_json::from_str(&json)).transpose()?;
    Ok(Dating::new(namings.unwrap_or_default()))
}

impl Commit<'_> {
    /// Dates all notes by `dating`, those to come included. It reads no file and embeds nothing.
    pub fn redate(&mut self, dating: &Dating) -> Result<()> {
        set_meta(self.db, DATING, serde_json::to_string(dating.namings())?)?;
        self.dating = dating.clone();
        let sql = "SELECT path, json FROM notes JOIN properties USING (id)";
        let notes: Vec<(String, String)> = rows(self.db, sql, [], |row| row.try_into())?;
        for (path, properties) in notes {
            let date = dating.of_note(&path, &serde_json::from_str(&properties)?);
            let sql =
                "UPDATE notes SET date = ?1, generation = ?2 WHERE path = ?3 AND date IS NOT ?1";
            let date = date.map(|date| date.to_string());
            run(self.db, sql, (date, self.generation, path))?;
        }
        Ok(())
    }
}
