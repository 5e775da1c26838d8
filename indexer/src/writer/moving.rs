//! Makes stores, copies vectors from one to another, and drops those that are no longer used.
//!
//! Vectors of two models never mix: when the model changes, all are dropped and made again.

use std::sync::Arc;

use notegraph_embed::{Embedder, ModelInfo};
use rustc_hash::FxHashMap;

use super::Writer;
use crate::embedded::VectorFiles;
use crate::error::{Error, Result, at};
use crate::locks::Lease;
use crate::model::{Collection, Model};
use crate::note::NoteMeta;
use crate::placement::Placement;
use crate::postgres::{Addresses, Postgres};
use crate::store::{self, Commit, slots};
use crate::vectors::Batch;

const PLACEMENT_LOCK: &str = "placement.lock";
/// How many notes' vectors are copied at a time.
const COPIED_AT_ONCE: usize = 2_000;

impl Writer<'_> {
    /// Copies the vectors to the store that the settings name if they are elsewhere, and queues any
    /// that the store has lost.
    pub fn settle(&self) -> Result<()> {
        let Placement { actual, wanted } = self.stores.vectors.placement()?;
        if actual != wanted {
            // Those of a model that is about to be replaced are not worth copying.
            self.adopted_embedder(true)?;
            self.relocate().map_err(|error| match error {
                Error::Store(cause) => Error::Moving {
                    cause,
                    from: actual,
                },
                error => error,
            })?;
        }
        let Some(model) = self.stores.catalog()?.model.clone() else {
            return Ok(());
        };
        self.stores.vectors.of(&model)?.audit(&mut |is_held| {
            let _lock = self.lock_commits()?;
            let store = &self.stores.store;
            store.write_for(&model, |db| store::requeue(db, is_held))?;
            self.follow_store(Vec::new())
        })?;
        match &model.collection {
            // The password may have changed.
            Some(collection) => self
                .stores
                .vectors
                .remember(collection.id, &self.stores.vectors.address_of(collection)?),
            None => Ok(()),
        }
    }

    /// Drops the vectors that a rebuild, another model or a move has left behind. Returns a sentence
    /// for each store that could not be reached.
    pub fn drop_former_stores(&self) -> Result<Vec<String>> {
        let _lock = self.lock_placement()?;
        self.drop_all_but_current()
    }

    /// Only one may make or drop a store. It is taken before the commit lock.
    fn lock_placement(&self) -> Result<Lease> {
        Lease::take(&self.stores.dir.join(PLACEMENT_LOCK), None)
    }

    /// It does not wait, so it may be tried under the commit lock.
    pub(super) fn try_lock_placement(&self) -> Result<Option<Lease>> {
        Lease::try_take(&self.stores.dir.join(PLACEMENT_LOCK))
    }

    /// The vault's model, with the stored vectors made its own: those of another model, or in files
    /// that were cut short, are dropped and all passages queued again.
    pub(crate) fn adopted_embedder(&self, download: bool) -> Result<Arc<dyn Embedder>> {
        let models = &self.stores.models;
        let embedder = models.embedder(download)?;
        if self.has_vectors_of(embedder.info())? {
            return Ok(embedder);
        }
        // The files behind the name may have changed, and another process may have the newer model.
        models.unload();
        let embedder = models.embedder(download)?;
        let _lock = self.lock_placement()?;
        if !self.has_vectors_of(embedder.info())? {
            self.adopt(embedder.info())?;
            self.drop_all_but_current()?;
        }
        Ok(embedder)
    }

    fn has_vectors_of(&self, info: &ModelInfo) -> Result<bool> {
        // Read together, since a move changes both.
        let (model, rows) = self.stores.store.read(|db| {
            let rows: u32 = store::meta(db, store::VECTOR_ROWS)?;
            Ok((store::model(db)?, rows as usize))
        })?;
        Ok(model.is_some_and(|model| {
            model.id == info.id && VectorFiles::new(&self.stores.dir, &model).rows() >= rows
        }))
    }

    fn adopt(&self, info: &ModelInfo) -> Result<()> {
        let model = Model {
            id: info.id.clone(),
            centre: info.centre.clone(),
            unrelated: info.unrelated,
            since: 0,
            collection: None,
        };
        let model = self.create_store(model, &mut std::iter::empty())?;
        let _lock = self.lock_commits()?;
        self.stores.store.write(|db| {
            if store::model(db)?.is_some() {
                store::reembed_all(db)?;
            }
            Commit::begin(db)?.finish()?;
            store::set_meta(db, store::VECTOR_ROWS, 0)?;
            store::set_meta(db, store::SENT, 0)?;
            store::set_model(db, &model)
        })?;
        self.follow_store(Vec::new())
    }

    /// Makes a store for `model` where the settings say, fills it, and returns the model as stored there.
    fn create_store(
        &self,
        mut model: Model,
        batches: &mut dyn Iterator<Item = Result<Batch>>,
    ) -> Result<Model> {
        // An earlier try may have left something behind.
        self.drop_all_but_current()?;
        let address = self.stores.vectors.setting()?;
        model.collection = None;
        model.since = self.stores.catalog()?.generation + 1;
        if let Some(addresses) = Addresses::parse(&address)? {
            let id = fastrand::i64(1..);
            // Asked first, so that an address that never worked is not remembered.
            Postgres::check_width(&addresses, &model)?;
            Postgres::prepare(&addresses)?;
            self.stores.vectors.remember(id, &address)?;
            model.collection = Some(Collection {
                id,
                servers: addresses.name(),
            });
        }
        self.stores
            .vectors
            .open(&Arc::new(model.clone()), &address)?
            .create(batches)?;
        Ok(model)
    }

    /// The caller holds the placement lock.
    fn drop_all_but_current(&self) -> Result<Vec<String>> {
        let model = self.stores.catalog()?.model.clone();
        let current = model.as_ref().and_then(|model| model.collection.as_ref());
        self.stores.vectors.close();
        VectorFiles::discard_except(&self.stores.dir, model.as_deref());
        let mut left = Vec::new();
        for entry in std::fs::read_dir(self.stores.vectors.addresses_dir())
            .into_iter()
            .flatten()
            .flatten()
        {
            let (file, id) = (
                entry.path(),
                i64::from_str_radix(&entry.file_name().to_string_lossy(), 16),
            );
            let Some(id) = id
                .ok()
                .filter(|id| current.is_none_or(|current| current.id != *id))
            else {
                continue;
            };
            let remembered = Addresses::parse(&std::fs::read_to_string(&file).map_err(at(&file))?)?;
            let drop = |remembered: Addresses| {
                let address = self.stores.vectors.address_of(&Collection {
                    id,
                    servers: remembered.name(),
                })?;
                Postgres::discard(&Addresses::parse(&address)?.unwrap_or(remembered), id)
            };
            match remembered.map_or(Ok(()), drop) {
                Ok(()) => std::fs::remove_file(&file).map_err(at(&file))?,
                Err(error) => left.push(format!(
                    "Vectors of an earlier index could not be dropped: {error}. The next `index` tries again, \
                     unless you delete {}",
                    file.display()
                )),
            }
        }
        Ok(left)
    }

    /// Saves go on during the copy. What they change is put right when the new store takes over.
    fn relocate(&self) -> Result<()> {
        let _lock = self.lock_placement()?;
        let catalog = self.stores.catalog()?;
        let Placement { actual, wanted } = self.stores.vectors.placement()?;
        let Some(old) = catalog.model.clone().filter(|_| actual != wanted) else {
            return Ok(());
        };
        let address = self.stores.vectors.setting()?;
        if let (Some(Collection { id, .. }), Some(addresses)) =
            (&old.collection, Addresses::parse(&address)?)
            && Postgres::holds(&addresses, *id)?
        {
            // The same tables under another name, as after a replica's promotion.
            self.stores.vectors.remember(*id, &address)?;
            let collection = Some(Collection {
                id: *id,
                servers: addresses.name(),
            });
            return self.take_over(
                &old,
                &Model {
                    collection,
                    ..Model::clone(&old)
                },
                |_| Ok(()),
            );
        }
        let source = self.stores.vectors.of(&old)?;
        let mut waiting: FxHashMap<_, _> = self
            .stores
            .store
            .read(slots::unqueued)?
            .into_iter()
            .collect();
        let mut copied = FxHashMap::default();
        let copy = |notes: &[&NoteMeta]| {
            let Some(reader) = source.reader(true)? else {
                return Ok(Vec::new());
            };
            reader.fetch(&mut notes.iter().copied())?;
            let row = |slot| Some((slot, waiting.remove(&slot)?, reader.row(slot)?.into_owned()));
            let batch: Batch = notes
                .iter()
                .flat_map(|note| note.slots())
                .filter_map(row)
                .collect();
            copied.extend(batch.iter().map(|(slot, key, _)| (*slot, *key)));
            Ok(batch)
        };
        let notes: Vec<_> = catalog.notes().collect();
        let new = self.create_store(
            Model::clone(&old),
            &mut notes.chunks(COPIED_AT_ONCE).map(copy),
        )?;
        self.take_over(&old, &new, |db| {
            slots::unwipe_all(db)?;
            store::set_meta(db, store::SENT, 0)?;
            store::set_meta(
                db,
                store::VECTOR_ROWS,
                VectorFiles::new(&self.stores.dir, &new).rows() as i64,
            )?;
            store::requeue(db, |slot, key| copied.get(&slot) == Some(&key))
        })?;
        self.drop_all_but_current().map(drop)
    }

    fn take_over(
        &self,
        old: &Model,
        new: &Model,
        also: impl FnOnce(&rusqlite::Connection) -> Result<()>,
    ) -> Result<()> {
        let _lock = self.lock_commits()?;
        self.stores.store.write_for(old, |db| {
            Commit::begin(db)?.finish()?;
            store::set_model(db, new)?;
            also(db)
        })?;
        self.follow_store(Vec::new())
    }
}
