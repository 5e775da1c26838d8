//! The write side: from changes in the vault to commits, vectors and wiped files.
//!
//! | Module | Job |
//! |---|---|
//! | `changes` | A scan becomes commits of text and links |
//! | `documents` | PDFs and other documents are read |
//! | `embedding` | Queued passages get their vectors |
//! | `moving` | Vectors change their model or their store |
//! | `purge` | The text of removed notes is wiped |

mod changes;
mod documents;
mod embedding;
mod moving;
mod purge;

use std::time::Duration;

pub use changes::Updated;
pub use embedding::EmbedProgress;

use crate::draft::Draft;
use crate::embedded::VectorFiles;
use crate::error::Result;
use crate::note::NoteId;
use crate::store::slots::{self, Freed};
use crate::store::{self, Schema};
use crate::stores::Stores;

/// Changes an index. Any number of them may be at work, in any process: each commit takes a lock.
#[derive(Clone, Copy)]
pub struct Writer<'a> {
    stores: &'a Stores,
    /// How long it waits for the commit lock. Without a limit it waits for as long as it takes.
    patience: Option<Duration>,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(stores: &'a Stores) -> Self {
        Self {
            stores,
            patience: None,
        }
    }

    /// A writer that fails with [`Busy`](crate::Error::Busy) if another process keeps the commit
    /// lock for longer than `patience`.
    pub fn within(self, patience: Duration) -> Self {
        Self {
            patience: Some(patience),
            ..self
        }
    }

    /// Forgets everything, so that the next update builds it all again.
    pub fn clear(&self) -> Result<()> {
        let _lock = self.lock_commits()?;
        self.stores.store.write(store::clear)?;
        self.discard_derived_files();
        Ok(())
    }

    /// Caches something worked out from the notes of `generation`, unless that is no longer the
    /// newest. It is wiped whenever a note is hidden or deleted.
    pub fn set_derived(&self, key: &str, bytes: &[u8], generation: i64) -> Result<()> {
        self.stores.store.write(|db| {
            // A commit in the meantime may have hidden a note, whose words must not return.
            match store::meta::<i64>(db, store::GENERATION)? == generation {
                true => store::set_derived(db, key, false, bytes),
                false => Ok(()),
            }
        })
    }

    /// Caches something that is never wiped, so `bytes` must hold no text of any note.
    pub fn set_derived_durable(&self, key: &str, bytes: &[u8]) -> Result<()> {
        let store = &self.stores.store;
        store.write(|db| store::set_derived(db, key, true, bytes))
    }

    /// Makes the tables, or brings those of an earlier release up to date.
    pub(crate) fn prepare(&self) -> Result<()> {
        let store = &self.stores.store;
        if store.schema()? == Schema::Current {
            return Ok(());
        }
        let _lock = self.lock_commits()?;
        match store.schema()? {
            Schema::Current => Ok(()),
            earlier @ (Schema::First | Schema::Second) => {
                self.stores.keywords.discard();
                store.upgrade(earlier)
            }
            Schema::None => store.create().map(|()| self.discard_derived_files()),
        }
    }

    /// A file that cannot be deleted now is not used again, and goes with the next purge.
    fn discard_derived_files(&self) {
        self.stores.keywords.discard();
        VectorFiles::discard_except(&self.stores.dir, None);
    }

    fn lock_commits(&self) -> Result<crate::Lease> {
        self.stores.store.lock_commits(self.patience)
    }

    /// Finishes a commit whose process died, and writes a damaged keyword index or catalog again.
    fn recover(&self) -> Result<()> {
        let generation = self.stores.catalog()?.generation;
        if self.stores.keywords.reader(generation).generation() < generation
            || self.is_catalog_behind()?
        {
            let _lock = self.lock_commits()?;
            self.follow_store(Vec::new())?;
        }
        Ok(())
    }

    fn is_catalog_behind(&self) -> Result<bool> {
        let Stores {
            store, catalogs, ..
        } = self.stores;
        store.read(|db| catalogs.is_behind(db))
    }

    /// Brings all other files up to the database, under the commit lock. `drafts` saves parsing
    /// again the notes that were just written.
    fn follow_store(&self, drafts: Vec<(NoteId, Draft)>) -> Result<()> {
        self.follow_batch(drafts)?;
        if self.is_catalog_behind()? {
            self.stores.catalogs.rewrite(&self.stores.store)?;
        }
        Ok(())
    }

    /// [`follow_store`](Self::follow_store) without the catalog, for when more commits follow at once.
    fn follow_batch(&self, drafts: Vec<(NoteId, Draft)>) -> Result<()> {
        self.wipe_freed_rows()?;
        let store = &self.stores.store;
        store.read(|db| self.stores.keywords.catch_up(db, drafts))
    }

    fn wipe_freed_rows(&self) -> Result<()> {
        let store = &self.stores.store;
        let unwiped = store.read(slots::unwiped)?;
        if unwiped.is_empty() {
            return Ok(());
        }
        match store.read(store::model)? {
            // PostgreSQL is told after the commit lock is released, since it may be slow.
            Some(model) if model.collection.is_some() => return Ok(()),
            Some(model) => {
                // An edit's old vectors can wait for the disk's own time. A removed note's cannot.
                let durably = store.read(store::purge_wanted_since)?.is_some();
                VectorFiles::new(&self.stores.dir, &model).wipe(&unwiped, durably)?;
            }
            None => {}
        }
        store.write(|db| slots::mark(db, &unwiped, Freed::Wiped))
    }
}
