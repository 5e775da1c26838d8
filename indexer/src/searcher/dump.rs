//! The index as text, to compare one with a fresh build.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::{LinkRow, Searcher};
use crate::error::Result;
use crate::keywords::Field;
use crate::note::NoteMeta;
use crate::store::value;
use crate::vectors::Vectors;

impl Searcher<'_> {
    /// It reads past the gate, to show what the index holds.
    pub(crate) fn dump(&self) -> Result<String> {
        let vectors = self.vectors()?;
        if let Some(vectors) = &vectors {
            vectors.fetch(self.catalog.notes())?;
        }
        let mut notes = BTreeMap::new();
        for note in self.catalog.notes() {
            let dump = self.dump_note(note, vectors.as_ref())?;
            notes.insert(note.id, (note.path.as_str(), dump));
        }
        for link in self.links(&[], |_| true)? {
            if let Some((_, out)) = notes.get_mut(&link.source) {
                let _ = writeln!(out, "  {:?}", LinkRow { source: 0, ..link });
            }
        }
        let mut strays = String::new();
        for field in [Field::Body, Field::Names, Field::Phrases] {
            for (term, _) in self.keywords.completions(field, "")? {
                for (id, count) in self.keywords.postings(field, &term)? {
                    let out = notes.get_mut(&id).map_or(&mut strays, |(_, out)| out);
                    let _ = write!(out, " {field:?}:{term}*{count}");
                }
            }
        }
        let by_path: BTreeMap<_, _> = notes.into_values().collect();
        let notes = by_path.iter().map(|(path, out)| format!("{path}: {out}\n"));
        let notes: String = notes.collect();
        let slots: Option<u32> = self
            .db
            .read(|db| value(db, "SELECT count(*) FROM slots", []))?;
        let pending = self.pending()?;
        Ok(format!(
            "{notes}{strays}\nslots: {slots:?}, pending: {pending}\n"
        ))
    }

    fn dump_note(&self, note: &NoteMeta, vectors: Option<&Vectors>) -> Result<String> {
        let body = self.body_of(note.id)?;
        let linkers = self
            .catalog
            .linker_count(&notegraph_vault::link_key(&note.path), usize::MAX);
        let mut out = format!(
            "{:?} {:?} {:?} {:?} {linkers}\n  {:?} {}\n",
            note.title,
            note.names,
            note.tags,
            note.stated_date,
            self.properties_of(note.id)?,
            blake3::hash(body.text.as_bytes()),
        );
        for (passage, stored) in body.passages.iter().zip(&note.passages) {
            let sql = "SELECT hex(key) || ' x' || uses FROM slots WHERE slot = ?";
            let key: Option<String> = self.db.read(|db| value(db, sql, [stored.slot]))?;
            let vector = vectors.and_then(|vectors| vectors.vector(stored.slot));
            let hash = vector.map(|vector| blake3::hash(bytemuck::cast_slice(&vector)));
            let _ = writeln!(out, "  {passage:?} {} {key:?} {hash:?}", stored.terms_end);
        }
        Ok(out)
    }
}
