//! Writes one batch of changed notes as one generation.

use notegraph_text::name_key;
use notegraph_vault::path::is_note;
use notegraph_vault::{Dating, Skipped, Stamp};
use rayon::prelude::*;
use rusqlite::{Connection, params};
use rustc_hash::FxHashMap;

use super::boilerplate::Boilerplate;
use super::state::want_purge;
use super::{GENERATION, links, meta, run, set_meta, slots, unpack, value};
use crate::draft::{Draft, TextHash, text_hash};
use crate::error::Result;
use crate::note::{NO_SLOT, NoteId, PassageRef};

/// A generation being written, inside a transaction and under the commit lock.
pub(crate) struct Commit<'a> {
    pub(super) db: &'a Connection,
    pub(super) generation: i64,
    pub(super) dating: Dating,
    boilerplate: Boilerplate,
    written: Vec<(NoteId, Draft)>,
    /// Given back last, so that a note that only moved finds its vectors still there.
    released: Vec<u32>,
    removed_hashes: Vec<Vec<u8>>,
    /// The slots of the notes that are read anew though their text is the same.
    earlier_slots: FxHashMap<NoteId, Vec<u32>>,
}

impl<'a> Commit<'a> {
    pub fn begin(db: &'a Connection) -> Result<Self> {
        let generation = meta::<i64>(db, GENERATION)? + 1;
        set_meta(db, GENERATION, generation)?;
        let boilerplate = Boilerplate::default();
        Ok(Self {
            db,
            generation,
            dating: super::dating(db)?,
            boilerplate,
            written: Vec::new(),
            released: Vec::new(),
            removed_hashes: Vec::new(),
            earlier_slots: FxHashMap::default(),
        })
    }

    /// Removes the note at `path`. Returns whether there was one.
    pub fn remove(&mut self, path: &str) -> Result<bool> {
        super::documents::forget(self.db, path)?;
        self.remove_text(path)
    }

    pub(super) fn remove_text(&mut self, path: &str) -> Result<bool> {
        run(self.db, "DELETE FROM unread WHERE path = ?", [path])?;
        let Some(id) = self.id(path)? else {
            return Ok(false);
        };
        self.boilerplate.replace(id, &self.lines(id)?, &[]);
        self.release_slots(id)?;
        self.removed_hashes.extend(value(
            self.db,
            "DELETE FROM notes WHERE id = ? RETURNING hash",
            [id],
        )?);
        run(self.db, "DELETE FROM bodies WHERE id = ?", [id])?;
        run(self.db, "DELETE FROM properties WHERE id = ?", [id])?;
        run(self.db, "DELETE FROM links WHERE source = ?", [id])?;
        run(
            self.db,
            "INSERT INTO removed VALUES (?, ?)",
            (self.generation, id),
        )?;
        Ok(true)
    }

    /// Records that a file could not be read, and drops what was known of it.
    pub fn skip(&mut self, skipped: &Skipped) -> Result<()> {
        self.remove(&skipped.path)?;
        self.list_as_unread(skipped)
    }

    pub(super) fn list_as_unread(&self, skipped: &Skipped) -> Result<()> {
        run(
            self.db,
            "INSERT INTO unread VALUES (?, ?)",
            (&skipped.path, &skipped.reason),
        )
    }

    /// Gives a note a new stamp, if its text has this `hash`. Returns whether it has.
    pub fn touch(&self, path: &str, stamp: Stamp, hash: TextHash) -> Result<bool> {
        let sql = "UPDATE notes SET stamp = ?, generation = ? WHERE path = ? AND hash = ?";
        let row = (stamp.to_bytes(), self.generation, path, hash);
        Ok(self.db.prepare_cached(sql)?.execute(row)? == 1)
    }

    /// Stores a note. Returns `None` if only its stamp differs, else whether it is new.
    pub fn put(&mut self, draft: Draft) -> Result<Option<bool>> {
        let hash = text_hash(&draft.text);
        if self.touch(&draft.path, draft.stamp, hash)? {
            return Ok(None);
        }
        let stamp = draft.stamp.to_bytes();
        let known = self.id(&draft.path)?;
        let mut old_lines = Vec::new();
        if let Some(id) = known {
            old_lines = self.lines(id)?;
            let slots = self.release_slots(id)?;
            if self.is_read_anew(id, &draft)? {
                self.earlier_slots.insert(id, slots);
            }
        }
        let names: Vec<_> = draft
            .names
            .iter()
            .map(|name| name.replace('\n', " "))
            .collect();
        let keys: Vec<_> = names.iter().map(|name| name_key(name)).collect();
        let (names, keys, tags) = (
            names.join("\n"),
            keys.join("\n"),
            draft.note.tags.join("\n"),
        );
        let date = self.dating.of_note(&draft.path, &draft.note.properties);
        let date = date.map(|date| date.to_string());
        let row = params![
            known,
            draft.path,
            self.generation,
            stamp,
            hash,
            draft.title,
            names,
            keys,
            tags,
            date
        ];
        run(
            self.db,
            "REPLACE INTO notes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, x'')",
            row,
        )?;
        let id = self.db.last_insert_rowid() as NoteId;
        self.put_contents(id, &draft)?;
        self.boilerplate.replace(id, &old_lines, &draft.lines);
        self.written.push((id, draft));
        Ok(Some(known.is_none()))
    }

    /// Works out again what to embed for notes whose text is unchanged.
    pub fn reembed(&mut self, ids: &[NoteId]) -> Result<()> {
        for (id, draft) in redraft(self.db, ids)? {
            self.release_slots(id)?;
            self.written.push((id, draft));
        }
        Ok(())
    }

    /// Gives the written notes their slots, and returns them for the keyword index.
    pub fn finish(mut self) -> Result<Vec<(NoteId, Draft)>> {
        let mut affected = self.boilerplate.store(self.db)?;
        let written: rustc_hash::FxHashSet<NoteId> =
            self.written.iter().map(|(id, _)| *id).collect();
        affected.retain(|id| !written.contains(id));
        self.reembed(&affected)?;
        for (_, draft) in &self.written {
            self.boilerplate.learn(self.db, &draft.lines)?;
        }
        let boilerplate = &self.boilerplate;
        let embedded =
            |(_, draft): &(NoteId, Draft)| draft.embedded_texts(|hash| boilerplate.contains(hash));
        let texts: Vec<_> = self.written.par_iter().map(embedded).collect();
        let now = jiff::Timestamp::now().as_nanosecond() as i64;
        for ((id, draft), texts) in self.written.iter().zip(texts) {
            // Every note gets its vectors before any document.
            let priority = draft
                .stamp
                .mtime_ns
                .min(now)
                .saturating_add(if is_note(&draft.path) {
                    0
                } else {
                    i64::MIN / 2
                });
            let slots = self.acquire_slots(*id, &texts, priority)?;
            let passages = slots.into_iter().zip(&draft.keywords.passage_ends);
            let passages: Vec<_> = passages
                .map(|(slot, &terms_end)| PassageRef { slot, terms_end })
                .collect();
            let row = (
                bytemuck::cast_slice::<_, u8>(&passages),
                self.generation,
                id,
            );
            run(
                self.db,
                "UPDATE notes SET passages = ?, generation = ? WHERE id = ?",
                row,
            )?;
        }
        self.released
            .iter()
            .try_for_each(|&slot| slots::release(self.db, slot))?;
        self.flag_lost_text()?;
        Ok(self.written)
    }

    /// A slot for each of a note's `texts`.
    fn acquire_slots(
        &self,
        id: NoteId,
        texts: &[Option<String>],
        priority: i64,
    ) -> Result<Vec<u32>> {
        let earlier = self.earlier_slots.get(&id).map_or(&[][..], Vec::as_slice);
        let mut slots = vec![NO_SLOT; texts.len()];
        let texts = texts.iter().enumerate();
        let texts: Vec<_> = texts
            .filter_map(|(at, text)| Some((at, text.as_ref()?)))
            .collect();
        // Unchanged texts go first, so that no other takes their slots over.
        for &(at, text) in texts.iter().filter(|_| !earlier.is_empty()) {
            slots[at] = slots::share(self.db, text)?.unwrap_or(NO_SLOT);
        }
        for (number, &(at, text)) in texts.iter().enumerate() {
            if slots[at] != NO_SLOT {
                continue;
            }
            slots[at] = match earlier.get(number * earlier.len() / texts.len()) {
                Some(&slot) if slots::take_over(self.db, slot, text, priority)? => slot,
                _ => slots::acquire(self.db, text, priority)?,
            };
        }
        Ok(slots)
    }

    /// Whether an upgrade has asked for the note to be read again, and its text is still the same.
    fn is_read_anew(&self, id: NoteId, draft: &Draft) -> Result<bool> {
        let sql = "SELECT text FROM notes JOIN bodies USING (id) WHERE id = ? AND hash = x''";
        Ok(value::<String>(self.db, sql, [id])?.is_some_and(|text| text == draft.text))
    }

    /// A note that left may have been hidden, unless its text came back under another path.
    fn flag_lost_text(&self) -> Result<()> {
        if self.removed_hashes.is_empty() {
            return Ok(());
        }
        let sql = "SELECT hash FROM notes WHERE generation = ?";
        let kept: rustc_hash::FxHashSet<Vec<u8>> =
            super::rows(self.db, sql, [self.generation], |row| row.get(0))?
                .into_iter()
                .collect();
        if self.removed_hashes.iter().any(|hash| !kept.contains(hash)) {
            run(self.db, "DELETE FROM derived WHERE NOT durable", [])?;
            want_purge(self.db)?;
        }
        Ok(())
    }

    fn put_contents(&self, id: NoteId, draft: &Draft) -> Result<()> {
        let passages = serde_json::to_string(
            &draft
                .cuts
                .iter()
                .map(|cut| &cut.passage)
                .collect::<Vec<_>>(),
        )?;
        let lines: &[u8] = bytemuck::cast_slice(&draft.lines);
        run(
            self.db,
            "REPLACE INTO bodies VALUES (?, ?, ?, ?)",
            (id, lines, passages, &draft.text),
        )?;
        run(
            self.db,
            "REPLACE INTO properties VALUES (?, ?)",
            (id, serde_json::to_string(&draft.note.properties)?),
        )?;
        run(self.db, "DELETE FROM unread WHERE path = ?", [&draft.path])?;
        links::replace(self.db, id, draft)
    }

    fn id(&self, path: &str) -> Result<Option<NoteId>> {
        value(self.db, "SELECT id FROM notes WHERE path = ?", [path])
    }

    fn lines(&self, id: NoteId) -> Result<Vec<i64>> {
        Ok(unpack(
            &value::<Vec<u8>>(self.db, "SELECT lines FROM bodies WHERE id = ?", [id])?
                .unwrap_or_default(),
        ))
    }

    /// Returns them too.
    fn release_slots(&mut self, id: NoteId) -> Result<Vec<u32>> {
        let blob = value::<Vec<u8>>(self.db, "SELECT passages FROM notes WHERE id = ?", [id])?;
        let passages = unpack::<PassageRef>(&blob.unwrap_or_default());
        let slots: Vec<_> = passages
            .iter()
            .filter_map(PassageRef::vector_slot)
            .collect();
        self.released.extend(&slots);
        Ok(slots)
    }
}

/// Drafts those of `ids` that exist again, from their stored text.
pub(crate) fn redraft(db: &Connection, ids: &[NoteId]) -> Result<Vec<(NoteId, Draft)>> {
    let mut stored = Vec::new();
    for &id in ids {
        let sql = "SELECT path, stamp, text FROM notes JOIN bodies USING (id) WHERE id = ?";
        stored.extend(super::rows(db, sql, [id], |row| {
            Ok((id, row.get(0)?, Stamp::from_bytes(row.get(1)?), row.get(2)?))
        })?);
    }
    Ok(stored
        .into_par_iter()
        .map(|(id, path, stamp, text)| (id, Draft::new(path, stamp, text)))
        .collect())
}
