//! The store on PostgreSQL with pgvector: vectors and their queue in partitions, one on each server.
//!
//! SQLite's queue and its list of freed slots are the outbox. An entry leaves it only when its server
//! has taken it, and sending one twice is harmless.

mod address;
mod partition;
mod schema;
mod search;
mod server;
mod shards;
mod tls;
mod worker;

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

pub use address::Addresses;
use rustc_hash::FxHashMap;
use search::Fetched;
use shards::Shards;
pub use worker::{Worked, WorkerEvent, work};

use crate::error::store::Kind;
use crate::error::{Error, Result, StoreError};
use crate::locks::Lease;
use crate::model::Model;
use crate::store::slots::{self, Freed, Job};
use crate::store::{self, Store};
use crate::vectors::{Batch, Reader, Requeue, Row, VectorStore};

const MAX_DIMENSIONS: usize = 4_000;
/// How many texts go to the servers at a time.
const SENT_AT_ONCE: usize = 2_000;
/// A queue longer than this is counted at most every few seconds.
const LONG_QUEUE: u32 = 10_000;

/// One index's collection.
pub(crate) struct Postgres {
    model: Arc<Model>,
    shards: Arc<Shards>,
    /// The database whose queue and freed slots are the outbox.
    outbox: Arc<Store>,
    /// What workers call the vault in their reports.
    vault_name: String,
    claimant: i64,
    counted: Mutex<Option<Instant>>,
}

impl Postgres {
    /// Connects when it is first used.
    pub fn new(
        addresses: &Addresses,
        id: i64,
        model: Arc<Model>,
        outbox: Arc<Store>,
        vault_name: String,
    ) -> Self {
        let shards = Arc::new(Shards::new(addresses, id));
        Self {
            model,
            shards,
            outbox,
            vault_name,
            claimant: fastrand::i64(..),
            counted: Mutex::default(),
        }
    }

    pub fn check_width(addresses: &Addresses, model: &Model) -> Result<()> {
        let found = model.centre.len();
        if found <= MAX_DIMENSIONS {
            return Ok(());
        }
        let reason = format!(
            "pgvector indexes {MAX_DIMENSIONS} dimensions at most, and the model has {found}"
        );
        Err(StoreError::at(&addresses.name(), Kind::TooWide, reason).into())
    }

    /// Makes sure that every server can take a collection.
    pub fn prepare(addresses: &Addresses) -> Result<()> {
        Shards::new(addresses, 0)
            .each(async |partition, _| schema::prepare(partition.server).await)?;
        Ok(())
    }

    /// Whether these servers have the collection, in this order.
    pub fn holds(addresses: &Addresses, id: i64) -> Result<bool> {
        let found = Shards::new(addresses, id).each(async |partition, shard| {
            schema::prepare(partition.server).await?;
            partition.exists_as(shard).await
        })?;
        Ok(!found.contains(&false))
    }

    /// Drops a collection's tables.
    pub fn discard(addresses: &Addresses, id: i64) -> Result<()> {
        Shards::new(addresses, id).each(async |partition, _| match partition.discard().await {
            Err(error) if matches!(error.kind, Kind::Lost | Kind::NoDatabase) => Ok(()),
            dropped => dropped,
        })?;
        Ok(())
    }

    fn sent(&self) -> Result<u32> {
        self.outbox.read(|db| store::meta(db, store::SENT))
    }

    fn is_current(&self) -> Result<bool> {
        self.outbox.read(|db| store::is_current(db, &self.model))
    }

    /// Only one may send, or a text could arrive after the order to remove it.
    fn lock(&self, patience: Option<Duration>) -> Result<Lease> {
        Lease::take(&self.outbox.dir().join("outbox.lock"), patience)
    }

    /// Empties the outbox, removals first. The caller holds the [lock](Self::lock).
    fn send(&self) -> Result<()> {
        while self.is_current()? {
            let (freed, jobs) = self
                .outbox
                .read(|db| Ok((slots::unwiped(db)?, slots::next_jobs(db, SENT_AT_ONCE)?)))?;
            if freed.is_empty() && jobs.is_empty() {
                break;
            }
            self.remove(&freed)?;
            let parts = self.shards.split(&jobs, |job| job.slot);
            self.shards
                .each_with(parts, async |partition, jobs| partition.send(jobs).await)?;
            self.outbox.write_for(&self.model, |db| {
                slots::mark(db, &freed, Freed::Retired)?;
                jobs.iter()
                    .try_for_each(|job| slots::finish(db, job).map(drop))?;
                let waiting: u32 = store::meta(db, store::SENT)?;
                store::set_meta(db, store::SENT, waiting + jobs.len() as u32)
            })?;
        }
        Ok(())
    }

    fn remove(&self, slots: &[u32]) -> Result<()> {
        for slots in slots.chunks(20_000) {
            let parts = self.shards.split_slots(slots.iter().copied());
            self.shards.each_with(parts, async |partition, slots| {
                partition.remove(slots).await
            })?;
        }
        Ok(())
    }

    /// Notes how many texts wait on the servers. The caller holds the [lock](Self::lock).
    fn count(&self) -> Result<()> {
        let waiting: usize = self
            .shards
            .each(async |partition, _| partition.waiting().await)?
            .iter()
            .sum();
        *self.counted.lock().expect("no panic while counting") = Some(Instant::now());
        self.outbox.write_for(&self.model, |db| {
            store::set_meta(db, store::SENT, waiting as i64)
        })
    }

    fn publish(&self, rows: usize) -> Result<()> {
        let rows = rows / self.shards.len();
        self.shards.each(async |partition, shard| {
            partition
                .publish(shard, &self.vault_name, &self.model, rows)
                .await
        })?;
        Ok(())
    }

    /// Makes the tables that a server lacks, and returns whether one did.
    fn make_tables(&self) -> Result<bool> {
        let made = self.shards.each(async |partition, shard| {
            schema::prepare(partition.server).await?;
            let is_missing = !partition.exists_as(shard).await?;
            if is_missing {
                partition.create(self.model.centre.len()).await?;
            }
            Ok(is_missing)
        })?;
        Ok(made.contains(&true))
    }
}

impl VectorStore for Postgres {
    fn catch_up(&self) -> Result<()> {
        let _lock = match self.lock(Some(Duration::from_secs(1))) {
            // The holder goes on until the outbox is empty.
            Err(Error::Busy) => return Ok(()),
            lock => lock?,
        };
        self.send()?;
        let counted = *self.counted.lock().expect("no panic while counting");
        match self.sent()? {
            0 => Ok(()),
            LONG_QUEUE.. if counted.is_some_and(|at| at.elapsed().as_secs() < 3) => Ok(()),
            _ => self.count(),
        }
    }

    fn claim(&self, among: Option<&[u32]>, most: usize) -> Result<Vec<Job>> {
        if self.sent()? == 0 {
            return Ok(Vec::new());
        }
        let (claimant, share) = (self.claimant, most.div_ceil(self.shards.len()));
        let claimed = match among.map(|slots| self.shards.split_slots(slots.iter().copied())) {
            Some(parts) => self.shards.each_with(parts, async |partition, slots| {
                partition.claim(claimant, Some(slots), share).await
            }),
            None => self
                .shards
                .each(async |partition, _| partition.claim(claimant, None, share).await),
        };
        Ok(claimed?.into_iter().flatten().collect())
    }

    fn finish(&self, jobs: &[Job], rows: Vec<Row>) -> Result<()> {
        let parts = self
            .shards
            .split(jobs.iter().zip(&rows), |(job, _)| job.slot);
        self.shards
            .each_with(parts, async |partition, done| partition.finish(done).await)?;
        Ok(())
    }

    fn give_back(&self, jobs: &[Job]) {
        let parts = self.shards.split(jobs, |job| job.slot);
        let _ = self.shards.each_with(parts, async |partition, jobs| {
            partition.give_back(jobs).await
        });
    }

    fn create(&self, batches: &mut dyn Iterator<Item = Result<Batch>>) -> Result<()> {
        self.make_tables()?;
        let mut rows = 0;
        for batch in batches {
            for batch in batch?.chunks(10_000) {
                let parts = self.shards.split(batch, |(slot, ..)| *slot);
                self.shards
                    .each_with(parts, async |partition, rows| partition.put(rows).await)?;
                rows += batch.len();
            }
        }
        // Built last: that is several times as fast as adding to it row by row.
        self.publish(rows)
    }

    fn audit(&self, requeue: &mut Requeue) -> Result<()> {
        let _lock = self.lock(None)?;
        if self.make_tables()? {
            self.publish(0)?;
        }
        let contents = self
            .shards
            .each(async |partition, _| partition.contents().await)?;
        let mut held: FxHashMap<_, _> = contents.into_iter().flatten().collect();
        requeue(&mut |slot, key| held.remove(&slot) == Some(key))?;
        if self.is_current()? {
            // What is left is in no note, or about to be sent again.
            self.remove(&Vec::from_iter(held.into_keys()))?;
        }
        self.send()?;
        self.count()
    }

    fn reader(&self, current: bool) -> Result<Option<Arc<dyn Reader>>> {
        let (model, shards) = (self.model.clone(), self.shards.clone());
        Ok(Some(Arc::new(Fetched {
            model,
            shards,
            current,
            rows: Default::default(),
        })))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_too_wide_for_the_graph_is_refused_before_any_connection() {
        let addresses = Addresses::parse("postgres://localhost/notes")
            .unwrap()
            .unwrap();
        let check = |width| {
            let model = Model {
                id: "wide".into(),
                centre: vec![0.0; width],
                unrelated: 0.0,
                since: 1,
                collection: None,
            };
            Postgres::check_width(&addresses, &model).is_ok()
        };
        assert!(check(MAX_DIMENSIONS) && !check(MAX_DIMENSIONS + 1));
    }
}
