//! Opening an index, and keeping its three stores in step.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use notegraph_embed::Embedder;
use notegraph_vault::{Vault, create_private_dir};

use crate::draft::Draft;
use crate::embedded::VectorFiles;
use crate::error::{Result, at};
use crate::keywords::{KeywordStore, Keywords};
use crate::locks::Lease;
use crate::model::{DownloadProgress, Loaded, Model};
use crate::placement::Opened;
use crate::snapshot::{NoteId, Snapshot};
use crate::store::slots::{self, Freed};
use crate::store::{self, Store};
use crate::vectors::Vectors;

/// The index folder's name. Change its number whenever the tables, passages or terms change: another
/// version then builds its own index.
const FOLDER: &str = "index-v1";

/// How to open an index.
#[derive(Default, Clone)]
pub struct Options {
    /// Embeds with this instead of the model that the user chose.
    pub embedder: Option<Arc<dyn Embedder>>,
    /// Told how a model's download is going.
    pub download_progress: Option<DownloadProgress>,
    /// Takes the place of the user's [store setting](crate::store_setting).
    pub store: Option<String>,
}

/// The index of one vault. Any number of threads and processes may have it open.
pub struct Index {
    vault: Arc<Vault>,
    dir: PathBuf,
    pub(crate) store: Store,
    pub(crate) options: Options,
    pub(crate) loaded: Mutex<Option<Loaded>>,
    /// Called in a commit once its passages are queued, so that they are embedded while keywords are written.
    pub(crate) on_queued: Mutex<Option<Box<dyn Fn() + Send>>>,
    keywords: KeywordStore,
    snapshot: Mutex<Arc<Snapshot>>,
    pub(crate) opened: Mutex<Option<Opened>>,
}

impl Index {
    /// Opens the index of `vault`. One that is missing or no longer a database starts empty.
    pub fn open(vault: Arc<Vault>, options: Options) -> Result<Self> {
        match Self::open_as_it_is(vault.clone(), options.clone()) {
            Err(error) if error.is_damage() => {
                Self::discard(&vault)?;
                Self::open_as_it_is(vault, options)
            }
            opened => opened,
        }
    }

    fn open_as_it_is(vault: Arc<Vault>, options: Options) -> Result<Self> {
        let dir = vault.cache_dir().join(FOLDER);
        create_private_dir(&dir)?;
        let index = Self {
            store: Store::new(&dir),
            keywords: KeywordStore::new(&dir),
            vault,
            dir,
            options,
            loaded: Mutex::default(),
            on_queued: Mutex::default(),
            snapshot: Mutex::default(),
            opened: Mutex::default(),
        };
        if !index.store.is_created()? {
            let _lock = index.lock_commits(None)?;
            index.store.create()?;
            index.keywords.discard()?;
            VectorFiles::discard_except(&index.dir, None)?;
        }
        index.store.create_for_documents()?;
        Ok(index)
    }

    /// Deletes the index of `vault`, for when it is too damaged to [`clear`](Self::clear).
    pub fn discard(vault: &Vault) -> Result<()> {
        let dir = vault.cache_dir().join(FOLDER);
        std::fs::remove_dir_all(&dir).map_err(at(dir))
    }

    /// The vault that it indexes.
    pub fn vault(&self) -> &Arc<Vault> {
        &self.vault
    }

    /// The folder that holds its files.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// The notes as of the last commit by any process.
    pub fn snapshot(&self) -> Result<Arc<Snapshot>> {
        let mut snapshot = self.snapshot.lock().expect("no panic while catching up");
        self.store.read(|db| {
            if store::meta::<i64>(db, store::GENERATION)? != snapshot.generation {
                Arc::make_mut(&mut snapshot).catch_up(db)?;
            }
            Ok(snapshot.clone())
        })
    }

    /// The keyword index, as close to `snapshot` as it has been written.
    pub fn keywords(&self, snapshot: &Snapshot) -> Result<Arc<Keywords>> {
        self.keywords.reader(snapshot.generation)
    }

    /// The vectors of `snapshot`'s model for one question, or `None` if nothing has been embedded.
    /// It waits for no server.
    pub fn vectors(&self, snapshot: &Snapshot) -> Result<Option<Vectors>> {
        let Some(model) = snapshot.model.clone() else {
            return Ok(None);
        };
        let store = self.vector_store(&model)?;
        Ok(store.reader(false)?.map(|reader| Vectors {
            model,
            store,
            reader,
        }))
    }

    /// How many passages wait for a vector.
    pub fn pending(&self) -> Result<usize> {
        self.store.read(slots::pending)
    }

    /// Becomes the one process that watches this vault, unless another is.
    pub fn try_watch_lease(&self) -> Result<Option<Lease>> {
        Lease::try_take(&self.dir.join("watch.lock"))
    }

    /// Whether some process holds the watch lease, and is neither failing nor suspended.
    pub fn is_watched(&self) -> bool {
        Lease::is_at_work(&self.dir.join("watch.lock"))
    }

    /// Forgets everything, so that the next update builds it all again.
    pub fn clear(&self) -> Result<()> {
        let _lock = self.lock_commits(None)?;
        self.store.write(|db| {
            let generation = store::meta::<i64>(db, store::GENERATION)? + 1;
            let tables =
                "meta notes properties bodies removed links lines slots free_slots queue unread derived documents arrows";
            tables.split(' ').try_for_each(|table| store::run(db, &format!("DELETE FROM {table}"), []))?;
            store::run(db, "DELETE FROM sqlite_sequence", [])?;
            [store::GENERATION, store::CLEARED, store::NEEDS_PURGE]
                .iter()
                .try_for_each(|key| store::set_meta(db, key, generation))
        })?;
        self.keywords.discard()?;
        VectorFiles::discard_except(&self.dir, None)
    }

    /// Removes every trace of removed notes from the index files, if any may be left. It rewrites
    /// the database and part of the keyword index.
    pub fn purge(&self) -> Result<()> {
        self.purge_within(None)
    }

    pub(crate) fn purge_within(&self, patience: Option<Duration>) -> Result<()> {
        let is_needed = || {
            self.store
                .read(|db| store::meta::<bool>(db, store::NEEDS_PURGE))
        };
        if !is_needed()? {
            return Ok(());
        }
        let lock = self.lock_commits(patience)?;
        if is_needed()? {
            self.follow_store(Vec::new())?;
            self.keywords.expunge()?;
            if self.store.scrub()? {
                self.store
                    .write(|db| store::set_meta(db, store::NEEDS_PURGE, false))?;
            }
        }
        drop(lock);
        match self.catch_up_vectors() {
            // The removals stay queued, and whoever embeds next tells why.
            Err(crate::Error::Store(_)) => Ok(()),
            done => done,
        }
    }

    /// Whether `model` and its store are still the index's.
    pub(crate) fn is_current(&self, model: &Model) -> Result<bool> {
        Ok(self
            .snapshot()?
            .model
            .as_ref()
            .is_some_and(|current| current.is_same(model)))
    }

    /// Runs `work` as one write, unless another model or store has taken over from `model`.
    pub(crate) fn write_for(
        &self,
        model: &Model,
        work: impl FnOnce(&rusqlite::Connection) -> Result<()>,
    ) -> Result<()> {
        self.store.write(|db| match Model::stored(db)? {
            Some(current) if current.is_same(model) => work(db),
            _ => Ok(()),
        })
    }

    pub(crate) fn lock_commits(&self, patience: Option<Duration>) -> Result<Lease> {
        Lease::take(&self.dir.join("commit.lock"), patience)
    }

    /// Finishes a commit whose process died, and writes a damaged keyword index again.
    pub(crate) fn recover(&self, patience: Option<Duration>) -> Result<()> {
        let generation = self.snapshot()?.generation;
        if self.keywords.reader(generation)?.generation < generation {
            let _lock = self.lock_commits(patience)?;
            self.follow_store(Vec::new())?;
        }
        Ok(())
    }

    /// Brings the vector files and the keyword index up to the database, under the commit lock.
    /// `drafts` saves parsing again the notes that were just written.
    pub(crate) fn follow_store(&self, drafts: Vec<(NoteId, Draft)>) -> Result<()> {
        let unwiped = self.store.read(slots::unwiped)?;
        let model = if unwiped.is_empty() {
            None
        } else {
            self.snapshot()?.model.clone()
        };
        // A database is told later, without the lock.
        if !unwiped.is_empty()
            && model
                .as_ref()
                .is_none_or(|model| model.collection.is_none())
        {
            if let Some(model) = &model {
                // An edit's old vectors can wait for the disk's own time. A removed note's cannot.
                let durably = self.store.read(|db| store::meta(db, store::NEEDS_PURGE))?;
                VectorFiles::new(&self.dir, model).wipe(&unwiped, durably)?;
            }
            self.store
                .write(|db| slots::mark(db, &unwiped, Freed::Wiped))?;
        }
        self.store.read(|db| self.keywords.catch_up(db, drafts))
    }
}
