//! Writes the keyword index, always under the commit lock.

use rusqlite::Connection;
use rustc_hash::FxHashSet;
use tantivy::indexer::{IndexWriterOptions, LogMergePolicy};
use tantivy::{IndexWriter, TantivyDocument, Term};

use super::unflushed::Unflushed;
use super::{Field, ID, KeywordStore, Keywords, schema};
use crate::draft::Draft;
use crate::error::{Result, at};
use crate::snapshot::NoteId;
use crate::store;

impl KeywordStore {
    /// Applies every generation of the database that the index lacks.
    pub fn catch_up(&self, db: &Connection, drafts: Vec<(NoteId, Draft)>) -> Result<()> {
        let generation: i64 = store::meta(db, store::GENERATION)?;
        let usable = store::meta(db, store::CLEARED)?..=generation;
        let written = Keywords::open(&self.dir)
            .ok()
            .map(|found| found.generation)
            .filter(|at| usable.contains(at));
        if written == Some(generation) {
            return Ok(());
        }
        if written.is_none() {
            self.discard()?;
            std::fs::create_dir(&self.dir).map_err(at(&self.dir))?;
            tantivy::Index::create_in_dir(&self.dir, schema())?;
        }
        let written = written.unwrap_or(0);
        let mut stale: Vec<NoteId> = store::rows(
            db,
            "SELECT id FROM notes WHERE generation > ?",
            [written],
            |row| row.get(0),
        )?;
        let mut writer = self.writer(if stale.len() > 200 {
            rayon::current_num_threads().min(4)
        } else {
            1
        })?;
        if written > 0 {
            for &id in store::removed_since(db, written)?.iter().chain(&stale) {
                writer.delete_term(Term::from_field_u64(ID, id.into()));
            }
        }
        let drafted: FxHashSet<NoteId> = drafts.iter().map(|(id, _)| *id).collect();
        stale.retain(|id| !drafted.contains(id));
        add(&writer, drafts)?;
        stale
            .chunks(1000)
            .try_for_each(|ids| add(&writer, store::redraft(db, ids)?))?;
        let mut commit = writer.prepare_commit()?;
        commit.set_payload(&generation.to_string());
        commit.commit()?;
        Ok(writer.wait_merging_threads()?)
    }

    /// Rewrites the segments that still hold deleted documents, and removes the old files.
    pub fn expunge(&self) -> Result<()> {
        let mut writer = self.writer(1)?;
        let segments = writer.index().searchable_segment_metas()?;
        let dirty: Vec<_> = segments
            .into_iter()
            .filter(|meta| meta.has_deletes())
            .map(|meta| meta.id())
            .collect();
        if !dirty.is_empty() {
            writer.merge(&dirty).wait()?;
        }
        writer.garbage_collect_files().wait()?;
        Ok(writer.wait_merging_threads()?)
    }

    pub fn discard(&self) -> Result<()> {
        *self.reader.lock().expect("no panic while reloading") = Default::default();
        if self.dir.exists() {
            std::fs::remove_dir_all(&self.dir).map_err(at(&self.dir))
        } else {
            Ok(())
        }
    }

    fn writer(&self, threads: usize) -> Result<IndexWriter> {
        let options = IndexWriterOptions::builder()
            .num_worker_threads(threads)
            .num_merge_threads(1)
            .memory_budget_per_thread(48 << 20)
            .build();
        let writer =
            tantivy::Index::open(Unflushed::open(&self.dir)?)?.writer_with_options(options)?;
        // By default the tiny segments of single saves would be merged with the whole of a small vault.
        let mut policy = LogMergePolicy::default();
        policy.set_min_layer_size(16);
        writer.set_merge_policy(Box::new(policy));
        Ok(writer)
    }
}

fn add(writer: &IndexWriter, drafts: Vec<(NoteId, Draft)>) -> Result<()> {
    for (id, Draft { keywords, .. }) in drafts {
        let mut document = TantivyDocument::new();
        document.add_u64(ID, id.into());
        document.add_text(Field::Body.handle(), keywords.body);
        document.add_text(Field::Names.handle(), keywords.names);
        document.add_text(Field::Phrases.handle(), keywords.phrases);
        writer.add_document(document)?;
    }
    Ok(())
}
