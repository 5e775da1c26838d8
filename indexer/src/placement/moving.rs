//! Makes stores, copies vectors from one to another, and drops those that are no longer used.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Placement;
use crate::embedded::VectorFiles;
use crate::error::{Error, Result, at};
use crate::index::Index;
use crate::locks::Lease;
use crate::model::{Collection, Model};
use crate::postgres::{Addresses, Postgres};
use crate::snapshot::NoteMeta;
use crate::store::{self, Commit, slots};
use crate::vectors::Batch;

/// How many notes' vectors are copied at a time.
const COPIED_AT_ONCE: usize = 2_000;

impl Index {
    /// Copies the vectors to the store that the settings name if they are elsewhere, and queues any
    /// that the store has lost.
    pub fn settle(&self) -> Result<()> {
        let Placement { actual, wanted } = self.placement()?;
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
        let Some(model) = self.snapshot()?.model.clone() else {
            return Ok(());
        };
        self.vector_store(&model)?.audit(self)?;
        match &model.collection {
            // The password may have changed.
            Some(collection) => self.remember(collection.id, &self.address_of(collection)?),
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
    pub(crate) fn lock_placement(&self) -> Result<Lease> {
        Lease::take(&self.dir().join("placement.lock"), None)
    }

    /// Makes a store for `model` where the settings say, fills it, and returns the model as stored there.
    pub(crate) fn create_store(
        &self,
        mut model: Model,
        batches: &mut dyn Iterator<Item = Result<Batch>>,
    ) -> Result<Model> {
        // An earlier try may have left something behind.
        self.drop_all_but_current()?;
        let address = self.store_setting()?;
        (model.collection, model.since) = (None, self.snapshot()?.generation + 1);
        if let Some(addresses) = Addresses::parse(&address)? {
            let id = fastrand::i64(1..);
            // Asked first, so that an address that never worked is not remembered.
            Postgres::check_width(&addresses, &model)?;
            Postgres::prepare(&addresses)?;
            self.remember(id, &address)?;
            model.collection = Some(Collection {
                id,
                servers: addresses.name(),
            });
        }
        self.open_store(&Arc::new(model.clone()), &address)?
            .create(self, batches)?;
        Ok(model)
    }

    /// The caller holds the placement lock.
    pub(crate) fn drop_all_but_current(&self) -> Result<Vec<String>> {
        let model = self.snapshot()?.model.clone();
        let current = model.as_ref().and_then(|model| model.collection.as_ref());
        VectorFiles::discard_except(self.dir(), model.as_deref().filter(|_| current.is_none()))?;
        let mut left = Vec::new();
        for entry in std::fs::read_dir(self.addresses_dir())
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
                let address = self.address_of(&Collection {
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
        let (snapshot, Placement { actual, wanted }) = (self.snapshot()?, self.placement()?);
        let Some(old) = snapshot.model.clone().filter(|_| actual != wanted) else {
            return Ok(());
        };
        let address = self.store_setting()?;
        if let (Some(Collection { id, .. }), Some(addresses)) =
            (&old.collection, Addresses::parse(&address)?)
            && Postgres::holds(&addresses, *id)?
        {
            // The same tables under another name, as after a replica's promotion.
            self.remember(*id, &address)?;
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
        let source = self.vector_store(&old)?;
        let mut waiting: FxHashMap<_, _> = self.store.read(slots::unqueued)?.into_iter().collect();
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
        let notes: Vec<_> = snapshot.notes().collect();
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
                VectorFiles::new(self.dir(), &new).rows() as i64,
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
        let _lock = self.lock_commits(None)?;
        self.write_for(old, |db| {
            Commit::begin(db)?.finish()?;
            new.store(db)?;
            also(db)
        })?;
        self.follow_store(Vec::new())
    }
}
