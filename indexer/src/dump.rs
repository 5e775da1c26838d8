//! The index as text, to compare one with a fresh build.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::error::Result;
use crate::index::Index;
use crate::keywords::Field;
use crate::store;

impl Index {
    /// Everything that the index holds, without ids, slots and times: notes, passages, the hash of
    /// each embedded text and of its vector, links, and each keyword match. Two indexes of the same
    /// vault give the same text, however they came about.
    pub fn dump(&self) -> Result<String> {
        let snapshot = self.snapshot()?;
        let (keywords, vectors) = (self.keywords(&snapshot)?, self.vectors(&snapshot)?);
        vectors
            .iter()
            .try_for_each(|vectors| vectors.fetch(snapshot.notes()))?;
        let mut notes = BTreeMap::new();
        for note in snapshot.notes() {
            let body = self.body(note.id)?.unwrap_or_default();
            let mut out = format!(
                "{:?} {:?} {:?} {:?}\n",
                note.title, note.names, note.tags, note.stated_date
            );
            let _ = writeln!(
                out,
                "  {:?} {}",
                self.properties(note.id)?,
                blake3::hash(body.text.as_bytes())
            );
            for (passage, stored) in body.passages.iter().zip(&note.passages) {
                let sql = "SELECT hex(key) || ' x' || uses FROM slots WHERE slot = ?";
                let key: Option<String> =
                    self.store.read(|db| store::value(db, sql, [stored.slot]))?;
                let vector = vectors
                    .as_ref()
                    .and_then(|vectors| vectors.vector(stored.slot));
                let vector = vector.map(|vector| {
                    blake3::hash(bytemuck::cast_slice(&vector)).to_hex()[..8].to_owned()
                });
                let _ = writeln!(out, "  {passage:?} {} {key:?} {vector:?}", stored.terms_end);
            }
            for link in self.links_from(&snapshot, note.id)? {
                let _ = writeln!(out, "  {:?}", crate::LinkRow { source: 0, ..link });
            }
            notes.insert(note.id, (note.path.as_str(), out));
        }
        let mut strays = String::new();
        for field in [Field::Body, Field::Names, Field::Phrases] {
            for (term, _) in keywords.completions(field, "")? {
                for (id, count) in keywords.postings(field, &term)? {
                    let out = notes.get_mut(&id).map_or(&mut strays, |(_, out)| out);
                    let _ = write!(out, " {field:?}:{term}*{count}");
                }
            }
        }
        let by_path: BTreeMap<_, _> = notes.into_values().collect();
        let slots: Option<u32> = self
            .store
            .read(|db| store::value(db, "SELECT count(*) FROM slots", []))?;
        let notes: String = by_path
            .iter()
            .map(|(path, out)| format!("{path}: {out}\n"))
            .collect();
        Ok(format!(
            "{notes}{strays}\nslots: {slots:?}, pending: {}\n",
            self.pending()?
        ))
    }
}
