//! What a place for vectors and their queue has to do. There are two: files, and PostgreSQL.

use std::sync::Arc;

use super::{Probe, Row};
use crate::catalog::{Catalog, Owners};
use crate::error::Result;
use crate::note::{NoteId, NoteMeta};
use crate::store::slots::{Job, Key};

/// Rows to fill a store with, each with its slot and the key of its text.
pub(crate) type Batch = Vec<(u32, Key, Row<'static>)>;

/// Has every text embedded again whose slot and key fail the test that it is given.
pub(crate) type Requeue<'a> = dyn FnMut(&mut dyn FnMut(u32, Key) -> bool) -> Result<()> + 'a;

/// The vectors of one model for one index, and the passages that wait for theirs.
///
/// A commit only writes to SQLite which texts are new and which slots are free. The store follows
/// that, so a store that is out of reach holds up no save. No method is called under the commit lock.
pub(crate) trait VectorStore: Send + Sync {
    /// Takes in what commits have queued and freed, and notes how much work is left.
    fn catch_up(&self) -> Result<()>;

    /// Up to `most` texts to embed: those of the newest notes, or those `among` some slots.
    fn claim(&self, among: Option<&[u32]>, most: usize) -> Result<Vec<Job>>;

    /// Stores the rows of those `jobs` that are still wanted and takes them off the queue, in one step.
    fn finish(&self, jobs: &[Job], rows: Vec<Row>) -> Result<()>;

    /// Leaves `jobs` to others, since the model failed on them. If that fails too, their claims run out.
    fn give_back(&self, _jobs: &[Job]) {}

    /// Makes the store, with the rows that `batches` gives.
    fn create(&self, batches: &mut dyn Iterator<Item = Result<Batch>>) -> Result<()>;

    /// Compares all that it holds with SQLite: drops what is not wanted, and has what is lost embedded again.
    fn audit(&self, requeue: &mut Requeue) -> Result<()>;

    /// A reader for one question, or `None` if there is nothing to read. Unless it must be
    /// `current`, it may read a replica.
    fn reader(&self, current: bool) -> Result<Option<Arc<dyn Reader>>>;
}

/// Reads a store's rows.
pub(crate) trait Reader: Send + Sync {
    /// Brings the rows of `notes` within reach of [`row`](Self::row).
    fn fetch(&self, notes: &mut dyn Iterator<Item = &NoteMeta>) -> Result<()>;

    /// The row in `slot`, or `None` while that has no vector.
    fn row(&self, slot: u32) -> Option<Row<'_>>;

    /// The best passage's score for some allowed notes, the closest ones among them.
    fn nearest(&self, search: &Search) -> Result<Vec<(NoteId, f32)>>;
}

/// A search for the notes that have the closest passages.
pub(crate) struct Search<'a> {
    pub catalog: &'a Catalog,
    pub owners: Owners<'a>,
    pub probe: &'a Probe,
    pub allowed: &'a (dyn Fn(NoteId) -> bool + Sync),
    pub most: usize,
    /// Whether every passage is compared. Without a say, the store goes by how many there are.
    pub exact: Option<bool>,
}

impl Search<'_> {
    /// Whether a note that may be found has a passage in `slot`.
    pub fn wants(&self, slot: u32) -> bool {
        self.owners.of(slot).any(self.allowed)
    }

    /// The best of these slots' scores for each note that may be found.
    pub fn best_by_note(&self, scores: impl Iterator<Item = (u32, f32)>) -> Vec<(NoteId, f32)> {
        let mut best = vec![f32::MIN; self.catalog.id_limit()];
        for (slot, score) in scores {
            for id in self.owners.of(slot) {
                best[id as usize] = best[id as usize].max(score);
            }
        }
        let is_found = |&(id, best): &(NoteId, f32)| best > f32::MIN && (self.allowed)(id);
        (0..).zip(best).filter(is_found).collect()
    }
}
