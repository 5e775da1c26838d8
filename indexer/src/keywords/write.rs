//! Writes the keyword index, always under the commit lock.

use rusqlite::Connection;
use rustc_hash::FxHashSet;
use tantivy::indexer::{IndexWriterOptions, LogMergePolicy};
use tantivy::{IndexWriter, TantivyDocument, Term};

use super::tokenizer::{self, TermTokenizer};
use super::unflushed::Unflushed;
use super::{Field, ID, KeywordStore, schema};
use crate::draft::Draft;
use crate::error::{Result, at};
use crate::files::sweep;
use crate::note::NoteId;
use crate::store;

const FEW_NOTES: usize = 200;
const MAX_THREADS: usize = 4;
/// The bytes of a thread's table of terms. Clearing and reading it is most of the work for a few
/// notes, which therefore get the least that tantivy allows.
const BULK_MEMORY: usize = 48 << 20;
const MIN_MEMORY: usize = 15_000_000;

impl KeywordStore {
    /// Applies every generation of the database that the index lacks.
    pub fn catch_up(&self, db: &Connection, drafts: Vec<(NoteId, Draft)>) -> Result<()> {
        let generation: i64 = store::meta(db, store::GENERATION)?;
        let usable = store::meta(db, store::CLEARED)?..=generation;
        let written = self
            .open()
            .ok()
            .map(|found| found.generation())
            .filter(|at| usable.contains(at));
        if written == Some(generation) {
            return Ok(());
        }
        if written.is_none() {
            self.discard();
            std::fs::create_dir_all(&self.dir).map_err(at(&self.dir))?;
            tantivy::Index::create_in_dir(&self.dir, schema())?;
        }
        let written = written.unwrap_or(0);
        let mut stale: Vec<NoteId> = store::rows(
            db,
            "SELECT id FROM notes WHERE generation > ?",
            [written],
            |row| row.get(0),
        )?;
        let mut writer = self.writer(stale.len())?;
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

    /// Rewrites the segments that still hold deleted documents, and returns whether their old files are gone.
    pub fn expunge(&self) -> Result<bool> {
        let mut writer = self.writer(0)?;
        let index = writer.index().clone();
        let segments = index.searchable_segment_metas()?.into_iter();
        let dirty: Vec<_> = segments
            .filter(|meta| meta.has_deletes())
            .map(|meta| meta.id())
            .collect();
        if !dirty.is_empty() {
            writer.merge(&dirty).wait()?;
        }
        writer.wait_merging_threads()?;
        self.close();
        let live = index.searchable_segment_ids()?;
        Ok(sweep(&self.dir, |file| {
            let is_segment = !file.starts_with('.') && !file.starts_with("meta.json");
            is_segment && !live.iter().any(|id| file.starts_with(&id.uuid_string()))
        }))
    }

    /// Segments have random names, so a file that cannot be deleted is not in a new index's way.
    pub fn discard(&self) {
        self.close();
        sweep(&self.dir, |_| true);
    }

    /// A writer for adding so many `notes`.
    fn writer(&self, notes: usize) -> Result<IndexWriter> {
        let (threads, memory) = match notes > FEW_NOTES {
            true => (rayon::current_num_threads().min(MAX_THREADS), BULK_MEMORY),
            false => (1, MIN_MEMORY),
        };
        let options = IndexWriterOptions::builder()
            .num_worker_threads(threads)
            .num_merge_threads(1)
            .memory_budget_per_thread(memory)
            .build();
        let index = tantivy::Index::open(Unflushed::open(&self.dir, &self.checked)?)?;
        index
            .tokenizers()
            .register(tokenizer::NAME, TermTokenizer::default());
        let writer = index.writer_with_options(options)?;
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
