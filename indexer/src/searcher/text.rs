//! The text and the properties of notes.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde_json::{Map, Value};

use super::{Searcher, VisibleNote};
use crate::error::Result;
use crate::note::NoteId;
use crate::passages::Passage;
use crate::store::{self, rows, value};

/// The properties of one note.
pub type Properties = Map<String, Value>;

/// A note's text as it was indexed, and its passages.
#[derive(Debug, Clone, Default)]
pub struct Body {
    /// The whole text, frontmatter included.
    pub text: String,
    /// Its passages, in order.
    pub passages: Vec<Passage>,
}

impl Searcher<'_> {
    /// The indexed text of a note, with its passages.
    pub fn body(&self, note: VisibleNote) -> Result<Body> {
        self.body_of(note.id)
    }

    /// The indexed text of a note.
    pub fn text(&self, note: VisibleNote) -> Result<String> {
        let sql = "SELECT text FROM bodies WHERE id = ?";
        let text = self.db.read(|db| value(db, sql, [note.id]))?;
        Ok(text.unwrap_or_default())
    }

    /// A note's prose without markup and boilerplate, a line of it to a line.
    pub fn own_text(&self, note: VisibleNote) -> Result<String> {
        let draft = crate::draft::Draft::new(note.path.clone(), note.stamp, self.text(note)?);
        self.db.read(|db| store::own_text(db, &draft))
    }

    /// The properties of a note.
    pub fn properties(&self, note: VisibleNote) -> Result<Properties> {
        self.properties_of(note.id)
    }

    /// The properties of every note that has some, for testing notes against conditions. Asking the
    /// gate about each would take longer than the tests, so it is asked about the notes that pass.
    pub fn properties_to_test(&self) -> Result<FxHashMap<NoteId, Properties>> {
        let sql = "SELECT id, json FROM properties WHERE json != '{}'";
        let stored: Vec<(NoteId, String)> =
            self.db.read(|db| rows(db, sql, [], |row| row.try_into()))?;
        let parse = |(id, json): (NoteId, String)| Ok((id, serde_json::from_str(&json)?));
        stored.into_par_iter().map(parse).collect()
    }

    /// The text of each visible Markdown note that matches a pattern of SQLite's `GLOB`.
    pub fn texts_like(&self, pattern: &str) -> Result<Vec<(VisibleNote<'_>, String)>> {
        let sql = "SELECT id, text FROM bodies JOIN notes USING (id) \
                   WHERE text GLOB ? AND path NOT IN (SELECT path FROM documents)";
        let texts: Vec<(NoteId, String)> = self
            .db
            .read(|db| rows(db, sql, [pattern], |row| row.try_into()))?;
        let admit = |(id, text)| Some((self.visible(id)?, text));
        Ok(texts.into_iter().filter_map(admit).collect())
    }

    pub(super) fn body_of(&self, id: NoteId) -> Result<Body> {
        let sql = "SELECT text, passages FROM bodies WHERE id = ?";
        let mut stored: Vec<(String, String)> = self
            .db
            .read(|db| rows(db, sql, [id], |row| row.try_into()))?;
        let Some((text, passages)) = stored.pop() else {
            return Ok(Body::default());
        };
        let passages = serde_json::from_str(&passages)?;
        Ok(Body { text, passages })
    }

    pub(super) fn properties_of(&self, id: NoteId) -> Result<Properties> {
        let sql = "SELECT json FROM properties WHERE id = ?";
        let json: Option<String> = self.db.read(|db| value(db, sql, [id]))?;
        let properties = json.map(|json| serde_json::from_str(&json)).transpose()?;
        Ok(properties.unwrap_or_default())
    }
}
